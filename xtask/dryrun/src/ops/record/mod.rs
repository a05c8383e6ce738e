//! Recording transcripts from a reference. Nothing else writes one.

mod recorder;
mod reference;

pub use recorder::{Change, Recorded, Request, never_written, record};
pub use reference::{Reference, Refusal, wait_for_the_next_second};
