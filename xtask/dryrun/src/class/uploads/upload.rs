//! Fills the grades of a downloaded gradebook, adds to its comments, and changes nothing else.

use super::gradebook::{Gradebook, number};
use super::recipients::Recipients;
use crate::class::downloads::owners::System;
use crate::error::Result;
use crate::results::{Blank, Class, ClassRow};
use crate::text;
use std::collections::HashMap;
use std::path::Path;

/// The column to fill. It is found before anything is marked.
pub struct Target<'a> {
    recipients: &'a Recipients,
    column: usize,
    /// As the sheet writes it. Canvas may leave it out.
    maximum: Option<&'a str>,
}

/// What was written.
pub struct Upload {
    pub column: String,
    pub out_of: f64,
    pub maximum: Option<f64>,
    pub filled: usize,
    /// How many of those had another grade before.
    pub replaced: usize,
    /// Submissions that were passed over, each with why.
    pub left: Vec<(&'static str, String)>,
    /// How many rows got the roster's feedback, or else how many had no column for it.
    pub comments: std::result::Result<usize, usize>,
}

impl<'a> Target<'a> {
    pub fn find(recipients: &'a Recipients, named: Option<&str>) -> Result<Self> {
        let book = &recipients.book;
        let column = grade_column(book, named)?;
        let is_number = |cell: &&str| number(cell).is_some_and(|most| most > 0.0);
        if book.system == System::Canvas {
            let maximum = points_possible(book, column)?;
            return Ok(Self { recipients, column, maximum });
        }
        let of_maximum = book
            .named("maximum grade")
            .filter(|_| book.named("grade") == Some(column))
            .unwrap_or(column + 1);
        let Some(maximum) = book.cells(of_maximum).next().filter(is_number) else {
            return Err(book.error(format!(
                "no maximum grade follows {}; give --column the one for grades, which must be in points",
                titles(book, &[column])
            )));
        };
        Ok(Self { recipients, column, maximum: Some(maximum) })
    }

    pub fn write(&self, path: &Path, class: &Class) -> Result<Upload> {
        let (book, scheme) = (&self.recipients.book, &class.scheme);
        let other = scheme.other.iter().filter(|_| class.has_totals()).map(|(_, most)| most);
        let mut upload = Upload {
            column: text::visible(book.table.title(self.column)),
            out_of: scheme.out_of + other.sum::<f64>(),
            maximum: self.maximum.and_then(number),
            filled: 0,
            replaced: 0,
            left: Vec::new(),
            comments: Ok(0),
        };
        let scale =
            upload.maximum.filter(|_| upload.out_of > 0.0).map_or(1.0, |most| most / upload.out_of);
        let point = self.maximum.and_then(|most| most.rmatches(['.', ',']).next()).unwrap_or(".");
        let mut rows = book.table.rows.clone();
        let (of_comments, mut comments) = (book.named("feedback comments"), 0);
        let mut claims: HashMap<usize, usize> = HashMap::new();
        let claimed = class.rows.iter().flat_map(|row| self.recipients.rows_of(&row.submission));
        claimed.for_each(|&at| *claims.entry(at).or_default() += 1);
        for row in &class.rows {
            for &at in self.recipients.rows_of(&row.submission) {
                if let Some(feedback) = row.feedback.as_ref().filter(|_| claims[&at] == 1) {
                    comments += 1;
                    if let Some(column) = of_comments {
                        let joined = with_comment(rows[at].text(column), feedback);
                        rows[at].set(column, joined);
                    }
                }
                let old = book.cell(at, self.column);
                let mark = if old.eq_ignore_ascii_case("EX") {
                    Err("excused")
                } else if claims[&at] > 1 {
                    Err("several submissions for one row")
                } else {
                    mark_of(class, row)
                };
                let mark = match mark {
                    Ok(mark) => text::mark(mark * scale),
                    Err(why) => {
                        upload.left.push((why, row.submission.clone()));
                        continue;
                    }
                };
                upload.filled += 1;
                upload.replaced +=
                    usize::from(number(old).is_some_and(|old| Some(old) != number(&mark)));
                rows[at].set(self.column, mark.replace('.', point));
            }
        }
        upload.comments =
            if of_comments.is_some() || comments == 0 { Ok(comments) } else { Err(comments) };
        upload.left.sort();
        upload.left.dedup();
        book.table.write(path, &rows)?;
        Ok(upload)
    }
}

/// Moodle reads a comment as HTML, and a spreadsheet would run one that starts like a formula.
fn with_comment(old: &str, feedback: &str) -> String {
    let mut html = String::new();
    for character in feedback.chars() {
        let starts_a_cell =
            html.trim_end_matches([' ', '"']).chars().last().is_none_or(|last| last == ';');
        match character {
            '\n' => html += "<br>",
            '&' => html += "&amp;",
            '<' => html += "&lt;",
            '>' => html += "&gt;",
            '=' | '+' | '-' | '@' if starts_a_cell => {
                html += &format!("&#{};", u32::from(character))
            }
            _ => html.push(character),
        }
    }
    // The sheet may have been downloaded after an earlier upload.
    let is_there = old == html
        || old.contains(&format!("<br>{html}"))
        || old.starts_with(&format!("{html}<br>"));
    match old {
        "" => html,
        _ if is_there => old.into(),
        _ => format!("{old}<br>{html}"),
    }
}

/// Canvas gives it in a row above the students. Of those rows, only that one has a label.
fn points_possible(book: &Gradebook, column: usize) -> Result<Option<&str>> {
    let above = book.students.first().map_or(&book.table.rows[..], |&at| &book.table.rows[..at]);
    for row in above {
        let cell = row.cell(column);
        match number(cell) {
            Some(most) => return Ok((most > 0.0).then_some(cell)),
            None if cell.is_empty() || row.cell(0).is_empty() => {}
            None => {
                let cell = text::visible_start(cell, 40);
                let problem = format!("the points possible are `{cell}`; make that a number");
                return Err(book.table.error(row, problem));
            }
        }
    }
    Ok(None)
}

fn grade_column(book: &Gradebook, named: Option<&str>) -> Result<usize> {
    let candidates = book.grade_columns();
    let found = named.map_or(candidates.clone(), |name| columns_called(book, name));
    if let [column] = found[..]
        && (book.system == System::Moodle || candidates.contains(&column))
    {
        return Ok(column);
    }
    let choices = match (found.len(), candidates.len()) {
        (2.., _) => found,
        (_, 1..) => candidates,
        _ => book.table.columns().collect(),
    };
    let problem = match named {
        Some(name) => format!("`{name}` does not name one column of grades"),
        None => "it is not clear which column to fill".into(),
    };
    Err(book.error(format!("{problem}; give --column one of: {}", titles(book, &choices))))
}

/// Canvas follows `Lab 1 (7)` with totals that may be named alike, and with `Lab 10 (8)`. So a
/// whole title comes first, then one without its number, and only then a start.
fn columns_called(book: &Gradebook, name: &str) -> Vec<usize> {
    let name = name.trim().to_lowercase();
    let likenesses: [fn(&str, &str) -> bool; 3] = [
        |title, name| title == name,
        |title, name| title.rsplit_once(" (").is_some_and(|(start, _)| start == name),
        |title, name| title.starts_with(name),
    ];
    let alike = likenesses.map(|is_like| {
        let is_it = |&column: &usize| is_like(&book.table.title(column).to_lowercase(), &name);
        Vec::from_iter(book.table.columns().filter(is_it))
    });
    alike.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
}

fn titles(book: &Gradebook, columns: &[usize]) -> String {
    let quoted = columns.iter().map(|&column| format!("`{}`", book.table.title(column)));
    Vec::from_iter(quoted).join(", ")
}

/// Nothing is uploaded that a person has yet to decide.
fn mark_of(class: &Class, row: &ClassRow) -> std::result::Result<f64, &'static str> {
    let automarks = row.mark().map_err(Blank::words)?;
    if class.has_totals() {
        return row.total.ok_or("no total");
    }
    if row.days_late.is_none() && class.has_lateness() && class.scheme.minds_lateness() {
        return Err("lateness unknown");
    }
    Ok(class.scheme.after_lateness(automarks, row.days_late.unwrap_or(0.0)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::class::downloads::submissions::Submission;
    use crate::class::rosters::lateness::Lateness;
    use crate::model::{Moment, Scheme, Shard};
    use crate::results::Score;

    /// The upload for two students who have full marks, less 10% for each day after 1 March.
    fn filled(saved: &[u8]) -> String {
        let folder = tempfile::tempdir().unwrap();
        let (given, written) = (folder.path().join("in.csv"), folder.path().join("up.csv"));
        std::fs::write(&given, saved).unwrap();
        let submissions = [("Zoë", "1"), ("B", "2")].map(|(name, id)| Submission {
            name: name.into(),
            student: name.into(),
            id: Some(id.into()),
            system: Some(System::Moodle),
            ..Submission::default()
        });
        let recipients = Recipients::read(&given, &submissions).unwrap();
        let due = Moment::read("2026-03-01 17:00");
        let scheme = Scheme { out_of: 10.0, due, late_penalty: 10.0, ..Scheme::default() };
        let row = |submission: &Submission| {
            let days = Lateness::of(submission, &scheme, None, Some(&recipients)).days().unwrap();
            ClassRow {
                submission: submission.name.clone(),
                id: submission.id.clone(),
                score: Ok(Score { passed: 1, failed: 0, automarks: 10.0, has_run: true }),
                note: String::new(),
                other: Vec::new(),
                days_late: Some(days),
                total: Some(scheme.after_lateness(10.0, days)),
                is_draft: false,
                parts: Vec::new(),
                staffs_mark: None,
                feedback: None,
            }
        };
        let rows = submissions.iter().map(row).collect();
        let (suite, plan, warnings) = Default::default();
        let class =
            Class { suite, shard: Shard::WHOLE, plan, scheme, has_roster: false, warnings, rows };
        Target::find(&recipients, None).unwrap().write(&written, &class).unwrap();
        std::fs::read_to_string(written).unwrap()
    }

    #[test]
    fn gradebooks_as_staff_save_them_get_the_same_grades() {
        let rows = "P 1,Zoë,,10,2/3/2026 10:00\nP 2,B,,10,28/2/2026 10:00\n";
        for header in [
            "Identifier,Full name,Grade,Maximum grade,Last modified (submission)",
            "ID,Name,Bewertung,Bestwertung,Abgabe",
        ] {
            let clean = format!("{header}\n{rows}");
            let utf16 = format!("\u{feff}{}", clean.replace(',', "\t"));
            let variants: [Vec<u8>; 8] = [
                clean.replace(',', ";").replace('\n', "\r\n").into(),
                clean.replace('\n', "\r").into(),
                clean.replace('\n', "\n,,,,\n\n").into(),
                clean.to_uppercase().into(),
                format!("\u{feff}Lab 1,Term 2,Year 2026\n\n{clean}Total,,,,\n").into(),
                format!(",{}", clean.replace('\n', "\n,")).into(),
                clean.replace("P 2", &format!("{header}\nP 2")).into(),
                utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            ];
            for variant in variants {
                let written = filled(&variant).replace([';', '\t'], ",").to_lowercase();
                for row in ["p 1,zoë,9,10,", "p 2,b,10,10,"] {
                    assert!(written.contains(row), "{written}");
                }
            }
        }
    }
}
