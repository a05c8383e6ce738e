//! Which of the student's lines printed the first wrong byte, what had been read by then, and which
//! lines ran on the way.

use super::checked::Checked;
use super::shared::Session;
use crate::compile::{Followed, Mark, MarkKind, take_marks};
use crate::judge;
use crate::model::{
    CaseKind, Ending, Fault, Feed, InputUse, Limit, Mismatch, Stream, Trace, Transcript,
};
use std::ops::RangeInclusive;

const MILLISECONDS_FOR_TRACING: u64 = 1000;

impl Session {
    /// `None` if the program cannot be traced, or then behaves otherwise.
    pub(super) fn trace(&self, checked: &Checked, with_path: bool) -> Option<Trace> {
        let (fault, judged) = (checked.verdict.fault()?, checked.actual()?);
        if !matches!(
            checked.case.invocation.kind,
            CaseKind::Program(Feed::Pipe | Feed::Terminal { .. } | Feed::Unended)
        ) || checked.case.invocation.is_shell_line()
        {
            return None;
        }
        let on_stderr = matches!(fault, Fault::Differs(found) if found.stream == Stream::Stderr);
        let printed = if on_stderr { &judged.stderr } else { &judged.stdout };
        let wrong = wrong_byte(checked, fault, judged);
        let at = wrong.unwrap_or(printed.len());

        let mut case = self.brief(checked);
        let is_endless = judged.ending.is_endless();
        if !is_endless {
            case.invocation.limits.milliseconds += MILLISECONDS_FOR_TRACING;
        }
        let masks = std::mem::take(&mut case.rules.masks);
        let descriptor = if on_stderr { libc::STDERR_FILENO } else { libc::STDOUT_FILENO };
        let followed =
            (with_path && (is_endless || !judged.ending.is_abnormal())).then(|| Followed {
                lengths: followed(checked, wrong.filter(|_| !on_stderr && !is_endless)),
                is_endless,
            });
        let command =
            self.builder().traced(&mut case.invocation, (descriptor, at), followed).ok()??;
        let run = self.machine.start(&command, &case, self.mode_of(checked)).ok()?;
        let Transcript { stdout, stderr, ending, .. } = run.ok()?.transcript;
        let mut output = if on_stderr { stderr } else { stdout };
        let marks = take_marks(&mut output);

        // A mask shifts all that follows it, and a crash or a limit cuts the output anywhere.
        let shared = wrong.map_or(0, |at| printed.len().min(at + 1));
        let starts_alike = output.starts_with(&printed[..shared]);
        masks.apply(&mut output);
        let ends_alike = ending == judged.ending || (is_endless && ending.is_endless());
        if !starts_alike || !ends_alike || !(ending.is_abnormal() || output == *printed) {
            return None;
        }
        let until = if ending.is_abnormal() && wrong.is_none() { usize::MAX } else { at };
        let reading = reading(&marks, until, &checked.case.invocation.input, printed);
        let calls = [wrong, wrong.and_then(|at| at.checked_sub(1))].map(|at| call_at(&marks, at?));
        let sites = [calls[0], calls[1], reading.as_ref().map(|(_, mark)| *mark)];
        let sites = sites.map(|mark| mark.map_or(&[][..], |mark| &mark.sites));
        let lines = self.builder().lines_at(&command, &sites).unwrap_or_default();
        let [wrong_byte, byte_before, read_by] = lines.try_into().unwrap_or_default();
        let is_returned = calls[0].is_some_and(|call| call.kind == MarkKind::Returns);
        Some(Trace {
            wrong_byte,
            byte_before,
            is_returned,
            reading: reading.map(|(what, _)| (what, read_by)),
            path: self.builder().path(&command, &marks).unwrap_or_default(),
        })
    }
}

/// How much has been printed while lines are counted: in the step that went wrong, or else at any time.
fn followed(checked: &Checked, wrong: Option<usize>) -> RangeInclusive<usize> {
    let step = || {
        let (starts, wrong) =
            (checked.case.steps.as_ref()?.starts(&checked.actual()?.stdout), wrong?);
        Some(starts.into_iter().rfind(|&start| start <= wrong).unwrap_or(0)..=wrong)
    };
    step().unwrap_or(0..=i32::MAX as usize)
}

/// Its offset in the stream that differs, or that stream's length if it stops too soon.
pub(super) fn wrong_byte(checked: &Checked, fault: &Fault, judged: &Transcript) -> Option<usize> {
    match fault {
        Fault::Differs(found) => {
            let length = match found.stream {
                Stream::Stdout => judged.stdout.len(),
                Stream::Stderr => judged.stderr.len(),
                Stream::File(_) => return None,
            };
            let is_placed =
                matches!(found.mismatch, Mismatch::Bytes | Mismatch::Value { is_json: false, .. })
                    || !found.actual.is_empty()
                    || found.actual.start == length;
            if found.is_of_a_missing_part() {
                return Some(length);
            }
            is_placed.then_some(found.actual.start)
        }
        _ if judged.ending == Ending::Stopped(Limit::Output)
            && checked.case.rules.compares_stdout() =>
        {
            let expected = checked.expected.as_ref().ok().filter(|one| one.stdout.is_some())?;
            let found = judge::difference(Stream::Stdout, expected, judged, &checked.case.rules);
            Some(found?.actual.start)
        }
        _ => None,
    }
}

/// The mark of the call that printed this byte, unless another call was under way too.
fn call_at(marks: &[Mark], offset: usize) -> Option<&Mark> {
    marks.windows(2).find_map(|pair| {
        let is_call = matches!(pair[0].kind, MarkKind::Opens | MarkKind::Returns)
            && pair[1].kind == MarkKind::Closes;
        (is_call && (pair[0].offset..pair[1].offset).contains(&offset)).then_some(&pair[0])
    })
}

/// What the program had done with its input before it printed the byte at `until`.
fn reading<'a>(
    marks: &'a [Mark],
    until: usize,
    input: &[u8],
    printed: &[u8],
) -> Option<(InputUse, &'a Mark)> {
    let earlier =
        |kind: MarkKind| marks.iter().filter(move |mark| mark.kind == kind && mark.offset <= until);
    let has_more = |at: &usize| input.get(*at..).is_some_and(|rest| !rest.trim_ascii().is_empty());
    // A read may be meant to fail, as where a letter ends a list of numbers. The program then takes
    // that text in another way, and goes on printing what it should.
    let was_handled = |failed: &Mark| {
        let right_since = printed.get(failed.offset..until.min(printed.len())).unwrap_or_default();
        right_since.contains(&b'\n')
            && marks.iter().any(|mark| mark.offset <= until && mark.position > failed.position)
    };
    if let Some(failed) = earlier(MarkKind::Failed).find(|failed| !was_handled(failed)) {
        let (at, format) = (failed.position.filter(has_more)?, failed.format.clone());
        return Some((InputUse::Failed { at, format }, failed));
    }
    if let Some(first) = earlier(MarkKind::AtEnd).next() {
        let mut all = marks.iter().filter(|mark| mark.kind == MarkKind::AtEnd);
        // A loop within a loop, or a library's reader, may each have to find the end.
        let ordinary = if first.format.is_empty() { 2 } else { 1 };
        return all.nth(ordinary).map(|mark| (InputUse::WentOnAtTheEnd, mark));
    }
    let exit = marks.last().filter(|mark| mark.kind == MarkKind::Exit)?;
    // With nothing used, it may have read in a way that is not traced.
    let at = exit.position.filter(|at| *at > 0 && has_more(at))?;
    let had_stopped =
        call_at(marks, until).map_or(until >= exit.offset, |call| call.position == Some(at));
    had_stopped.then_some((InputUse::Stopped { at }, exit))
}
