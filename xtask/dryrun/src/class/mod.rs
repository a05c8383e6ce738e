//! All that staff do with a class: from the download to the upload, handing a suite out, and hunts.

mod downloads;
pub mod hunt;
mod marking;
pub mod pack;
mod rosters;
mod uploads;
mod zipper;

pub use marking::changes::Change;
pub use marking::mark;
pub use marking::request::{Request, ledger_for};
pub use uploads::upload::Upload;
