//! All that staff do with a class: from the download to the upload, handing a suite out, and hunts.

mod cache;
mod changes;
mod download;
mod feedback;
mod gradebook;
pub mod hunt;
pub mod mark;
mod marker;
mod names;
mod owners;
pub mod pack;
mod request;
mod roster;
mod sheet;
mod submissions;
mod totals;
mod upload;
mod zipper;

pub use changes::Change;
pub use request::Request;
pub use upload::Upload;
