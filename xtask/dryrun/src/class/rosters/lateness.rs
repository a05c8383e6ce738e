//! How late a submission is, from whichever of the roster, the export and the worksheet tells.

use super::roster::{Roster, RosterRow};
use super::times::Time;
use crate::class::downloads::owners::System;
use crate::class::downloads::submissions::Submission;
use crate::class::uploads::recipients::Recipients;
use crate::model::{Moment, Scheme};

/// All that is known about when one submission came, and when it had to.
pub struct Lateness<'a> {
    scheme: &'a Scheme,
    submission: &'a Submission,
    roster: Option<&'a Roster>,
    entry: Option<&'a RosterRow>,
    recipients: Option<&'a Recipients>,
}

impl<'a> Lateness<'a> {
    pub fn of(
        submission: &'a Submission,
        scheme: &'a Scheme,
        roster: Option<&'a Roster>,
        recipients: Option<&'a Recipients>,
    ) -> Self {
        let entry = roster.and_then(|roster| roster.entry(submission));
        Self { scheme, submission, roster, entry, recipients }
    }

    /// Less any extension. What staff wrote wins over what a system did. The error is a warning
    /// that says why it is not known.
    pub fn days(&self) -> Result<f64, String> {
        if let Some(days) = self.entry.and_then(|entry| entry.days_late) {
            return Ok(self.less_extension(days));
        }
        if let Some((due, time)) = self.scheme.due.zip(self.time()) {
            return self.days_between(due, time).map_err(|why| self.unknown(&why));
        }
        let system = self.submission.system;
        if self.submission.is_late && (self.scheme.due.is_some() || self.scheme.minds_lateness()) {
            return Err(self.unknown("the export says that it was late, but not how late"));
        }
        let is_left_blank =
            self.entry.is_some() && self.roster.is_some_and(|roster| roster.has_days_late);
        if self.scheme.due.is_none() || system == Some(System::Canvas) || is_left_blank {
            return Ok(0.0);
        }
        if system == Some(System::Moodle) && self.recipients.is_none() {
            let advice =
                "the times of submissions are in Moodle's worksheet; give that as --gradebook";
            return Err(advice.into());
        }
        if !self.submission.unordered.is_empty() {
            return Err(self.unknown("the export's times cannot be read"));
        }
        Err(self.unknown("nothing says when it came"))
    }

    /// The due date that Moodle gives, where it is not the suite's.
    pub fn own_due(&self) -> Option<&'a Time> {
        let due = self.scheme.due?;
        // Moodle shows no seconds.
        let is_usual = |own: &Moment| (own.days_after(due) * 24.0 * 60.0).abs() < 1.0;
        self.due_dates().into_iter().flatten().find(|own| !own.readings.iter().any(is_usual))
    }

    fn rows(&self) -> &'a [usize] {
        self.recipients.map_or(&[], |recipients| recipients.rows_of(&self.submission.name))
    }

    fn time(&self) -> Option<&'a Time> {
        let of_worksheet = || self.recipients?.book.submitted[*self.rows().first()?].as_ref();
        let of_roster = self.entry.and_then(|entry| entry.submitted.as_ref());
        of_roster.or(self.submission.attempts.last()).or_else(of_worksheet)
    }

    /// One for each student who gets the mark: `None` for one to whom `due` applies.
    fn due_dates(&self) -> Vec<Option<&'a Time>> {
        let of_roster = self.entry.and_then(|entry| entry.due.as_ref());
        match self.recipients {
            Some(Recipients { book, .. }) if of_roster.is_none() && !self.rows().is_empty() => {
                self.rows().iter().map(|&row| book.due[row].as_ref()).collect()
            }
            _ => vec![of_roster],
        }
    }

    /// Dates that could be read in two ways are no obstacle if every reading gives the same answer.
    fn days_between(&self, due: Moment, time: &Time) -> Result<f64, String> {
        let due_dates = self.due_dates();
        let times = || [time].into_iter().chain(due_dates.iter().flatten().copied());
        if let Some(unread) = times().find(|time| time.readings.is_empty()) {
            return Err(unread.problem());
        }
        let mut answers = Vec::new();
        for own in &due_dates {
            for &due in own.map_or(&[due][..], |own| &own.readings) {
                let days = time.readings.iter().map(|came| came.days_after(due));
                answers.extend(days.map(|days| self.less_extension(days).ceil()));
            }
        }
        answers.dedup();
        let [days] = answers[..] else {
            let unclear = times().find(|time| time.moment().is_none());
            return Err(
                unclear.map_or("its members have different due dates".into(), Time::problem)
            );
        };
        let has_hint = self.recipients.is_some_and(|recipients| {
            self.rows().iter().any(|&row| recipients.book.hints_at_extension(row))
        });
        if days > 0.0 && has_hint && self.extension() == 0.0 {
            return Err("it came after `due`, but the worksheet may give it an extension".into());
        }
        Ok(days)
    }

    fn extension(&self) -> f64 {
        self.entry.map_or(0.0, |entry| entry.extension)
    }

    fn less_extension(&self, days: f64) -> f64 {
        (days - self.extension()).max(0.0)
    }

    fn unknown(&self, why: &str) -> String {
        let fix = match self.scheme.due {
            Some(_) => "`days_late`, or `submitted` (such as 2026-03-01 17:00),",
            None => "`days_late`",
        };
        format!("{}: {why}; give {fix} in the roster", self.submission.name)
    }
}
