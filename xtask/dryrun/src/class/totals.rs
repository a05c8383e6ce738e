//! How late a submission is, and its total.

use super::gradebook::Gradebook;
use super::owners::System;
use super::roster::Roster;
use super::sheet::Cell;
use super::submissions::Submission;
use crate::model::Moment;
use crate::results::{Class, ClassRow};
use crate::text;

pub struct Totals<'a> {
    /// It has no rows yet.
    pub class: &'a Class,
    pub roster: Option<&'a Roster>,
    pub gradebook: Option<&'a Gradebook>,
}

impl Totals<'_> {
    /// A total is given only when all its parts are known: a blank is not a zero. Returns why the
    /// lateness is not known, if it is not.
    pub fn complete(&self, row: &mut ClassRow, submission: &Submission) -> Option<String> {
        let scheme = &self.class.scheme;
        if submission.is_late {
            row.note += "; the export says it was late";
        }
        if !self.class.has_lateness() {
            return None;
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
        let lateness = self.days_late(submission);
        row.days_late = lateness.as_ref().ok().copied();
        if lateness.is_err() && scheme.minds_lateness() {
            row.note += "; how late it was is not known, so no total";
        } else {
            self.add_up(row);
        }
        lateness.err()
    }

    fn add_up(&self, row: &mut ClassRow) {
        let (scheme, days_late) = (&self.class.scheme, row.days_late.unwrap_or(0.0));
        let Some(automarks) = row.automarks() else { return };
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

    /// What staff wrote wins over what a system did.
    fn days_late(&self, submission: &Submission) -> Result<f64, String> {
        let (scheme, entry) =
            (&self.class.scheme, self.roster.and_then(|roster| roster.entry(submission)));
        let less_extension =
            |days: f64| (days - entry.map_or(0.0, |entry| entry.extension)).max(0.0);
        if let Some(days) = entry.and_then(|entry| entry.days_late) {
            return Ok(less_extension(days));
        }
        let unknown = |why: &str| {
            Err(format!(
                "{}: {why}; give `days_late`, or `submitted` (such as 2026-03-01 17:00), in the roster",
                submission.name
            ))
        };
        let of_attempt =
            || Some(Cell { place: "the export".into(), text: submission.attempts.last()?.clone() });
        let time = (entry.and_then(|entry| entry.submitted.clone()))
            .or_else(of_attempt)
            .or_else(|| self.gradebook?.submitted(submission));
        match scheme.due.zip(time) {
            Some((due, Cell { place, text })) => match Moment::read(&text) {
                Some(time)
                    if time.days_after(due) > 0.0
                        && entry.is_none_or(|entry| entry.extension == 0.0)
                        && self
                            .gradebook
                            .is_some_and(|book| book.mentions_extension(submission)) =>
                {
                    unknown("it came after `due`, but the worksheet speaks of an extension")
                }
                Some(time) => Ok(less_extension(time.days_after(due)).ceil()),
                None => unknown(&format!(
                    "{place} has the time `{}`, but only clear ISO and English ones are read",
                    text::shorten(&text::visible(text), 60)
                )),
            },
            None if submission.is_late && (scheme.due.is_some() || scheme.late_penalty > 0.0) => {
                unknown("the export says that it was late, but not how late")
            }
            None if scheme.due.is_none()
                || submission.system == Some(System::Canvas)
                || (entry.is_some() && self.roster.is_some_and(|roster| roster.has_days_late)) =>
            {
                Ok(0.0)
            }
            None if submission.system == Some(System::Moodle) && self.gradebook.is_none() => {
                Err("the times of submissions are in Moodle's worksheet; give that as --gradebook"
                    .into())
            }
            None => unknown("nothing says when it came"),
        }
    }
}
