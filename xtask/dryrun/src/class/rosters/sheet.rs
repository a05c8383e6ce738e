//! A roster's columns: which is which, and what their cells hold.

use super::table::{self, Row, Table};
use crate::class::uploads::gradebook::{DUE_DATE, SUBMISSION_TIME};
use crate::error::{Error, Result};
use crate::model::Scheme;
use crate::text;
use std::path::Path;

const DAYS_LATE: &str = "days_late";
const EXTENSION: &str = "extension";
const SUBMITTED: &str = "submitted";
const OVERRIDE: &str = "override";
const FEEDBACK: &str = "feedback";
const NAME_COLUMNS: [&str; 10] = [
    "submission",
    "name",
    "student",
    "fullname",
    "studentname",
    "id",
    "studentid",
    "userid",
    "identifier",
    "username",
];

pub struct Sheet {
    pub table: Table,
    /// One for each of the scheme's other marks.
    pub other: Vec<usize>,
    pub days_late: Option<usize>,
    pub extension: Option<usize>,
    pub submitted: Option<usize>,
    pub due: Option<usize>,
    pub staffs_mark: Option<usize>,
    pub feedback: Option<usize>,
}

impl Sheet {
    pub fn read(path: &Path, scheme: &Scheme) -> Result<Self> {
        let table = read_table(path, scheme)?;
        let other = scheme.other.iter().map(|(name, _)| required(&table, name));
        let other = other.collect::<Result<Vec<_>>>()?;
        // A scheme may have a mark of its own called `extension`, say, and then the column is that.
        let is_free = |column: &usize| !other.contains(column);
        let optional = |name: &str| match columns(&table, name)[..] {
            [] => Ok(None),
            _ => required(&table, name).map(|column| Some(column).filter(is_free)),
        };
        let mentions_lateness =
            table.columns().filter(is_free).any(|column| is_about_lateness(table.title(column)));
        let moodles_time = table.header.find(SUBMISSION_TIME);
        Ok(Self {
            days_late: mentions_lateness.then(|| required(&table, DAYS_LATE)).transpose()?,
            extension: optional(EXTENSION)?,
            submitted: optional(SUBMITTED)?.or(moodles_time).filter(|_| scheme.due.is_some()),
            due: moodles_time.and(table.header.find(DUE_DATE)),
            staffs_mark: optional(OVERRIDE)?,
            feedback: optional(FEEDBACK)?,
            other,
            table,
        })
    }

    pub fn warnings(&self, scheme: &Scheme) -> Vec<String> {
        let (table, file) = (&self.table, &self.table.file);
        let (mut warnings, mut unused) = (Vec::new(), Vec::new());
        let is_nobody_late = self.days_late.is_none() && scheme.due.is_none();
        if is_nobody_late && scheme.minds_lateness() {
            warnings.push(format!("{file} has no {DAYS_LATE} column, so nobody is late"));
        }
        for column in table.columns().filter(|&column| !table.title(column).is_empty()) {
            let title = table.title(column);
            let is_of_lateness =
                [self.days_late, self.extension, self.submitted, self.due].contains(&Some(column));
            let is_of_marks = self.other.contains(&column)
                || [self.staffs_mark, self.feedback].contains(&Some(column));
            if is_of_lateness && !scheme.minds_lateness() {
                warnings.push(format!("{file} has a column `{title}`, but it costs nothing, as [marks] has no `late_penalty` or `late_caps`"));
            } else if is_of_lateness && is_nobody_late {
                unused.push(format!("`{title}`"));
            } else if !is_of_lateness && !is_of_marks && !is_of_names(title) {
                unused.push(format!("`{title}`{}", likely_meant(title)));
            }
        }
        if !unused.is_empty() {
            let titles = text::shorten(&unused.join(", "), 400);
            warnings.push(format!("{file} has columns that this scheme does not use: {titles}"));
        }
        warnings.iter().map(text::visible).collect()
    }

    /// `None` if the cell is empty, or there is no such column.
    pub fn number(&self, row: &Row, column: Option<usize>, most: f64) -> Result<Option<f64>> {
        let Some(column) = column else { return Ok(None) };
        let cell = row.cell(column);
        let number = cell.replace(',', ".").parse().ok().filter(|read| (0.0..=most).contains(read));
        if number.is_none() && !cell.is_empty() {
            let (title, cell) = (self.table.title(column), text::shorten(cell, 40));
            let problem = format!("{title} is `{cell}`, but must be a number from 0 to {most}");
            return Err(self.table.error(row, problem));
        }
        Ok(number)
    }
}

/// The header is the row that names the most known columns.
fn read_table(path: &Path, scheme: &Scheme) -> Result<Table> {
    let marks = Vec::from_iter(scheme.other.iter().map(|(name, _)| &**name).chain([DAYS_LATE]));
    let others = ["firstname", EXTENSION, SUBMITTED, OVERRIDE, FEEDBACK];
    let known = marks.iter().chain(&NAME_COLUMNS).chain(&others);
    let known = Vec::from_iter(known.map(|name| column_key(name)));
    let count_known =
        |row: &Row| row.cells().filter(|cell| known.contains(&column_key(cell))).count();
    let is_a_header = |row: &Row| count_known(row) >= 2;
    // With only one known column, the header is still found, so that the others can be named.
    let names_students = |row: &Row| {
        row.filled().count() > 1
            && row.cells().any(|cell| NAME_COLUMNS.contains(&&*column_key(cell)))
    };
    let score = |row: &Row| (is_a_header(row) || names_students(row)).then(|| count_known(row));
    let no_header = format!(
        "no header row has a column that names the students; start with one such as: submission,{}",
        marks.join(",")
    );
    let mut table = Table::read(path, |row, _| score(row), &no_header)?;

    // Sheets pasted together repeat their header, which is harmless only in the same order.
    let mut headers = table.above.iter().chain(&table.rows).filter(|row| is_a_header(row));
    if let Some(other) = headers.find(|row| keys(row) != keys(&table.header)) {
        let (first, second) =
            (other.line.min(table.header.line), other.line.max(table.header.line));
        let problem = format!(
            "this header differs from the one on line {first}; give all rows the same columns, in the same order"
        );
        return Err(Error::input(&table.file, second, problem));
    }
    table.rows.retain(|row| !is_a_header(row));
    if labels(&table, &table.header).is_empty() {
        let problem = "no column names the students; call it `submission` or `name`";
        return Err(table.error(&table.header, problem));
    }
    Ok(table)
}

/// The cells of a row that may name its student.
pub fn labels(table: &Table, row: &Row) -> Vec<String> {
    let cell =
        |name: &str| Some(row.cell(*columns(table, name).first()?)).filter(|cell| !cell.is_empty());
    let whole = NAME_COLUMNS.into_iter().filter_map(cell);
    let mut labels = Vec::from_iter(whole.map(|label| table::as_id(label).into()));
    if let (Some(first), Some(last)) = (cell("firstname"), cell("lastname").or(cell("surname"))) {
        labels.push(format!("{first} {last}"));
    }
    labels
}

/// "Days late", "days_late" and "Style (out of 8)" all reduce to their plain letters and digits.
fn column_key(title: &str) -> String {
    table::letters(title.split(['(', '/', '[']).next().unwrap_or(title))
}

fn keys(titles: &Row) -> Vec<String> {
    let mut keys = Vec::from_iter(titles.cells().map(column_key));
    while keys.pop_if(|last| last.is_empty()).is_some() {}
    keys
}

fn columns(table: &Table, name: &str) -> Vec<usize> {
    table.columns().filter(|&column| column_key(table.title(column)) == column_key(name)).collect()
}

fn required(table: &Table, name: &str) -> Result<usize> {
    let problem = match columns(table, name)[..] {
        [column] => return Ok(column),
        [] => format!(
            "there is no `{name}` column among: {}; add or rename one",
            Vec::from_iter(table.header.cells()).join(", ")
        ),
        _ => format!("there is more than one `{name}` column; keep one"),
    };
    Err(table.error(&table.header, problem))
}

fn is_of_names(title: &str) -> bool {
    let key = column_key(title);
    NAME_COLUMNS.iter().chain(&["firstname", "lastname", "surname"]).any(|name| *name == key)
}

/// By whole words, since "template" and "latest" are not.
fn is_about_lateness(title: &str) -> bool {
    let title = title.to_lowercase();
    let mut words = title.split(|character: char| !character.is_alphabetic());
    words.any(|word| ["late", "lateness", "dayslate", "latedays", "hourslate"].contains(&word))
}

fn likely_meant(title: &str) -> String {
    let is_near =
        |name: &&str| (1..=2).contains(&strsim::damerau_levenshtein(name, &title.to_lowercase()));
    let near = [OVERRIDE, FEEDBACK, EXTENSION, SUBMITTED].into_iter().find(is_near);
    near.map_or(String::new(), |name| format!(" (did you mean `{name}`?)"))
}
