//! One test, from its golden to its outcome.

use crate::error::Result;
use crate::explain::{self, Evidence};
use crate::golden::{self, Goldens, Kind};
use crate::model::{
    BuildFault, Case, Delivery, Ending, Expectation, Fault, GoldenProblem, Identity, Invocation,
    Limit, Transcript, Verdict,
};
use crate::ops::commands::Commands;
use crate::results::{Failure, Outcome};
use crate::suite::{Root, Suite, Test};
use crate::trial::{self, Purpose, Trial};
use crate::{exec, judge, text};
use std::time::Instant;

const MOST_DIFF_LINES: usize = 300;

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub jobs: usize,
    pub fail_fast: bool,
    /// Explain every failure, at length.
    pub in_full: bool,
    /// Keep every failure's detail, with a diff of the whole transcript.
    pub for_reports: bool,
    pub reveal_hidden: bool,
    pub writes_pending: bool,
    /// The result becomes a mark, so a fault that might be the machine's is an error instead.
    pub counts: bool,
    /// Spare a program that keeps hanging most of its time limits. It runs one test at a time.
    pub bounds_hangs: bool,
}

pub struct Checker<'a> {
    pub root: &'a Root,
    pub suite: &'a Suite,
    pub trial: &'a Trial<'a>,
    pub goldens: &'a Goldens,
    pub commands: &'a Commands,
    pub options: Options,
}

pub struct Checked {
    pub verdict: Verdict,
    pub outcome: Outcome,
    /// What the program used of its time limit.
    pub milliseconds: u64,
}

type Expected = std::result::Result<Expectation, GoldenProblem>;

/// What a test must print: its golden, or for a pasted screen, the paste.
pub fn expectation(goldens: &Goldens, test: &Test, case: &Case) -> Result<Expected> {
    if test.is_screen {
        return Ok(Ok(Expectation::screen(case.invocation.input.clone())));
    }
    let golden = goldens.expected(test.identity.id, &case.invocation.hash())?;
    Ok(golden.map(|golden| Expectation::recorded(golden, &case.rules)))
}

pub fn outcome(root: &Root, test: &Identity, failure: Option<Failure>, seconds: f64) -> Outcome {
    Outcome {
        id: test.id,
        name: text::visible(&test.name),
        file: text::visible(root.relative(&test.file)),
        line: test.line,
        weight: test.weight,
        hidden: test.hidden,
        seconds,
        failure: failure.map(Box::new),
    }
}

impl Checker<'_> {
    /// `shortened` is a time limit to use in place of the test's own.
    pub fn check(&self, test: &Test, shortened: Option<u64>) -> Result<Checked> {
        let started = Instant::now();
        let mut case = self.suite.case(test);
        case.invocation.limits.milliseconds =
            shortened.unwrap_or(case.invocation.limits.milliseconds);
        let expected = expectation(self.goldens, test, &case)?;
        let purpose =
            Purpose { is_secret: test.identity.hidden, is_tentative: shortened.is_some() };
        let (verdict, actual, milliseconds) = match &expected {
            Err(problem) if !self.takes_snapshots(test) => {
                (Verdict::Unjudged(problem.clone()), Transcript::empty(Ending::Waiting), None)
            }
            _ => match self.trial.run(&case.invocation, purpose)? {
                Ok(ran) => (
                    self.judge(test, &case, &expected, &ran.transcript)?,
                    ran.transcript,
                    Some(ran.milliseconds),
                ),
                Err(fault) => (
                    Verdict::Failed(Fault::NotBuilt(fault)),
                    Transcript::empty(Ending::Waiting),
                    None,
                ),
            },
        };
        if verdict != Verdict::Passed && actual.ending != Ending::Exit(0) && milliseconds.is_some()
        {
            self.trial.check_runtime(self.suite.limits(test))?;
        }
        if let Some(fault) = verdict.fault().filter(|_| self.options.counts) {
            trial::doubt(fault, &case.invocation.limits).map_or(Ok(()), Err)?;
        }
        let mut failure = self.explain(test, &case, &expected, &verdict, &actual)?;
        if let Some(failure) = failure.as_mut().filter(|_| {
            shortened.is_some() && verdict == Verdict::Failed(Fault::Stopped(Limit::Time))
        }) {
            // A test that had its full time makes the better example.
            failure.size = u32::MAX as usize;
        }
        if self.options.writes_pending {
            self.update_pending(test, &case, &verdict, &actual, failure.as_mut());
        }
        let outcome = outcome(self.root, &test.identity, failure, started.elapsed().as_secs_f64());
        Ok(Checked { verdict, outcome, milliseconds: milliseconds.unwrap_or(0) })
    }

    pub fn is_withheld(&self, test: &Test) -> bool {
        test.identity.hidden && !self.options.reveal_hidden
    }

    fn takes_snapshots(&self, test: &Test) -> bool {
        test.has_golden() && self.goldens.is_reviewable(test.identity.id)
    }

    fn judge(
        &self,
        test: &Test,
        case: &Case,
        expected: &Expected,
        actual: &Transcript,
    ) -> Result<Verdict> {
        let fault = match expected {
            Ok(expected) => judge::fault(expected, actual, &case.rules),
            Err(problem) if !actual.ending.is_abnormal() => {
                return Ok(Verdict::Unjudged(problem.clone()));
            }
            Err(_) => Fault::of_abnormal(&actual.ending),
        };
        let id = test.identity.id;
        if let Some(Fault::FileUnwanted(name)) = &fault
            && let Some(folder) = name.strip_suffix('/')
            && case.invocation.outputs.iter().any(|output| output.trim_end_matches('/') == folder)
            && self.goldens.has(id, Kind::Transcript)
            && !self.goldens.know_of(folder)?
        {
            return Ok(Verdict::Unjudged(GoldenProblem::UnknownFolder { folder: folder.into() }));
        }
        Ok(fault.map_or(Verdict::Passed, Verdict::Failed))
    }

    fn explain(
        &self,
        test: &Test,
        case: &Case,
        expected: &Expected,
        verdict: &Verdict,
        actual: &Transcript,
    ) -> Result<Option<Failure>> {
        let (suite, id) = (&self.suite.name, test.identity.id);
        let mut failure = match verdict {
            Verdict::Passed => return Ok(None),
            Verdict::Unjudged(problem) => {
                let reference =
                    if self.suite.recipe.reference.is_some() { "" } else { " --reference PATH" };
                let is_of_all = matches!(problem, GoldenProblem::UnknownFolder { .. });
                let tests = if is_of_all { String::new() } else { format!(" {id}") };
                let record = self.commands.subcommand("record", suite, &(tests + reference));
                Failure {
                    mend: (!self.takes_snapshots(test)).then_some(record),
                    ..explain::golden_failure(problem)
                }
            }
            Verdict::Failed(fault) => {
                let nothing = Expectation::default();
                let expected = expected.as_ref().unwrap_or(&nothing);
                let failure = Evidence { case, expected, actual, in_full: self.options.in_full }
                    .explain(fault);
                if self.is_withheld(test) && !self.is_public_build(fault, case) {
                    return Ok(Some(explain::withhold(fault, &failure)));
                }
                failure
            }
        };
        failure.repeat = Some(self.commands.repeat(suite, id));
        if self.options.for_reports && self.is_complete(test, verdict) && !self.is_withheld(test) {
            // A snapshot of other input is still what a reviewer wants to compare with.
            let old = match expected {
                Ok(expected) => golden::body(&expected.beside(actual)),
                Err(_) => self.goldens.body(id, Kind::Snapshot)?,
            };
            failure.detail.diff = explain::unified(&old, &golden::body(actual), MOST_DIFF_LINES);
        }
        Ok(Some(failure))
    }

    /// A compiler quotes the `define` that it was given, and that may be all that a test hides.
    fn is_public_build(&self, fault: &Fault, case: &Case) -> bool {
        let (suite, define) = (self.suite, &case.invocation.define);
        let Fault::NotBuilt(fault) = fault else { return false };
        matches!(**fault, BuildFault::NotAProgram { .. })
            || !self.trial.program.is_c()
            || *define == suite.recipe.usual_define
            || (suite.tests.iter())
                .any(|test| !test.identity.hidden && suite.define(&test.variables) == *define)
    }

    /// Whether the program ran to an end of its own, so that its transcript could be a golden.
    fn is_complete(&self, test: &Test, verdict: &Verdict) -> bool {
        match verdict {
            Verdict::Passed => true,
            Verdict::Failed(fault) => {
                !test.is_screen && !fault.is_abnormal() && !matches!(fault, Fault::NotBuilt(_))
            }
            Verdict::Unjudged(_) => self.takes_snapshots(test),
        }
    }

    /// A verdict does not depend on the golden folder being writable, so this cannot fail.
    fn update_pending(
        &self,
        test: &Test,
        case: &Case,
        verdict: &Verdict,
        actual: &Transcript,
        failure: Option<&mut Failure>,
    ) {
        let Identity { id, name, file, .. } = &test.identity;
        let Some(failure) =
            failure.filter(|_| self.takes_snapshots(test) && self.is_complete(test, verdict))
        else {
            let _ = self.goldens.remove(*id, Kind::Pending);
            return;
        };
        let written = match exec::shortfall(&case.invocation.limits) {
            Some(shortfall) if actual.complains() => Err(shortfall.into()),
            _ => {
                let encoded = golden::encode(actual, &case.invocation.hash());
                self.goldens.write_pending(*id, &self.root.relative(file), name, &encoded)
            }
        };
        match written {
            Ok(()) => failure.mend = Some(self.commands.subcommand("review", &self.suite.name, "")),
            Err(error) => failure
                .detail
                .messages
                .push(text::visible(format!("the new snapshot was not saved: {error}"))),
        }
    }
}

/// A program that dies on a pipe takes its buffered output with it. So it is run again in a
/// terminal, a step at a time; if it ends the same way there, the last step typed is the one.
pub fn locate(
    trial: &Trial<'_>,
    case: &Case,
    expected: &Expectation,
    fault: &Fault,
    failure: &mut Failure,
) {
    if !fault.is_abnormal()
        || case.invocation.delivery != Delivery::Pipe
        || failure.detail.step.is_some()
    {
        return;
    }
    let invocation = Invocation { delivery: explain::pacing(case), ..case.invocation.clone() };
    // Without a terminal to be had, the verdict stands; it is only less well explained.
    let Ok(Ok(paced)) = trial.run(&invocation, Purpose::TENTATIVE) else { return };
    let ending = &paced.transcript.ending;
    let reads_for_ever = *fault == Fault::Stopped(Limit::Time) && *ending == Ending::Waiting;
    if reads_for_ever || Fault::of_abnormal(ending).as_ref() == Some(fault) {
        explain::place(case, expected.stdout(), &paced, &mut failure.detail);
    }
}
