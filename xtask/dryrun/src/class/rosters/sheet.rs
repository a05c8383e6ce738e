//! A roster's columns: which is which, and what their cells hold.

use super::table::{self, Row, Table};
use crate::error::{Error, Result};
use crate::model::Scheme;
use crate::{files, text};
use std::path::Path;

pub const DAYS_LATE: &str = "days_late";
pub const EXTENSION: &str = "extension";
pub const SUBMITTED: &str = "submitted";
pub const OVERRIDE: &str = "override";
pub const FEEDBACK: &str = "feedback";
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

impl Sheet {
    /// The header is the row that names the most known columns.
    pub fn read(path: &Path, scheme: &Scheme) -> Result<Self> {
        let marks: Vec<&str> =
            scheme.other.iter().map(|(name, _)| name.as_str()).chain([DAYS_LATE]).collect();
        let known: Vec<String> = marks
            .iter()
            .chain(&NAME_COLUMNS)
            .chain(&["firstname", EXTENSION, SUBMITTED, OVERRIDE, FEEDBACK])
            .map(|name| column_key(name))
            .collect();
        let score = |row: &Row| {
            let count = row.cells().filter(|cell| known.contains(&column_key(cell))).count();
            (count >= 2).then_some(count)
        };
        // With only one known column, the header is still found, so that the others can be named.
        let names_students = |row: &Row| {
            row.filled().count() > 1
                && row.cells().any(|cell| NAME_COLUMNS.contains(&&*column_key(cell)))
        };
        let Some(mut table) =
            Table::read(path, |row, _| score(row).or(names_students(row).then_some(1)))?
        else {
            return Err(Error::input(
                text::visible(files::shown(path)),
                1,
                format!(
                    "no header row has a column that names the students; start with one such as: submission,{}",
                    marks.join(",")
                ),
            ));
        };
        // Sheets pasted together repeat their header, which is harmless only in the same order.
        let mut headers = table.above.iter().chain(&table.rows).filter(|row| score(row).is_some());
        if let Some(other) = headers.find(|row| keys(row) != keys(&table.header)) {
            let lines = [other.line, table.header.line];
            let problem = format!(
                "this header differs from the one on line {}; give all rows the same columns, in the same order",
                lines[0].min(lines[1])
            );
            return Err(Error::input(&table.file, lines[0].max(lines[1]), problem));
        }
        table.rows.retain(|row| score(row).is_none());
        let sheet = Self { table };
        if sheet.labels(&sheet.table.header).is_empty() {
            let problem = "no column names the students; call it `submission` or `name`";
            return Err(sheet.table.error(&sheet.table.header, problem));
        }
        Ok(sheet)
    }

    fn columns(&self, name: &str) -> Vec<usize> {
        let is_it = |&column: &usize| column_key(self.table.title(column)) == column_key(name);
        self.table.columns().filter(is_it).collect()
    }

    pub fn optional(&self, name: &str) -> Result<Option<usize>> {
        (!self.columns(name).is_empty()).then(|| self.require(name)).transpose()
    }

    pub fn names_students(&self, column: usize) -> bool {
        let key = column_key(self.table.title(column));
        NAME_COLUMNS.iter().chain(&["firstname", "lastname", "surname"]).any(|name| *name == key)
    }

    /// By whole words, since "template" and "latest" are not.
    pub fn is_about_lateness(&self, column: usize) -> bool {
        let title = self.table.title(column).to_lowercase();
        let mut words = title.split(|character: char| !character.is_alphabetic());
        words.any(|word| ["late", "lateness", "dayslate", "latedays", "hourslate"].contains(&word))
    }

    pub fn require(&self, name: &str) -> Result<usize> {
        let problem = match self.columns(name)[..] {
            [column] => return Ok(column),
            [] => format!(
                "there is no `{name}` column among: {}; add or rename one",
                Vec::from_iter(self.table.header.cells()).join(", ")
            ),
            _ => format!("there is more than one `{name}` column; keep one"),
        };
        Err(self.table.error(&self.table.header, problem))
    }

    /// The cells of a row that may name its student.
    pub fn labels(&self, row: &Row) -> Vec<String> {
        let cell = |name: &str| {
            Some(row.cell(*self.columns(name).first()?)).filter(|cell| !cell.is_empty())
        };
        let in_two = cell("firstname")
            .zip(cell("lastname").or_else(|| cell("surname")))
            .map(|(first, last)| format!("{first} {last}"));
        NAME_COLUMNS
            .into_iter()
            .filter_map(cell)
            .map(|label| table::as_id(label).into())
            .chain(in_two)
            .collect()
    }

    pub fn number(&self, row: &Row, column: usize, most: f64) -> Result<Option<f64>> {
        let cell = row.cell(column);
        if cell.is_empty() {
            return Ok(None);
        }
        let number =
            cell.replace(',', ".").parse().ok().filter(|number| (0.0..=most).contains(number));
        let message = || {
            format!(
                "{} is `{}`, but must be a number from 0 to {most}",
                self.table.title(column),
                text::shorten(cell, 40)
            )
        };
        number.map(Some).ok_or_else(|| self.table.error(row, message()))
    }
}
