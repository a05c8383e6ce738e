//! The staff's spreadsheet of other marks and lateness.

use super::{Submission, names};
use crate::error::{Error, Result};
use crate::results::Row;
use crate::suite::Scheme;
use crate::{files, text};
use std::collections::HashMap;
use std::path::Path;

const DAYS_LATE: &str = "days_late";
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

struct Entry {
    line: usize,
    other: Vec<Option<f64>>,
    days_late: f64,
}

pub struct Roster {
    by_submission: HashMap<String, Entry>,
    pub warnings: Vec<String>,
}

struct Sheet {
    file: String,
    header_line: usize,
    header: Vec<String>,
    rows: Vec<(usize, Vec<String>)>,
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
        let mentions_lateness = sheet.header.iter().any(|title| column_key(title).contains("late"));
        let late = if mentions_lateness { Some(sheet.require(DAYS_LATE)?) } else { None };
        if late.is_none() && !scheme.late_caps.is_empty() {
            warnings.push(format!("{} has no {DAYS_LATE} column, so nobody is late", sheet.file));
        }
        let labels: Vec<Vec<String>> =
            sheet.rows.iter().map(|(_, cells)| sheet.labels(cells)).collect();
        let (mut by_submission, mut seen) = (HashMap::<String, Entry>::new(), HashMap::new());
        for (((line, cells), label), found) in
            sheet.rows.iter().zip(&labels).zip(names::candidates(&labels, submissions))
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
            let [index] = found[..] else {
                let problem = if found.is_empty() {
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
    pub fn complete(&self, row: &mut Row, scheme: &Scheme) {
        let Some(entry) = self.by_submission.get(&row.submission) else {
            row.other = vec![None; scheme.other.len()];
            row.note += "; not in the roster, so no total";
            return;
        };
        (row.other, row.days_late) = (entry.other.clone(), Some(entry.days_late));
        let Some(sum) =
            entry.other.iter().copied().sum::<Option<f64>>().map(|other| other + row.automarks)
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

/// "Days late", "days_late" and "Style (out of 8)" all reduce to their plain letters and digits.
fn column_key(title: &str) -> String {
    title
        .split(['(', '/', '['])
        .next()
        .unwrap_or(title)
        .chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

impl Sheet {
    /// The header is the row, under whichever delimiter, that names the most known columns.
    fn read(path: &Path, scheme: &Scheme) -> Result<Self> {
        let (bytes, file) = (files::read_saved(path)?, text::visible(files::shown(path)));
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(Error::input(
                file,
                1,
                "this is a spreadsheet's own format; save it as CSV",
            ));
        }
        // Excel's plain "CSV" is not UTF-8.
        let saved = String::from_utf8(bytes)
            .unwrap_or_else(|error| encoding_rs::WINDOWS_1252.decode(error.as_bytes()).0.into());
        let marks: Vec<&str> =
            scheme.other.iter().map(|(name, _)| name.as_str()).chain([DAYS_LATE]).collect();
        let known: Vec<String> = marks
            .iter()
            .chain(&NAME_COLUMNS)
            .chain(&["firstname"])
            .map(|name| column_key(name))
            .collect();
        let score = |cells: &[String]| {
            cells.iter().filter(|cell| known.contains(&column_key(cell))).count()
        };
        let readings = [b',', b';', b'\t', b'|'].into_iter().filter_map(|delimiter| {
            let rows = records(&saved, delimiter);
            let (best, at) = rows
                .iter()
                .enumerate()
                .map(|(at, (_, cells))| (score(cells), std::cmp::Reverse(at)))
                .max()?;
            Some((best, at.0, rows))
        });
        let Some((2.., at, mut rows)) = readings.max_by_key(|(best, ..)| *best) else {
            return Err(Error::input(
                file,
                1,
                format!("no header row was found; add one such as: submission,{}", marks.join(",")),
            ));
        };
        let (header_line, header) = rows.drain(..=at).next_back().unwrap_or_default();
        rows.retain(|(_, cells)| *cells != header);
        let sheet = Self { file, header_line, header, rows };
        if sheet.labels(&sheet.header).is_empty() {
            return Err(Error::input(
                &sheet.file,
                header_line,
                "no column names the students; call it `submission` or `name`",
            ));
        }
        Ok(sheet)
    }

    fn columns(&self, name: &str) -> Vec<usize> {
        (0..self.header.len())
            .filter(|&column| column_key(&self.header[column]) == column_key(name))
            .collect()
    }

    fn require(&self, name: &str) -> Result<usize> {
        let problem = match self.columns(name)[..] {
            [column] => return Ok(column),
            [] => format!(
                "there is no `{name}` column among: {}; add or rename one",
                self.header.join(", ")
            ),
            _ => format!("there is more than one `{name}` column; keep one"),
        };
        Err(Error::input(&self.file, self.header_line, problem))
    }

    /// The cells of a row that may name its student.
    fn labels(&self, cells: &[String]) -> Vec<String> {
        let cell = |name: &str| {
            cells.get(*self.columns(name).first()?).cloned().filter(|cell| !cell.is_empty())
        };
        let in_two = cell("firstname")
            .zip(cell("lastname").or_else(|| cell("surname")))
            .map(|(first, last)| format!("{first} {last}"));
        NAME_COLUMNS.into_iter().filter_map(cell).chain(in_two).collect()
    }

    fn number(
        &self,
        line: usize,
        cells: &[String],
        column: usize,
        most: f64,
    ) -> Result<Option<f64>> {
        let Some(cell) = cells.get(column).filter(|cell| !cell.is_empty()) else { return Ok(None) };
        let number =
            cell.replace(',', ".").parse().ok().filter(|number| (0.0..=most).contains(number));
        let message = || {
            format!(
                "{} is `{}`, but must be a number from 0 to {most}",
                self.header[column],
                text::shorten(cell, 40)
            )
        };
        number.map(Some).ok_or_else(|| Error::input(&self.file, line, message()))
    }
}

/// The rows that are not blank, each with its line.
fn records(saved: &str, delimiter: u8) -> Vec<(usize, Vec<String>)> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(saved.as_bytes());
    let rows = reader.into_records().flatten().map(|record| {
        // A record's position is where the blank lines before it begin.
        let (line, offset) = record
            .position()
            .map_or((1, 0), |position| (position.line() as usize, position.byte() as usize));
        let blank_lines =
            saved.as_bytes()[offset..].iter().take_while(|&&byte| byte == b'\n').count();
        (
            line + blank_lines,
            record.iter().map(|cell| cell.trim().trim_matches('"').to_owned()).collect::<Vec<_>>(),
        )
    });
    rows.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty())).collect()
}
