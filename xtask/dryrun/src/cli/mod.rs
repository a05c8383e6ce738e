//! Arguments in, printing, and an exit code out. The work is in `ops`.

mod args;
mod hunt;
mod mark;
mod output;
mod record;
mod report;
mod review;
mod run;
mod runner;
mod status;
mod suites;

pub use runner::Runner;
