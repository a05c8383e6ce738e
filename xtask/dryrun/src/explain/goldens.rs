//! Why a test had nothing to be compared with, or could be given nothing.

use super::endings::{denial_words, ending_words, never_shown_words, uncalled_words};
use super::evidence::most_lines;
use super::input::{describe_input, describe_output};
use super::reason::Reason;
use crate::digest::Digest;
use crate::model::{Damage, GoldenProblem, Invocation, Refusal, Transcript, Unsettled};
use crate::results::Failure;
use crate::text;

pub fn golden_failure(problem: &GoldenProblem) -> Failure {
    let reason = match problem {
        GoldenProblem::Missing { .. } => Reason::NoGolden,
        GoldenProblem::NoSnapshotYet => Reason::NewSnapshot,
        GoldenProblem::Damaged { .. } => Reason::DamagedGolden,
        GoldenProblem::OtherInput { .. } => Reason::StaleGolden,
        GoldenProblem::SnapshotBesideTranscript { .. } => Reason::TwoGoldens,
    };
    reason.failure(golden_summary(problem), &())
}

/// For a test whose output waits to become its snapshot. Each is a cause of its own, to be read.
pub fn snapshot_failure(
    problem: &GoldenProblem,
    invocation: &Invocation,
    actual: &Transcript,
    in_full: bool,
) -> Failure {
    let mut failure = golden_failure(problem);
    failure.summary +=
        &format!("; the program {}", ending_words(&actual.ending, invocation.limits));
    failure.cause = Digest::default().add(&failure.cause).add(invocation.hash()).finish();
    failure.detail.input = describe_input(invocation, most_lines(12, in_full), 300);
    failure.detail.output = describe_output(actual, most_lines(20, in_full));
    failure
}

pub fn golden_summary(problem: &GoldenProblem) -> String {
    text::visible(match problem {
        GoldenProblem::Missing { file } => format!("{file} is missing"),
        GoldenProblem::NoSnapshotYet => "this test is new, and has no snapshot yet".into(),
        GoldenProblem::Damaged { file, damage: Damage { line, problem } } => {
            format!("{file}:{line}: {problem}")
        }
        GoldenProblem::OtherInput { file } => {
            format!("{file} was recorded for other input; the test has changed since")
        }
        GoldenProblem::SnapshotBesideTranscript { file } => {
            format!("{file} may not stand beside a transcript; remove it")
        }
    })
}

/// `whom` is such as "the reference".
pub fn refusal_words(refusal: &Refusal, whom: &str) -> String {
    match refusal {
        Refusal::Failed(transcript, limits) => {
            format!("{whom} {}", ending_words(&transcript.ending, *limits))
        }
        Refusal::Denied(denial) => denial_words(denial, whom),
        Refusal::Uncalled(uncalled) => uncalled_words(whom, uncalled),
        Refusal::NeverShown(text) => never_shown_words(whom, text),
        Refusal::Unsettled(unsettled) => unsettled_words(unsettled),
        Refusal::Rejected => format!("the interactor did not accept {whom}"),
        Refusal::Unrepeatable => format!(
            "{whom} printed something else the second time; does it use the time, or random numbers?"
        ),
        Refusal::UnsetVariable => format!(
            "{whom} reads a variable that it never set: what it does changes with what that variable starts as. `cc -Wall -O2` may name it"
        ),
    }
}

/// Each ends with what settles it.
pub fn unsettled_words(unsettled: &Unsettled) -> String {
    let shown = |words: &str| text::visible_start(words, 200);
    match unsettled {
        Unsettled::HiddenPart(part) => format!(
            "the value cannot be printed whole, as it has {}; make the `call` end in what you want to see of it",
            shown(part)
        ),
        Unsettled::LargeValue(limit) => format!(
            "the value is {limit}; to compare it as text, give the test compare.as = \"bytes\""
        ),
        Unsettled::OnlyStyles(key) => format!(
            "the key `{}` changes only the screen's styles, such as a highlight; say at the top of suite.toml whether those count, with compare.styles = true or compare.styles = false",
            shown(key)
        ),
    }
}
