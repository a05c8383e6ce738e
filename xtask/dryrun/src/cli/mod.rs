//! Arguments in, printing, and an exit code out. The work is in `ops`.

mod add;
mod args;
mod harness;
mod hunt;
mod mark;
mod narrator;
mod output;
mod pack;
mod record;
mod report;
mod review;
mod run;
mod runner;
mod show;
mod strength;
mod suites;
mod watch;
mod words;

pub use runner::Runner;
