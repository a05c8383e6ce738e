//! Further runs of a case, to say where it went wrong or that it passed by luck. None can change its
//! verdict, so trouble with one only leaves a failure less well explained.

use super::checked::Checked;
use super::machine::Machine;
use super::session::Timing;
use super::shared::Session;
use super::tracing::wrong_byte;
use crate::error::Result;
use crate::exec::Mode;
use crate::model::{
    Case, CaseKind, Diagnosis, Ending, Fault, Feed, Finished, Limit, Misuse, Unset, Variant,
    Verdict,
};
use crate::parallel::{self, lock};
use crate::results::FailureKind;
use crate::text;
use bstr::ByteSlice;
use std::mem::take;
use std::sync::Mutex;

/// How long a C program that hangs is watched.
const MILLISECONDS_FOR_A_HANG: u64 = 100;
/// What any other gets besides, in which to start its runtime.
const MILLISECONDS_FOR_A_RUNTIME: u64 = 500;
/// What a sanitizer may take to look up the lines of a mistake that it has found.
const MILLISECONDS_FOR_A_REPORT: u64 = 5000;

/// What a C or C++ program's pass rests on.
pub enum Luck {
    /// It fails once its unset variables hold zeros.
    UnsetVariable,
    Misuse(Box<Misuse>),
}

#[derive(Clone, Copy)]
enum Probe {
    Sanitized,
    Paced,
    Traced,
    Zeroed,
}

/// The slowest come first.
const PROBES: [Probe; 4] = [Probe::Sanitized, Probe::Paced, Probe::Traced, Probe::Zeroed];

impl Session {
    /// With `follows_first`, the first failure also gets its path, which for C costs a build.
    pub fn diagnose(
        &self,
        failures: &mut [&mut Checked],
        follows_first: bool,
        jobs: usize,
    ) -> Result<()> {
        let is_its_own = |one: &Checked| {
            one.run.is_some() && one.verdict.fault().is_some_and(|fault| fault.denial().is_none())
        };
        let wanted = (0..failures.len()).filter(|&at| is_its_own(failures[at]));
        let tasks = Vec::from_iter(wanted.flat_map(|at| PROBES.map(|probe| (at, probe))));
        // Probes of one failure run side by side. Each takes the lock only once it has its result.
        let found = Vec::from_iter(failures.iter().map(|_| Mutex::<Diagnosis>::default()));
        parallel::map(&tasks, jobs, |&(at, probe)| {
            let (one, found) = (&*failures[at], &found[at]);
            match probe {
                Probe::Sanitized => lock(found).misuse = self.misuse(one),
                Probe::Paced => lock(found).paced = self.paced_run(one),
                Probe::Traced => {
                    let with_path = follows_first && at == 0 && may_hide_more(one);
                    lock(found).trace = self.trace(one, with_path).unwrap_or_default();
                }
                Probe::Zeroed => lock(found).unset = self.unset(one),
            }
            Ok(())
        })?;
        for (one, found) in failures.iter_mut().zip(found) {
            let Diagnosis { own_report, exception, .. } = take(&mut one.diagnosis);
            one.diagnosis = Diagnosis { own_report, exception, ..take(&mut *lock(&found)) };
        }
        Ok(())
    }

    /// The case again, without waiting out a hang.
    pub(super) fn brief(&self, checked: &Checked) -> Case {
        let mut case = checked.case.clone();
        if checked.actual().is_some_and(|actual| actual.ending.is_endless()) {
            let for_runtime = if self.program().is_c() { 0 } else { MILLISECONDS_FOR_A_RUNTIME };
            let most = MILLISECONDS_FOR_A_HANG + for_runtime;
            case.invocation.limits.milliseconds = case.invocation.limits.milliseconds.min(most);
        }
        case
    }

    /// Whether the wrong line changes when unset variables hold zeros, and for no other reason.
    fn unset(&self, checked: &Checked) -> Option<Unset> {
        let (fault, judged) = (checked.verdict.fault()?, checked.actual()?);
        if !may_hide_more(checked) || !self.machine.is_filled(&checked.case).ok()? {
            return None;
        }
        let case = self.brief(checked);
        let run =
            |variant: Variant| self.machine.run(&case, variant, self.mode_of(checked)).ok()?.ok();
        let zeroed =
            self.judge(case.clone(), checked.expected.clone(), Ok(run(Variant::Zeroed)?)).ok()?;
        let passes_with_zeros = zeroed.verdict == Verdict::Passed;
        // A limit or a crash cuts the output anywhere, so then a changed line shows nothing.
        let wrong = wrong_byte(checked, fault, judged).filter(|_| !judged.ending.is_abnormal());
        let changes = wrong.is_some_and(|at| {
            let start =
                text::line_start(&judged.stdout, at.min(judged.stdout.trim_ascii_end().len()));
            let line =
                |output: &[u8]| Some(output.get(start..)?.lines_with_terminator().next()?.to_vec());
            zeroed.actual().is_some_and(|other| {
                other.ending == judged.ending && line(&other.stdout) != line(&judged.stdout)
            })
        });
        if !passes_with_zeros && !changes {
            return None;
        }
        let again = run(Variant::Judged)?.transcript;
        if again != *judged && !(again.ending.is_abnormal() && again.ending == judged.ending) {
            return None;
        }
        let warnings = self.builder().warnings(true).ok()?;
        Some(Unset {
            passes_with_zeros,
            suspects: warnings.unset_variables(self.program().sources()?),
        })
    }

    /// That of the run which counted.
    pub(super) fn mode_of(&self, checked: &Checked) -> Mode<'static> {
        self.mode_after(&checked.case, checked.run.as_ref().map_or(&[], |run| &run.repeats))
    }

    fn can_be_sanitized(&self) -> bool {
        self.program().is_c() && !self.builder().is_sanitized(Variant::Judged)
    }

    /// What the sanitizers find in a planned case. It costs a build.
    fn run_sanitized(&self, mut case: Case) -> Result<Option<Box<Misuse>>> {
        case.invocation.limits.milliseconds += MILLISECONDS_FOR_A_REPORT;
        let ran = self.run_until_sound(&case, Variant::Sanitized, Mode::Plain, Timing::Rough)?;
        match ran.map(|run| run.transcript.ending) {
            Ok(Ending::Misuse(misuse)) => Ok(Some(misuse)),
            _ => Ok(None),
        }
    }

    /// A program that dies on a pipe takes its buffered output with it. So it is run again in a
    /// terminal, a step at a time. If it ends the same way there, the last step typed is the one.
    fn paced_run(&self, checked: &Checked) -> Option<Finished> {
        let (fault, case) = (checked.verdict.fault()?, &checked.case);
        if !fault.is_abnormal() || !case.invocation.is_piped() {
            return None;
        }
        let mut paced = case.clone();
        paced.invocation.kind = CaseKind::Program(pacing(case));
        let run = self.machine.run(&paced, Variant::Judged, self.mode_of(checked)).ok()?.ok()?;
        let ending = &run.transcript.ending;
        let reads_for_ever = *fault == Fault::Stopped(Limit::Time) && *ending == Ending::Waiting;
        let ends_alike = Fault::of_abnormal(ending).as_ref() == Some(fault);
        (reads_for_ever || (ends_alike && !case.invocation.input.is_empty())).then_some(run)
    }

    fn misuse(&self, checked: &Checked) -> Option<Misuse> {
        let may_tell_more = match checked.verdict.fault()? {
            Fault::Stopped(_) => false,
            // The time ran out while a sanitizer was looking the line up, or the line is a library's.
            Fault::Misuse(misuse) => misuse.place.is_none(),
            _ => self.can_be_sanitized(),
        };
        if !may_tell_more || !may_hide_more(checked) {
            return None;
        }
        self.run_sanitized(checked.case.clone()).ok()?.map(|misuse| *misuse)
    }

    /// Whether the sanitizers find nothing wrong in what it does with the case. On an input that it was
    /// not written for, a reference may well overflow, and print something all the same.
    pub fn is_well_defined(&self, case: &Case) -> Result<bool> {
        Ok(!self.can_be_sanitized() || self.run_sanitized(self.plan(case.clone()))?.is_none())
    }

    pub fn luck_in(&self, passed: &Checked) -> Result<Option<Luck>> {
        let Checked { case, expected, .. } = passed;
        if self.can_be_sanitized()
            && let Some(misuse) = self.run_sanitized(case.clone())?
            && passed.actual().is_some_and(|judged| !judged.ending.is_abnormal())
        {
            return Ok(Some(Luck::Misuse(misuse)));
        }
        if !self.machine.is_filled(case)? {
            return Ok(None);
        }
        let Ok(run) = self.carry_out(case, Variant::Zeroed)? else { return Ok(None) };
        let zeroed = self.judge(case.clone(), expected.clone(), Ok(run))?;
        Ok(zeroed.verdict.fault().map(|_| Luck::UnsetVariable))
    }
}

/// White space, letter case and a prompt are their own explanation, and further builds are dear.
fn may_hide_more(checked: &Checked) -> bool {
    let Some(failure) = checked.verdict.fault().map(|fault| checked.explain(fault, false)) else {
        return false;
    };
    failure.kind != FailureKind::Output || failure.mistake.is_none()
}

/// How to type a case's input so that the program never holds more than one step of it.
fn pacing(case: &Case) -> Feed {
    let steps = case.steps.as_ref().and_then(|steps| steps.inputs.as_deref()).unwrap_or_default();
    let start = steps.first().map(|first| first.start);
    Feed::Paced { cuts: start.into_iter().chain(steps.iter().map(|step| step.end)).collect() }
}
