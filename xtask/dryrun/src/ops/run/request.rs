//! What `dryrun run` is asked to do.

use super::baseline::Baseline;
use crate::error::Result;
use crate::guard::{self, Holds, Output};
use crate::model::Shard;
use crate::project::{Commands, Project, Selection, path_flag};
use crate::report::{Outputs, github};
use crate::suite::Suite;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Request {
    #[command(flatten)]
    pub selection: Selection,
    /// An executable, a source file, a folder or an archive; give several to compare them [default: the suite's program, in this folder]
    #[arg(long = "program", value_name = "PATH")]
    pub programs: Vec<PathBuf>,
    /// The tests that are known to fail, one a line; they must, and no others
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Rewrite the baseline from this run
    #[arg(long, requires = "baseline")]
    pub update_baseline: bool,
    /// Run only the tests that failed last time
    #[arg(long, conflicts_with_all = ["shard", "gradescope"])]
    pub failed: bool,
    /// Run again on each save, failures first
    #[arg(long, conflicts_with_all = ["shard", "gradescope", "update_baseline"])]
    pub watch: bool,
    /// Run every test, even after time-outs in a row
    #[arg(long, conflicts_with = "fail_fast")]
    pub keep_going: bool,
    /// Run each test this many times, and pass it only if all of them do
    #[arg(long, value_name = "N")]
    pub repeat: Option<NonZeroU16>,
    /// Stop at the first failure
    #[arg(long)]
    pub fail_fast: bool,
    /// Fail C and C++ for memory errors and undefined behaviour
    #[arg(long)]
    pub sanitize: bool,
    /// Print only the failed tests and the total
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Explain every failure, in full
    #[arg(short, long)]
    pub verbose: bool,
    /// Show hidden tests, and a checker's private message
    #[arg(long)]
    pub reveal: bool,
    /// Run one part of the tests, such as 2/8
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub reports: Outputs,
}

impl Request {
    /// Whether every failure's detail is kept, for a report or a CI log.
    pub fn is_for_reports(&self) -> bool {
        !self.reports.of_run().is_empty() || github::is_in_any_ci()
    }

    /// Whether a flag calls for every test to be run, however many of them hang.
    pub fn needs_every_test(&self) -> bool {
        self.keep_going
            || self.baseline.is_some()
            || self.shard.is_some()
            || !self.reports.of_run().is_empty()
    }

    /// Whether something rests on the result: a baseline, the other shards or a mark.
    pub fn is_a_gate(&self) -> bool {
        self.baseline.is_some() || self.shard.is_some() || self.is_marking()
    }

    /// For commands that run the same program in the same way.
    pub fn commands(&self, project: &Project<'_>, program: Option<&Path>) -> Commands {
        let mut run_flags = path_flag("--program", program);
        run_flags.extend(self.sanitize.then_some(" --sanitize"));
        run_flags.extend(self.reveal.then_some(" --reveal"));
        run_flags.extend(self.repeat.map(|times| format!(" --repeat {times}")));
        Commands { run_flags, ..project.commands.clone() }
    }

    /// Whether the result becomes a mark.
    pub fn is_marking(&self) -> bool {
        self.reports.gradescope.is_some()
    }

    /// Refuses reports, or a baseline to update, that would take the place of something else.
    pub fn check_outputs(&self, suites: &[Suite]) -> Result<()> {
        let is_baseline = |path: &Path| suites.is_empty() || Baseline::is_in(path, suites);
        let programs = self.programs.iter().map(|path| ("the program", path.as_path()));
        let (mut inputs, mut outputs) = (Vec::from_iter(programs), self.reports.of_run());
        match self.baseline.as_deref() {
            Some(path) if self.update_baseline => {
                let holds = Holds::Earlier("a baseline", &is_baseline);
                outputs.insert(0, Output { flag: "--baseline", path, holds });
            }
            path => inputs.extend(path.map(|path| ("the baseline", path))),
        }
        guard::check_outputs(&outputs, &inputs, |path| {
            suites.iter().any(|one| one.is_made_from(path))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::{Args, FromArgMatches};

    #[test]
    fn a_report_a_baseline_and_a_shard_each_imply_keep_going() {
        let needs_every_test = |flags: &str| {
            let command = Request::augment_args(clap::Command::new("run").no_binary_name(true));
            let matches = command.get_matches_from(flags.split(' '));
            Request::from_arg_matches(&matches).unwrap().needs_every_test()
        };
        for flags in ["--keep-going", "--json r.json", "--baseline known.txt", "--shard 1/1"] {
            assert!(needs_every_test(flags), "{flags}");
        }
        assert!(!needs_every_test("--quiet"));
    }
}
