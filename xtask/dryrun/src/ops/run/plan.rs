//! `dryrun run`: each selected suite on each program, in turn.

use super::baseline::{Baseline, Known};
use super::last_failures::LastFailures;
use super::lockdown::Lockdown;
use super::pairings::{Chosen, Pairing, Pairings, note_of_those_left_out};
use super::request::Request;
use super::schedule::{Tested, run_tests, untested};
use super::tester::{Options, Tester};
use crate::engine::Checked;
use crate::error::{Error, Result};
use crate::model::{BuildFault, Fault, Lab, Shard};
use crate::ops::orphans::Orphans;
use crate::project::{Commands, Project, Selected};
use crate::results::{Outcome, Run, SuiteResult};
use crate::suite::{self, Suite, Test};
use crate::{exec, explain, files, text};
use std::path::Path;

pub enum Progress<'a> {
    Starting {
        suite: &'a str,
        program: &'a str,
    },
    Tested {
        outcome: &'a Outcome,
        done: usize,
        total: usize,
    },
    /// Each warning is some lines from the compiler.
    Finished {
        result: &'a SuiteResult,
        in_full: bool,
        is_last: bool,
    },
    BaselineWritten {
        path: &'a Path,
        entries: usize,
        /// Some entries name no suite.
        has_shared: bool,
    },
    /// It was to be updated, but the program did not build.
    BaselineKept {
        path: &'a Path,
    },
}

/// The suites are loaded apart from the run, which borrows their tests.
pub struct Plan<'a> {
    project: &'a Project<'a>,
    request: &'a Request,
    pub suites: Vec<Suite>,
    words: Vec<String>,
    baseline: Option<Baseline>,
    pub lab: Option<Lab>,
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
        // One program can hardly be every suite's, so it goes with the default suite if there is one.
        let words = &request.selection.words();
        // And what was handed out with a lab is only its parts.
        let default = if words.is_empty() { suite::declared_default(&project.root)? } else { None };
        let is_a_handed_out_lab = |name: &String| {
            suite::is_handed_out(&project.root, name)
                && suite::is_a_lab(&project.root, name).unwrap_or(false)
        };
        let default =
            default.filter(|name| !request.programs.is_empty() || is_a_handed_out_lab(name));
        let takes_default = default.is_some();
        let Selected { mut suites, words, lab } = match default {
            Some(name) => project.select_in(&name, words)?,
            None => project.select(words)?,
        };
        if lab.is_some() && request.programs.len() > 1 {
            return Err(Error::Usage(
                "a lab takes one --program; to compare several, name one of its parts".into(),
            ));
        }
        if request.sanitize {
            suites.iter_mut().for_each(Suite::sanitize);
        }
        let baseline = request
            .baseline
            .as_ref()
            .map(|path| Baseline::read(path, request.update_baseline))
            .transpose()?;
        Ok(Self { project, request, suites, words: words.into(), baseline, lab, takes_default })
    }

    /// Also returns notes on what was selected. After Ctrl-C, the run is what was done by then.
    pub fn run(
        &self,
        mut report: impl FnMut(Progress<'_>) -> Result<()> + Send,
    ) -> Result<(Run, Vec<String>)> {
        let request @ Request { shard, baseline, .. } = self.request;
        let chosen = Chosen { suites: &self.suites, words: &self.words, request };
        let Pairings { pairings, digest, mut notes } = chosen.pairings(self.project)?;
        if self.takes_default && !request.is_marking() && self.lab.is_none() {
            notes.extend(note_of_those_left_out(self.project, &[&self.suites[0]])?);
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
            let in_full = options.in_full;
            report(Progress::Finished { result: &result, in_full, is_last })?;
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
        for suite in &self.suites {
            let own = pairings
                .iter()
                .zip(&results)
                .filter(|(pairing, _)| pairing.suite.name == suite.name);
            LastFailures::read(&self.project.root, suite)
                .update(suite, own.flat_map(|(_, one)| &one.tests));
        }
        // Reports have notes only by suite.
        results.iter_mut().take(1).for_each(|first| first.notes.extend(notes.clone()));
        // A lab that was cut down, or cut short, has no mark.
        let lab = self
            .lab
            .clone()
            .filter(|lab| results.len() == lab.scheme.parts.len() && !request.failed);
        let run = Run::empty(shard.unwrap_or(Shard::WHOLE), digest, lab);
        Ok((Run { not_run: total - done, ..run }.with(results), notes))
    }

    /// What accepts, on any machine, all that this run left for review.
    pub fn command_to_accept(&self) -> String {
        let (Commands { runner, shared_flags, .. }, request) =
            (&self.project.commands, self.request);
        let words = String::from_iter(
            request.selection.words().iter().map(|word| format!(" {}", text::quote(word))),
        );
        let flags = request.flags_to_repeat(request.programs.first().map(|path| &**path));
        text::visible(format!(
            "{runner} run{words} --quiet{flags}{shared_flags}; {runner} review{words} --accept{shared_flags}"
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
        let written = Baseline::update(path, &self.project.root, &Vec::from_iter(runs))?;
        for test in results.iter_mut().flat_map(|result| &mut result.tests) {
            test.is_listed = test.can_be_known();
        }
        Ok(Progress::BaselineWritten {
            path,
            entries: written.entries(),
            has_shared: written.has_shared(),
        })
    }

    fn options(&self, total: usize) -> Options {
        let request = self.request;
        let is_whole = request.shard.is_none_or(|shard| shard == Shard::WHOLE);
        let needs_all =
            request.is_for_reports() || request.baseline.is_some() || request.shard.is_some();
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
            stops_at_hangs: !request.keep_going && !needs_all,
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
            Commands {
                run_flags: request.flags_to_repeat(pairing.given),
                ..project.commands.clone()
            }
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
        if self.words.is_empty() && !request.failed && !request.is_marking() {
            result.orphans = orphans;
        } else if !request.is_marking() {
            result.notes.extend(orphans);
        }
        let notes = self.notes(pairing, &result, &commands, &strays);
        result.notes.extend(notes.iter().map(text::visible));
        if result.warnings.is_empty() {
            result.warnings = warnings.lines();
        }
        Ok(result)
    }

    fn notes(
        &self,
        pairing: &Pairing<'_>,
        result: &SuiteResult,

        commands: &Commands,
        strays: &[String],
    ) -> Vec<String> {
        let (request, suite, mut notes) = (self.request, pairing.suite, Vec::new());
        let listed = |names: &[String]| text::shorten(&names.join(", "), 300);
        // They are for the suite's author, and may name hidden files.
        if !request.is_marking() {
            notes.extend(suite.notes.iter().cloned());
        }
        if let Some(path) = &request.baseline
            && !strays.is_empty()
            && !request.update_baseline
            && self.suites.len() == 1
        {
            let (path, strays) = (files::shown(path), listed(strays));
            notes.push(format!("{path} lists what is no test of this suite: {strays}"));
        }
        // Whoever has a baseline, a shard or a mark to give has chosen the suite already.
        let is_chosen =
            request.baseline.is_some() || request.shard.is_some() || request.is_marking();
        if !is_chosen
            && self.words.is_empty()
            && self.lab.is_none()
            && !result.never_built()
            && 2 * result.passed() < result.tests.len()
        {
            notes.extend(suite::relatives(&self.project.root, suite).iter().map(|other| {
                format!(
                    "if the program follows suite {other} instead, try: {}",
                    commands.run(other, "")
                )
            }));
        }
        notes
    }
}
