//! Stores transcripts and snapshots.

mod format;
mod provenance;
mod snapshot;
mod store;

pub use format::{body, encode};
pub use provenance::Recording;
pub use store::{Goldens, Kind};
