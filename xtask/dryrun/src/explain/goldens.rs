//! Why a test had nothing to be compared with, or could be given nothing.

use super::endings::{denial_words, ending_words, uncalled_words};
use super::reason::Reason;
use crate::model::{Damage, GoldenProblem, Refusal};
use crate::results::Failure;
use crate::text;

pub fn golden_failure(problem: &GoldenProblem) -> Failure {
    let reason = match problem {
        GoldenProblem::Missing { .. } | GoldenProblem::NoSnapshotYet => Reason::NoGolden,
        GoldenProblem::Damaged { .. } => Reason::DamagedGolden,
        GoldenProblem::OtherInput { .. } => Reason::StaleGolden,
        GoldenProblem::SnapshotBesideTranscript { .. } => Reason::TwoGoldens,
    };
    reason.failure(golden_summary(problem), &())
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

pub fn refusal_words(refusal: &Refusal) -> String {
    match refusal {
        Refusal::Failed(transcript, limits) => {
            format!("the reference {}", ending_words(&transcript.ending, *limits))
        }
        Refusal::Denied(denial) => denial_words(denial, "the reference"),
        Refusal::Uncalled(uncalled) => uncalled_words("the reference", uncalled),
        Refusal::Rejected => "the interactor did not accept the reference".into(),
        Refusal::Unrepeatable => "the reference printed something else the second time; does it use the time, or random numbers?".into(),
        Refusal::UnsetVariable => "the reference reads a variable that it never set: what it does changes with what that variable starts as. `cc -Wall -O2` may name it".into(),
    }
}
