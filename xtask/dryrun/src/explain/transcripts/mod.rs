//! Shell transcripts: which command went wrong, and how the file would have to read.

pub mod mending;
pub mod script;
