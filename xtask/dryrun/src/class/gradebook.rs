//! Moodle's grading worksheet, or Canvas's gradebook, as downloaded.
//!
//! Headers may be in any language. So a column is found by its English name or else by its place
//! and by what it holds.

use super::names;
use super::owners::System;
use super::sheet::{self, Cell};
use super::submissions::Submission;
use crate::error::{AtPath, Error, Result};
use crate::{files, text};
use std::collections::HashMap;
use std::path::Path;

pub struct Gradebook {
    pub file: String,
    pub system: System,
    pub delimiter: u8,
    pub has_mark: bool,
    pub is_crlf: bool,
    header_line: usize,
    pub header: Vec<String>,
    /// Each with its line.
    pub rows: Vec<(usize, Vec<String>)>,
    pub time_column: Option<usize>,
    rows_by_submission: HashMap<String, Vec<usize>>,
    pub warnings: Vec<String>,
}

impl Gradebook {
    pub fn read(path: &Path, submissions: &[Submission]) -> Result<Self> {
        let (saved, file) =
            (files::read(path, files::MAX_TEXT).at(path)?, text::visible(files::shown(path)));
        sheet::check_is_text(&saved, &file)?;
        // Line ends within a comment are part of its cell.
        let bytes = text::without_mark(&saved).at(path)?;
        let text = text::decode(bytes.strip_suffix(b"\x1a").unwrap_or(&bytes));
        let width = |cells: &[String]| cells.iter().filter(|cell| !cell.trim().is_empty()).count();
        let readings = sheet::DELIMITERS.into_iter().filter_map(|delimiter| {
            let mut rows = sheet::records(&text, delimiter);
            let mut rows = rows.split_off(rows.iter().position(|(_, cells)| width(cells) >= 3)?);
            Some((delimiter, rows.remove(0), rows))
        });
        let unknown = || {
            Error::input(
                &file,
                1,
                "this is neither Moodle's grading worksheet nor Canvas's gradebook; give it as it was downloaded",
            )
        };
        let (delimiter, (header_line, header), rows) =
            readings.max_by_key(|(_, (_, header), _)| width(header)).ok_or_else(unknown)?;
        let is_named =
            |name: &str| header.iter().any(|title| title.trim().eq_ignore_ascii_case(name));
        let system = if is_named("identifier") {
            System::Moodle
        } else if header.iter().any(|title| is_assignment(title)) {
            System::Canvas
        } else if rows.iter().all(|(_, cells)| !trailing_digits(&cells[0]).is_empty()) {
            System::Moodle
        } else {
            return Err(unknown());
        };
        // What was not UTF-8 becomes so, and a mark tells a spreadsheet as much.
        let has_mark = !saved.starts_with(text.as_bytes());
        let is_crlf =
            text.lines().next().is_some_and(|first| text[first.len()..].starts_with('\r'));
        let (time_column, rows_by_submission, warnings) = Default::default();
        let mut book = Self {
            file,
            system,
            delimiter,
            has_mark,
            is_crlf,
            header_line,
            header,
            rows,
            time_column,
            rows_by_submission,
            warnings,
        };
        book.time_column = book.find_time_column();
        book.match_rows(submissions);
        Ok(book)
    }

    pub fn rows_of(&self, submission: &str) -> &[usize] {
        self.rows_by_submission.get(submission).map_or(&[], Vec::as_slice)
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.rows[row].1.get(column).map_or("", |cell| cell.trim())
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        (0..self.rows.len()).map(move |row| self.cell(row, column))
    }

    pub fn named(&self, title: &str) -> Option<usize> {
        self.header.iter().position(|own| own.trim().eq_ignore_ascii_case(title))
    }

    pub fn id(&self, row: usize) -> &str {
        match self.system {
            System::Moodle => {
                trailing_digits(self.cell(row, self.named("identifier").unwrap_or(0)))
            }
            _ => super::sheet::as_id(self.cell(row, self.named("id").unwrap_or(1))),
        }
    }

    pub fn error(&self, problem: impl std::fmt::Display) -> Error {
        Error::input(&self.file, self.header_line, problem)
    }

    /// Of Moodle's two columns of times, the submission's comes first.
    fn find_time_column(&self) -> Option<usize> {
        let is_time = |cell: &str| {
            cell == "-"
                || cell.bytes().filter(u8::is_ascii_digit).count() >= 7 && cell.contains(' ')
        };
        let by_content = || {
            (self.maximum_columns().first()? + 2..self.header.len())
                .find(|&column| self.cells(column).all(is_time))
        };
        self.named("last modified (submission)")
            .or_else(by_content)
            .filter(|_| self.system == System::Moodle)
    }

    /// Those that could be Moodle's maximum grade: one number all the way down, after the grades.
    pub fn maximum_columns(&self) -> Vec<usize> {
        let could_be = |&column: &usize| {
            let first = self.cells(column).next().and_then(number).filter(|&most| most > 0.0);
            first.is_some()
                && self.cells(column).all(|cell| number(cell) == first)
                && self
                    .cells(column - 1)
                    .all(|cell| ["", "-"].contains(&cell) || number(cell).is_some())
        };
        (2..self.header.len()).filter(could_be).collect()
    }

    pub fn submitted(&self, submission: &Submission) -> Option<Cell> {
        let (row, column) = (*self.rows_of(&submission.name).first()?, self.time_column?);
        Some(Cell {
            place: format!("{}:{}", self.file, self.rows[row].0),
            text: self.cell(row, column).into(),
        })
    }

    pub fn mentions_extension(&self, submission: &Submission) -> bool {
        let status = self.rows_of(&submission.name).first().zip(self.named("status"));
        status.is_some_and(|(&row, column)| {
            self.cell(row, column).to_lowercase().contains("extension")
        })
    }

    /// By id, unless the name belongs to other rows: a group's number is no participant's, and nor
    /// is one from another assignment.
    fn match_rows(&mut self, submissions: &[Submission]) {
        let name_column =
            self.named("full name").unwrap_or(usize::from(self.system == System::Moodle));
        let mut by_id: HashMap<&str, Vec<usize>> = HashMap::new();
        let [mut by_name, mut by_other]: [HashMap<String, Vec<usize>>; 2] = Default::default();
        for row in (0..self.rows.len()).filter(|&row| !self.id(row).is_empty()) {
            by_id.entry(self.id(row)).or_default().push(row);
            for key in names::rotations(self.cell(row, name_column)) {
                by_name.entry(key).or_default().push(row);
            }
            // A group, a login or a student number. These come before the first grade.
            let end = self
                .header
                .iter()
                .position(|title| is_assignment(title) || title.eq_ignore_ascii_case("grade"));
            for column in
                (2..end.unwrap_or(self.header.len())).filter(|&column| column != name_column)
            {
                by_other.entry(names::bare(self.cell(row, column))).or_default().push(row);
            }
        }
        let (mut matched, mut warnings) = (HashMap::new(), Vec::new());
        for submission in submissions {
            let key = names::bare(&submission.student);
            let [mut named, mut others] = [&by_name, &by_other].map(|rows| {
                rows.get(&key).filter(|_| !key.is_empty()).cloned().unwrap_or_default()
            });
            [&mut named, &mut others].into_iter().for_each(Vec::dedup);
            let id = submission.id.as_deref().filter(|_| submission.system == Some(self.system));
            let own = id.and_then(|id| by_id.get(id)).map_or(&[][..], Vec::as_slice);
            let is_groups = submission.system == Some(System::Moodle) && !others.is_empty();
            let rows = match own {
                [row, ..] if named.contains(row) => Ok(own.to_vec()),
                _ if is_groups || (id.is_none() && others.len() == 1) => Ok(others),
                [_, ..] if named.is_empty() || self.system == System::Canvas => Ok(own.to_vec()),
                [] if id.is_none() && named.len() == 1 => Ok(named),
                _ if id.is_some() && !named.is_empty() => {
                    Err("has another number there; is it the sheet of this assignment?")
                }
                _ => Err("has no row there"),
            };
            match rows {
                Ok(rows) => _ = matched.insert(submission.name.clone(), rows),
                Err(problem) => {
                    warnings.push(format!("{}: {} {problem}", self.file, submission.name))
                }
            }
        }
        (self.rows_by_submission, self.warnings) = (matched, warnings);
    }
}

/// Canvas writes `Title (id)`.
pub fn is_assignment(title: &str) -> bool {
    let id = title.trim().strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    id.is_some_and(|(_, id)| id.parse::<u64>().is_ok())
}

fn trailing_digits(cell: &str) -> &str {
    let cell = cell.trim();
    &cell[cell.trim_end_matches(|letter: char| letter.is_ascii_digit()).len()..]
}

/// With a decimal point or comma. Any separator before the last one is for thousands.
pub fn number(cell: &str) -> Option<f64> {
    let (whole, fraction) = cell.rsplit_once(['.', ',']).unwrap_or((cell, ""));
    let number = format!("{}.{fraction}", whole.replace(['.', ','], "")).parse::<f64>().ok();
    number.filter(|number| number.is_finite())
}
