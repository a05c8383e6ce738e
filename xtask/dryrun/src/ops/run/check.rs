//! One test, from its expectation to its verdict.

use crate::error::{Error, Result};
use crate::golden::{Goldens, Kind};
use crate::model::{
    Case, Delivery, Ending, Expectation, Fault, GoldenProblem, Limit, Script, Transcript, Verdict,
};
use crate::ops::referee::Referee;
use crate::results::Failure;
use crate::suite::{Suite, Test};
use crate::trial::{self, Purpose, Trial};
use crate::{explain, judge};

/// What it takes to give a test its verdict.
#[derive(Clone, Copy)]
pub struct Bench<'a> {
    pub suite: &'a Suite,
    pub trial: &'a Trial<'a>,
    pub referee: &'a Referee<'a>,
    pub goldens: &'a Goldens,
    /// The result becomes a mark, so a fault that might be the machine's is an error instead.
    pub counts: bool,
}

/// A verdict with all that it was reached from.
pub struct Attempt {
    pub case: Case,
    pub expected: Expected,
    /// `None` if the program was never started.
    pub actual: Option<Transcript>,
    pub verdict: Verdict,
    /// What the program used of its time limit.
    pub milliseconds: u64,
    /// In a terminal: where on the screen it was typed at.
    pub waits: Vec<usize>,
}

type Expected = std::result::Result<Expectation, GoldenProblem>;

/// What the test states, which is taken out of the case, or else its golden.
pub fn expectation(goldens: &Goldens, test: &Test, case: &mut Case) -> Result<Expected> {
    if let Some(Script { label, damage: Some(damage), .. }) = case.invocation.script.as_deref() {
        return Ok(Err(GoldenProblem::Damaged { file: label.clone(), damage: damage.clone() }));
    }
    if let Some(stated) = case.stated.take() {
        return Ok(Ok(stated));
    }
    let golden = goldens.expected(&test.identity.key(), &case.invocation.hash())?;
    Ok(golden.map(|golden| Expectation::recorded(golden, &case.rules)))
}

impl Bench<'_> {
    /// `shortened` is a time limit to use in place of the test's own.
    pub fn attempt(&self, test: &Test, shortened: Option<u64>) -> Result<Attempt> {
        let mut case = self.suite.case(test)?;
        let limits = case.invocation.limits;
        case.invocation.limits.milliseconds = shortened.unwrap_or(limits.milliseconds);
        let mut expected = expectation(self.goldens, test, &mut case)?;
        let purpose = Purpose {
            is_secret: test.identity.hidden,
            is_tentative: shortened.is_some(),
            is_search: false,
        };
        let (verdict, ran) = match &expected {
            Err(problem) if !self.takes_snapshots(test) => {
                (Verdict::Unjudged(problem.clone()), None)
            }
            _ => match self.trial.run(&case, purpose)? {
                Ok(ran) => (self.judge(test, &case, &mut expected, &ran.transcript)?, Some(ran)),
                Err(fault) => (Verdict::Failed(Fault::NotBuilt(fault)), None),
            },
        };
        if !matches!(verdict, Verdict::Passed | Verdict::Skipped)
            && ran.as_ref().is_some_and(|ran| ran.transcript.ending != Ending::Exit(0))
        {
            self.trial.check_runtime(limits)?;
        }
        if let Some(fault) = verdict.fault().filter(|_| self.counts) {
            trial::doubt(fault, &limits).map_or(Ok(()), Err)?;
        }
        let milliseconds = ran.as_ref().map_or(0, |ran| ran.milliseconds);
        let (actual, waits) = ran.map(|ran| (ran.transcript, ran.waits)).unzip();
        Ok(Attempt {
            case,
            expected,
            actual,
            verdict,
            milliseconds,
            waits: waits.unwrap_or_default(),
        })
    }

    pub fn takes_snapshots(&self, test: &Test) -> bool {
        test.has_golden() && self.goldens.is_reviewable(&test.identity.key())
    }

    fn judge(
        &self,
        test: &Test,
        case: &Case,
        expected: &mut Expected,
        actual: &Transcript,
    ) -> Result<Verdict> {
        if let Some(script) = case
            .invocation
            .script
            .as_deref()
            .filter(|script| judge::script::is_skipped(script, actual))
        {
            // Whether the machine or the program is why, no mark can rest on it.
            let refusal =
                || Error::suite(format!("{} skipped itself, and so cannot count", script.label));
            return if self.counts { Err(refusal()) } else { Ok(Verdict::Skipped) };
        }
        let fault = match expected {
            Ok(expected) => self.referee.fault(case, expected, actual)?,
            Err(problem) if !actual.ending.is_abnormal() => {
                return Ok(Verdict::Unjudged(problem.clone()));
            }
            Err(_) => Fault::of_abnormal(&actual.ending),
        };
        if let Some(Fault::FileUnwanted(name)) = &fault
            && let Some(folder) = name.strip_suffix('/')
            && case.invocation.outputs.iter().any(|output| output.trim_end_matches('/') == folder)
            && test.has_golden()
            && self.goldens.has(&test.identity.key(), Kind::Transcript)
            && !self.goldens.know_of(folder)?
        {
            return Ok(Verdict::Unjudged(GoldenProblem::UnknownFolder { folder: folder.into() }));
        }
        Ok(fault.map_or(Verdict::Passed, Verdict::Failed))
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
        || case.invocation.script.is_some()
        || failure.detail.step.is_some()
    {
        return;
    }
    let mut paced_case = case.clone();
    paced_case.invocation.delivery = explain::pacing(case);
    // Without a terminal to be had, the verdict stands; it is only less well explained.
    let Ok(Ok(paced)) = trial.run(&paced_case, Purpose::TENTATIVE) else { return };
    let ending = &paced.transcript.ending;
    let reads_for_ever = *fault == Fault::Stopped(Limit::Time) && *ending == Ending::Waiting;
    let has_input = !case.invocation.input.is_empty();
    if reads_for_ever || (has_input && Fault::of_abnormal(ending).as_ref() == Some(fault)) {
        explain::place(case, expected.stdout(), &paced, &mut failure.detail);
    }
}
