//! From one run to its verdict. Nothing here starts a process, and docs/verdicts.md says the same in words.

use super::judges;
use crate::error::{Error, Result};
use crate::exec::Mode;
use crate::model::{
    Case, Checker, Comparison, Ending, Entry, Expectation, Fault, Finished, GoldenProblem, Refusal,
    Spoilt, Uncalled, Unsettled, Verdict,
};
use crate::{explain, judge, text};

pub type Expected = std::result::Result<Expectation, GoldenProblem>;

/// Why a run that was made in this `mode` does not count. It never looks at what was printed.
pub fn spoilt(run: &Finished, mode: Mode<'_>) -> Option<Spoilt> {
    let was_killed = run.transcript.ending == Ending::Signal(libc::SIGKILL);
    let is_redirected = run.seen.redirected.is_some();
    if is_redirected && matches!(mode, Mode::Plain | Mode::Served(_)) {
        // It wrote to its own /tmp, but whatever it then read was looked for in the machine's.
        Some(Spoilt::PathNeedsRedirecting)
    } else if run.seen.was_interrupted && !is_redirected && mode != Mode::Unwatched {
        Some(Spoilt::CallInterrupted)
    } else if was_killed && run.seen.sent_kill == Some(false) {
        Some(Spoilt::KilledFromOutside)
    } else {
        run.may_have_overrun.then_some(Spoilt::Overload)
    }
}

/// An error is the suite's. `ask` puts the expected answer and the program's output to a checker.
pub fn verdict(
    case: &Case,
    expected: &mut Expected,
    run: &Finished,
    ask: impl FnOnce(&Checker, &[u8], &[u8]) -> Result<Verdict>,
) -> Result<Verdict> {
    check_the_test_itself(case, run)?;
    let mut verdict = match (&run.uncalled, &run.never_shown) {
        (Some(uncalled), _) => Verdict::Failed(Fault::Uncalled(uncalled.clone())),
        (_, Some(text)) => Verdict::Failed(Fault::NeverShown(text.clone())),
        (None, None) => {
            judge::verdict(case, expected.as_mut().map_err(|problem| &*problem), &run.transcript)
        }
    };
    let mut output = &run.transcript.stdout[..];
    if let (Some(interactor), Some(talk)) = (&case.rules.interactor, &run.conversation) {
        verdict = judges::verdict_on_conversation(interactor, case, talk, verdict)?;
        output = judges::output_for_the_checker(talk).unwrap_or(output);
    }
    // The checker comes last, so that it is not fed what a failing program left half written.
    if let (Verdict::Passed, Some(checker), Ok(expected)) =
        (&verdict, &case.rules.checker, &expected)
    {
        verdict = ask(checker, expected.stdout(), output)?;
    }
    Ok(verdict)
}

/// What the suite has yet to say before this run can become a golden.
pub fn unsettled(case: &Case, run: &Finished) -> Option<Unsettled> {
    match &run.unsettled {
        Some(Unsettled::OnlyStyles(_)) if case.rules.styles.is_some() => None,
        None if case.rules.comparison == Comparison::Value => {
            judge::past_a_limit(&run.transcript.stdout).map(Unsettled::LargeValue)
        }
        other => other.clone(),
    }
}

/// Fails if the test's own `call` or `shell` could not be carried out, whatever the program did.
pub fn check_the_test_itself(case: &Case, run: &Finished) -> Result<()> {
    let problem = match (&run.uncalled, &case.invocation.entry) {
        (Some(invalid @ Uncalled::Invalid(_)), _) => {
            Some(explain::refusal_words(&Refusal::Uncalled(invalid.clone()), "the program"))
        }
        (_, Entry::Shell { text, program }) => {
            run.shell_complaints.iter().find_map(|said| mistake_in_line(said, text, program))
        }
        _ => None,
    };
    match problem {
        Some(_) if case.is_hidden => Err(Error::suite(
            "a hidden test's `call` or `shell` cannot be carried out; take `hidden` off it to see why",
        )),
        Some(problem) => Err(Error::suite(problem)),
        None => Ok(()),
    }
}

/// `said` is the shell's own message. Some of those, such as that a file is missing, are the program's doing.
fn mistake_in_line(said: &str, line: &[u8], program: &str) -> Option<String> {
    let shown = text::shorten(&text::visible(said), 200);
    let (subject, rest) = said.split_once(": ").unwrap_or((said, ""));
    if rest.ends_with("not found") {
        let is_a_tool =
            subject != program && !subject.contains('/') && text::has_word(line, subject);
        return is_a_tool.then(|| {
            format!("a test's `shell` calls a command that sh does not have; install it, or mend the test: {shown}")
        });
    }
    let subject = subject.to_lowercase();
    let is_unreadable =
        ["set", "bad substitution"].contains(&&*subject) || subject.starts_with("syntax error");
    let advice = "mend it, with nothing that only bash has";
    is_unreadable.then(|| format!("sh cannot read a test's `shell`; {advice}: {shown}"))
}
