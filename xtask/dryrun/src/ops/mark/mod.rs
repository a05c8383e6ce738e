//! Marks a class, from the download to the upload.

mod cache;
mod changes;
mod class;
mod download;
mod feedback;
mod gradebook;
mod marker;
mod names;
mod owners;
mod request;
mod roster;
mod sheet;
mod submissions;
mod totals;
mod upload;

pub use changes::Change;
pub use class::{Marking, Progress, check_sandbox, mark};
pub use request::Request;
pub use submissions::{Found, Submission, discover};
pub use upload::Upload;
