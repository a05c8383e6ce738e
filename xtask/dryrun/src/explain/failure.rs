//! A fault as a failure that reports can show.

use super::builds::build_failure;
use super::diagnoses::diagnosis::add_diagnosis;
use super::diagnoses::misuse::{misuse_words, show_misuse};
use super::endings::{
    DEADLOCK, denial_words, diagnosed_ending_words, ending_words, last_exchanges,
    never_shown_words, uncalled_words,
};
use super::evidence::{Evidence, most_lines};
use super::input::{describe_input, describe_output};
use super::output::miss::{letters, quoted};
use super::output::unseen_causes::{blame_reading_ahead, signs_of_an_editor};
use super::output::{difference, spans, step};
use super::reason::Reason;
use super::screens;
use super::transcripts::script;
use crate::digest::Digest;
use crate::judge::{self, View};
use crate::model::{
    CaseKind, Conversation, ConversationEnd, Ending, Entry, ExpectedEnding, Fault, Feed, Limit,
    Stream, signal,
};
use crate::results::{Detail, Failure};
use crate::text;
use std::collections::BTreeSet;

/// Programs that print this much alike behave alike.
const MOST_COMPARED: usize = 64 << 10;

impl Evidence<'_> {
    pub fn explain(&self, fault: &Fault) -> Failure {
        let Self { case, expected, diagnosis, .. } = *self;
        let in_command = match &case.invocation.kind {
            CaseKind::Script(script) => script::explain(self, fault, script),
            CaseKind::Program(_) => None,
        };
        let mut failure = in_command.unwrap_or_else(|| self.of_program(fault));
        if let Entry::Call { text, .. } = &case.invocation.entry {
            // Two functions that each give a wrong number do not share a mistake.
            let words = text.split_inclusive(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
            let called = BTreeSet::from_iter(words.filter(|word| matches!(word, [_, .., b'('])));
            failure.cause = Digest::default().add(&failure.cause).add_fields(&called).finish();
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
            add_diagnosis(self, &mut failure, fault);
        }
        failure
    }

    fn of_program(&self, fault: &Fault) -> Failure {
        let Self { case, expected, actual, in_full, .. } = *self;
        let reason = Reason::of(fault);
        let mut failure = match fault {
            Fault::NotBuilt(fault) => return build_failure(fault, in_full),
            Fault::Deadlock => {
                Failure { mistake: Some(reason.words()), ..reason.failure(DEADLOCK.into(), &()) }
            }
            Fault::Differs(_) | Fault::WrongEnding(_) if self.lacks_an_exception() => {
                let value = actual.stdout[judge::start_of_value(&actual.stdout)..].trim_ascii();
                let wanted = match expected.stderr.as_deref() {
                    None | Some([]) => "an exception".into(),
                    Some(words) => quoted(words.trim_ascii()),
                };
                let words =
                    format!("the call returned {}, but should have raised {wanted}", quoted(value));
                let mistake = Some("the call returned, but should have raised an exception".into());
                Failure { mistake, ..reason.failure(words, &"returned") }
            }
            Fault::Differs(found) if found.stream == Stream::Stdout => screens::wrong_screen(self)
                .unwrap_or_else(|| {
                    let mut failure = difference::explain(self, found, case.steps.as_ref());
                    blame_reading_ahead(self, &mut failure, found);
                    failure
                }),
            Fault::Differs(found) => difference::explain(self, found, None),
            Fault::Rejected { message, .. } => self.rejection(reason, message),
            Fault::Denied(denial) => Failure {
                detail: self.output_before_the_end(),
                ..reason.failure(denial_words(denial, "the program"), denial)
            },
            Fault::Uncalled(uncalled) => {
                let summary = uncalled_words("the program", uncalled);
                let mistake = summary.split([';', '.', ':']).next().map(String::from);
                Failure { mistake, ..reason.failure(summary, uncalled) }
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
                let summary = format!("the program {}", misuse_words(misuse));
                let mut failure = reason.failure(summary, &(misuse.kind, place));
                show_misuse(&mut failure, misuse);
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
        let on_stdout = matches!(fault, Fault::Differs(found) if found.stream == Stream::Stdout);
        if on_stdout && case.invocation.is_piped() {
            let sign = signs_of_an_editor(&case.invocation, expected.stdout(), &actual.stdout);
            failure.detail.trace.extend(sign);
        }
        let printed = Vec::from_iter(text::without_space(&actual.stdout).take(MOST_COMPARED));
        failure.behaviour = Digest::default().add(printed).finish();
        failure.size = case.invocation.input.len() + expected.stdout().len();
        let detail = &mut failure.detail;
        if let Some(talk) = self.conversation() {
            detail.exchanges = last_exchanges(talk, in_full);
        }
        let widest = if in_full { 2000 } else { 300 };
        detail.input = describe_input(&case.invocation, most_lines(12, in_full), widest);
        if reason != Reason::ErrorOutput && expected.stderr.as_ref() != Some(&actual.stderr) {
            detail.messages = text::visible_lines(&actual.stderr, most_lines(8, in_full));
        }
        let shows_output = !detail.rows.is_empty() || !detail.before.is_empty();
        if matches!(fault, Fault::WrongEnding(_)) && !shows_output {
            let mut unshown = actual.clone();
            unshown.stderr.retain(|_| detail.messages.is_empty());
            detail.output = describe_output(&unshown, most_lines(8, in_full));
        }
        failure
    }

    fn conversation(&self) -> Option<&Conversation> {
        self.run?.conversation.as_deref()
    }

    fn rejection(&self, reason: Reason, message: &[u8]) -> Failure {
        let mut failure = reason.failure(String::new(), &("rejected", letters(message)));
        if let Some(talk) = self.conversation() {
            failure.summary += "the interactor rejected the program";
            if talk.end == ConversationEnd::ProgramFirst {
                failure.detail.trace.push("The program had ended by then".into());
            }
        } else {
            failure.summary += "the checker rejected the output";
            let (expected, most) = (self.expected.stdout(), most_lines(6, self.in_full));
            failure.detail.rows = spans::unmarked_rows(expected, &self.actual.stdout, most);
        }
        if !message.trim_ascii().is_empty() {
            failure.summary += &format!(": {}", text::visible_start(message.trim_ascii(), 500));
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
        let Self { case, expected, actual, .. } = *self;
        if let Some(detail) = screens::last_screen(self) {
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
            return difference::explain(self, &found, steps).detail;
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
    match for_staff.trim_ascii() {
        [] => None,
        said if reveal => Some(format!("Its private message: {}", text::visible_start(said, 1000))),
        _ => Some("It has a private message, which --reveal shows".into()),
    }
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
