//! Arguments in, printing, and an exit code out. The work is in `ops`.

mod args;
mod harness;
mod mark;
mod output;
mod record;
mod report;
mod review;
mod run;
mod runner;
mod search;
mod suites;

pub use runner::Runner;
