//! What a reference prints, and whether that is fit to be the right answer.

use super::machine::{Machine, Ran};
use super::session::{Session, Timing};
use super::{judges, rule};
use crate::error::{Error, Result};
use crate::exec::Mode;
use crate::model::{
    BuildFault, Case, Denial, Ending, Finished, Refusal, Transcript, Variant, Verdict,
};
use crate::{explain, parallel};

/// How often two builds must disagree in the same way before their fill is blamed, and not chance.
const ROUNDS_FOR_AN_UNSET_VARIABLE: usize = 4;
/// Once a reference is seen to vary, its other cases are run in this many more seconds, and this
/// often in each. A coin that is tossed once a second then passes for steady one time in 2,000.
const HARDER_SECONDS: usize = 10;
const HARDER_RUNS: usize = 3;
/// Cases that are seeded by the clock all agree or differ together, so this many tell as much as all.
const SAMPLE: usize = 20;

pub type Answer = std::result::Result<Finished, Refusal>;

impl<M: Machine + Send + Sync> Session<M> {
    /// The reference gets the plan and the one run that any program would. Its run is then looked into
    /// as a failure would be, since nothing that the machine made it print may become the right answer.
    pub fn answer(&self, case: &Case) -> Result<Answer> {
        let case = &self.plan(case.clone());
        let mut ran = self.carry_out(case, Variant::Judged)?;
        if let Ok(run) = &mut ran {
            self.run_controls(case, run)?;
            if run.transcript.ending != Ending::Exit(0) || run.seen.was_interrupted {
                self.doubt(case, run).map_or(Ok(()), Err)?;
            }
        }
        match as_answer(case, ran)? {
            Ok(run) if self.machine.is_filled(case)? => {
                Ok(self.refusal_for_zeros(case, &run.transcript)?.map_or(Ok(run), Err))
            }
            answer => Ok(answer),
        }
    }

    /// For a search: a guess at what [`Self::answer`] would say.
    pub fn preview_answer(&self, case: &Case, mode: Mode<'_>) -> Result<Answer> {
        let case = &self.plan(case.clone());
        as_answer(case, self.run_until_sound(case, Variant::Judged, mode, Timing::Rough)?)
    }

    /// Whether another run gives the same answer, of which `digest` is the [`Transcript::digest`].
    pub fn is_steady(&self, case: &Case, digest: &str) -> Result<bool> {
        let case = &self.plan(case.clone());
        let again = as_answer(case, self.carry_out(case, Variant::Judged)?)?;
        Ok(again.is_ok_and(|run| run.transcript.digest() == digest))
    }

    /// Which cases do not repeat their answers, of which each has the digest. `has_varied` says that
    /// the reference was already seen to vary on another.
    pub fn unsteady<T: Sync>(
        &self,
        answered: &[(T, String)],
        case_of: impl Fn(&T) -> Result<Case> + Sync,
        has_varied: bool,
        jobs: usize,
    ) -> Result<Vec<bool>> {
        let (mut varies, mut harder) = (vec![false; answered.len()], 0);
        for second in 0.. {
            let is_suspect = has_varied || varies.contains(&true);
            harder += usize::from(is_suspect);
            let is_due = second == 0 || (second <= HARDER_SECONDS && self.machine.may_use_chance());
            if !varies.contains(&false) || harder > HARDER_SECONDS || !(is_suspect || is_due) {
                break;
            }
            let runs = if is_suspect { HARDER_RUNS } else { 1 };
            let stride =
                if is_suspect || second == 0 { 1 } else { (answered.len() / SAMPLE).max(1) };
            // Two runs within one second would hide the commonest mistake, `srand(time(NULL))`.
            self.machine.wait_for_the_next_second();
            let open = (0..answered.len()).step_by(stride).filter(|&at| !varies[at]);
            let differs = |&at: &usize| {
                let (case, digest) = (case_of(&answered[at].0)?, &answered[at].1);
                for _ in 0..runs {
                    if !self.is_steady(&case, digest)? {
                        return Ok(Some(at));
                    }
                }
                Ok(None)
            };
            for at in parallel::map(&Vec::from_iter(open), jobs, differs)?.into_iter().flatten() {
                varies[at] = true;
            }
        }
        Ok(varies)
    }

    /// The pattern makes even a variable that was never set repeatable. Zeros show it up.
    fn refusal_for_zeros(&self, case: &Case, answer: &Transcript) -> Result<Option<Refusal>> {
        let agrees = |variant: Variant| -> Result<bool> {
            let again = as_answer(case, self.carry_out(case, variant)?)?;
            Ok(again.is_ok_and(|run| run.transcript == *answer))
        };
        if agrees(Variant::Zeroed)? {
            return Ok(None);
        }
        for _ in 0..ROUNDS_FOR_AN_UNSET_VARIABLE {
            if agrees(Variant::Zeroed)? || !agrees(Variant::Judged)? {
                return Ok(Some(Refusal::Unrepeatable));
            }
        }
        Ok(Some(Refusal::UnsetVariable))
    }
}

pub(super) fn not_built(fault: &BuildFault) -> Error {
    let failure = explain::build_failure(fault, false);
    Error::suite([vec![failure.summary], failure.detail.messages].concat().join("\n"))
}

fn as_answer(case: &Case, ran: Ran) -> Result<Answer> {
    let mut run = ran.map_err(|fault| not_built(&fault))?;
    if let Some(uncalled) = run.uncalled.take() {
        return Ok(Err(Refusal::Uncalled(uncalled)));
    }
    rule::check_the_test_itself(case, &run)?;
    if let Some(denial) = run.seen.denial.take().or(run.seen.closed.take().map(Denial::Read)) {
        return Ok(Err(Refusal::Denied(denial)));
    }
    if let Some(text) = run.never_shown.take() {
        return Ok(Err(Refusal::NeverShown(text)));
    }
    if let (Some(interactor), Some(talk)) = (&case.rules.interactor, &run.conversation)
        && !run.transcript.ending.is_abnormal()
    {
        if judges::verdict_on_conversation(interactor, case, talk, Verdict::Passed)?
            != Verdict::Passed
        {
            return Ok(Err(Refusal::Rejected));
        }
        // Another program may get there in another way.
        run.transcript.stdout.clear();
    }
    if run.transcript.ending.is_abnormal() {
        return Ok(Err(Refusal::Failed(run.transcript.into(), case.invocation.limits)));
    }
    if case.rules.ignores_stderr {
        // What is not judged may vary, and has no place in a golden.
        run.transcript.stderr.clear();
    }
    Ok(Ok(run))
}
