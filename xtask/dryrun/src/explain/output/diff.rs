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
    let deadline = Some(Instant::now() + PATIENCE);
    let found = similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline);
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
    let is_a_heading = |line: &&&str| starts.iter().any(|start| line.starts_with(start));
    let heading_of = |hunk: &str| {
        let start: usize = hunk.strip_prefix("@@ -")?.split([',', ' ']).next()?.parse().ok()?;
        lines.get(..start)?.iter().rfind(is_a_heading)
    };
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new);
    let diff = diff.unified_diff().context_radius(3).to_string();
    let mut shown = text::visible_within(diff.as_bytes(), most, LONGEST_LINE);
    for line in &mut shown {
        if let Some(heading) = heading_of(line) {
            *line += &format!(" {}", text::visible_start(heading.trim(), 200));
        }
    }
    shown
}

/// Equal for two diffs that make the same edits after the same words, however often.
pub fn change_key(old: &str, new: &str) -> String {
    let changes = |old: &[&[u8]], new: &[&[u8]]| {
        operations(old, new).into_iter().filter(|(tag, ..)| *tag != DiffTag::Equal)
    };
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.as_bytes().lines_with_terminator()));
    let mut edits: BTreeSet<[Vec<u8>; 3]> = BTreeSet::new();
    for (_, removed, added) in changes(&old, &new) {
        let (old, new) = (&old[removed], &new[added]);
        if old.len() != new.len() {
            edits.insert([Vec::new(), old.concat(), new.concat()]);
            continue;
        }
        for (old, new) in old.iter().zip(new) {
            let (old, new) = (tokens(old), tokens(new));
            for (_, removed, added) in changes(&old, &new) {
                let word =
                    old[..removed.start].iter().rfind(|token| token[0].is_ascii_alphabetic());
                let word = word.copied().unwrap_or_default();
                edits.insert([word.into(), old[removed].concat(), new[added].concat()]);
            }
        }
    }
    edits.iter().flatten().fold(&mut Digest::default(), Digest::add).finish()
}
