//! One program, put to one case after another. Each case is planned before it starts, and one run decides it.

use super::checked::Checked;
use super::judges;
use super::machine::{Machine, Ran};
use super::rule::{self, Expected};
use crate::error::{Error, Result};
use crate::exec::Mode;
use crate::model::{Case, Checker, Ending, Fault, Spoilt, Variant, Verdict};

/// How often the machine may spoil one test before it counts as unfit to run that test.
const MOST_RUNS: usize = 8;

pub struct Session<M> {
    pub(super) machine: M,
}

/// Whether it matters that a run kept to its time limit.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Timing {
    Exact,
    Rough,
}

impl<M: Machine> Session<M> {
    /// An error is trouble with the machine or the suite, and never the program's.
    pub fn check(&self, case: Case, expected: Expected) -> Result<Checked> {
        let case = self.plan(case);
        let ran = self.carry_out(&case, Variant::Judged)?;
        let mut checked = self.judge(case, expected, ran)?;
        match (&checked.verdict, &mut checked.run) {
            // A test that expects an error must not pass on the status for a missing command or library.
            (Verdict::Passed, Some(run)) if run.transcript.ending == Ending::Exit(127) => {
                self.run_controls(&checked.case, run)?
            }
            (Verdict::Passed | Verdict::Skipped { .. }, _) => {}
            _ => self.look_into(&mut checked)?,
        }
        Ok(checked)
    }

    /// For a search: a guess at what [`Self::check`] would say.
    pub fn preview(&self, case: Case, expected: Expected, mode: Mode<'_>) -> Result<Checked> {
        let case = self.plan(case);
        let ran = self.run_until_sound(&case, Variant::Judged, mode, Timing::Rough)?;
        self.judge(case, expected, ran)
    }

    /// The case with the time limit of this program's language, and with its declared data. The same
    /// rule serves a submission and a reference.
    pub fn plan(&self, mut case: Case) -> Case {
        case.invocation.program_files = self.machine.data();
        case.for_language(self.machine.language())
    }

    /// Gives the run that counts for a planned case.
    pub(super) fn carry_out(&self, case: &Case, variant: Variant) -> Result<Ran> {
        self.run_until_sound(case, variant, self.mode_after(case, &[]), Timing::Exact)
    }

    /// The only place where a later run takes the place of the first.
    pub(super) fn run_until_sound(
        &self,
        case: &Case,
        variant: Variant,
        mut mode: Mode<'_>,
        timing: Timing,
    ) -> Result<Ran> {
        let mut repeats = Vec::new();
        while repeats.len() < MOST_RUNS {
            let mut ran = self.machine.run(case, variant, mode)?;
            let Ok(run) = &mut ran else { return Ok(ran) };
            let matters = |why: &Spoilt| timing == Timing::Exact || *why != Spoilt::Overload;
            let Some(why) = rule::spoilt(run, mode).filter(matters) else {
                run.repeats = repeats;
                return Ok(ran);
            };
            repeats.push(why);
            mode = self.mode_after(case, &repeats);
        }
        Err(Error::machine(if repeats.ends_with(&[Spoilt::KilledFromOutside]) {
            "something outside the test keeps killing the program; is the machine short of memory?"
        } else {
            "the machine is too busy to tell whether a test kept to its time limit; try again later, or with fewer --jobs"
        }))
    }

    /// How a case is run, given why its earlier runs did not count.
    pub(super) fn mode_after(&self, case: &Case, repeats: &[Spoilt]) -> Mode<'static> {
        let first = if self.machine.needs_redirecting(case) { Mode::Watched } else { Mode::Plain };
        repeats.iter().fold(first, |mode, why| match why {
            Spoilt::PathNeedsRedirecting => Mode::Watched,
            Spoilt::CallInterrupted => Mode::Unwatched,
            Spoilt::Overload | Spoilt::KilledFromOutside => mode,
        })
    }

    /// Holds a run that has been made against an expectation.
    pub fn judge(&self, case: Case, mut expected: Expected, ran: Ran) -> Result<Checked> {
        let ask = |checker: &Checker, answer: &[u8], output: &[u8]| {
            let question = judges::for_checker(checker, &case, answer, output);
            let limits = question.invocation.limits;
            judges::verdict(checker, "checker", limits, self.machine.ask(checker, question)?)
        };
        let verdict = match &ran {
            Ok(run) => rule::verdict(&case, &mut expected, run, ask)?,
            Err(fault) => Verdict::Failed(Fault::NotBuilt(fault.clone())),
        };
        Ok(Checked { run: ran.ok(), ..Checked::without_run(case, expected, verdict) })
    }
}
