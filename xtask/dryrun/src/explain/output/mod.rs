//! Output that differs: where, in words, and the rows around it.

pub mod diff;
pub mod difference;
pub mod excerpt;
pub mod miss;
pub mod near_miss;
pub mod patterns;
pub mod spans;
pub mod step;
pub mod unseen_causes;
