//! Stores transcripts and snapshots.

mod format;
mod names;
mod provenance;
mod snapshot;
mod store;

pub use format::{body, encode};
pub use names::Kind;
pub use provenance::Recording;
pub use store::{Goldens, UNSETTLED};
