//! One submission's row, from what each part of the assignment made of it.

use super::marker::SubmissionResult;
use crate::class::downloads::submissions::Submission;
use crate::error::Result;
use crate::model::Scheme;
use crate::results::{Blank, ClassRow, Score, SuiteResult};
use crate::{explain, text};

/// `judged` and `results` have an entry for each part, or one for a suite that is no lab.
pub fn row(
    submission: &Submission,
    scheme: &Scheme,
    judged: &[Result<SubmissionResult>],
    results: &[SuiteResult],
) -> ClassRow {
    let blank_of = |part: &Result<SubmissionResult>| {
        part.as_ref().map_or(Some(Blank::Trouble), |one| one.blank)
    };
    let mark_of =
        |(part, result): (_, &SuiteResult)| blank_of(part).is_none().then(|| result.automarks());
    let mut note = note(scheme, judged);
    if let [_, .., last] = &submission.attempts[..] {
        note += &format!(
            "; the latest of {} attempts counts, that of {last}",
            submission.attempts.len()
        );
    }
    ClassRow {
        submission: submission.name.clone(),
        id: submission.id.clone(),
        score: judged.iter().filter_map(blank_of).min().map_or(Ok(Score::of(results, scheme)), Err),
        note,
        other: Vec::new(),
        days_late: None,
        total: None,
        is_draft: false,
        parts: judged.iter().zip(results).take(scheme.parts.len()).map(mark_of).collect(),
        staffs_mark: None,
        feedback: None,
    }
}

/// In a lab, parts of which the same is said share a clause, and those that passed get none.
fn note(scheme: &Scheme, judged: &[Result<SubmissionResult>]) -> String {
    let notes = Vec::from_iter(judged.iter().map(|part| match part {
        Ok(one) => one.note.clone(),
        Err(error) => format!(
            "not marked: {}",
            text::visible(error.to_string().lines().next().unwrap_or_default())
        ),
    }));
    if notes.iter().all(|note| *note == notes[0]) {
        return notes[0].clone();
    }
    let mut clauses: Vec<(Vec<&str>, &str)> = Vec::new();
    for ((name, _), note) in
        scheme.parts.iter().zip(&notes).filter(|(_, note)| *note != explain::ALL_PASSED)
    {
        match clauses.iter_mut().find(|(_, said)| said == note) {
            Some((names, _)) => names.push(name),
            None => clauses.push((vec![name], note)),
        }
    }
    Vec::from_iter(clauses.iter().map(|(names, note)| format!("{}: {note}", names.join(", "))))
        .join("; ")
}
