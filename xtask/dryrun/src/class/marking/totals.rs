//! Completes a row with what the tests cannot tell: other marks, lateness and the total.

use crate::class::downloads::submissions::Submission;
use crate::class::rosters::lateness::Lateness;
use crate::class::rosters::roster::Roster;
use crate::class::uploads::recipients::Recipients;
use crate::results::{Blank, Class, ClassRow};
use crate::text;

pub struct Totals<'a> {
    /// It has no rows yet.
    pub class: &'a Class,
    pub roster: Option<&'a Roster>,
    pub recipients: Option<&'a Recipients>,
}

impl Totals<'_> {
    /// A total is given only when all its parts are known: a blank is not a zero. Returns why the
    /// lateness is not known, if it is not.
    pub fn complete(&self, row: &mut ClassRow, submission: &Submission) -> Option<String> {
        let scheme = &self.class.scheme;
        let lateness = Lateness::of(submission, scheme, self.roster, self.recipients);
        self.note_what_the_system_says(row, submission, &lateness);
        doubt_a_zero(row, submission);
        if let Some(entry) = self.roster.and_then(|roster| roster.entry(submission)) {
            (row.staffs_mark, row.feedback) = (entry.staffs_mark, entry.feedback.clone());
        }
        if !self.class.has_lateness() {
            let doubt = lateness.days().err()?;
            // With no total to leave blank, the automarks would pass for the final mark.
            if row.score.is_ok() {
                row.score = Err(Blank::LatenessUnknown);
                row.note += ", and how late is not known";
            }
            return Some(doubt);
        }
        match self.roster.map(|roster| roster.entry(submission)) {
            Some(Some(entry)) => row.other = entry.other.clone(),
            Some(None) if self.roster.is_some_and(|roster| roster.lists_everyone) => {
                row.other = vec![None; scheme.other.len()];
                row.note += "; not in the roster, so no total";
                return None;
            }
            _ => {}
        }
        let lateness = lateness.days();
        row.days_late = lateness.as_ref().ok().copied();
        if lateness.is_err() && scheme.minds_lateness() {
            row.note += "; how late it was is not known, so no total";
        } else {
            self.add_up(row);
        }
        lateness.err()
    }

    fn note_what_the_system_says(
        &self,
        row: &mut ClassRow,
        submission: &Submission,
        lateness: &Lateness<'_>,
    ) {
        row.is_draft = self.recipients.is_some_and(|recipients| {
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
    }

    fn add_up(&self, row: &mut ClassRow) {
        let (scheme, days_late) = (&self.class.scheme, row.days_late.unwrap_or(0.0));
        let Ok(automarks) = row.mark() else { return };
        let Some(other) = row.other.iter().copied().sum::<Option<f64>>() else {
            row.note += "; a mark is blank in the roster, so no total";
            return;
        };
        let (earned, penalty) = (automarks + other, scheme.penalty(days_late));
        if penalty > 0.0 {
            let days = text::count(days_late.ceil() as usize, "day");
            row.note += &format!("; {days} late, so {}% off", text::mark(penalty));
        }
        if let Some(cap) =
            scheme.late_cap(days_late).filter(|&cap| cap < earned * (1.0 - penalty / 100.0))
        {
            row.note += &format!("; late, so capped at {}", text::mark(cap));
        }
        row.total = self.class.has_totals().then(|| scheme.after_lateness(earned, days_late));
    }
}

/// An upload that passes nothing may have been meant to add to an earlier one, not to replace it.
fn doubt_a_zero(row: &mut ClassRow, submission: &Submission) {
    if submission.left_behind.is_empty() {
        return;
    }
    let files = text::shorten(&text::visible(submission.left_behind.join(", ")), 200);
    row.note += &format!("; only an earlier upload has {files}");
    if row.score.is_ok_and(|score| score.passed == 0) {
        row.score = Err(Blank::Ambiguous);
        row.note += ": put what counts in one folder, and mark again";
    }
}
