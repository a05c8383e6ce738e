//! `dryrun run`: each selected suite on each program, in turn.

use super::baseline::{Baseline, Known};
use super::last_failures::LastFailures;
use super::lockdown::Lockdown;
use super::pairings::{Pairing, Pairings, note_of_those_left_out, pairings};
use super::request::Request;
use super::schedule::{Tested, run_tests, untested};
use super::tester::{Options, Tester};
use crate::engine::Checked;
use crate::error::{Error, Result};
use crate::model::{BuildFault, Fault, Shard};
use crate::ops::orphans::Orphans;
use crate::project::{Commands, Project, Selected};
use crate::report::github;
use crate::results::{Outcome, Run, SuiteResult};
use crate::suite::{self, Suite, Test};
use crate::{exec, explain, files, text};
use std::path::Path;

/// A baseline is kept if it was to be updated, but the program did not build.
pub enum Progress<'a> {
    Starting { suite: &'a str, program: &'a str },
    Tested { outcome: &'a Outcome, done: usize, total: usize },
    Finished { result: &'a SuiteResult, in_full: bool, is_last: bool },
    BaselineWritten { path: &'a Path, baseline: Baseline },
    BaselineKept { path: &'a Path },
}

/// The suites are loaded apart from the run, which borrows their tests.
pub struct Plan<'a> {
    project: &'a Project<'a>,
    request: &'a Request,
    pub selected: Selected,
    baseline: Option<Baseline>,
    /// Whether it took the default suite, since it was given a program and no suite.
    takes_default: bool,
}

impl<'a> Plan<'a> {
    pub fn new(project: &'a Project<'a>, request: &'a Request) -> Result<Self> {
        if request.programs.len() > 1 && (request.baseline.is_some() || request.is_marking()) {
            return Err(Error::Usage(
                "--baseline and --gradescope are for one --program at a time".into(),
            ));
        }
        let is_unnamed = request.selection.suite.is_none();
        let default = if is_unnamed { suite::declared_default(&project.root)? } else { None };
        let is_a_handed_out_lab = |name: &String| {
            suite::is_handed_out(&project.root, name)
                && suite::is_a_lab(&project.root, name).unwrap_or(false)
        };
        // One program can hardly be every suite's, so it goes with the default suite if there is one.
        // So does a lab that was handed out, since the other suites there are only its parts.
        let default =
            default.filter(|name| !request.programs.is_empty() || is_a_handed_out_lab(name));
        let mut selected = match &default {
            Some(name) => project.select_in(name, Vec::new())?,
            None => project.select(&request.selection)?,
        };
        if selected.lab.is_some() && request.programs.len() > 1 {
            return Err(Error::Usage(
                "a lab takes one --program; to compare several, name one of its parts".into(),
            ));
        }
        if request.sanitize {
            selected.suites.iter_mut().for_each(Suite::sanitize);
        }
        let read = |path: &Path| Baseline::read(path, request.update_baseline);
        let baseline = request.baseline.as_deref().map(read).transpose()?;
        Ok(Self { project, request, selected, baseline, takes_default: default.is_some() })
    }

    /// Also returns notes on what was selected. After Ctrl-C, the run is what was done by then.
    pub fn run(
        &self,
        mut report: impl FnMut(Progress<'_>) -> Result<()> + Send,
    ) -> Result<(Run, Vec<String>)> {
        let request @ Request { shard, baseline, .. } = self.request;
        let Selected { suites, lab, .. } = &self.selected;
        let Pairings { pairings, digest, mut notes } =
            pairings(self.project, request, &self.selected)?;
        if self.takes_default && !request.is_marking() && lab.is_none() {
            notes.extend(note_of_those_left_out(self.project, &[&suites[0]])?);
        }
        let total: usize = pairings.iter().map(|pairing| pairing.tests.len()).sum();
        let options = self.options(total);
        let (mut results, mut done) = (Vec::new(), 0);
        for pairing in &pairings {
            let program =
                pairing.program.as_ref().map_or(&pairing.suite.recipe.program, |one| &one.label);
            report(Progress::Starting { suite: &pairing.suite.name, program })?;
            let result = self.run_pairing(pairing, options, |outcome| {
                done += 1;
                report(Progress::Tested { outcome, done, total })
            })?;
            let is_last = results.len() + 1 == pairings.len()
                || exec::interrupted().is_some()
                || (options.fail_fast && result.tests.iter().any(Outcome::fails_the_run));
            report(Progress::Finished { result: &result, in_full: options.in_full, is_last })?;
            results.push(result);
            if is_last {
                break;
            }
        }
        if let Some(path) = baseline
            && request.update_baseline
            && exec::interrupted().is_none()
        {
            report(self.update_baseline(path, &pairings, &mut results)?)?;
        }
        for suite in suites {
            let own = pairings.iter().zip(&results).filter(|(one, _)| one.suite.name == suite.name);
            let outcomes = own.flat_map(|(_, result)| &result.tests);
            LastFailures::read(&self.project.root, suite).update(suite, outcomes);
        }
        // Reports have notes only by suite.
        results.iter_mut().take(1).for_each(|first| first.notes.extend(notes.clone()));
        // A lab that was cut down, or cut short, has no mark.
        let lab =
            lab.clone().filter(|lab| results.len() == lab.scheme.parts.len() && !request.failed);
        let run = Run::empty(shard.unwrap_or(Shard::WHOLE), digest, lab);
        Ok((Run { not_run: total - done, ..run }.with(results), notes))
    }

    /// What accepts, on any machine, all that this run left for review.
    pub fn command_to_accept(&self) -> String {
        let Request { selection, programs, .. } = self.request;
        let Commands { runner, shared_flags, run_flags } =
            self.request.commands(self.project, programs.first().map(|path| &**path));
        let words = selection.suite.iter().chain(&selection.tests);
        let words = String::from_iter(words.map(|word| format!(" {}", text::quote(word))));
        text::visible(format!(
            "{runner} run{words} --quiet{run_flags}{shared_flags}; {runner} review{words} --accept{shared_flags}"
        ))
    }

    fn update_baseline<'p>(
        &self,
        path: &'p Path,
        pairings: &[Pairing<'_>],
        results: &mut [SuiteResult],
    ) -> Result<Progress<'p>> {
        if results.iter().flat_map(|result| &result.tests).any(Outcome::was_not_built) {
            return Ok(Progress::BaselineKept { path });
        }
        let runs =
            pairings.iter().zip(&*results).map(|(pairing, one)| (pairing.suite, &one.tests[..]));
        let baseline = Baseline::update(path, &self.project.root, &Vec::from_iter(runs))?;
        for test in results.iter_mut().flat_map(|result| &mut result.tests) {
            test.is_listed = test.can_be_known();
        }
        Ok(Progress::BaselineWritten { path, baseline })
    }

    fn options(&self, total: usize) -> Options {
        let request = self.request;
        let is_whole = request.shard.is_none_or(|shard| shard == Shard::WHOLE);
        Options {
            jobs: self.project.jobs,
            repeat: request.repeat,
            // An update takes each failure as known, so there is none to stop at.
            fail_fast: request.fail_fast && !request.update_baseline,
            in_full: request.verbose || (total == request.programs.len().max(1) && is_whole),
            for_reports: request.is_for_reports(),
            reveal: request.reveal,
            writes_pending: !self.project.root.is_builtin && request.programs.len() < 2,
            needs_certainty: request.is_marking() || request.update_baseline,
            is_feedback: request.is_marking(),
            stops_at_hangs: !request.needs_every_test() && !github::is_in_any_ci(),
        }
    }

    fn run_pairing(
        &self,
        pairing: &Pairing<'_>,
        options: Options,
        mut announce: impl FnMut(&Outcome) -> Result<()> + Send,
    ) -> Result<SuiteResult> {
        let (project, request, suite) = (self.project, self.request, pairing.suite);
        let program = match &pairing.program {
            Ok(program) => program,
            Err(fault) => {
                let result = untested(&project.root, suite, &pairing.tests, fault).result;
                return result.tests.iter().try_for_each(announce).map(|()| result);
            }
        };
        let commands = if request.is_marking() {
            Commands::for_students()
        } else {
            request.commands(project, pairing.given)
        };
        let (mut engine, key) = (project.engine(suite, &[])?, project.answer_key(suite)?);
        let Known { ids, strays } =
            self.baseline.as_ref().map(|baseline| baseline.known(suite)).unwrap_or_default();
        let lockdown = if request.is_marking() {
            Lockdown::unless_sandboxed(project, suite, &mut engine.executor)?
        } else {
            None
        };
        let session = &engine.session(program.clone());
        let defines = pairing.tests.iter().map(|test| suite.define_of(test));
        let warnings = session.builder().warnings_and_builds(defines, options.jobs)?;
        let tester = Tester { session, key: &key, commands: &commands, known: &ids, options };
        let mut take = |outcome: &Outcome, checked: &Checked| {
            // One program that cannot start is a mistaken --program, not a suite of failures.
            if let Some(Fault::NotBuilt(fault)) = checked.verdict.fault()
                && matches!(**fault, BuildFault::NotAProgram { .. })
            {
                return Err(Error::Usage(explain::build_summary(fault)));
            }
            announce(outcome)
        };
        // With no Landlock a hidden test could leave its input in /tmp, for a shown one to print.
        let (last, first): (Vec<&Test>, Vec<&Test>) =
            pairing.tests.iter().partition(|test| lockdown.is_some() && test.identity.hidden);
        let mut run = |tests: &[&Test]| match run_tests(&tester, tests, &mut take)? {
            Tested { undeclared_data: Some(question), .. } if request.is_marking() => {
                Err(Error::suite(question))
            }
            tested => Ok(tested.result),
        };
        let mut result = run(&first)?;
        if !last.is_empty() {
            result.join(run(&last)?);
        }
        result.notes.extend(program.remarks.iter().map(explain::remark_words));
        let orphans = Orphans::of(suite, &key.goldens).problem(&commands);
        if self.selected.words.is_empty() && !request.failed && !request.is_marking() {
            result.orphans = orphans;
        } else if !request.is_marking() {
            result.notes.extend(orphans);
        }
        result
            .notes
            .extend(self.notes(suite, &result, &commands, &strays).iter().map(text::visible));
        if result.warnings.is_empty() {
            result.warnings = warnings.lines();
        }
        Ok(result)
    }

    fn notes(
        &self,
        suite: &Suite,
        result: &SuiteResult,
        commands: &Commands,
        strays: &[String],
    ) -> Vec<String> {
        let (request, mut notes) = (self.request, Vec::new());
        let Selected { suites, words, lab } = &self.selected;
        // They are for the suite's author, and may name hidden files.
        if !request.is_marking() {
            notes.extend(suite.notes.iter().cloned());
        }
        if let Some(path) = &request.baseline
            && !strays.is_empty()
            && !request.update_baseline
            && suites.len() == 1
        {
            let (path, strays) = (files::shown(path), text::shorten(&strays.join(", "), 300));
            notes.push(format!("{path} lists what is no test of this suite: {strays}"));
        }
        // Whoever has a baseline, a shard or a mark to give has chosen the suite already.
        let may_be_mistaken = !request.is_a_gate() && words.is_empty() && lab.is_none();
        if may_be_mistaken && !result.never_built() && 2 * result.passed() < result.tests.len() {
            for other in suite::relatives(&self.project.root, suite) {
                let command = commands.run(&other, "");
                notes.push(format!("if the program follows suite {other} instead, try: {command}"));
            }
        }
        notes
    }
}
