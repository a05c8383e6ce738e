//! Finding, measuring and ending all the processes that a program has become.

mod procfs;
mod tracker;
mod usage;
#[cfg(target_os = "linux")]
mod waiting;

pub use tracker::Tracker;
pub use usage::Waiting;
