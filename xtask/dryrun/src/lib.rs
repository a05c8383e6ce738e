//! Feeds fixtures to a console program and compares every byte with a recorded reference.
//!
//! The command line and the file formats are the interface; [`Runner`] embeds them in another
//! binary, such as an xtask.

// The layers, lowest first. Each group imports only from those above it.
mod error;
mod files;
mod invocation;
mod parallel;
mod template;
mod text;
mod transcript;

mod exec;
mod golden;
mod suite;

mod build;
mod compare;
mod generate;

mod explain;

mod results;

mod run;

mod hunt;
mod init;
mod mark;
mod record;
mod report;
mod review;

mod cli;

pub use cli::Runner;
