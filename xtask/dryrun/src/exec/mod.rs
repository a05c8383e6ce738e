//! Runs one process to a transcript, within limits and in a sandbox.
//!
//! Programs are started by *supervisors*: small copies of this executable, one for each job that
//! runs at once. A supervisor sets the sandbox up once and then serves test after test, which is
//! why the sandbox costs so little. It outlives a killed runner just long enough to clean up.

mod by_hand;
mod capacity;
mod conversations;
mod folders;
mod layout;
mod pipes;
mod pool;
mod processes;
mod protocol;
#[cfg_attr(not(target_os = "linux"), path = "sandbox/unavailable.rs")]
mod sandbox;
mod scratch;
mod shell;
mod signs;
mod spawning;
mod streams;
mod supervisor;
mod sys;
mod terminals;

pub use by_hand::{Typed, by_hand};
pub use capacity::shortfall;
pub use layout::{BUILT, WORK};
pub use pool::executor::{Executor, Isolation, Mode, converse};
pub use pool::job::ServerCode;
pub use protocol::Protection;
pub use sandbox::system_folders;
pub use scratch::{
    interrupted, leave_cleanly_on_signals, new_folder, remove_scratch, with_last_words,
    without_interruption,
};
pub use spawning::spawning;
pub use supervisor::serve::serve_if_asked;
