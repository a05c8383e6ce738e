//! Matching a roster's names to submissions.

use crate::class::downloads::submissions::Submission;
use std::collections::{BTreeSet, HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

/// The same name, whatever its case, its spacing and how its accents are encoded.
fn exact(name: &str) -> String {
    name.nfc().collect::<String>().to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Moodle escapes a group's name for HTML and then drops each `&`, so `R&D` has the folder `Ramp;D`.
fn without_entities(name: &str) -> String {
    let entities = ["amp;", "lt;", "gt;", "quot;", "#039;"];
    entities.iter().fold(name.into(), |name: String, entity| name.replace(entity, ""))
}

/// A group's name, less what Moodle changes when it makes a folder's name of it.
pub fn as_folder(name: &str) -> String {
    let forbidden = ['&', '<', '>', '"', '\'', '`', '|', ':', '/', '\\'];
    exact(&without_entities(name).replace(forbidden, "").replace('_', " "))
}

/// Letters and digits only, as exports write names.
pub fn bare(name: &str) -> String {
    without_entities(name)
        .nfkd()
        .filter(|character| {
            character.is_alphanumeric()
                && !unicode_normalization::char::is_combining_mark(*character)
        })
        .flat_map(char::to_lowercase)
        .collect()
}

/// The name with each of its words first, since Canvas puts the family name there.
pub fn rotations(name: &str) -> Vec<String> {
    let words: Vec<String> =
        name.split([' ', ',']).map(bare).filter(|word| !word.is_empty()).take(10).collect();
    (0..words.len()).map(|first| [&words[first..], &words[..first]].concat().concat()).collect()
}

/// Which submissions a row of the roster could mean.
#[derive(Default)]
pub struct Match {
    pub submissions: Vec<usize>,
    /// Its id is that of another student's submission, so its name was followed.
    pub has_misleading_id: bool,
}

type Keys<T> = fn(&T) -> Vec<String>;

/// From the closest likeness to the loosest.
const BY_NAME: [(Keys<str>, Keys<Submission>); 3] = [
    (|cell| vec![cell.into()], |submission| vec![submission.name.clone()]),
    (
        |cell| vec![exact(cell), exact(cell.trim_start_matches('\''))],
        |submission| vec![exact(&submission.name), exact(&submission.student)],
    ),
    (rotations, |submission| vec![bare(&submission.student)]),
];
const BY_ID: (Keys<str>, Keys<Submission>) = (
    |cell| vec![cell.trim_start_matches("Participant ").into()],
    |submission| submission.id.iter().cloned().collect(),
);

/// Each row is given as the cells that may name it.
///
/// An export's number is seldom the student id that a roster holds, and the two can coincide. So an
/// id chooses among namesakes, but stands alone only if no row of the roster shows it to be wrong.
pub fn matches(rows: &[Vec<String>], submissions: &[Submission]) -> Vec<Match> {
    let by_id = alike(rows, submissions, BY_ID);
    let by_name = BY_NAME.map(|keys| alike(rows, submissions, keys));
    let by_both = by_id.iter().enumerate().map(|(row, found)| {
        let is_named = |index: &usize| by_name.iter().any(|level| level[row].contains(index));
        found.iter().copied().filter(is_named).collect()
    });
    let mut matches: Vec<Match> =
        by_both.map(|submissions| Match { submissions, ..Match::default() }).collect();
    by_name.iter().for_each(|level| fill_in(&mut matches, level));
    for (found, ids) in matches.iter_mut().zip(&by_id) {
        found.has_misleading_id = !ids.is_empty()
            && !found.submissions.is_empty()
            && found.submissions.iter().all(|index| !ids.contains(index));
    }
    if !matches.iter().any(|found| found.has_misleading_id) {
        fill_in(&mut matches, &by_id);
    }
    matches
}

/// A likeness counts only for rows and submissions that a closer one left without a partner.
fn fill_in(matches: &mut [Match], level: &[Vec<usize>]) {
    let taken: HashSet<usize> =
        matches.iter().flat_map(|found| found.submissions.clone()).collect();
    for (found, alike) in
        matches.iter_mut().zip(level).filter(|(found, _)| found.submissions.is_empty())
    {
        found.submissions.extend(alike.iter().filter(|index| !taken.contains(index)));
    }
}

fn alike(
    rows: &[Vec<String>],
    submissions: &[Submission],
    (row_keys, submission_keys): (Keys<str>, Keys<Submission>),
) -> Vec<Vec<usize>> {
    let mut by_key: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, submission) in submissions.iter().enumerate() {
        for key in submission_keys(submission) {
            by_key.entry(key).or_default().push(index);
        }
    }
    let of_row = |cells: &Vec<String>| {
        let keys = cells.iter().flat_map(|cell| row_keys(cell));
        let found = BTreeSet::from_iter(keys.filter_map(|key| by_key.get(&key)).flatten());
        found.into_iter().copied().collect()
    };
    rows.iter().map(of_row).collect()
}

/// Whether two rows name the same student.
pub fn identity(cells: &[String]) -> Vec<String> {
    cells.iter().map(|cell| exact(cell)).collect()
}
