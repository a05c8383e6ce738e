//! `dryrun [run]`, once or on each save.

use super::output::{Output, Status};
use super::report;
use crate::error::{Error, Result};
use crate::model::Shard;
use crate::ops::run::{Plan, Progress, Request};
use crate::ops::watch::{History, Saves};
use crate::project::Project;
use crate::report::console::Console;
use crate::report::{LOG_ROOM, github, gradescope};
use crate::results::{Run, SuiteResult};
use crate::{exec, files, text};

pub fn once(project: &Project<'_>, request: &Request, output: &Output) -> Result<Run> {
    let outputs = &request.reports;
    let plan = Plan::new(project, request);
    let suites = plan.as_ref().map_or(&[][..], |plan| &plan.selected.suites);
    request.check_outputs(suites)?;
    outputs.remove_stale()?;
    let plan = plan?;
    exec::with_last_words(|| {
        let is_a_lab = plan.selected.lab.is_some();
        let mut narrator = Narrator {
            request,
            output,
            unbuilt: None,
            put_off: Vec::new(),
            room: LOG_ROOM,
            is_a_lab,
        };
        let (run, notes) = plan.run(|progress| narrator.tell(progress))?;
        narrator.end(&run, &notes)?;
        let not_run = text::count(run.not_run, "test");
        // Half a run would be a misleading report.
        if exec::interrupted().is_some() {
            if let Some(path) = &outputs.gradescope {
                gradescope::write_interrupted(path, &run)?;
            }
            output.lines([format!("Interrupted; {not_run} not run"), run.total()])?;
            return Ok(run);
        }
        let stop = if request.fail_fast {
            format!("Stopped at the first failure; {not_run} not run")
        } else {
            format!("Stopped after time-outs in a row; {not_run} not run, which --keep-going runs")
        };
        report::finish(&run, &stop, outputs, Some(&project.root.path), output)?;
        let is_pending = |suite: &SuiteResult| suite.new_failures().any(|(_, one)| one.is_pending);
        if github::is_in_any_ci() && run.suites.iter().any(is_pending) {
            let command = plan.command_to_accept();
            output.line(format!("To accept these changes, in your checkout: {command}"))?;
        }
        Ok(run)
    })
}

/// It ends only by Ctrl-C, or when it cannot go on.
pub fn watch(project: &Project<'_>, request: &Request, output: &Output) -> Result<Status> {
    let mut saves = Saves::new(project, &request.selection, &request.programs)?;
    let mut history = History::default();
    loop {
        saves.listen()?;
        let ran = once(project, request, output);
        if exec::interrupted().is_some() {
            return Ok(Status::Failure);
        }
        match ran {
            Ok(run) => output.lines(history.add(&run))?,
            Err(Error::ClosedPipe) => return Err(Error::ClosedPipe),
            // The next save may well mend it.
            Err(error) => output.complain("dryrun", &error.to_string()),
        }
        output.line("Watching for saves; Ctrl-C stops")?;
        saves.wait()?;
        project.forget_builds();
        output.line("")?;
    }
}

/// What a run prints as it goes, so that its last screen is the useful one.
struct Narrator<'a> {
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

impl Narrator<'_> {
    fn tell(&mut self, progress: Progress<'_>) -> Result<()> {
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
            Progress::BaselineWritten { path, baseline } => {
                let entries = text::count(baseline.entries(), "test");
                let mut line = format!("{} now lists {entries}", files::shown(path));
                if baseline.has_shared() {
                    line += "; those under [*] may be another suite's, so move them under its name or delete them";
                }
                output.escaped_line(line)
            }
            Progress::BaselineKept { path } => {
                let path = files::shown(path);
                output.escaped_line(format!("{path} is unchanged, as the program did not build"))
            }
            Progress::Finished { result, in_full, is_last } => {
                output.end_progress();
                self.finished(Console { in_full, ..output.console }, result, is_last)
            }
        }
    }

    fn end(self, run: &Run, notes: &[String]) -> Result<()> {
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
        let more_follows = !is_last || self.is_a_lab;
        let is_first_to_fail = has_failed && self.put_off.is_empty();
        if !more_follows || !is_first_to_fail || self.request.programs.len() > 1 {
            return output.lines(ending);
        }
        self.put_off =
            [vec![String::new(), format!("Back to suite {}:", result.suite)], ending].concat();
        Ok(())
    }
}
