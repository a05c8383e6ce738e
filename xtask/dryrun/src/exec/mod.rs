//! Runs one process to a transcript, within limits and in a sandbox.
//!
//! Programs are started by *supervisors*: small copies of this executable, one for each job that
//! runs at once. A supervisor sets the sandbox up once and then serves test after test, which is
//! why the sandbox costs so little. It outlives a killed runner just long enough to clean up.

mod pipes;
mod pool;
mod processes;
mod protocol;
#[cfg_attr(not(target_os = "linux"), path = "sandbox/unavailable.rs")]
mod sandbox;
mod scratch;
mod supervisor;
mod sys;
mod terminal;
mod typist;
mod watchdog;
mod workdir;

pub use pool::{Executable, Executor, Isolation};
pub use protocol::{Finished, Gap};
pub use scratch::{interrupted, leave_cleanly_on_signals, new_folder, remove_scratch};
pub use supervisor::serve_if_asked;

/// The only variable that a program inherits, and even this is not the user's.
pub const PROGRAM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
