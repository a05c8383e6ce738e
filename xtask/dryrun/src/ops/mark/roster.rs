//! The staff's spreadsheet of other marks and lateness.

use super::export::Submission;
use super::names;
use super::sheet::{DAYS_LATE, Sheet};
use crate::error::{Error, Result};
use crate::model::Scheme;
use crate::results::ClassRow;
use crate::text;
use std::collections::HashMap;
use std::path::Path;

struct Entry {
    line: usize,
    other: Vec<Option<f64>>,
    days_late: f64,
}

pub struct Roster {
    by_submission: HashMap<String, Entry>,
    pub warnings: Vec<String>,
}

impl Roster {
    pub fn read(path: &Path, scheme: &Scheme, submissions: &[Submission]) -> Result<Self> {
        let sheet = Sheet::read(path, scheme)?;
        let mut warnings = Vec::new();
        let other = scheme
            .other
            .iter()
            .map(|(name, most)| Ok((sheet.require(name)?, *most)))
            .collect::<Result<Vec<_>>>()?;
        let is_other = |column: usize| other.iter().any(|&(taken, _)| taken == column);
        let mentions_lateness = (0..sheet.header.len())
            .any(|column| sheet.is_about_lateness(column) && !is_other(column));
        let late = if mentions_lateness { Some(sheet.require(DAYS_LATE)?) } else { None };
        if late.is_none() && !scheme.late_caps.is_empty() {
            warnings.push(format!("{} has no {DAYS_LATE} column, so nobody is late", sheet.file));
        }
        let labels: Vec<Vec<String>> =
            sheet.rows.iter().map(|(_, cells)| sheet.labels(cells)).collect();
        let (mut by_submission, mut seen) = (HashMap::<String, Entry>::new(), HashMap::new());
        for (((line, cells), label), found) in
            sheet.rows.iter().zip(&labels).zip(names::matches(&labels, submissions))
        {
            let (place, who) = (format!("{}:{line}", sheet.file), text::visible(label.join(", ")));
            let twice = |first: usize| {
                Error::input(
                    &sheet.file,
                    *line,
                    format!("{who} is also on line {first}; keep one row, or add an id column"),
                )
            };
            if let Some(first) =
                seen.insert(names::identity(label), *line).filter(|_| !label.is_empty())
            {
                return Err(twice(first));
            }
            if found.has_misleading_id {
                warnings.push(format!("{place}: {who} has the number of another student's submission; it was matched by name"));
            }
            let [index] = found.submissions[..] else {
                let problem = if found.submissions.is_empty() {
                    "matches no submission"
                } else {
                    "matches several submissions; add an id column"
                };
                warnings.push(format!(
                    "{place}: {} {problem}",
                    if who.is_empty() { "a row with no name" } else { &who }
                ));
                continue;
            };
            if cells.iter().skip(sheet.header.len()).any(|cell| !cell.is_empty()) {
                return Err(Error::input(
                    &sheet.file,
                    *line,
                    "this row has more cells than the header; put a cell that holds a comma in quotes",
                ));
            }
            let entry = Entry {
                line: *line,
                other: other
                    .iter()
                    .map(|&(column, most)| sheet.number(*line, cells, column, most))
                    .collect::<Result<_>>()?,
                days_late: late
                    .map_or(Ok(None), |column| sheet.number(*line, cells, column, 10_000.0))?
                    .unwrap_or(0.0),
            };
            if let Some(first) = by_submission.insert(submissions[index].name.clone(), entry) {
                return Err(twice(first.line));
            }
        }
        let absent =
            submissions.iter().filter(|submission| !by_submission.contains_key(&submission.name));
        warnings.extend(absent.map(|submission| {
            format!("{} has no row for the submission {}", sheet.file, submission.name)
        }));
        Ok(Self { by_submission, warnings })
    }

    /// A total is given only when all its parts are known: a blank is not a zero.
    pub fn complete(&self, row: &mut ClassRow, scheme: &Scheme) {
        let Some(entry) = self.by_submission.get(&row.submission) else {
            row.other = vec![None; scheme.other.len()];
            row.note += "; not in the roster, so no total";
            return;
        };
        (row.other, row.days_late) = (entry.other.clone(), Some(entry.days_late));
        let Some(automarks) = row.automarks() else { return };
        let Some(sum) =
            entry.other.iter().copied().sum::<Option<f64>>().map(|other| other + automarks)
        else {
            row.note += "; a mark is blank in the roster, so no total";
            return;
        };
        let cap = scheme.late_cap(entry.days_late).filter(|&cap| cap < sum);
        if let Some(cap) = cap {
            row.note += &format!("; late, so capped at {}", text::mark(cap));
        }
        row.total = Some((cap.unwrap_or(sum) * 100.0).round() / 100.0);
    }
}
