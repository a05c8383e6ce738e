//! Stands before every file that dryrun writes or removes, so that nothing of a user's is lost.
//!
//! Each write says what the file may hold beforehand. A command also puts all its outputs to
//! [`check_outputs`] before it starts, which refuses any that is one of its inputs.

mod ledger;
mod writing;

pub use ledger::Ledger;
pub use writing::{Holds, Output, Stamp, check, check_outputs, remove, rename, write, write_with};
