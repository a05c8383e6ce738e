//! The staff's spreadsheet of other marks and lateness.

use super::names;
use super::sheet::{DAYS_LATE, EXTENSION, FEEDBACK, OVERRIDE, SUBMITTED, Sheet};
use super::table::Row;
use super::times::Time;
use crate::class::downloads::submissions::Submission;
use crate::class::uploads::gradebook::{DUE_DATE, SUBMISSION_TIME};
use crate::error::Result;
use crate::model::Scheme;
use crate::text;
use std::collections::HashMap;
use std::path::Path;

const MOST_DAYS: f64 = 10_000.0;

pub struct RosterRow {
    line: usize,
    pub other: Vec<Option<f64>>,
    pub days_late: Option<f64>,
    pub extension: f64,
    pub submitted: Option<Time>,
    /// Only where the roster was made from Moodle's worksheet.
    pub due: Option<Time>,
    pub staffs_mark: Option<f64>,
    pub feedback: Option<String>,
}

pub struct Roster {
    by_submission: HashMap<String, RosterRow>,
    /// Then a blank in that column says that a student was on time, unless a time says otherwise.
    pub has_days_late: bool,
    pub lists_everyone: bool,
    pub warnings: Vec<String>,
}

struct Columns {
    /// Each with its maximum.
    other: Vec<(usize, f64)>,
    days_late: Option<usize>,
    extension: Option<usize>,
    submitted: Option<usize>,
    due: Option<usize>,
    /// With its maximum.
    staffs_mark: Option<(usize, f64)>,
    feedback: Option<usize>,
}

impl Columns {
    fn of(sheet: &Sheet, scheme: &Scheme) -> Result<Self> {
        let other = scheme.other.iter().map(|(name, most)| Ok((sheet.require(name)?, *most)));
        let other = other.collect::<Result<Vec<_>>>()?;
        let is_free = |column: &usize| other.iter().all(|(taken, _)| taken != column);
        let mentions_lateness =
            sheet.table.columns().filter(is_free).any(|column| sheet.is_about_lateness(column));
        let moodles = sheet.table.header.find(SUBMISSION_TIME);
        Ok(Self {
            days_late: mentions_lateness.then(|| sheet.require(DAYS_LATE)).transpose()?,
            extension: sheet.optional(EXTENSION)?.filter(is_free),
            submitted: sheet
                .optional(SUBMITTED)?
                .filter(is_free)
                .or(moodles)
                .filter(|_| scheme.due.is_some()),
            due: moodles.and(sheet.table.header.find(DUE_DATE)),
            staffs_mark: sheet
                .optional(OVERRIDE)?
                .filter(is_free)
                .map(|column| (column, scheme.out_of)),
            feedback: sheet.optional(FEEDBACK)?.filter(is_free),
            other,
        })
    }

    fn warnings(&self, sheet: &Sheet, scheme: &Scheme) -> Vec<String> {
        let (table, mut unused) = (&sheet.table, Vec::new());
        let mut warnings = Vec::new();
        for column in table.columns().filter(|&column| !table.title(column).is_empty()) {
            let (title, is) =
                (format!("`{}`", table.title(column)), |one: Option<usize>| one == Some(column));
            if !(is(self.days_late) || is(self.extension) || is(self.submitted) || is(self.due)) {
                let is_a_mark =
                    self.other.iter().chain(&self.staffs_mark).any(|&(used, _)| used == column)
                        || is(self.feedback);
                unused.extend(
                    (!is_a_mark && !sheet.names_students(column))
                        .then(|| title + &likely_meant(table.title(column))),
                );
            } else if !scheme.minds_lateness() {
                warnings.push(format!("{} has a column {title}, but it costs nothing, as [marks] has no `late_penalty` or `late_caps`", table.file));
            } else if self.days_late.is_none() && scheme.due.is_none() {
                unused.push(title);
            }
        }
        warnings.extend((!unused.is_empty()).then(|| {
            format!(
                "{} has columns that this scheme does not use: {}",
                table.file,
                text::shorten(&unused.join(", "), 400)
            )
        }));
        let is_unknown =
            self.days_late.is_none() && scheme.due.is_none() && scheme.minds_lateness();
        let nobody = is_unknown
            .then(|| format!("{} has no {DAYS_LATE} column, so nobody is late", sheet.table.file));
        nobody.into_iter().chain(warnings).map(text::visible).collect()
    }

    fn entry(
        &self,
        sheet: &Sheet,
        row: &Row,
        submitted: Option<Time>,
        due: Option<Time>,
    ) -> Result<RosterRow> {
        if row.cells().skip(sheet.table.columns().len()).any(|cell| !cell.is_empty()) {
            let problem =
                "this row has more cells than the header; put a cell that holds a comma in quotes";
            return Err(sheet.table.error(row, problem));
        }
        let days = |column: Option<usize>| {
            column.map_or(Ok(None), |column| sheet.number(row, column, MOST_DAYS))
        };
        let other = self.other.iter().map(|&(column, most)| sheet.number(row, column, most));
        Ok(RosterRow {
            line: row.line,
            other: other.collect::<Result<_>>()?,
            days_late: days(self.days_late)?,
            extension: days(self.extension)?.unwrap_or(0.0),
            submitted,
            due,
            staffs_mark: self
                .staffs_mark
                .map_or(Ok(None), |(column, most)| sheet.number(row, column, most))?,
            feedback: self
                .feedback
                .map(|column| row.text(column))
                .filter(|words| !words.is_empty())
                .map(|words| Vec::from_iter(words.lines().map(text::visible)).join("\n")),
        })
    }
}

fn likely_meant(title: &str) -> String {
    let is_near =
        |name: &&str| (1..=2).contains(&strsim::damerau_levenshtein(name, &title.to_lowercase()));
    let near = [OVERRIDE, FEEDBACK, EXTENSION, SUBMITTED].into_iter().find(is_near);
    near.map_or(String::new(), |name| format!(" (did you mean `{name}`?)"))
}

impl Roster {
    pub fn read(path: &Path, scheme: &Scheme, submissions: &[Submission]) -> Result<Self> {
        let sheet = Sheet::read(path, scheme)?;
        let columns = Columns::of(&sheet, scheme)?;
        let mut warnings = columns.warnings(&sheet, scheme);
        let table = &sheet.table;
        let labels = Vec::from_iter(table.rows.iter().map(|row| sheet.labels(row)));
        let (submitted, due) = (table.times(columns.submitted), table.times(columns.due));
        let (mut by_submission, mut seen) = (HashMap::<String, RosterRow>::new(), HashMap::new());
        for (at, found) in names::matches(&labels, submissions).into_iter().enumerate() {
            let (row, label) = (&table.rows[at], &labels[at]);
            let (place, who) = (table.place(row), text::visible(label.join(", ")));
            let twice = |first: usize| {
                let fix = "keep one row, or add an id column";
                table.error(row, format!("{who} is also on line {first}; {fix}"))
            };
            if !label.is_empty()
                && let Some(first) = seen.insert(names::identity(label), row.line)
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
            let entry = columns.entry(&sheet, row, submitted[at].clone(), due[at].clone())?;
            if let Some(first) = by_submission.insert(submissions[index].name.clone(), entry) {
                return Err(twice(first.line));
            }
        }
        // With no marks to give, and times from elsewhere, it need list only the exceptions.
        let is_of_appeals = columns.days_late.is_none()
            && (columns.staffs_mark.is_some() || columns.feedback.is_some());
        let lists_everyone = !scheme.other.is_empty() || (scheme.due.is_none() && !is_of_appeals);
        let absent = submissions
            .iter()
            .filter(|one| lists_everyone && !by_submission.contains_key(&one.name));
        warnings.extend(absent.map(|submission| {
            format!("{} has no row for the submission {}", sheet.table.file, submission.name)
        }));
        Ok(Self {
            by_submission,
            has_days_late: columns.days_late.is_some(),
            lists_everyone,
            warnings,
        })
    }

    pub fn entry(&self, submission: &Submission) -> Option<&RosterRow> {
        self.by_submission.get(&submission.name)
    }
}
