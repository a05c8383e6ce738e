//! What further runs found, in words. Each sentence says what happened, and none guesses at why.
//! A failure is placed at one line of source: that of the first of these findings that has one.

use super::misuse::{misuse_words, show_misuse};
use super::path::{self, Scope};
use super::source::{at_line, locate};
use crate::digest::Digest;
use crate::explain::evidence::{Evidence, most_lines};
use crate::explain::output::miss::quoted;
use crate::model::ExpectedEnding::{AnyStatus, Nonzero, Signal, SignalOrItsStatus, Status};
use crate::model::{
    Diagnosis, Exception, Fault, InputUse, MisuseKind, SourceLine, Stream, Trace, Unset,
};
use crate::results::{Failure, FailureKind};
use crate::text;
use bstr::ByteSlice;
use std::collections::HashSet;

/// What the compiler puts in a variable that is never set.
const FILL: u8 = 0xfe;

pub fn add_diagnosis(evidence: &Evidence<'_>, failure: &mut Failure, fault: &Fault) {
    let Evidence { case, expected, actual, diagnosis, .. } = *evidence;
    let Diagnosis { own_report, exception, misuse, unset, trace, .. } = diagnosis;
    let is_cosmetic = failure.kind == FailureKind::Output && failure.mistake.is_some();
    let misuse = misuse.as_ref().or(own_report.as_ref());
    // Where the reference fails too, the exception is no news.
    let should_fail = matches!(
        expected.ending,
        Some(Nonzero | Status(1..) | AnyStatus(1..) | Signal(_) | SignalOrItsStatus(_))
    );
    let is_news = !should_fail || matches!(fault, Fault::Uncalled(_));
    if let Some(exception) = exception.as_ref().filter(|_| is_news) {
        // In C++ it ends in an abort, whose line the sanitizers know.
        let place = exception.place.as_ref().or(misuse.and_then(|one| one.place.as_ref()));
        lead_with_exception(evidence, failure, exception, place);
    } else if let Some(misuse) = misuse {
        failure.detail.lead = Some(format!("the program {}", misuse_words(misuse)));
        show_misuse(failure, misuse);
    } else if let Some(unset) = unset {
        lead_with_unset(failure, unset);
    }
    let shows_the_fill =
        misuse.is_some_and(|one| one.kind == MisuseKind::UnendedString) || unset.is_some();
    let is_in_the_test = expected.stdout().contains(&FILL) || case.invocation.input.contains(&FILL);
    if shows_the_fill && actual.stdout.contains(&FILL) && !is_in_the_test {
        failure.detail.trace.push("Bytes that the program never set are shown as \\xfe".into());
    }

    let Trace { wrong_byte, byte_before, is_returned, reading, path } = trace;
    let (stops_too_soon, lacks_space) =
        (stops_too_soon(evidence, fault), lacks_white_space(evidence, fault));
    let printed = match (wrong_byte, byte_before) {
        (Some(line), _) if *is_returned => Some(("The function returned at", line)),
        (_, Some(line)) if stops_too_soon => Some(("Last printed by", line)),
        (_, Some(line)) if is_cosmetic && lacks_space => Some(("Up to there, printed by", line)),
        (line, _) => line.as_ref().map(|line| ("Printed by", line)),
    };
    // A mistake that has been named needs no way to it.
    if misuse.is_none() && unset.is_none() {
        let deed = match (is_returned, stops_too_soon) {
            (true, _) => "the function ended here",
            (false, true) => "printed last",
            (false, false) => "printed what differs",
        };
        let origin = printed.filter(|_| exception.is_none()).map(|(_, line)| (line, deed));
        let scope = match &failure.detail.step {
            _ if actual.ending.is_endless() => Scope::EndlessRun,
            Some(step) if step.number > 0 => Scope::OneStep,
            _ => Scope::WholeRun,
        };
        failure.detail.path = path::lines(path, origin, scope);
    }
    // A read that failed is nearer to the mistake than the line that printed what came of it.
    let reading = reading.as_ref().filter(|_| !is_cosmetic);
    let has_failed =
        matches!(reading, Some((InputUse::Failed { .. } | InputUse::WentOnAtTheEnd, Some(_))));
    if let Some((how, line)) = printed.filter(|_| failure.location.is_none() && !has_failed) {
        let source = locate(failure, line);
        if failure.detail.path.is_empty() {
            failure.detail.trace.push(format!("{how} {}", at_line(line)));
            failure.detail.trace.extend(source);
        }
    }
    if let Some((what, line)) = reading {
        let line = line.as_ref().filter(|_| failure.location.is_none());
        add_reading(failure, &case.invocation.input, what, line);
    }
}

fn stops_too_soon(Evidence { actual, .. }: &Evidence<'_>, fault: &Fault) -> bool {
    let Fault::Differs(found) = fault else { return false };
    let printed = if found.stream == Stream::Stderr { &actual.stderr } else { &actual.stdout };
    found.actual.start == printed.len() || found.is_of_a_missing_part()
}

fn lacks_white_space(Evidence { expected, actual, .. }: &Evidence<'_>, fault: &Fault) -> bool {
    let Fault::Differs(found) = fault else { return false };
    let is_space = |output: &[u8], at: usize| output.get(at).is_some_and(u8::is_ascii_whitespace);
    found.stream == Stream::Stdout
        && is_space(expected.stdout(), found.expected.start)
        && !is_space(&actual.stdout, found.actual.start)
}

fn lead_with_exception(
    evidence: &Evidence<'_>,
    failure: &mut Failure,
    exception: &Exception,
    place: Option<&SourceLine>,
) {
    let words = text::visible_start(&exception.words, 200);
    let name = words.split(": ").next().unwrap_or_default();
    let (deed, message) = match exception.is_panic {
        true => ("panicked".into(), format!(": {words}")),
        false => (format!("stopped with {name}"), words[name.len()..].into()),
    };
    let at = place.map_or(String::new(), |line| format!(" at {}", at_line(line)));
    failure.detail.lead = Some(format!("the program {deed}{at}{message}"));
    let source = place.and_then(|line| locate(failure, line));
    failure.detail.source.splice(..0, source);
    let was_called = evidence.run.is_none_or(|run| run.uncalled.is_none());
    let is_right_so_far = evidence.expected.stdout.as_ref() == Some(&evidence.actual.stdout);
    if failure.kind == FailureKind::Output && was_called && is_right_so_far {
        failure.summary = "its output until then was right".into();
        failure.detail.rows.clear();
    }
    failure.cause = Digest::default().add(&deed).add(at).finish();
    failure.mistake = Some(format!("the program {deed}"));
    failure.only_white_space = false;
    // Python puts what matters last, and the others put it first.
    let said = exception.stderr.replace(b"\n\t", b"\n    ");
    let (lines, most) =
        (Vec::from_iter(said.lines_with_terminator()), most_lines(8, evidence.in_full));
    let is_last = said.starts_with(b"Traceback") || said.contains_str(b"\nTraceback");
    let skipped = if is_last { lines.len().saturating_sub(most) } else { 0 };
    failure.detail.messages = Vec::from_iter((skipped > 0).then(|| "…".into()));
    failure.detail.messages.extend(text::visible_lines(&lines[skipped..].concat(), most));
}

fn add_reading(failure: &mut Failure, input: &[u8], what: &InputUse, line: Option<&SourceLine>) {
    let rest_of_line = |at: usize| {
        quoted(input[at..].trim_ascii_start().lines().next().unwrap_or_default().trim_ascii())
    };
    let (words, mistake) = match what {
        InputUse::Stopped { at } => {
            let read = input[..*at].trim_ascii_end();
            let word = read.rsplit(u8::is_ascii_whitespace).next().unwrap_or_default();
            let after = if word.is_empty() { "white space".into() } else { quoted(word) };
            (
                format!("stopped reading after {after}, and never read {}", rest_of_line(*at)),
                "the program stopped reading before the end of its input",
            )
        }
        InputUse::WentOnAtTheEnd => (
            "went on reading at the end of its input".into(),
            "the program went on reading at the end of its input",
        ),
        InputUse::Failed { at, format } => (
            format!("could not read {} with the format {}", rest_of_line(*at), quoted(format)),
            "a scanf format did not fit the input",
        ),
    };
    let at = line.map_or(String::new(), |line| format!(", at {}", at_line(line)));
    failure.detail.trace.push(format!("The program {words}{at}"));
    let source = line.and_then(|line| locate(failure, line));
    failure.detail.trace.extend(source.filter(|_| failure.detail.path.is_empty()));
    let explains_the_lead = !matches!(what, InputUse::Stopped { .. });
    if explains_the_lead || failure.detail.lead.is_none() {
        failure.mistake = Some(mistake.into());
    }
}

fn lead_with_unset(failure: &mut Failure, unset: &Unset) {
    const MISTAKE: &str = "the program reads a variable before it is set";
    let mut suspects = Vec::from_iter(&unset.suspects);
    let mut seen = HashSet::new();
    suspects.retain(|(name, _)| seen.insert(name));
    let evidence = match unset.passes_with_zeros {
        true => "this test passes if such variables start at 0",
        false => "it prints something else if such variables start at 0",
    };
    // Of several, it is not known which one matters.
    if let [(_, line)] = suspects[..] {
        let source = locate(failure, line);
        failure.detail.source.splice(..0, source);
    }
    let mut lead = format!("{MISTAKE}: {evidence}");
    if !suspects.is_empty() {
        let named = suspects
            .iter()
            .map(|(name, line)| format!("{} at {}", quoted(name.as_bytes()), at_line(line)));
        lead += &format!(". The compiler points to {}", Vec::from_iter(named).join(", "));
    }
    failure.detail.lead = Some(lead);
    failure.mistake = Some(MISTAKE.into());
}
