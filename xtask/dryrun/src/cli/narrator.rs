//! What a run prints as it goes, so that its last screen is the useful one.

use super::output::Output;
use crate::error::Result;
use crate::model::Shard;
use crate::ops::run::{Progress, Request};
use crate::report::console::Console;
use crate::report::{LOG_ROOM, github};
use crate::results::{Run, SuiteResult};
use crate::{files, text};

pub struct Narrator<'a> {
    request: &'a Request,
    output: &'a Output,
    /// Test lines, for as long as no test has had a program to run. Then `None`.
    unbuilt: Option<Vec<String>>,
    /// The ending of the first suite that failed, when others follow it.
    put_off: Vec<String>,
    /// How many more bytes of diffs a CI log may get.
    room: usize,
    is_a_lab: bool,
}

impl<'a> Narrator<'a> {
    pub fn new(request: &'a Request, output: &'a Output, is_a_lab: bool) -> Self {
        Self { request, output, unbuilt: None, put_off: Vec::new(), room: LOG_ROOM, is_a_lab }
    }

    pub fn tell(&mut self, progress: Progress<'_>) -> Result<()> {
        let output = self.output;
        match progress {
            Progress::Starting { suite, program } => {
                self.unbuilt = Some(Vec::new());
                let shard = self.request.shard.filter(|&shard| shard != Shard::WHOLE);
                let shard = shard
                    .map_or(String::new(), |one| format!(", shard {}/{}", one.index, one.count));
                output.line(format!("Testing {program} with suite {}{shard}", text::visible(suite)))
            }
            Progress::Tested { outcome, done, total } => {
                output.progress(done, total, || format!("{done} of {total} tests"));
                let is_told = !self.request.quiet || outcome.fails_the_run();
                let line = is_told.then(|| output.console.test_line(outcome));
                if let Some(held) = self.unbuilt.as_mut().filter(|_| outcome.was_not_built()) {
                    held.extend(line);
                    return Ok(());
                }
                output.lines(self.unbuilt.take().into_iter().flatten().chain(line))
            }
            Progress::BaselineWritten { path, entries, has_shared } => {
                let (path, entries) = (files::shown(path), text::count(entries, "test"));
                let shared = if has_shared {
                    "; those under [*] may be another suite's, so move them under its name or delete them"
                } else {
                    ""
                };
                output.line(text::visible(format!("{path} now lists {entries}{shared}")))
            }
            Progress::BaselineKept { path } => output.line(text::visible(format!(
                "{} is unchanged, as the program did not build",
                files::shown(path)
            ))),
            Progress::Finished { result, in_full, is_last } => {
                output.end_progress();
                self.finished(Console { in_full, ..output.console }, result, is_last)
            }
        }
    }

    pub fn end(self, run: &Run, notes: &[String]) -> Result<()> {
        let console = Console { in_full: self.request.verbose, ..self.output.console };
        self.output.lines(run.contests().iter().flat_map(|contest| console.contest(contest)))?;
        let ending = if self.is_a_lab && !self.request.quiet {
            console.ending_of_a_lab(run)
        } else {
            self.put_off
        };
        self.output.lines(ending.into_iter().chain(console.notes(notes)))
    }

    fn finished(&mut self, console: Console, result: &SuiteResult, is_last: bool) -> Result<()> {
        let output = self.output;
        if github::is_in_any_ci() {
            output.lines(console.every_diff(result, &mut self.room))?;
        }
        if self.request.quiet && !result.never_built() {
            return output.lines(console.notes(&result.notes));
        }
        output.lines(console.warnings(&result.warnings))?;
        output.lines(console.explanations(result))?;
        let ending = console.ending(result);
        let has_failed = result.new_failures().next().is_some();
        // A lab ends with its own scoreboard, and the first failure below that.
        if (is_last && !self.is_a_lab)
            || !has_failed
            || !self.put_off.is_empty()
            || self.request.programs.len() > 1
        {
            return output.lines(ending);
        }
        self.put_off =
            [vec![String::new(), format!("Back to suite {}:", result.suite)], ending].concat();
        Ok(())
    }
}
