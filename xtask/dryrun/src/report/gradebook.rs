//! A class as CSV, and each student's feedback as text.

use super::console::Look;
use crate::error::{AtPath, Result};
use crate::files::{self, Digest};
use crate::results::{self, Class, Row, SuiteResult};
use crate::text;
use std::path::Path;

pub fn header(class: &Class) -> Vec<String> {
    let from_roster =
        class.scheme.other.iter().map(|(name, _)| name.as_str()).chain(["days_late", "total"]);
    let titles = ["submission", "passed", "failed", "automarks", "note"]
        .into_iter()
        .chain(from_roster.filter(|_| class.has_roster));
    titles.map(String::from).collect()
}

pub fn cells(class: &Class, row: &Row) -> Vec<String> {
    let from_roster = row
        .other
        .iter()
        .chain([&row.days_late, &row.total])
        .map(|mark| mark.map(text::mark).unwrap_or_default());
    let own = [
        row.submission.clone(),
        row.passed.to_string(),
        row.failed.to_string(),
        text::mark(row.automarks),
        row.note.clone(),
    ];
    own.into_iter().chain(from_roster.filter(|_| class.has_roster)).collect()
}

pub fn write_csv(path: &Path, class: &Class) -> Result<()> {
    files::write_with(path, |output| {
        let mut writer = csv::Writer::from_writer(output);
        for record in
            [header(class)].into_iter().chain(class.rows.iter().map(|row| cells(class, row)))
        {
            writer.write_record(record.iter().map(|cell| as_text(cell))).at(path)?;
        }
        writer.flush().at(path)
    })
}

/// A spreadsheet runs a cell that starts like a formula, and may take `;` to start a new cell.
fn as_text(cell: &str) -> String {
    let pieces = cell.split(';').map(|piece| {
        if piece.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']) {
            format!("'{piece}")
        } else {
            piece.into()
        }
    });
    pieces.collect::<Vec<_>>().join(";")
}

pub fn write_feedback(folder: &Path, row: &Row, result: &SuiteResult) -> Result<()> {
    let scheme = &result.scheme;
    let mut lines = vec![
        format!("Feedback for {}, suite {}", row.submission, result.suite),
        format!("Automarks: {} out of {}", text::mark(row.automarks), text::mark(scheme.out_of)),
    ];
    for ((name, most), mark) in scheme.other.iter().zip(&row.other) {
        lines.extend(
            mark.map(|mark| format!("{name}: {} out of {}", text::mark(mark), text::mark(*most))),
        );
    }
    lines.extend(row.total.map(|total| format!("Total: {}", text::mark(total))));
    lines.extend([format!("Summary: {}", row.note), results::total(row.passed, row.failed)]);
    lines.extend(Look::PLAIN.suite(result));
    lines.extend(result.tests.iter().map(|test| Look::PLAIN.test_line(test)));
    let name = &row.submission;
    let stem = if name.len() > 200 {
        format!("{}{}", text::shorten(name, 40), Digest::default().add(name).finish())
    } else {
        name.clone()
    };
    files::write(&folder.join(stem + ".txt"), lines.join("\n") + "\n")
}
