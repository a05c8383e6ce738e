//! `dryrun pack`: a suite as a zip, for students or for Gradescope.

mod archive;
mod contents;
mod gradescope;
mod request;
mod runner;
mod students;

pub use gradescope::for_gradescope;
pub use request::{Packed, Recipient, Request};
pub use students::for_students;
