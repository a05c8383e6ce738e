//! Marks a folder of submissions.

mod cache;
mod class;
mod export;
mod marker;
mod names;
mod roster;
mod sheet;

pub use class::{Marking, Progress, Request, mark};
