//! `dryrun add`: one run of the program, saved as a test with its golden.

mod draft;
mod saving;
mod typing;

pub use saving::{Added, Input, Request, add};
