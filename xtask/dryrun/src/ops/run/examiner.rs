//! One test, from its verdict to the outcome that reports show.

use super::check::{Attempt, Bench};
use crate::error::Result;
use crate::explain::{self, Evidence};
use crate::golden::{self, Kind};
use crate::model::{
    BuildFault, Case, Dialect, Ending, Expectation, Fault, GoldenProblem, Identity, Key, Limit,
    Transcript, Verdict,
};
use crate::ops::commands::Commands;
use crate::parallel;
use crate::results::{Failure, Outcome};
use crate::suite::{Root, Test};
use crate::{build, exec, text};
use std::collections::HashSet;

const MOST_DIFF_LINES: usize = 300;
/// Makes a test with a `define` of its own a worse example than any that a plain build repeats.
const UNUSUAL: usize = 1 << 30;

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub jobs: usize,
    pub fail_fast: bool,
    /// Explain every failure, at length.
    pub in_full: bool,
    /// Keep every failure's detail, with a diff of the whole transcript.
    pub for_reports: bool,
    /// Show what is for staff: hidden tests, and a checker's message to them.
    pub reveal: bool,
    pub writes_pending: bool,
    /// Spare a program that keeps hanging most of its time limits. It runs one test at a time.
    pub bounds_hangs: bool,
    /// Give up on a program that keeps hanging.
    pub stops_at_hangs: bool,
    /// Look for a memory error behind the failures that are shown.
    pub diagnoses: bool,
}

pub struct Examiner<'a> {
    pub bench: Bench<'a>,
    pub root: &'a Root,
    pub commands: &'a Commands,
    /// The tests that the baseline lists.
    pub known: &'a HashSet<u32>,
    pub options: Options,
}

pub struct Checked {
    pub verdict: Verdict,
    pub outcome: Outcome,
    /// What the program used of its time limit.
    pub milliseconds: u64,
    /// Where a Markdown file has commands that were not run.
    pub passed_over: Vec<String>,
}

impl Checked {
    pub fn timed_out(&self) -> bool {
        self.verdict.fault() == Some(&Fault::Stopped(Limit::Time))
    }
}

pub fn outcome(root: &Root, test: &Identity, failure: Option<Failure>) -> Outcome {
    Outcome {
        id: test.id,
        name: text::visible(&test.name),
        file: text::visible(root.relative(&test.file)),
        line: test.line,
        topic: text::visible(&*test.topic),
        tags: test.tags.iter().map(text::visible).collect(),
        weight: test.weight,
        hidden: test.hidden,
        is_listed: false,
        is_skipped: false,
        seconds: 0.0,
        failure: failure.map(Box::new),
    }
}

impl Examiner<'_> {
    /// Checks the first test, and some of those after it. `shortened` is a time limit to use in
    /// place of their own.
    pub fn check_batch(&self, tests: &[&Test], shortened: Option<u64>) -> Result<Vec<Checked>> {
        let attempts = self.bench.attempt_batch(tests, shortened)?;
        parallel::leading(
            tests.iter().zip(attempts).map(|(test, attempt)| self.check(test, attempt, shortened)),
        )
    }

    fn check(&self, test: &Test, attempt: Attempt, shortened: Option<u64>) -> Result<Checked> {
        let mut failure = self.explain(test, &attempt)?;
        if let Some(failure) = failure.as_mut().filter(|_| {
            shortened.is_some() && attempt.verdict == Verdict::Failed(Fault::Stopped(Limit::Time))
        }) {
            // A test that had its full time makes the better example.
            failure.size = u32::MAX as usize;
        }
        if self.options.writes_pending && (test.has_golden() || test.is_script()) {
            self.update_pending(test, &attempt, failure.as_mut());
        }
        let outcome = Outcome {
            // A bad golden is the suite's trouble, which no baseline excuses.
            is_listed: self.known.contains(&test.identity.id)
                && !matches!(attempt.verdict, Verdict::Unjudged(_) | Verdict::Skipped),
            is_skipped: attempt.verdict == Verdict::Skipped,
            seconds: attempt.seconds,
            ..outcome(self.root, &test.identity, failure)
        };
        let script = attempt.case.invocation.script.iter().filter(|_| !self.is_withheld(test));
        let not_run = script.flat_map(|script| {
            script
                .commands
                .iter()
                .filter(|one| script.dialect == Dialect::Markdown && one.words.is_empty())
        });
        let passed_over = not_run
            .map(|command| {
                format!(
                    "{}:{} ({})",
                    outcome.file,
                    command.line,
                    crate::text::visible(&command.text[0])
                )
            })
            .collect();
        Ok(Checked {
            verdict: attempt.verdict,
            outcome,
            milliseconds: attempt.milliseconds,
            passed_over,
        })
    }

    pub fn is_withheld(&self, test: &Test) -> bool {
        test.identity.hidden && !self.options.reveal
    }

    fn explain(&self, test: &Test, attempt: &Attempt) -> Result<Option<Failure>> {
        let Attempt { case, expected, .. } = attempt;
        let (nothing, silence) = (Expectation::default(), Transcript::empty(Ending::Waiting));
        let mut failure = match &attempt.verdict {
            Verdict::Passed | Verdict::Skipped => return Ok(None),
            Verdict::Unjudged(problem) => Failure {
                mend: self.how_to_record(test, problem),
                ..explain::golden_failure(problem)
            },
            Verdict::Failed(fault) => {
                let (expected, actual) = (
                    expected.as_ref().unwrap_or(&nothing),
                    attempt.actual.as_ref().unwrap_or(&silence),
                );
                let mut failure =
                    Evidence { case, expected, actual, in_full: self.options.in_full }
                        .explain(fault);
                if self.is_withheld(test) && !self.is_public_build(fault, case) {
                    return Ok(Some(explain::withhold(fault, &failure)));
                }
                if let Fault::Differs(found) = fault {
                    let outputs = [expected.stdout(), &actual.stdout];
                    explain::blame_reading_ahead(&mut failure, found, outputs, &attempt.waits);
                }
                if case.invocation.define != self.bench.suite.recipe.usual_define {
                    failure.size += UNUSUAL;
                }
                if !matches!(fault, Fault::NotBuilt(_)) {
                    self.add_circumstances(&mut failure, case, actual);
                }
                let Identity { is_from_corpus, file, line, .. } = &test.identity;
                failure.detail.source.extend((*is_from_corpus && *line > 1).then(|| {
                    text::visible(format!("This test is at {}:{line}", self.root.relative(file)))
                }));
                failure.detail.source.extend(
                    explain::for_staff(fault, self.options.reveal).filter(|_| !self.bench.counts),
                );
                failure
            }
        };
        // A student's copy lacks the hidden tests, and so numbers a corpus differently.
        let word = match test.identity.key() {
            Key::Name(name) if self.bench.counts && text::is_plain_number(&name) => {
                format!("./{name}")
            }
            Key::Name(name) if self.bench.counts => text::quote(&name),
            _ => test.identity.id.to_string(),
        };
        failure.repeat = Some(self.commands.run(&self.bench.suite.name, &format!(" {word}")));
        if let Some(script) = &case.invocation.script {
            let mended =
                mended(attempt).filter(|_| self.options.for_reports && !self.is_withheld(test));
            let diff = |new: Vec<u8>| {
                explain::unified(
                    &text::decode(&script.source),
                    &text::decode(&new),
                    MOST_DIFF_LINES,
                )
            };
            failure.detail.diff = mended.map(diff).unwrap_or_default();
        } else if let Some(actual) = completed(attempt)
            .filter(|_| self.options.for_reports && !test.is_screen && !self.is_withheld(test))
        {
            // A snapshot of other input is still what a reviewer wants to compare with.
            let old = match expected {
                Ok(expected) => golden::body(&expected.beside(actual)),
                Err(_) => self.bench.goldens.body(&test.identity.key(), Kind::Snapshot)?,
            };
            // Under any other rule a diff would mark what is forgiven.
            if expected.is_err() || case.rules.is_by_bytes() {
                failure.detail.diff =
                    explain::unified(&old, &golden::body(actual), MOST_DIFF_LINES);
            }
        }
        Ok(Some(failure))
    }

    fn add_circumstances(&self, failure: &mut Failure, case: &Case, actual: &Transcript) {
        let (program, usual) = (self.bench.trial.program, &self.bench.suite.recipe.usual_define);
        if let Some(misuse) = build::report_in(&actual.stderr, program) {
            explain::blame_misuse(failure, &misuse);
        }
        let define = &case.invocation.define;

        let changed =
            define.iter().filter(|&(name, value)| program.is_c() && usual.get(name) != Some(value));
        let built = changed
            .map(|(name, value)| text::visible(format!("(built with #define {name} {value})")));
        failure.detail.input.splice(..0, built);
    }

    fn how_to_record(&self, test: &Test, problem: &GoldenProblem) -> Option<String> {
        let suite = self.bench.suite;
        let reference = if suite.recipe.reference.is_some() { "" } else { " --reference PATH" };
        let is_of_all = matches!(problem, GoldenProblem::UnknownFolder { .. });
        let tests = if is_of_all { String::new() } else { format!(" {}", test.identity.id) };
        (!self.bench.takes_snapshots(test) && !test.is_script())
            .then(|| self.commands.subcommand("record", &suite.name, &(tests + reference)))
    }

    /// A compiler quotes the `define` that it was given, and that may be all that a test hides.
    fn is_public_build(&self, fault: &Fault, case: &Case) -> bool {
        let (suite, define) = (self.bench.suite, &case.invocation.define);
        let Fault::NotBuilt(fault) = fault else { return false };
        matches!(**fault, BuildFault::NotAProgram { .. })
            || !self.bench.trial.program.is_c()
            || *define == suite.recipe.usual_define
            || suite
                .tests
                .iter()
                .any(|test| !test.identity.hidden && suite.define_of(test) == *define)
    }

    /// A verdict does not depend on the golden folder being writable, so this cannot fail.
    fn update_pending(&self, test: &Test, attempt: &Attempt, failure: Option<&mut Failure>) {
        let (goldens, key, invocation) =
            (self.bench.goldens, test.identity.key(), &attempt.case.invocation);
        // What waits for review of a shell transcript is the whole file, mended.
        let as_output =
            |stdout: Vec<u8>| Transcript { stdout, ..Transcript::empty(Ending::Exit(0)) };
        let mended = mended(attempt).map(as_output);
        let actual =
            mended.as_ref().or(completed(attempt).filter(|_| self.bench.takes_snapshots(test)));
        let Some((failure, actual)) = failure.zip(actual) else {
            let _ = goldens.remove(&key, Kind::Pending);
            return;
        };
        let written = match exec::shortfall(&invocation.limits) {
            Some(shortfall) if actual.complains() => Err(shortfall.into()),
            _ => {
                let encoded = golden::encode(actual, &invocation.hash());
                goldens.write_pending(
                    &key,
                    &self.root.relative(&test.identity.file),
                    &test.identity.name,
                    &explain::describe_input(invocation, 12, 300),
                    &encoded,
                )
            }
        };
        match written {
            Ok(()) => {
                failure.mend = Some(self.commands.subcommand("review", &self.bench.suite.name, ""))
            }
            Err(error) => failure
                .detail
                .messages
                .push(text::visible(format!("the new snapshot was not saved: {error}"))),
        }
    }
}

fn mended(attempt: &Attempt) -> Option<Vec<u8>> {
    let script = attempt.case.invocation.script.as_deref();
    let script =
        script.filter(|_| matches!(attempt.verdict, Verdict::Failed(Fault::Command { .. })))?;
    explain::mended(script, attempt.actual.as_ref()?, attempt.case.rules.ignore)
}

/// The transcript, if the program ran to an end of its own.
fn completed(attempt: &Attempt) -> Option<&Transcript> {
    attempt.actual.as_ref().filter(|actual| !actual.ending.is_abnormal())
}
