//! All that staff do with a class: from the download to the upload, handing a suite out, and hunts.

mod attempts;
mod cache;
mod discover;
mod download;
mod feedback;
mod gradebook;
pub mod hunt;
mod lateness;
pub mod mark;
mod marker;
mod names;
mod owners;
pub mod pack;
mod recipients;
mod request;
mod roster;
mod rows;
mod sakai;
mod sheet;
mod submissions;
mod table;
mod times;
mod totals;
mod upload;
mod zipper;

pub use cache::Change;
pub use request::{Request, ledger_for};
pub use upload::Upload;
