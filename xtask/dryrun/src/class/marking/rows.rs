//! One submission's row: what the tests made of it, and then its other marks, lateness and total.

use super::marker::MarkedPart;
use super::request::Request;
use crate::class::downloads::submissions::Submission;
use crate::class::rosters::lateness::Lateness;
use crate::class::rosters::roster::Roster;
use crate::class::uploads::recipients::Recipients;
use crate::error::Result;
use crate::model::Scheme;
use crate::results::{Blank, Class, ClassRow, Score, SuiteResult};
use crate::{explain, text};

/// `results` are those of the `parts`.
pub fn row(
    submission: &Submission,
    scheme: &Scheme,
    parts: &[MarkedPart],
    results: &[SuiteResult],
) -> ClassRow {
    let mut note = note(scheme, parts);
    if let [_, .., last] = &submission.attempts[..] {
        let count = submission.attempts.len();
        note += &format!("; the latest of {count} attempts counts, that of {last}");
    }
    let blank = parts.iter().filter_map(|part| part.blank).min();
    let mark_of = |part: &MarkedPart| part.blank.is_none().then(|| part.result.automarks());
    ClassRow {
        submission: submission.name.clone(),
        id: submission.id.clone(),
        score: blank.map_or(Ok(Score::of(results, scheme)), Err),
        note,
        parts: parts.iter().take(scheme.parts.len()).map(mark_of).collect(),
        other: Vec::new(),
        days_late: None,
        total: None,
        is_draft: false,
        staffs_mark: None,
        feedback: None,
    }
}

/// In a lab, parts of which the same is said share a clause, and those that passed get none.
fn note(scheme: &Scheme, parts: &[MarkedPart]) -> String {
    if parts.iter().all(|part| part.note == parts[0].note) {
        return parts[0].note.clone();
    }
    let mut clauses: Vec<(Vec<&str>, &str)> = Vec::new();
    for ((name, _), MarkedPart { note, .. }) in scheme.parts.iter().zip(parts) {
        match clauses.iter_mut().find(|(_, said)| said == note) {
            Some((names, _)) => names.push(name),
            None if note == explain::ALL_PASSED => {}
            None => clauses.push((vec![name], note)),
        }
    }
    let clauses = clauses.iter().map(|(names, note)| format!("{}: {note}", names.join(", ")));
    Vec::from_iter(clauses).join("; ")
}

/// Staff's roster and the course system's gradebook, which tell what the tests cannot.
pub struct Sheets {
    roster: Option<Roster>,
    pub recipients: Option<Recipients>,
}

impl Sheets {
    pub fn read(request: &Request, scheme: &Scheme, submissions: &[Submission]) -> Result<Self> {
        let roster = request.roster.as_ref().map(|path| Roster::read(path, scheme, submissions));
        let recipients = request.gradebook.as_ref().map(|path| Recipients::read(path, submissions));
        Ok(Self { roster: roster.transpose()?, recipients: recipients.transpose()? })
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let of_roster = self.roster.iter().flat_map(|one| &one.warnings);
        of_roster.chain(self.recipients.iter().flat_map(|one| &one.warnings)).cloned()
    }

    /// A total is given only when all its parts are known: a blank is not a zero. Returns why the
    /// lateness is not known, if it is not.
    pub fn complete(
        &self,
        class: &Class,
        row: &mut ClassRow,
        submission: &Submission,
    ) -> Option<String> {
        let (roster, recipients) = (self.roster.as_ref(), self.recipients.as_ref());
        let lateness = Lateness::of(submission, &class.scheme, roster, recipients);
        row.is_draft = recipients.is_some_and(|recipients| {
            recipients.rows_of(&submission.name).iter().any(|&at| recipients.book.is_draft(at))
        });
        if row.is_draft {
            row.note += "; it is a draft that was never submitted";
        }
        if let Some(due) = lateness.own_due() {
            row.note += &format!("; its own due date is {due}");
        }
        if submission.is_late {
            row.note += "; the export says it was late";
        }
        doubt_a_zero(row, submission);
        if let Some(entry) = roster.and_then(|roster| roster.entry(submission)) {
            row.other = entry.other.clone();
            row.staffs_mark = entry.staffs_mark;
            row.feedback = entry.feedback.clone();
        } else if roster.is_some_and(|roster| roster.lists_everyone) {
            row.other = vec![None; class.scheme.other.len()];
            row.note += "; not in the roster, so no total";
            return None;
        }
        let days = lateness.days();
        if class.has_lateness() {
            row.days_late = days.as_ref().ok().copied();
            add_up(class, row);
        } else if days.is_err() && row.score.is_ok() {
            // With no total to leave blank, the automarks would pass for the final mark.
            row.score = Err(Blank::LatenessUnknown);
            row.note += ", and how late is not known";
        }
        days.err()
    }
}

fn add_up(class: &Class, row: &mut ClassRow) {
    let scheme = &class.scheme;
    if row.days_late.is_none() && scheme.minds_lateness() {
        row.note += "; how late it was is not known, so no total";
        return;
    }
    let Ok(automarks) = row.mark() else { return };
    let Some(other) = row.other.iter().copied().sum::<Option<f64>>() else {
        row.note += "; a mark is blank in the roster, so no total";
        return;
    };
    let days_late = row.days_late.unwrap_or(0.0);
    let (earned, penalty) = (automarks + other, scheme.penalty(days_late));
    if penalty > 0.0 {
        let days = text::count(days_late.ceil() as usize, "day");
        row.note += &format!("; {days} late, so {}% off", text::mark(penalty));
    }
    let after_penalty = earned * (1.0 - penalty / 100.0);
    if let Some(cap) = scheme.late_cap(days_late).filter(|&cap| cap < after_penalty) {
        row.note += &format!("; late, so capped at {}", text::mark(cap));
    }
    row.total = class.has_totals().then(|| scheme.after_lateness(earned, days_late));
}

/// An upload that passes nothing may have been meant to add to an earlier one, not to replace it.
fn doubt_a_zero(row: &mut ClassRow, submission: &Submission) {
    if submission.left_behind.is_empty() {
        return;
    }
    let files = text::visible_start(submission.left_behind.join(", "), 200);
    row.note += &format!("; only an earlier upload has {files}");
    if row.score.is_ok_and(|score| score.passed == 0) {
        row.score = Err(Blank::Ambiguous);
        row.note += ": put what counts in one folder, and mark again";
    }
}
