//! Matching a roster's names to submissions.

use super::Submission;
use unicode_normalization::UnicodeNormalization;

/// The same name, whatever its case, its spacing and how its accents are encoded.
fn exact(name: &str) -> String {
    name.nfc().collect::<String>().to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Letters and digits only, as exports write names.
fn bare(name: &str) -> String {
    name.nfkd()
        .filter(|character| {
            character.is_alphanumeric()
                && !unicode_normalization::char::is_combining_mark(*character)
        })
        .flat_map(char::to_lowercase)
        .collect()
}

/// The name with each of its words first, since Canvas puts the family name there.
fn rotations(name: &str) -> Vec<String> {
    let words: Vec<String> =
        name.split([' ', ',']).map(bare).filter(|word| !word.is_empty()).take(10).collect();
    (0..words.len()).map(|first| [&words[first..], &words[..first]].concat().concat()).collect()
}

/// For each row, given as the cells that may name it, the submissions that it could mean. A looser
/// likeness counts only for rows and submissions that a closer one left without a partner.
pub fn candidates(rows: &[Vec<String>], submissions: &[Submission]) -> Vec<Vec<usize>> {
    type Keys<T> = fn(&T) -> Vec<String>;
    let levels: [(Keys<str>, Keys<Submission>); 4] = [
        (|cell| vec![cell.into()], |submission| vec![submission.name.clone()]),
        (
            |cell| vec![cell.trim_start_matches("Participant ").into()],
            |submission| submission.id.iter().cloned().collect(),
        ),
        (
            |cell| vec![exact(cell), exact(cell.trim_start_matches('\''))],
            |submission| vec![exact(&submission.name), exact(&submission.student)],
        ),
        (rotations, |submission| vec![bare(&submission.student)]),
    ];
    let mut matches = vec![Vec::new(); rows.len()];
    for (row_keys, submission_keys) in levels {
        let taken: std::collections::HashSet<usize> = matches.iter().flatten().copied().collect();
        let mut by_key: std::collections::HashMap<String, Vec<usize>> = Default::default();
        for (index, submission) in
            submissions.iter().enumerate().filter(|(index, _)| !taken.contains(index))
        {
            submission_keys(submission)
                .into_iter()
                .for_each(|key| by_key.entry(key).or_default().push(index));
        }
        for (cells, found) in rows.iter().zip(&mut matches).filter(|(_, found)| found.is_empty()) {
            found.extend(
                cells
                    .iter()
                    .flat_map(|cell| row_keys(cell))
                    .filter_map(|key| by_key.get(&key))
                    .flatten(),
            );
            found.sort_unstable();
            found.dedup();
        }
    }
    matches
}

/// Whether two rows name the same student.
pub fn identity(cells: &[String]) -> Vec<String> {
    cells.iter().map(|cell| exact(cell)).collect()
}
