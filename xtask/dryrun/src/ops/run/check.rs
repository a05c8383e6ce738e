//! One test, from its expectation to its verdict.

use crate::error::{Error, Result};
use crate::golden::{Goldens, Kind};
use crate::model::{
    Case, Delivery, Ending, Expectation, Fault, Finished, GoldenProblem, Limit, Script, Transcript,
    Verdict,
};
use crate::ops::referee::Referee;
use crate::results::Failure;
use crate::suite::{Suite, Test};
use crate::trial::{self, Purpose, Ran, Trial};
use crate::{explain, judge, parallel};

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
    /// By the clock.
    pub seconds: f64,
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

/// A test that is ready to be run.
struct Prepared<'a> {
    test: &'a Test,
    case: Case,
    expected: Expected,
}

impl Bench<'_> {
    /// `shortened` is a time limit to use in place of the test's own.
    pub fn attempt(&self, test: &Test, shortened: Option<u64>) -> Result<Attempt> {
        Ok(self.attempt_batch(&[test], shortened)?.swap_remove(0))
    }

    /// Attempts the first test, and some of those after it.
    pub fn attempt_batch(&self, tests: &[&Test], shortened: Option<u64>) -> Result<Vec<Attempt>> {
        let first = self.prepare(tests[0], shortened)?;
        if let Err(problem) = &first.expected
            && !self.takes_snapshots(first.test)
        {
            let verdict = Verdict::Unjudged(problem.clone());
            return Ok(vec![first.ending_in(verdict, None)]);
        }
        let is_secret = first.test.identity.hidden;
        let can_follow =
            |one: &Prepared<'_>| one.test.identity.hidden == is_secret && one.is_light();
        let others = if first.is_light() { &tests[1..] } else { &[] };
        let others =
            others.iter().map_while(|test| self.prepare(test, shortened).ok().filter(can_follow));
        let batch = Vec::from_iter([first].into_iter().chain(others));
        let purpose = Purpose { is_secret, is_tentative: shortened.is_some(), is_search: false };
        let runs =
            self.trial.run_batch(&Vec::from_iter(batch.iter().map(|one| &one.case)), purpose)?;
        parallel::leading(batch.into_iter().zip(runs).map(|(one, ran)| self.conclude(one, ran)))
    }

    fn prepare<'t>(&self, test: &'t Test, shortened: Option<u64>) -> Result<Prepared<'t>> {
        let mut case = self.suite.case(test)?;
        let limit = &mut case.invocation.limits.milliseconds;
        *limit = shortened.unwrap_or(*limit);
        let expected = expectation(self.goldens, test, &mut case)?;
        Ok(Prepared { test, case, expected })
    }

    fn conclude(&self, mut prepared: Prepared<'_>, ran: Ran) -> Result<Attempt> {
        let Prepared { test, case, expected } = &mut prepared;
        let limits = self.suite.limits(test);
        let (verdict, ran) = match ran {
            Ok(ran) => (self.judge(test, case, expected, &ran.transcript)?, Some(ran)),
            Err(fault) => (Verdict::Failed(Fault::NotBuilt(fault)), None),
        };
        if !matches!(verdict, Verdict::Passed | Verdict::Skipped)
            && ran.as_ref().is_some_and(|ran| ran.transcript.ending != Ending::Exit(0))
        {
            self.trial.check_runtime(limits)?;
        }
        if let Some(fault) = verdict.fault().filter(|_| self.counts) {
            trial::doubt(fault, &limits).map_or(Ok(()), Err)?;
        }
        Ok(prepared.ending_in(verdict, ran))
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

impl Prepared<'_> {
    fn ending_in(self, verdict: Verdict, ran: Option<Finished>) -> Attempt {
        let Self { case, expected, .. } = self;
        let (milliseconds, seconds) =
            ran.as_ref().map_or((0, 0.0), |ran| (ran.milliseconds, ran.seconds));
        let (actual, waits) = ran.map(|ran| (ran.transcript, ran.waits)).unzip();
        Attempt {
            case,
            expected,
            actual,
            verdict,
            milliseconds,
            seconds,
            waits: waits.unwrap_or_default(),
        }
    }
    fn is_light(&self) -> bool {
        self.case.invocation.is_light()
            && self.expected.as_ref().is_ok_and(|expected| expected.stdout().len() <= 64 << 10)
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
