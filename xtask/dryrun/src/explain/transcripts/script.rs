//! Which command of a shell transcript went wrong, and how.

use super::mending::{Edit, edits};
use crate::explain::endings::{diagnosed_ending_words, signal_name};
use crate::explain::evidence::{Evidence, most_lines};
use crate::explain::output::miss::quoted;
use crate::explain::output::{difference, spans};
use crate::explain::reason::Reason;
use crate::judge;
use crate::judge::script::{self, Exchange};
use crate::model::{
    Case, Dialect, Ending, Expectation, ExpectedStatus, Fault, Reading, Script, ScriptCommand,
    Stream, Transcript,
};
use crate::results::{Failure, Step};
use crate::text;
use bstr::ByteSlice;

/// `None` for a fault that is in no command.
pub fn explain(evidence: &Evidence<'_>, fault: &Fault, script: &Script) -> Option<Failure> {
    let Evidence { case, actual, diagnosis, in_full, .. } = *evidence;
    let index = match fault {
        Fault::Command { index, .. } => *index,
        _ if fault.is_abnormal() => actual.replies.len().checked_sub(1)?,
        _ => return None,
    };
    let (reason, exchange) =
        (Reason::of(fault), script::exchanges(script, actual, case.rules.ignore).nth(index)?);
    let mut failure = match (fault, exchange.shell_complaint) {
        (Fault::Command { .. }, Some(complaint)) => {
            let complaint = text::visible_start(complaint, 200);
            reason.failure(format!("the shell could not run this command: {complaint}"), &complaint)
        }
        (Fault::Command { only_status: true, .. }, _) => {
            let mut failure = wrong_status(reason, &exchange);
            let printed = actual.replies.get(index).map_or(&[][..], |reply| &reply.output);
            failure.detail.output = text::visible_lines(printed, most_lines(8, in_full));
            failure
        }
        (Fault::Command { .. }, _) if index >= actual.replies.len() => {
            let last = script.live().nth(actual.replies.len().saturating_sub(1))?.line;
            let words =
                format!("this command never ran, as the shell had ended in the one on line {last}");
            reason.failure(words, &"ended")
        }
        (Fault::Command { .. }, _) => wrong_output(evidence, &exchange),
        _ => {
            let words = diagnosed_ending_words(&actual.ending, case.invocation.limits, diagnosis);
            let mut failure = reason.failure(format!("this command {words}"), &actual.ending);
            let lines = Vec::from_iter(exchange.command.output.iter().map(|line| &line.text[..]));
            let (expected, printed) = (lines.join(&b'\n'), &actual.replies[index].output);
            failure.detail.rows = spans::unmarked_rows(&expected, printed, most_lines(6, in_full));
            failure
        }
    };
    let command = exchange.command;
    if !fault.is_abnormal() && matches!(command.reading, Reading::Words { is_ambiguous: true, .. })
    {
        failure.summary += "; nothing in this command was expanded, so put what is text in single quotes, or end it in `;` for the shell to read it";
    }
    let typed = text::visible_start(&command.text[0], 60);
    let label = format!("at {}:{} (`{typed}`)", text::visible(&script.label), command.line);
    failure.detail.step = Some(Step { number: index + 1, input: Some(typed), label });
    failure.detail.input = command_lines(command).take(most_lines(12, in_full)).collect();
    failure.size = script.source.len();
    Some(failure)
}

pub fn command_lines(command: &ScriptCommand) -> impl Iterator<Item = String> {
    let prompts = ["$"].into_iter().chain(std::iter::repeat(">"));
    prompts
        .zip(&command.text)
        .map(|(prompt, line)| text::shorten(&format!("{prompt} {}", text::visible(line)), 1000))
}

fn wrong_status(reason: Reason, exchange: &Exchange<'_>) -> Failure {
    let wanted = match exchange.command.status {
        _ if exchange.script.dialect == Dialect::Cram => {
            format!("exited with status {}", exchange.stated_status().unwrap_or(0))
        }
        ExpectedStatus::Success => "exited with status 0".into(),
        ExpectedStatus::Code(code) => format!("exited with status {code}"),
        ExpectedStatus::Failed => "exited with a status other than 0".into(),
        ExpectedStatus::Interrupted => "been killed by a signal".into(),
    };
    let status = exchange.status;
    let signal = match status {
        129..160 => format!(" ({})", signal_name(status - 128)),
        _ => String::new(),
    };
    let words = format!("it exited with status {status}{signal}, but should have {wanted}");
    reason.failure(words, &(status, &wanted))
}

/// A pattern that fits is shown as the lines that it stands for, so that only what is wrong is marked.
fn wrong_output(evidence: &Evidence<'_>, exchange: &Exchange<'_>) -> Failure {
    let is_cram = exchange.script.dialect == Dialect::Cram;
    let as_written = |line: &Vec<u8>| if is_cram { script::escaped(line) } else { line.clone() };
    let printed = Vec::from_iter(exchange.lines.iter().map(as_written));
    let (mut wanted, mut first_wrong) = (Vec::new(), None);
    for edit in edits(exchange) {
        match edit {
            Edit::Keep(_, lines) => wanted.extend_from_slice(&printed[lines]),
            Edit::Drop(line) => {
                wanted.push(line.text.clone());
                first_wrong.get_or_insert(Some(line));
            }
            Edit::Add(_) => _ = first_wrong.get_or_insert(None),
        }
    }
    let whole = |lines: &[Vec<u8>]| {
        let is_spelled = !is_cram && exchange.script.spells_last_newline;
        [&lines.join(&b'\n')[..], if is_spelled || lines.is_empty() { b"" } else { b"\n" }].concat()
    };
    let expected = &Expectation { stdout: Some(whole(&wanted)), ..Expectation::default() };
    let actual = &Transcript { stdout: whole(&printed), ..Transcript::empty(Ending::Exit(0)) };
    let case = &Case::default();
    let Some(found) = judge::difference(Stream::Stdout, expected, actual, &case.rules) else {
        return Reason::Output.failure("its output is not what the file has".into(), &());
    };
    let mut failure =
        difference::explain(&Evidence { case, expected, actual, ..*evidence }, &found, None);
    let is_pattern = |text: &[u8]| {
        text.ends_with(b" (re)")
            || text.ends_with(b" (glob)")
            || (!is_cram && text.contains_str(b"[..]"))
    };
    if let Some(line) = first_wrong.flatten().filter(|line| is_pattern(&line.text)) {
        failure.summary =
            format!("nothing matches the pattern on line {}, {}", line.line, quoted(&line.text));
    } else if !is_cram
        && wanted.len() + 1 == printed.len()
        && printed.starts_with(&wanted)
        && printed.ends_with(&[Vec::new()])
    {
        failure.summary += "; in this file, a blank line stands for an output's last newline";
    }
    Failure { only_white_space: false, ..failure }
}
