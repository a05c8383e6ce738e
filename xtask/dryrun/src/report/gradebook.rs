//! A class as CSV, and each student's feedback as text.

use super::console::Console;
use crate::digest::Digest;
use crate::error::{AtPath, Result};
use crate::files;
use crate::results::{self, Class, ClassRow, SuiteResult};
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

pub fn cells(class: &Class, row: &ClassRow) -> Vec<String> {
    let from_roster = row
        .other
        .iter()
        .chain([&row.days_late, &row.total])
        .map(|mark| mark.map(text::mark).unwrap_or_default());
    let [passed, failed, automarks] = row.score.map_or(Default::default(), |score| {
        [score.passed.to_string(), score.failed.to_string(), text::mark(score.automarks)]
    });
    let own = [row.submission.clone(), passed, failed, automarks, row.note.clone()];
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

pub fn write_feedback(folder: &Path, row: &ClassRow, result: &SuiteResult) -> Result<()> {
    let path = folder.join(feedback_name(&row.submission));
    // An older text must not be handed back as this marking's.
    let Some(score) = row.score else { return files::remove_if_present(&path) };
    let scheme = &result.scheme;
    let mut lines = vec![
        format!("Feedback for {}, suite {}", row.submission, result.suite),
        format!("Automarks: {} out of {}", text::mark(score.automarks), text::mark(scheme.out_of)),
    ];
    for ((name, most), mark) in scheme.other.iter().zip(&row.other) {
        lines.extend(
            mark.map(|mark| format!("{name}: {} out of {}", text::mark(mark), text::mark(*most))),
        );
    }
    lines.extend(row.total.map(|total| format!("Total: {}", text::mark(total))));
    lines.extend([format!("Summary: {}", row.note), results::total(score.passed, score.failed)]);
    lines.extend(Console::PLAIN.suite(result));
    lines.extend(result.tests.iter().map(|test| Console::PLAIN.test_line(test)));
    files::write(&path, lines.join("\n") + "\n")
}

fn feedback_name(submission: &str) -> String {
    if submission.len() <= 200 {
        return format!("{submission}.txt");
    }
    format!("{}{}.txt", text::shorten(submission, 40), Digest::default().add(submission).finish())
}
