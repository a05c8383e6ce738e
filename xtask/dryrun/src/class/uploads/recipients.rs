//! Which rows of a gradebook get each submission's mark.
//!
//! Moodle numbers its groups and its participants separately, and a folder's name does not say
//! which kind its number is. So a number stands alone only where there can be no groups.

use super::gradebook::Gradebook;
use crate::class::downloads::owners::System;
use crate::class::downloads::submissions::Submission;
use crate::class::rosters::names;
use crate::error::Result;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

pub struct Recipients {
    pub book: Gradebook,
    rows_by_submission: HashMap<String, Vec<usize>>,
    /// About submissions that have none.
    pub warnings: Vec<String>,
}

impl Recipients {
    pub fn read(path: &Path, submissions: &[Submission]) -> Result<Self> {
        let book = Gradebook::read(path)?;
        let index = Index::of(&book);
        let (mut rows_by_submission, mut warnings) = (HashMap::new(), Vec::new());
        for submission in submissions {
            match index.rows(submission) {
                Ok(rows) => _ = rows_by_submission.insert(submission.name.clone(), rows),
                Err(problem) => {
                    warnings.push(format!("{}: {} {problem}", book.table.file, submission.name));
                }
            }
        }
        Ok(Self { book, rows_by_submission, warnings })
    }

    pub fn rows_of(&self, submission: &str) -> &[usize] {
        self.rows_by_submission.get(submission).map_or(&[], Vec::as_slice)
    }
}

type Found = std::result::Result<Vec<usize>, &'static str>;

const NO_ROW: &str = "has no row there";
const OTHER_NUMBER: &str = "has another number there; is it the sheet of this assignment?";

struct Index<'a> {
    book: &'a Gradebook,
    by_id: HashMap<&'a str, Vec<usize>>,
    by_name: HashMap<String, BTreeSet<usize>>,
    /// The row and the column of each group, login and student number.
    by_detail: HashMap<String, Vec<(usize, usize)>>,
    name_column: usize,
    group_columns: Vec<usize>,
}

impl<'a> Index<'a> {
    fn of(book: &'a Gradebook) -> Self {
        let is_moodle = book.system == System::Moodle;
        let name_column = book.named("full name").unwrap_or(usize::from(is_moodle));
        let details = Vec::from_iter(book.details.clone().skip(2).filter(|&at| at != name_column));
        let group_columns = match book.named("group") {
            Some(column) => vec![column],
            None if book.is_in_english() => Vec::new(),
            None => details.clone(),
        };
        let (by_id, by_name, by_detail) = Default::default();
        let mut index = Self { book, by_id, by_name, by_detail, name_column, group_columns };
        let columns = BTreeSet::from_iter(details.iter().chain(&index.group_columns).copied());
        for &row in &book.students {
            index.by_id.entry(book.id(row)).or_default().push(row);
            for key in names::rotations(book.cell(row, name_column)) {
                index.by_name.entry(key).or_default().insert(row);
            }
            for &column in columns.iter().filter(|&&column| !book.cell(row, column).is_empty()) {
                let key = names::bare(book.cell(row, column));
                index.by_detail.entry(key).or_default().push((row, column));
            }
        }
        index
    }

    fn rows(&self, submission: &Submission) -> Found {
        let key = names::bare(&submission.student);
        let named = self.by_name.get(&key).cloned().unwrap_or_default();
        let details = self.by_detail.get(&key).map_or(&[][..], Vec::as_slice);
        if submission.system != Some(self.book.system) {
            let by_detail = BTreeSet::from_iter(details.iter().map(|&(row, _)| row));
            let only = [by_detail, named].into_iter().find(|rows| rows.len() == 1);
            return only.filter(|_| !key.is_empty()).map(Vec::from_iter).ok_or(NO_ROW);
        }
        let numbered = submission.id.as_deref().and_then(|id| self.by_id.get(id));
        if self.book.system == System::Moodle {
            let own =
                numbered.filter(|rows| named.contains(&rows[0]) || self.is_alias(&key, rows[0]));
            // A group may bear a member's name. But where its column is not known by its title,
            // the cell that looks like a group may be a tutor's name.
            if (own.is_none() || self.book.named("group").is_some())
                && let Some(members) = self.members(&submission.student, details)
            {
                return members;
            }
            if let Some(rows) = own {
                return Ok(rows.clone());
            }
            if !named.is_empty() {
                return Err(OTHER_NUMBER);
            }
            if !self.group_columns.is_empty() {
                return Err(
                    "is neither a group nor a participant there; if it was renamed, download both again",
                );
            }
        }
        match numbered {
            Some(rows) => Ok(rows.clone()),
            None if named.is_empty() => Err(NO_ROW),
            None => Err(OTHER_NUMBER),
        }
    }

    /// `None` if no group has this name. `alike` are the cells with the same letters and digits.
    fn members(&self, name: &str, alike: &[(usize, usize)]) -> Option<Found> {
        let mut cells = alike.to_vec();
        cells.retain(|(_, column)| self.group_columns.contains(column));
        let text = |&(row, column): &(usize, usize)| self.book.cell(row, column);
        let is_same =
            |cell: &(usize, usize)| names::as_folder(text(cell)) == names::as_folder(name);
        if cells.iter().any(is_same) {
            cells.retain(is_same);
        }
        let first = cells.first()?;
        if cells.iter().any(|cell| cell.1 != first.1 || text(cell) != text(first)) {
            return Some(Err("could be more than one group there; fill in its members' grades"));
        }
        Some(Ok(cells.iter().map(|&(row, _)| row).collect()))
    }

    /// Whether Moodle may call this row's participant so: `Participant` where marking is
    /// anonymous, or by their group's name and then their own.
    fn is_alias(&self, key: &str, row: usize) -> bool {
        let bare = |column: usize| names::bare(self.book.cell(row, column));
        let identifier = names::bare(self.book.identifier(row));
        key == identifier
            || identifier.strip_suffix(self.book.id(row)) == Some(key)
            || self.group_columns.iter().any(|&group| key == bare(group) + &bare(self.name_column))
    }
}
