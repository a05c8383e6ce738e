//! A roster as a table: finding its header, and reading its cells.

use crate::error::{AtPath, Error, Result};
use crate::model::Scheme;
use crate::{files, text};
use std::path::Path;

pub const DAYS_LATE: &str = "days_late";
pub const EXTENSION: &str = "extension";
pub const SUBMITTED: &str = "submitted";
pub const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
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

#[derive(Clone)]
pub struct Cell {
    /// The file and the line.
    pub place: String,
    pub text: String,
}

pub struct Sheet {
    pub file: String,
    header_line: usize,
    pub header: Vec<String>,
    /// Each with its line.
    pub rows: Vec<(usize, Vec<String>)>,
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

fn keys(titles: &[String]) -> Vec<String> {
    let used = titles.iter().rposition(|title| !title.is_empty()).map_or(0, |last| last + 1);
    titles[..used].iter().map(|title| column_key(title)).collect()
}

impl Sheet {
    /// The header is the row, under whichever delimiter, that names the most known columns.
    pub fn read(path: &Path, scheme: &Scheme) -> Result<Self> {
        let (bytes, file) =
            (files::read_saved(path, files::MAX_TEXT).at(path)?, text::visible(files::shown(path)));
        check_is_text(&bytes, &file)?;
        let saved = text::decode(&bytes);
        let marks: Vec<&str> =
            scheme.other.iter().map(|(name, _)| name.as_str()).chain([DAYS_LATE]).collect();
        let known: Vec<String> = marks
            .iter()
            .chain(&NAME_COLUMNS)
            .chain(&["firstname", EXTENSION, SUBMITTED])
            .map(|name| column_key(name))
            .collect();
        let score = |cells: &[String]| {
            cells.iter().filter(|cell| known.contains(&column_key(cell))).count()
        };
        let readings = DELIMITERS.into_iter().filter_map(|delimiter| {
            let mut rows = records(&saved, delimiter);
            for cell in rows.iter_mut().flat_map(|(_, cells)| cells) {
                *cell = cell.trim().trim_matches('"').into();
            }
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
        let is_header = |cells: &[String]| score(cells) >= 2;
        let (header_line, header) = rows[at].clone();
        // Sheets pasted together repeat their header, which is harmless only in the same order.
        if let Some((line, _)) =
            rows.iter().find(|(_, cells)| is_header(cells) && keys(cells) != keys(&header))
        {
            let (first, second) = (header_line.min(*line), header_line.max(*line));
            return Err(Error::input(
                file,
                second,
                format!(
                    "this header differs from the one on line {first}; give all rows the same columns, in the same order"
                ),
            ));
        }
        rows.drain(..at);
        rows.retain(|(_, cells)| !is_header(cells));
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

    pub fn optional(&self, name: &str) -> Result<Option<usize>> {
        (!self.columns(name).is_empty()).then(|| self.require(name)).transpose()
    }

    /// Which of these names a column's title is a slip for, or holds as a word.
    pub fn resembles<'n>(&self, column: usize, names: &[&'n str]) -> Option<&'n str> {
        let (title, key) = (self.header[column].to_lowercase(), column_key(&self.header[column]));
        let words = Vec::from_iter(title.split(|letter: char| !letter.is_alphabetic()));
        names.iter().copied().filter(|_| !NAME_COLUMNS.contains(&&*key)).find(|&name| {
            let is_near = |word: &str| {
                strsim::damerau_levenshtein(&text::shorten(word, 64), &column_key(name))
                    <= name.len() / 4
            };
            is_near(&key)
                || words.iter().any(|word| is_near(word))
                || (name == DAYS_LATE && self.is_about_lateness(column))
                || (name == EXTENSION
                    && words.iter().any(|word| ["ext", "extn", "extended"].contains(word)))
                || (name == SUBMITTED && key.starts_with("submission"))
        })
    }

    /// By whole words, since "template" and "latest" are not.
    pub fn is_about_lateness(&self, column: usize) -> bool {
        let title = self.header[column].to_lowercase();
        let mut words = title.split(|character: char| !character.is_alphabetic());
        words.any(|word| ["late", "lateness", "dayslate", "latedays", "hourslate"].contains(&word))
    }

    pub fn require(&self, name: &str) -> Result<usize> {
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
    pub fn labels(&self, cells: &[String]) -> Vec<String> {
        let cell = |name: &str| {
            cells.get(*self.columns(name).first()?).cloned().filter(|cell| !cell.is_empty())
        };
        let in_two = cell("firstname")
            .zip(cell("lastname").or_else(|| cell("surname")))
            .map(|(first, last)| format!("{first} {last}"));
        NAME_COLUMNS
            .into_iter()
            .filter_map(cell)
            .map(|label| as_id(&label).into())
            .chain(in_two)
            .collect()
    }

    pub fn number(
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

pub fn check_is_text(bytes: &[u8], file: &str) -> Result<()> {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(Error::input(file, 1, "this is a spreadsheet's own format; save it as CSV"));
    }
    Ok(())
}

/// The rows that are not blank, each with its line.
pub fn records(saved: &str, delimiter: u8) -> Vec<(usize, Vec<String>)> {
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
        let ends = saved.as_bytes()[offset..].iter().take_while(|byte| b"\r\n".contains(byte));
        let blank_lines = ends.filter(|&&byte| byte == b'\n').count();
        (line + blank_lines, Vec::from_iter(record.iter().map(String::from)))
    });
    rows.filter(|(_, cells)| cells.iter().any(|cell| !cell.trim().is_empty())).collect()
}

/// A spreadsheet may save 123 as `123.0`.
pub fn as_id(cell: &str) -> &str {
    cell.strip_suffix(".0").filter(|whole| whole.parse::<u64>().is_ok()).unwrap_or(cell)
}
