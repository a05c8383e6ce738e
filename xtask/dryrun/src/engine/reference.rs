//! What a reference prints, and whether that is fit to be the right answer.

use super::machine::{Machine, Ran};
use super::session::Session;
use crate::error::{Error, Result};
use crate::model::{Case, Finished, Refusal, Transcript, Variant};
use crate::{explain, parallel};
use std::path::Path;

/// How often two builds must disagree in the same way before their fill is blamed, and not chance.
const ROUNDS_FOR_AN_UNSET_VARIABLE: usize = 4;
/// Once a reference is seen to vary, its other cases are run in this many more seconds, and this
/// often in each. A coin that is tossed once a second then passes for steady one time in 2,000.
const HARDER_SECONDS: usize = 10;
const HARDER_RUNS: usize = 3;

pub type Answer = std::result::Result<Finished, Refusal>;

impl<M: Machine + Send + Sync> Session<M> {
    pub fn answer(&self, case: &Case) -> Result<Answer> {
        let case = &self.with_own_limit(case.clone());
        let (ran, variant) = self.run_fairly(case)?;
        if let Ok(Finished { transcript, .. }) = &ran
            && (transcript.complains() || transcript.ending.is_abnormal())
        {
            self.machine.check_runtime(case.invocation.limits)?;
            self.machine.shortfall(&case.invocation.limits).map_or(Ok(()), Err)?;
        }
        match as_answer(case, ran)? {
            Ok(run) if variant == Variant::Judged && self.machine.is_filled()? => {
                Ok(self.refusal_for_zeros(case, &run.transcript)?.map_or(Ok(run), Err))
            }
            answer => Ok(answer),
        }
    }

    /// A single run, for a search. What it says is a guess at what [`Self::answer`] would.
    pub fn preview_answer(&self, case: &Case, server: Option<&Path>) -> Result<Answer> {
        let case = &self.with_own_limit(case.clone());
        as_answer(case, self.machine.run(case, Variant::Judged, server)?)
    }

    /// Runs the case again. `digest` is the [`Transcript::digest`] of its answer.
    pub fn repeats(&self, case: &Case, digest: &str) -> Result<bool> {
        let case = &self.with_own_limit(case.clone());
        let again = as_answer(case, self.run_fairly(case)?.0)?;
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
        let mut varies = vec![false; answered.len()];
        for second in 0..=HARDER_SECONDS {
            let is_suspect = has_varied || varies.contains(&true);
            if !varies.contains(&false) || (second > 0 && !is_suspect) {
                break;
            }
            // Two runs within one second would hide the commonest mistake, `srand(time(NULL))`.
            self.machine.wait_for_the_next_second();
            let differs = |&((item, digest), is_known_to): &(&(T, String), bool)| {
                if is_known_to {
                    return Ok(true);
                }
                let case = case_of(item)?;
                for _ in 0..if is_suspect { HARDER_RUNS } else { 1 } {
                    if !self.repeats(&case, digest)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            };
            varies = parallel::map(&Vec::from_iter(answered.iter().zip(varies)), jobs, differs)?;
        }
        Ok(varies)
    }

    /// The pattern makes even a variable that was never set repeatable. Zeros show it up.
    fn refusal_for_zeros(&self, case: &Case, answer: &Transcript) -> Result<Option<Refusal>> {
        let agrees = |variant: Variant| -> Result<bool> {
            let again = as_answer(case, self.run_surely(case, variant)?)?;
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

fn as_answer(case: &Case, ran: Ran) -> Result<Answer> {
    let mut run = ran.map_err(|fault| {
        let failure = explain::build_failure(&fault, false);
        Error::suite([vec![failure.summary], failure.detail.messages].concat().join("\n"))
    })?;
    if run.transcript.ending.is_abnormal() {
        return Ok(Err(Refusal::Failed(run.transcript.into(), case.invocation.limits)));
    }
    if case.rules.ignores_stderr {
        // What is not judged may vary, and has no place in a golden.
        run.transcript.stderr.clear();
    }
    Ok(Ok(run))
}
