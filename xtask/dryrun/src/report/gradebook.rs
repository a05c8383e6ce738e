//! A class as CSV, and each student's feedback as text.

use super::console::Console;
use super::kinds;
use crate::digest::Digest;
use crate::error::{AtPath, Result};
use crate::model::Remark;
use crate::results::{self, Class, ClassRow, SuiteResult};
use crate::{guard, text};
use std::path::Path;

/// The header, and then a row for each submission.
pub fn table(class: &Class) -> Vec<Vec<String>> {
    let mark = |mark: Option<f64>| mark.map(text::mark).unwrap_or_default();
    let mut table = vec![Vec::new(); class.rows.len() + 1];
    let mut column = |title: &str, cell: &dyn Fn(&ClassRow) -> String| {
        let cells = [title.to_owned()].into_iter().chain(class.rows.iter().map(cell));
        table.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
    };
    column("submission", &|row| row.submission.clone());
    column("passed", &|row| mark(row.score.ok().map(|score| score.passed as f64)));
    column("failed", &|row| mark(row.score.ok().map(|score| score.failed as f64)));
    column("automarks", &|row| mark(row.automarks()));
    let is_said_once = class.are_most_misnamed();
    let is_kept = |clause: &&str| !is_said_once || !clause.contains(Remark::SOLE_SOURCE);
    column("note", &|row| Vec::from_iter(row.note.split("; ").filter(is_kept)).join("; "));
    for (at, (name, _)) in class.scheme.parts.iter().enumerate() {
        column(name, &|row| mark(row.parts.get(at).copied().flatten()));
    }
    if class.rows.iter().any(|row| row.staffs_mark.is_some()) {
        column("override", &|row| mark(row.staffs_mark));
    }
    for (at, (name, _)) in class.scheme.other.iter().enumerate().filter(|_| class.has_roster) {
        column(name, &|row| mark(row.other.get(at).copied().flatten()));
    }
    if class.has_lateness() {
        column("days_late", &|row| mark(row.days_late));
    }
    if class.has_totals() {
        column("total", &|row| mark(row.total));
    }
    if class.rows.iter().any(|row| row.id.is_some()) {
        column("id", &|row| row.id.clone().unwrap_or_default());
    }
    table
}

/// What the table leaves out of its notes.
pub fn said_once(class: &Class) -> Option<&'static str> {
    class.are_most_misnamed().then_some("Most submissions have their one source file under another name, which was taken as the program")
}

pub fn write_csv(path: &Path, class: &Class) -> Result<()> {
    guard::write_with(path, kinds::MARKS, |output| {
        let mut writer = csv::Writer::from_writer(output);
        for record in table(class) {
            writer.write_record(record.iter().map(|cell| as_text(cell))).at(path)?;
        }
        writer.flush().at(path)
    })
}

/// A spreadsheet runs a cell that starts like a formula, and may take `;` to start a new cell.
fn as_text(cell: &str) -> String {
    let pieces = cell.split(';').map(|piece| {
        let is_a_formula = piece.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        if is_a_formula { format!("'{piece}") } else { piece.into() }
    });
    pieces.collect::<Vec<_>>().join(";")
}

/// A blank row has none, unless staff have given it a mark or a comment.
pub fn feedback(class: &Class, row: &ClassRow, results: &[SuiteResult]) -> Option<String> {
    if row.mark().is_err() && row.feedback.is_none() {
        return None;
    }
    let scheme = &class.scheme;
    let out_of = |title: &str, mark: Option<f64>, most: f64| {
        mark.map(|mark| format!("{title}: {} out of {}", text::mark(mark), text::mark(most)))
    };
    let mut lines = vec![format!("Feedback for {}, suite {}", row.submission, class.suite)];
    lines.extend(out_of("Automarks", row.automarks(), scheme.out_of));
    let by_staff = "Given by staff, in place of the automarks";
    lines.extend(out_of(by_staff, row.staffs_mark, scheme.out_of));
    for ((name, most), mark) in scheme.other.iter().zip(&row.other) {
        lines.extend(out_of(name, *mark, *most));
    }
    lines.extend(row.total.map(|total| format!("Total: {}", text::mark(total))));
    lines.extend(row.feedback.iter().map(|comment| format!("\nFrom staff:\n{comment}\n")));
    let Ok(score) = row.score else { return Some(lines.join("\n") + "\n") };
    lines.extend([format!("Summary: {}", row.note), results::total(score.passed, score.failed)]);
    let is_a_lab = !scheme.parts.is_empty();
    lines.extend(Console::PLAIN.parts(results, true).into_iter().filter(|_| is_a_lab));
    for result in results {
        lines.extend(is_a_lab.then(|| format!("\n######## Part {}", result.suite)));
        lines.extend(result.how_the_mark_came_about());
        lines.extend(Console::PLAIN.suite(result));
        lines.extend(result.tests.iter().map(|test| Console::PLAIN.test_line(test)));
    }
    Some(lines.join("\n") + "\n")
}

pub fn feedback_name(submission: &str) -> String {
    if submission.len() <= 200 {
        return format!("{submission}.txt");
    }
    format!("{}{}.txt", text::shorten(submission, 40), Digest::default().add(submission).finish())
}
