//! The staff's spreadsheet of other marks and lateness.

use super::names;
use super::sheet::{self, Sheet};
use super::times::Time;
use crate::class::downloads::submissions::Submission;
use crate::error::Result;
use crate::model::Scheme;
use crate::text;
use std::collections::HashMap;
use std::path::Path;

const MOST_DAYS: f64 = 10_000.0;

pub struct RosterRow {
    line: usize,
    pub other: Vec<Option<f64>>,
    pub days_late: Option<f64>,
    pub extension: f64,
    pub submitted: Option<Time>,
    /// Only where the roster was made from Moodle's worksheet.
    pub due: Option<Time>,
    pub staffs_mark: Option<f64>,
    pub feedback: Option<String>,
}

pub struct Roster {
    by_submission: HashMap<String, RosterRow>,
    /// Then a blank in that column says that a student was on time, unless a time says otherwise.
    pub has_days_late: bool,
    pub lists_everyone: bool,
    pub warnings: Vec<String>,
}

impl Roster {
    pub fn read(path: &Path, scheme: &Scheme, submissions: &[Submission]) -> Result<Self> {
        let sheet = Sheet::read(path, scheme)?;
        let (table, mut warnings) = (&sheet.table, sheet.warnings(scheme));
        let labels = Vec::from_iter(table.rows.iter().map(|row| sheet::labels(table, row)));
        let (submitted, due) = (table.times(sheet.submitted), table.times(sheet.due));
        let (mut by_submission, mut seen) = (HashMap::<String, RosterRow>::new(), HashMap::new());
        for (at, found) in names::matches(&labels, submissions).into_iter().enumerate() {
            let (row, label) = (&table.rows[at], &labels[at]);
            let (place, who) = (table.place(row), text::visible(label.join(", ")));
            let twice = |first: usize| {
                let fix = "keep one row, or add an id column";
                table.error(row, format!("{who} is also on line {first}; {fix}"))
            };
            if !label.is_empty()
                && let Some(first) = seen.insert(names::identity(label), row.line)
            {
                return Err(twice(first));
            }
            if found.has_misleading_id {
                warnings.push(format!("{place}: {who} has the number of another student's submission; it was matched by name"));
            }
            let [index] = found.submissions[..] else {
                let problem = if found.submissions.is_empty() {
                    "matches no submission"
                } else {
                    "matches several submissions; add an id column"
                };
                let who = if who.is_empty() { "a row with no name" } else { &who };
                warnings.push(format!("{place}: {who} {problem}"));
                continue;
            };
            if row.cells().skip(table.columns().len()).any(|cell| !cell.is_empty()) {
                let problem = "this row has more cells than the header; put a cell that holds a comma in quotes";
                return Err(table.error(row, problem));
            }
            let other = sheet.other.iter().zip(&scheme.other);
            let other = other.map(|(&column, (_, most))| sheet.number(row, Some(column), *most));
            let feedback = sheet.feedback.map_or("", |column| row.text(column));
            let feedback = Vec::from_iter(feedback.lines().map(text::visible)).join("\n");
            let entry = RosterRow {
                line: row.line,
                other: other.collect::<Result<_>>()?,
                days_late: sheet.number(row, sheet.days_late, MOST_DAYS)?,
                extension: sheet.number(row, sheet.extension, MOST_DAYS)?.unwrap_or(0.0),
                submitted: submitted[at].clone(),
                due: due[at].clone(),
                staffs_mark: sheet.number(row, sheet.staffs_mark, scheme.out_of)?,
                feedback: Some(feedback).filter(|words| !words.is_empty()),
            };
            if let Some(first) = by_submission.insert(submissions[index].name.clone(), entry) {
                return Err(twice(first.line));
            }
        }
        // With no marks to give, and times from elsewhere, it need list only the exceptions.
        let has_days_late = sheet.days_late.is_some();
        let is_of_appeals = !has_days_late && sheet.staffs_mark.or(sheet.feedback).is_some();
        let lists_everyone = !scheme.other.is_empty() || (scheme.due.is_none() && !is_of_appeals);
        for Submission { name, .. } in submissions {
            if lists_everyone && !by_submission.contains_key(name) {
                warnings.push(format!("{} has no row for the submission {name}", table.file));
            }
        }
        Ok(Self { by_submission, has_days_late, lists_everyone, warnings })
    }

    pub fn entry(&self, submission: &Submission) -> Option<&RosterRow> {
        self.by_submission.get(&submission.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For a class of one student, whose id is 7. An error names the file without its folder.
    fn read(student: &str, saved: impl AsRef<[u8]>) -> std::result::Result<Roster, String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("roster.csv");
        std::fs::write(&path, saved).unwrap();
        let other = vec![("style".into(), 8.0), ("diary".into(), 2.0)];
        let scheme = Scheme { other, late_caps: vec![29.0], ..Scheme::default() };
        let (name, student, id) = (student.into(), student.into(), Some("7".into()));
        let submission = Submission { name, student, id, ..Submission::default() };
        Roster::read(&path, &scheme, &[submission])
            .map_err(|error| error.to_string().replace(&crate::files::shown(&path), "roster.csv"))
    }

    #[test]
    fn rosters_as_staff_save_them_read_the_same() {
        let utf16 = "\u{feff}name,style,diary,days_late\nZoë Lee,6.5,2,1".encode_utf16();
        let variants: [&[u8]; 9] = [
            b"name,Used template,style,diary,latest,days_late\nZoe Lee,3,6.5,2,4,1",
            b"name,style,diary,days_late\nNAME,Style,Diary,Days late,\nZoe Lee,6.5,2,1",
            "\u{feff}Marks, term 2;;;\r\n\r\nName;Style (8);DIARY;Days late\r\n ZOË  LEE ;6,5;2;1\r\n;;;\r\n".as_bytes(),
            "sep=,\ndays_late,diary,style,student,tutor\n1,2,\"6,5\",\"Lee, Zoë\",x\n".as_bytes(),
            b"name\tstyle\tdiary\tdays_late\rZo\xeb Lee\t6.5\t2\t1\r",
            b"First name,Surname,style,diary,days_late\nZoe,Lee,6.50,2.0,1",
            b"Identifier,style,diary,days_late\nParticipant 7,6.5,2,1",
            b"id,name,style,diary,days_late\n7,Known by another name,6.5,2,1",
            &Vec::from_iter(utf16.flat_map(u16::to_le_bytes)),
        ];
        for variant in variants {
            let (roster, shown) =
                (read("Zoe\u{308} Lee", variant).unwrap(), text::visible(variant));
            let entry = &roster.by_submission["Zoe\u{308} Lee"];
            assert_eq!(entry.other, [Some(6.5), Some(2.0)], "{shown}");
            assert_eq!((entry.days_late, entry.extension), (Some(1.0), 0.0), "{shown}");
            assert!(roster.warnings.iter().all(|one| one.contains("has columns that")), "{shown}");
        }
    }

    #[test]
    fn a_roster_that_cannot_be_trusted_gets_its_line_and_its_mend() {
        let rosters = [
            "name,style,diary,days_late\n\nann,9,2,0",
            "name,style,diary,days_late\nann,good,2,0",
            "name,style,diary,days_late\nann,6,5,2,0",
            "name,style,diary,days_late\nann,6,2,-1",
            "name,style,diary,days_late\nann,6,2,0\nAnn,7,2,0",
            "name,stlye,diary,days_late\nann,6,2,0",
            "name,style,diary,lateness\nann,6,2,3",
            "who,style,diary,days_late\nann,6,2,0",
            "ann,6,2,0",
            "name,style,diary\nbo,1,2\n\nname,diary,style,days_late\nann,2,1,0",
            "name,style,diary,feedback\nann,6,2,\"Good, see me\nbo,1,2,Copied",
            "PK\x03\x04",
        ];
        let errors = rosters.map(|roster| read("ann", roster).err().unwrap());
        insta::assert_snapshot!(errors.join("\n"), @"
        roster.csv:3: style is `9`, but must be a number from 0 to 8
        roster.csv:2: style is `good`, but must be a number from 0 to 8
        roster.csv:2: this row has more cells than the header; put a cell that holds a comma in quotes
        roster.csv:2: days_late is `-1`, but must be a number from 0 to 10000
        roster.csv:3: Ann is also on line 2; keep one row, or add an id column
        roster.csv:1: there is no `style` column among: name, stlye, diary, days_late; add or rename one
        roster.csv:1: there is no `days_late` column among: name, style, diary, lateness; add or rename one
        roster.csv:1: no column names the students; call it `submission` or `name`
        roster.csv:1: no header row has a column that names the students; start with one such as: submission,style,diary,days_late
        roster.csv:4: this header differs from the one on line 1; give all rows the same columns, in the same order
        roster.csv:2: a quotation mark in this row is never closed; end the cell with one, and write any inside it twice
        roster.csv:1: this is a spreadsheet's own format; save it as CSV
        ");
    }
}
