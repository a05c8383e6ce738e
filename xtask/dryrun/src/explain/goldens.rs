//! Why a test had nothing to be compared with.

use super::reason::Reason;
use crate::model::{Damage, GoldenProblem};
use crate::results::Failure;
use crate::text;

pub fn golden_failure(problem: &GoldenProblem) -> Failure {
    let reason = match problem {
        GoldenProblem::Missing { .. } | GoldenProblem::NoSnapshotYet => Reason::NoGolden,
        GoldenProblem::Damaged { .. } => Reason::DamagedGolden,
        GoldenProblem::OtherInput { .. } | GoldenProblem::UnknownFolder { .. } => {
            Reason::StaleGolden
        }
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
        GoldenProblem::UnknownFolder { folder } => {
            format!(
                "no golden holds the folder {folder}; record them again, or take it out of `outputs`"
            )
        }
    })
}
