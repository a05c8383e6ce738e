//! Diffs, for display only: no verdict depends on them, so they may give up at a deadline.

use super::near_miss::is_word;
use crate::digest::Digest;
use crate::text;
use bstr::ByteSlice;
use similar::{Algorithm, DiffTag, TextDiff};
use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

const LONGEST_LINE: usize = 5000;
const PATIENCE: Duration = Duration::from_millis(200);

pub type Operation = (DiffTag, Range<usize>, Range<usize>);

pub fn operations(old: &[&[u8]], new: &[&[u8]]) -> Vec<Operation> {
    let found = similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        old,
        new,
        Some(Instant::now() + PATIENCE),
    );
    found.iter().map(similar::DiffOp::as_tag_tuple).collect()
}

/// Whole words, and every other byte by itself.
pub fn tokens(line: &[u8]) -> Vec<&[u8]> {
    line.chunk_by(|a, b| is_word(a) && is_word(b)).collect()
}

/// A unified diff of two transcript bodies, of `most` lines at most. A hunk within a file names that.
pub fn unified(old: &str, new: &str, most: usize) -> Vec<String> {
    under_headings(old, new, most, &["file "])
}

/// As [`unified`], for a shell transcript: each hunk names the command that it starts in.
pub fn unified_with_commands(old: &str, new: &str, most: usize) -> Vec<String> {
    under_headings(old, new, most, &["$ ", "  $ "])
}

/// A heading is a line with one of these `starts`.
fn under_headings(old: &str, new: &str, most: usize, starts: &[&str]) -> Vec<String> {
    let lines = Vec::from_iter(old.lines());
    let with_heading = |line: String| {
        let start = line
            .strip_prefix("@@ -")
            .and_then(|rest| rest.split([',', ' ']).next()?.parse::<usize>().ok());
        let mut above = lines.get(..start.unwrap_or(0)).unwrap_or_default().iter().rev();
        match above.find(|line| starts.iter().any(|start| line.starts_with(start))) {
            Some(heading) => {
                format!("{line} {}", text::shorten(&text::visible(heading.trim()), 200))
            }
            None => line,
        }
    };
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new);
    let diff = diff.unified_diff().context_radius(3).to_string();
    text::visible_within(diff.as_bytes(), most, LONGEST_LINE)
        .into_iter()
        .map(with_heading)
        .collect()
}

/// Equal for two diffs that make the same edits after the same words, however often.
pub fn change_key(old: &str, new: &str) -> String {
    let (old, new): (Vec<_>, Vec<_>) = (
        old.as_bytes().lines_with_terminator().collect(),
        new.as_bytes().lines_with_terminator().collect(),
    );
    let mut edits: BTreeSet<[Vec<u8>; 3]> = BTreeSet::new();
    for (_, old_range, new_range) in
        operations(&old, &new).into_iter().filter(|(tag, ..)| *tag != DiffTag::Equal)
    {
        let (old, new) = (&old[old_range], &new[new_range]);
        if old.len() != new.len() {
            edits.insert([Vec::new(), old.concat(), new.concat()]);
            continue;
        }
        for (old, new) in old.iter().zip(new) {
            let (old, new) = (tokens(old), tokens(new));
            for (tag, removed, added) in operations(&old, &new) {
                if tag != DiffTag::Equal {
                    let preceding = old[..removed.start]
                        .iter()
                        .rev()
                        .find(|token| token[0].is_ascii_alphabetic());
                    edits.insert([
                        preceding.map_or(Vec::new(), |word| word.to_vec()),
                        old[removed].concat(),
                        new[added].concat(),
                    ]);
                }
            }
        }
    }
    edits.iter().flatten().fold(&mut Digest::default(), Digest::add).finish()
}
