//! Further runs of a failed case, to say where it went wrong. None can change its verdict, so
//! trouble with one only leaves the failure less well explained.

use super::checked::Checked;
use super::machine::{Machine, Ran};
use super::session::{self, Timing};
use super::shared::Session;
use super::tracing::wrong_byte;
use crate::error::Result;
use crate::exec::Mode;
use crate::model::{
    Case, CaseKind, Diagnosis, Ending, Fault, Feed, Finished, Limit, Misuse, Trace, Unset, Variant,
    Verdict,
};
use crate::results::FailureKind;
use crate::{parallel, text};
use bstr::ByteSlice;

/// How long a C program that hangs is watched.
const MILLISECONDS_FOR_A_HANG: u64 = 100;
/// What any other gets besides, in which to start its runtime.
const MILLISECONDS_FOR_A_RUNTIME: u64 = 500;
/// What a sanitizer may take to look up the lines of a mistake that it has found.
const MILLISECONDS_FOR_A_REPORT: u64 = 5000;

enum Finding {
    Misuse(Option<Misuse>),
    Unset(Option<Unset>),
    Trace(Option<Trace>),
    Paced(Option<Finished>),
}

impl Session {
    /// With `follows_first`, the first failure also gets its path, which for C costs a build.
    pub fn diagnose(
        &self,
        failures: &mut [&mut Checked],
        follows_first: bool,
        jobs: usize,
    ) -> Result<()> {
        // The slowest come first.
        const PROBES: [fn(&Session, &Checked, bool) -> Finding; 4] = [
            |session, one, _| {
                Finding::Misuse(may_hide_more(one).then(|| session.misuse(one)).flatten())
            },
            |session, one, _| Finding::Paced(session.paced_run(one)),
            |session, one, is_followed| {
                Finding::Trace(session.trace(one, is_followed && may_hide_more(one)))
            },
            |session, one, _| {
                Finding::Unset(may_hide_more(one).then(|| session.unset(one)).flatten())
            },
        ];
        let is_its_own = |one: &Checked| {
            one.run.is_some() && one.verdict.fault().is_some_and(|fault| fault.denial().is_none())
        };
        let wanted = (0..failures.len()).filter(|&at| is_its_own(failures[at]));
        let tasks = Vec::from_iter(wanted.flat_map(|at| PROBES.map(|probe| (at, probe))));
        let found = parallel::map(&tasks, jobs, |&(at, probe)| {
            Ok((at, probe(self, failures[at], follows_first && at == 0)))
        })?;
        for (at, finding) in found {
            let Diagnosis { misuse, unset, trace, paced, .. } = &mut failures[at].diagnosis;
            match finding {
                Finding::Misuse(found) => *misuse = found,
                Finding::Unset(found) => *unset = found,
                Finding::Trace(found) => *trace = found.unwrap_or_default(),
                Finding::Paced(found) => *paced = found,
            }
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
        if !self.machine.is_filled(&checked.case).ok()? {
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
}

/// White space, letter case and a prompt are their own explanation, and further builds are dear.
fn may_hide_more(checked: &Checked) -> bool {
    let Some(failure) = checked.verdict.fault().map(|fault| checked.explain(fault, false)) else {
        return false;
    };
    failure.kind != FailureKind::Output || failure.mistake.is_none()
}

impl<M: Machine> session::Session<M> {
    /// That of the run which counted.
    pub(super) fn mode_of(&self, checked: &Checked) -> Mode<'static> {
        self.mode_after(&checked.case, checked.run.as_ref().map_or(&[], |run| &run.repeats))
    }

    pub(super) fn run_sanitized(&self, case: &Case) -> Result<Ran> {
        let mut case = case.clone();
        case.invocation.limits.milliseconds += MILLISECONDS_FOR_A_REPORT;
        self.run_until_sound(&case, Variant::Sanitized, Mode::Plain, Timing::Rough)
    }

    /// A program that dies on a pipe takes its buffered output with it. So it is run again in a
    /// terminal, a step at a time. If it ends the same way there, the last step typed is the one.
    pub(super) fn paced_run(&self, checked: &Checked) -> Option<Finished> {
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

    /// What the sanitizers find in the same case. It costs a build.
    pub(super) fn misuse(&self, checked: &Checked) -> Option<Misuse> {
        let may_tell_more = match checked.verdict.fault()? {
            Fault::Stopped(_) => false,
            // The time ran out while a sanitizer was looking the line up, or the line is a library's.
            Fault::Misuse(misuse) => misuse.place.is_none(),
            _ => self.machine.can_be_sanitized(),
        };
        let run = may_tell_more.then(|| self.run_sanitized(&checked.case))?.ok()?.ok()?;
        match run.transcript.ending {
            Ending::Misuse(misuse) => Some(*misuse),
            _ => None,
        }
    }
}

/// How to type a case's input so that the program never holds more than one step of it.
fn pacing(case: &Case) -> Feed {
    let steps = case.steps.as_ref().and_then(|steps| steps.inputs.as_deref()).unwrap_or_default();
    let start = steps.first().map(|first| first.start);
    Feed::Paced { cuts: start.into_iter().chain(steps.iter().map(|step| step.end)).collect() }
}
