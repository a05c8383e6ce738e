//! The words of a command line: those that choose tests, and those that a user can paste.

use crate::text;
use std::path::Path;

pub const SUBCOMMANDS: [&str; 14] = [
    "run",
    "show",
    "list",
    "record",
    "review",
    "hunt",
    "strength",
    "mark",
    "pack",
    "report",
    "init",
    "add",
    "completions",
    "help",
];

#[derive(clap::Args)]
pub struct Selection {
    /// The suite [default: all of them]
    pub suite: Option<String>,
    /// A number, a range such as 3-7, part of a name, a topic or a tag
    #[arg(value_name = "TEST")]
    pub tests: Vec<String>,
}

/// The words that run a suite, even one that is named like a subcommand.
pub fn run_words(suite: &str) -> String {
    if SUBCOMMANDS.contains(&suite) { format!("run {suite}") } else { text::quote(suite) }
}

/// The flag with a space before it, or nothing.
pub fn path_flag(flag: &str, path: Option<&Path>) -> String {
    path.map_or(String::new(), |path| format!(" {flag} {}", text::quote(&path.to_string_lossy())))
}

#[derive(Clone)]
pub struct Commands {
    /// How the runner was started: `dryrun` or `cargo xtask dryrun`.
    pub runner: String,
    /// The flags that every command needs in order to mean the same, each with a space before it.
    pub shared_flags: String,
    /// Likewise, those that only a run takes.
    pub run_flags: String,
}

impl Commands {
    /// Feedback goes to someone who has neither this root nor this path to the program.
    pub fn for_students() -> Self {
        Self { runner: "dryrun".into(), shared_flags: String::new(), run_flags: String::new() }
    }

    pub fn run(&self, suite: &str, tests: &str) -> String {
        let Self { runner, shared_flags, run_flags } = self;
        text::visible(format!("{runner} {}{tests}{run_flags}{shared_flags}", run_words(suite)))
    }

    pub fn subcommand(&self, name: &str, suite: &str, rest: &str) -> String {
        let Self { runner, shared_flags, .. } = self;
        text::visible(format!("{runner} {name} {}{rest}{shared_flags}", text::quote(suite)))
    }
}
