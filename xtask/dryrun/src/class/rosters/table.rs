//! The one reader of rosters and gradebooks: a CSV file, however a spreadsheet or a person saved it.

use super::times::Time;
use crate::error::{AtPath, Error, Result};
use crate::guard::{self, Holds};
use crate::{files, text};
use std::cmp::Reverse;
use std::path::Path;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];

pub struct Table {
    pub file: String,
    pub header: Row,
    /// Those below the header that hold something and do not repeat it.
    pub rows: Vec<Row>,
    /// Titles, and whatever else stands above the header.
    pub above: Vec<Row>,
    delimiter: u8,
    has_byte_order_mark: bool,
    is_crlf: bool,
}

#[derive(Clone)]
pub struct Row {
    pub line: usize,
    /// As they were saved, so that they can be written back unchanged.
    saved: Vec<String>,
    /// Such a cell has swallowed the rows below it.
    has_unclosed_quote: bool,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        // A space after the delimiter keeps a CSV reader from taking the quotes off.
        self.saved.get(column).map_or("", |cell| cell.trim().trim_matches('"'))
    }

    /// With any quotation marks at its ends, for a cell that holds someone's words.
    pub fn text(&self, column: usize) -> &str {
        self.saved.get(column).map_or("", |cell| cell.trim())
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.saved.len()).map(|column| self.cell(column))
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub fn set(&mut self, column: usize, text: String) {
        self.saved.resize(self.saved.len().max(column + 1), String::new());
        self.saved[column] = text;
    }

    /// The column with this title, whatever its case and punctuation.
    pub fn find(&self, title: &str) -> Option<usize> {
        self.cells().position(|own| letters(own) == letters(title))
    }

    fn repeats(&self, header: &Self) -> bool {
        let columns = self.saved.len().max(header.saved.len());
        (0..columns).all(|column| letters(self.cell(column)) == letters(header.cell(column)))
    }
}

impl Table {
    /// The header is the first row, under any delimiter, with the highest `score`. That is given a
    /// row and the next, and is `None` for what cannot be a header. If none can, `no_header` is the error.
    pub fn read<S: Ord>(
        path: &Path,
        score: impl Fn(&Row, Option<&Row>) -> Option<S>,
        no_header: &str,
    ) -> Result<Self> {
        let file = text::visible(files::shown(path));
        let saved = files::read(path, files::MAX_TEXT).at(path)?;
        if saved.starts_with(b"PK\x03\x04") || saved.starts_with(b"\xd0\xcf\x11\xe0") {
            let problem = "this is a spreadsheet's own format; save it as CSV";
            return Err(Error::input(file, 1, problem));
        }
        let bytes = text::without_mark(&saved).at(path)?;
        let mut text = text::decode(bytes.strip_suffix(b"\x1a").unwrap_or(&bytes));
        // What was not UTF-8 is written back as that, and a mark tells a spreadsheet so.
        let has_byte_order_mark = !saved.starts_with(text.as_bytes());
        if !text.contains('\n') {
            text = text.replace('\r', "\n").into();
        }
        let is_crlf = text.split('\n').next().is_some_and(|first| first.ends_with('\r'));

        let readings = DELIMITERS.into_iter().filter_map(|delimiter| {
            let rows = records(&text, delimiter);
            let scored = |at: usize| Some((score(&rows[at], rows.get(at + 1))?, Reverse(at)));
            Some(((0..rows.len()).filter_map(scored).max()?, delimiter, rows))
        });
        let Some(((_, Reverse(at)), delimiter, mut above)) = readings.max_by(|a, b| a.0.cmp(&b.0))
        else {
            return Err(Error::input(file, 1, no_header));
        };
        if let Some(row) = above.iter().find(|row| row.has_unclosed_quote) {
            let problem = "a quotation mark in this row is never closed; end the cell with one, and write any inside it twice";
            return Err(Error::input(file, row.line, problem));
        }
        let mut rows = above.split_off(at);
        drop_margin(&mut rows);
        let header = rows.remove(0);
        rows.retain(|row| !row.repeats(&header));
        Ok(Self { file, header, rows, above, delimiter, has_byte_order_mark, is_crlf })
    }

    /// Writes the header and these rows, in the form that the file had. The caller has guarded `path`.
    pub fn write(&self, path: &Path, rows: &[Row]) -> Result<()> {
        guard::write_with(path, Holds::Own, |output| {
            if self.has_byte_order_mark {
                output.write_all(text::BYTE_ORDER_MARK).at(path)?;
            }
            let ending =
                if self.is_crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
            let mut writer = csv::WriterBuilder::new()
                .delimiter(self.delimiter)
                .terminator(ending)
                .flexible(true)
                .from_writer(output);
            for row in [&self.header].into_iter().chain(rows) {
                writer.write_record(&row.saved).at(path)?;
            }
            writer.flush().at(path)
        })
    }

    pub fn columns(&self) -> std::ops::Range<usize> {
        0..self.header.saved.len()
    }

    pub fn title(&self, column: usize) -> &str {
        self.header.cell(column)
    }

    pub fn place(&self, row: &Row) -> String {
        format!("{}:{}", self.file, row.line)
    }

    pub fn error(&self, row: &Row, problem: impl std::fmt::Display) -> Error {
        Error::input(&self.file, row.line, problem)
    }

    /// Each row's time in this column. Moodle writes `-` for none.
    pub fn times(&self, column: Option<usize>) -> Vec<Option<Time>> {
        let cell = |row: &Row| {
            let text = row.cell(column?);
            (!["", "-"].contains(&text)).then(|| (self.place(row), text.to_owned()))
        };
        Time::column(self.rows.iter().map(cell))
    }
}

/// The rows that are not blank.
fn records(text: &str, delimiter: u8) -> Vec<Row> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let rows = reader.into_records().flatten().map(|record| {
        // A record's position is where the blank lines before it begin.
        let (line, offset) = record
            .position()
            .map_or((1, 0), |position| (position.line() as usize, position.byte() as usize));
        let ends = text.as_bytes()[offset..].iter().take_while(|byte| b"\r\n".contains(byte));
        let blank_lines = ends.filter(|&&byte| byte == b'\n').count();
        let is_unclosed = |cell: &str| {
            cell.contains('\n')
                && !text[offset..].contains(&format!("\"{}\"", cell.replace('"', "\"\"")))
        };
        let has_unclosed_quote = record.iter().any(is_unclosed);
        let saved = record.iter().map(String::from).collect();
        Row { line: line + blank_lines, saved, has_unclosed_quote }
    });
    rows.filter(|row| row.filled().next().is_some()).collect()
}

/// Takes away empty columns at the left, since a gradebook's columns may be known by their place.
fn drop_margin(rows: &mut [Row]) {
    let indents = rows.iter().map(|row| row.cells().take_while(|cell| cell.is_empty()).count());
    let margin = indents.min().unwrap_or(0);
    for row in rows {
        row.saved.drain(..margin);
    }
}

/// A title's letters and digits, in lower case.
pub fn letters(title: &str) -> String {
    title.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A spreadsheet may save 123 as `123.0`.
pub fn as_id(cell: &str) -> &str {
    cell.strip_suffix(".0").filter(|whole| whole.parse::<u64>().is_ok()).unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_that_swallows_the_next_rows_is_noticed() {
        for (text, is_unclosed) in [
            ("a,\"one\ntwo\"\nb,c\n", false),
            ("a,\"say \"\"one\"\"\r\ntwo\"\r\nb,c\r\n", false),
            ("a,5\" wide\nb,c\n", false),
            ("a,\"good, see me\nb,c\n", true),
            ("a,\"good, see me\nb,\"fine\"\nc,d\n", true),
            ("a,\"good, see me\nb,\"fine, too\"\n", true),
        ] {
            assert_eq!(records(text, b',')[0].has_unclosed_quote, is_unclosed, "{text:?}");
        }
    }
}
