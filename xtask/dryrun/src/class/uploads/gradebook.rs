//! Moodle's grading worksheet, or Canvas's gradebook, as downloaded.
//!
//! Headers may be in any language. So a column is found by its English name or else by its place
//! and by what it holds.

use crate::class::downloads::owners::System;
use crate::class::rosters::table::{self, Row, Table};
use crate::class::rosters::times::Time;
use crate::error::{Error, Result};
use std::path::Path;

pub const SUBMISSION_TIME: &str = "last modified (submission)";
pub const DUE_DATE: &str = "due date";
/// How Moodle's status "Draft (not submitted)" starts, in the commoner languages.
const DRAFT: [&str; 7] =
    ["draft", "entwurf (", "brouillon (", "borrador (", "bozza (", "rascunho (", "concept ("];

pub struct Gradebook {
    pub table: Table,
    pub system: System,
    /// The rows that have an id, unlike Canvas's "Points Possible".
    pub students: Vec<usize>,
    id_column: usize,
    /// The columns that say who a student is and how their work stands. They end at the first grade.
    pub details: std::ops::Range<usize>,
    /// For each row.
    pub submitted: Vec<Option<Time>>,
    /// For each row. Moodle gives them once anybody has an override.
    pub due: Vec<Option<Time>>,
}

impl Gradebook {
    pub fn read(path: &Path) -> Result<Self> {
        let no_header = "this is neither Moodle's grading worksheet nor Canvas's gradebook; give it as it was downloaded";
        let table = Table::read(path, header_score, no_header)?;
        let header = &table.header;
        let (system, id_column) = match header.find("identifier") {
            Some(column) => (System::Moodle, column),
            None if header.cells().any(is_assignment) => {
                (System::Canvas, header.find("id").unwrap_or(1))
            }
            None => (System::Moodle, 0),
        };
        let mut book = Self {
            details: table.columns(),
            due: table.times(header.find(DUE_DATE)),
            table,
            system,
            id_column,
            students: Vec::new(),
            submitted: Vec::new(),
        };
        book.students =
            (0..book.table.rows.len()).filter(|&row| !book.id(row).is_empty()).collect();
        if let Some(&first) = book.grade_columns().first() {
            book.details = 0..first;
        }
        book.submitted = book.table.times(book.time_column());
        Ok(book)
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.table.rows[row].cell(column)
    }

    /// Every student's cell in a column.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.students.iter().map(move |&row| self.cell(row, column))
    }

    pub fn named(&self, title: &str) -> Option<usize> {
        self.table.header.find(title)
    }

    /// Whether a column that is not found by its English name is surely absent.
    pub fn is_in_english(&self) -> bool {
        self.named("identifier").is_some()
    }

    /// As the sheet writes it, such as `Participant 123`.
    pub fn identifier(&self, row: usize) -> &str {
        self.cell(row, self.id_column)
    }

    pub fn id(&self, row: usize) -> &str {
        let identifier = table::as_id(self.identifier(row));
        if self.system == System::Moodle { trailing_digits(identifier) } else { identifier }
    }

    pub fn error(&self, problem: impl std::fmt::Display) -> Error {
        self.table.error(&self.table.header, problem)
    }

    /// Those that could be meant for this assignment's grades.
    pub fn grade_columns(&self) -> Vec<usize> {
        if self.system == System::Canvas {
            let has_grades = |&column: &usize| is_assignment(self.table.title(column));
            return self.table.columns().filter(has_grades).collect();
        }
        match self.named("grade") {
            Some(column) => vec![column],
            None => self.maximum_columns().iter().map(|column| column - 1).collect(),
        }
    }

    /// Those that could be Moodle's maximum grade: one number all the way down, after the grades.
    fn maximum_columns(&self) -> Vec<usize> {
        let is_a_grade = |cell: &str| ["", "-"].contains(&cell) || number(cell).is_some();
        let could_be = |&column: &usize| {
            let first = self.cells(column).next().and_then(number).filter(|&most| most > 0.0);
            first.is_some()
                && self.cells(column).all(|cell| number(cell) == first)
                && self.cells(column - 1).all(is_a_grade)
        };
        self.table.columns().skip(2).filter(could_be).collect()
    }

    /// Of Moodle's two columns of times after the grade, the submission's comes first.
    fn time_column(&self) -> Option<usize> {
        if self.system != System::Moodle {
            return None;
        }
        if self.is_in_english() || self.named(SUBMISSION_TIME).is_some() {
            return self.named(SUBMISSION_TIME);
        }
        let mut after_maximum = self.table.columns().skip(self.maximum_columns().first()? + 1);
        after_maximum.find(|&column| self.cells(column).all(|cell| cell == "-" || is_time(cell)))
    }

    /// The status, or every cell that may be it.
    fn statuses(&self, row: usize) -> impl Iterator<Item = String> {
        let columns = match self.named("status") {
            _ if self.system != System::Moodle => 0..0,
            Some(column) => column..column + 1,
            None if self.is_in_english() => 0..0,
            None => self.details.clone(),
        };
        columns.map(move |column| self.cell(row, column).to_lowercase())
    }

    pub fn is_draft(&self, row: usize) -> bool {
        self.statuses(row).any(|status| DRAFT.iter().any(|start| status.starts_with(start)))
    }

    /// Whether the row tells of another deadline in a way that is not read: in its status, or in
    /// a column of dates whose title is in another language.
    pub fn hints_at_extension(&self, row: usize) -> bool {
        let has_dates = self.details.clone().any(|column| is_time(self.cell(row, column)));
        (has_dates && !self.is_in_english() && self.named(DUE_DATE).is_none())
            || self.statuses(row).any(|status| status.contains("extension"))
    }
}

/// A header has a system's own titles, or else stands right above one of Moodle's identifiers.
fn header_score(row: &Row, next: Option<&Row>) -> Option<(bool, usize)> {
    let starts_with_id =
        |row: &Row| row.filled().next().is_some_and(|first| !trailing_digits(first).is_empty());
    let width = row.filled().count();
    if width < 3 {
        return None;
    }
    if row.find("identifier").is_some() {
        return Some((true, width));
    }
    let is_header = row.cells().any(is_assignment) || next.is_some_and(starts_with_id);
    (is_header && !starts_with_id(row)).then_some((false, width))
}

/// Canvas writes `Title (id)`.
fn is_assignment(title: &str) -> bool {
    let id = title.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    id.is_some_and(|(_, id)| id.parse::<u64>().is_ok())
}

/// In any language.
fn is_time(cell: &str) -> bool {
    cell.bytes().filter(u8::is_ascii_digit).count() >= 7 && cell.contains([' ', ':'])
}

fn trailing_digits(cell: &str) -> &str {
    &cell[cell.trim_end_matches(|letter: char| letter.is_ascii_digit()).len()..]
}

/// With a decimal point or comma. Any separator before the last one is for thousands.
pub fn number(cell: &str) -> Option<f64> {
    let (whole, fraction) = cell.rsplit_once(['.', ',']).unwrap_or((cell, ""));
    let number = format!("{}.{fraction}", whole.replace(['.', ','], "")).parse::<f64>().ok();
    number.filter(|number| number.is_finite())
}
