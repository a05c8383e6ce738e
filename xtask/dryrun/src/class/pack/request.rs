//! What `dryrun pack` is given, and what it answers.

use crate::suite;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Request {
    /// The suite
    pub suite: String,
    /// Who gets it
    #[arg(long = "for", value_name = "WHOM")]
    pub recipient: Recipient,
    /// The zip to write
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// The dryrun to put in it [default: this one]
    #[arg(long, value_name = "PATH")]
    pub runner: Option<PathBuf>,
    /// Also print every file that it holds
    #[arg(long)]
    pub list: bool,
    /// The time-out that the autograder has on Gradescope
    #[arg(long, value_parser = suite::duration, default_value = "10m")]
    pub time: Duration,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Recipient {
    Students,
    Gradescope,
}

pub struct Packed {
    pub tests: usize,
    /// Hidden tests that were left out.
    pub withheld: usize,
    /// The name and the size of each.
    pub files: Vec<(String, u64)>,
    pub notes: Vec<String>,
}
