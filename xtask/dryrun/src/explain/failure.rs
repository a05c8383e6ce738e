//! A fault as a failure that reports can show.

use super::builds::build_failure;
use super::diagnoses::misuse::{misuse_deed, misuse_words, show_misuse};
use super::endings::{
    DEADLOCK, denial_words, diagnosed_ending_words, ending_words, last_exchanges,
    never_shown_words, uncalled_words,
};
use super::input::{describe_input, describe_output};
use super::output::excerpt::most_lines;
use super::output::miss::{letters, quoted};
use super::output::unseen_causes::{blame_reading_ahead, signs_of_an_editor};
use super::output::{difference, spans, step};
use super::reason::Reason;
use super::transcripts::script;
use crate::digest::Digest;
use crate::judge::{self, View};
use crate::model::{
    Case, CaseKind, ConversationEnd, Diagnosis, Ending, Entry, Expectation, ExpectedEnding, Fault,
    Feed, Finished, Limit, Stream, Transcript, signal,
};
use crate::results::{Detail, Failure};
use crate::text;
use std::collections::BTreeSet;

/// Programs that print this much alike behave alike.
const MOST_COMPARED: usize = 64 << 10;

#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub case: &'a Case,
    pub expected: &'a Expectation,
    pub actual: &'a Transcript,
    /// That of `actual`, with what was seen of it beyond its output.
    pub run: Option<&'a Finished>,
    pub diagnosis: &'a Diagnosis,
    /// Leave out as little as possible, instead of fitting a screen.
    pub in_full: bool,
}

impl Evidence<'_> {
    pub fn explain(&self, fault: &Fault) -> Failure {
        let Self { case, expected, actual, diagnosis, in_full, .. } = *self;
        let in_command = match &case.invocation.kind {
            CaseKind::Shell(script) => {
                script::explain(fault, script, case, (actual, diagnosis), in_full)
            }
            CaseKind::Program(_) => None,
        };
        let mut failure = in_command.unwrap_or_else(|| self.of_program(fault));
        if let Entry::Call { text, .. } = &case.invocation.entry {
            // Two functions that each give a wrong number do not share a mistake.
            let names = text
                .split_inclusive(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')
                .filter(|word| word.ends_with(b"("));
            failure.cause = Digest::default()
                .add(&failure.cause)
                .add_fields(&BTreeSet::from_iter(names.filter(|name| name.len() > 1)))
                .finish();
        }
        if diagnosis.own_report.is_some() {
            // Its output is wrong only for being cut short.
            failure.summary = "its own sanitizer reported that, which failed the test".into();
            failure.detail = Detail { input: failure.detail.input, ..Detail::default() };
        }
        if let (Some(paced), None) = (&diagnosis.paced, &failure.detail.step) {
            step::place(case, expected.stdout(), paced, &mut failure.detail);
        }
        if fault.denial().is_none() {
            self.add_diagnosis(&mut failure, fault);
        }
        failure
    }

    fn of_program(&self, fault: &Fault) -> Failure {
        let Self { case, expected, actual, run, in_full, .. } = *self;
        let waits = run.map_or(&[][..], |run| &run.waits);
        let talk = run.and_then(|run| run.conversation.as_ref());
        let on_stdout = matches!(fault, Fault::Differs(found) if found.stream == Stream::Stdout);
        let reason = Reason::of(fault);
        let mut failure = match fault {
            Fault::NotBuilt(fault) => return build_failure(fault, in_full),
            Fault::Deadlock => {
                Failure { mistake: Some(reason.words()), ..reason.failure(DEADLOCK.into(), &()) }
            }
            Fault::Differs(_) | Fault::WrongEnding(_) if self.lacks_an_exception() => {
                let value =
                    quoted(actual.stdout[judge::start_of_value(&actual.stdout)..].trim_ascii());
                let wanted = expected
                    .stderr
                    .as_deref()
                    .filter(|words| !words.is_empty())
                    .map_or("an exception".into(), |words| quoted(words.trim_ascii()));
                let words = format!("the call returned {value}, but should have raised {wanted}");
                Failure {
                    mistake: Some("the call returned, but should have raised an exception".into()),
                    ..reason.failure(words, &"returned")
                }
            }
            Fault::Differs(found) => {
                on_stdout.then(|| self.wrong_screen()).flatten().unwrap_or_else(|| {
                    let steps =
                        if found.stream == Stream::Stdout { case.steps.as_ref() } else { None };
                    let mut failure =
                        difference::explain(reason, found, case, expected, actual, steps, in_full);
                    blame_reading_ahead(
                        &mut failure,
                        found,
                        [expected.stdout(), &actual.stdout],
                        waits,
                    );
                    failure
                })
            }
            Fault::Rejected { message, .. } => {
                let said = text::shorten(&text::visible(message.trim_ascii()), 500);
                let summary = format!(
                    "{}{}{said}",
                    if talk.is_some() {
                        "the interactor rejected the program"
                    } else {
                        "the checker rejected the output"
                    },
                    if said.is_empty() { "" } else { ": " }
                );
                let mut failure = reason.failure(summary, &("rejected", letters(message)));
                if talk.is_some_and(|talk| talk.end == ConversationEnd::ProgramFirst) {
                    failure.detail.trace.push("The program had ended by then".into());
                }
                if talk.is_none() {
                    failure.detail.rows = spans::unmarked_rows(
                        expected.stdout(),
                        &actual.stdout,
                        most_lines(6, in_full),
                    );
                }
                failure
            }
            Fault::Denied(denial) => Failure {
                detail: self.output_before_the_end(),
                ..reason.failure(denial_words(denial, "the program"), denial)
            },
            Fault::Uncalled(uncalled) => {
                let (summary, likeness) = (uncalled_words("the program", uncalled), uncalled);
                let mistake = summary.split([';', '.', ':']).next().map(String::from);
                Failure { mistake, ..reason.failure(summary, likeness) }
            }
            Fault::NeverShown(text) => {
                let ending = match actual.ending {
                    Ending::Stopped(_) => "the time was up".into(),
                    ref ending => format!("it {}", ending_words(ending, case.invocation.limits)),
                };
                let words = never_shown_words("the program", text);
                let failure = reason.failure(format!("{words}, before {ending}"), text);
                Failure { detail: self.output_before_the_end(), mistake: Some(words), ..failure }
            }
            Fault::FileMissing(name) => reason
                .failure(format!("the program did not write {}", text::visible(name)), &(0, name)),
            Fault::FileUnwanted(name) => reason.failure(
                format!("the program wrote {}, which it should not", text::visible(name)),
                &(1, name),
            ),
            Fault::Misuse(misuse) => {
                let place = misuse.place.as_ref().map(|place| (&place.file, place.line));
                let mut failure = reason.failure(
                    format!("the program {}", misuse_words(misuse)),
                    &(misuse.kind, place),
                );
                show_misuse(&mut failure, misuse);
                failure.mistake = Some(format!("the program {}", misuse_deed(misuse.kind)));
                failure
            }
            Fault::Crashed { .. }
            | Fault::Stopped(_)
            | Fault::WrongEnding(_)
            | Fault::Command { .. } => self.ending(reason),
        };
        // With any other difference beside it, mending the white space would not be enough. A pasted
        // screen stops at its first, so there that one has to stand for all.
        failure.only_white_space = failure.only_white_space
            && (matches!(case.invocation.feed(), Feed::Paste { .. })
                || judge::differs_only_in_white_space(case, expected, actual));
        if on_stdout && case.invocation.is_piped() {
            failure.detail.trace.extend(signs_of_an_editor(
                &case.invocation,
                expected.stdout(),
                &actual.stdout,
            ));
        }
        let printed = Vec::from_iter(text::without_space(&actual.stdout).take(MOST_COMPARED));
        failure.behaviour = Digest::default().add(printed).finish();
        failure.size = case.invocation.input.len() + expected.stdout().len();
        failure.detail.exchanges =
            talk.map(|talk| last_exchanges(talk, in_full)).unwrap_or_default();
        let widest = if in_full { 2000 } else { 300 };
        failure.detail.input = describe_input(&case.invocation, most_lines(12, in_full), widest);
        if reason != Reason::ErrorOutput && expected.stderr.as_ref() != Some(&actual.stderr) {
            failure.detail.messages = text::visible_lines(&actual.stderr, most_lines(8, in_full));
        }
        if matches!(fault, Fault::WrongEnding(_))
            && failure.detail.rows.is_empty()
            && failure.detail.before.is_empty()
        {
            let mut unshown = actual.clone();
            unshown.stderr.retain(|_| failure.detail.messages.is_empty());
            failure.detail.output = describe_output(&unshown, most_lines(8, in_full));
        }
        failure
    }

    fn lacks_an_exception(&self) -> bool {
        matches!(self.case.invocation.entry, Entry::Call { .. })
            && self.actual.ending == Ending::Exit(0)
            && matches!(
                self.expected.ending,
                Some(ExpectedEnding::Status(1) | ExpectedEnding::Nonzero)
            )
    }

    fn ending(&self, reason: Reason) -> Failure {
        let ending = &self.actual.ending;
        let wanted = match self.expected.ending {
            signal @ Some(ExpectedEnding::Signal(_) | ExpectedEnding::SignalOrItsStatus(_)) => {
                signal
            }
            _ if ending.is_abnormal() => None,
            wanted => wanted,
        };
        let instead = match wanted {
            None => String::new(),
            Some(ExpectedEnding::Status(status) | ExpectedEnding::AnyStatus(status)) => {
                format!(", but should have exited with status {status}")
            }
            Some(ExpectedEnding::Nonzero) => {
                ", but should have exited with a status other than 0".into()
            }
            Some(ExpectedEnding::Signal(number) | ExpectedEnding::SignalOrItsStatus(number)) => {
                format!(", but should have ended with {}", signal::name(number).unwrap_or_default())
            }
            Some(ExpectedEnding::Waiting) => ", but should have waited for more input".into(),
        };
        let words = diagnosed_ending_words(ending, self.case.invocation.limits, self.diagnosis);
        let summary = format!("the program {words}{instead}");
        Failure {
            detail: self.output_before_the_end(),
            mistake: Some(if ending.is_abnormal() { reason.words() } else { summary.clone() }),
            ..reason.failure(summary, &(ending, wanted))
        }
    }

    fn output_before_the_end(&self) -> Detail {
        let Self { case, expected, actual, in_full, .. } = *self;
        if let Some(detail) = self.last_screen() {
            return detail;
        }
        let [wanted, printed] = [expected.stdout(), &actual.stdout]
            .map(|output| View::new(output, case.rules.ignore).text);
        // Output that merely stops was probably still in a buffer, and shows nothing.
        if expected.stdout.is_some()
            && case.rules.compares_stdout()
            && !wanted.starts_with(&printed)
            && let Some(found) = judge::difference(Stream::Stdout, expected, actual, &case.rules)
        {
            // A flood begins where the output goes wrong, but a crash may have come steps later.
            let is_flood = actual.ending == Ending::Stopped(Limit::Output);
            let steps = if is_flood { case.steps.as_ref() } else { None };
            return difference::explain(
                Reason::Output,
                &found,
                case,
                expected,
                actual,
                steps,
                in_full,
            )
            .detail;
        }
        let mut detail = Detail::default();
        if let Some(steps) = &case.steps
            && *case.invocation.feed() != Feed::Pipe
        {
            let starts = steps.starts(&actual.stdout);
            detail.step = Some(step::numbered(steps, &case.invocation.input, starts.len()));
            detail.before = step::last_screen(&actual.stdout, &starts, starts.len());
        }
        detail
    }
}

/// A checker's message for staff, or the way to see it.
pub fn for_staff(fault: &Fault, reveal: bool) -> Option<String> {
    let Fault::Rejected { for_staff, .. } = fault else { return None };
    let said = text::shorten(&text::visible(for_staff.trim_ascii()), 1000);
    (!said.is_empty()).then(|| {
        if reveal {
            format!("Its private message: {said}")
        } else {
            "It has a private message, which --reveal shows".into()
        }
    })
}

/// Even a summary quotes the output, so a hidden test keeps only the kind of its failure.
pub fn withhold(fault: &Fault, failure: &Failure) -> Failure {
    let reason = Reason::of(fault);
    let summary =
        format!("{} in a hidden test, whose input and output are not shown", reason.words());
    Failure { only_white_space: failure.only_white_space, ..reason.failure(summary, &"hidden") }
}

#[cfg(test)]
mod tests;
