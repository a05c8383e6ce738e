//! Expected and actual lines in pairs, with the characters that differ marked.

use super::diff::{Operation, operations, tokens};
use crate::explain::evidence::most_lines;
use crate::results::{Row, Span};
use crate::text;
use bstr::ByteSlice;
use similar::DiffTag;

/// A longer line is shown only around its first difference.
const LONGEST_LINE: usize = 400;
const MOST_COMPARED: usize = 2000;
const CONTEXT_ROWS: usize = 3;

/// The parts of the two outputs that are worth showing. They agree up to `start`.
pub struct Window {
    pub start: usize,
    pub expected_end: usize,
    pub actual_end: usize,
}

impl Window {
    pub fn around(expected: &[u8], actual: &[u8], at: usize, in_full: bool) -> Self {
        let following = most_lines(8, in_full);
        Self {
            start: before_lines(expected, text::line_start(expected, at), CONTEXT_ROWS),
            expected_end: after_lines(expected, at, following),
            actual_end: after_lines(actual, at, following),
        }
    }
}

pub fn after_lines(output: &[u8], at: usize, count: usize) -> usize {
    at + output[at..].lines_with_terminator().take(count).map(<[u8]>::len).sum::<usize>()
}

pub fn before_lines(output: &[u8], at: usize, count: usize) -> usize {
    at - output[..at].lines_with_terminator().rev().take(count).map(<[u8]>::len).sum::<usize>()
}

/// A position among the old lines, the old line and the new.
type Pair<'a> = (usize, Option<&'a [u8]>, Option<&'a [u8]>);

pub fn rows(
    expected: &[u8],
    actual: &[u8],
    window: &Window,
    most: usize,
    any_case: bool,
) -> Vec<Row> {
    let old = expected[window.start..window.expected_end].lines_with_terminator();
    let new = actual[window.start..window.actual_end].lines_with_terminator();
    // A step may be longer than can be compared, so most of what agrees is passed over first.
    let agreeing = old.clone().zip(new.clone()).take_while(|(a, b)| a == b).count();
    let passed = if agreeing + 1 < most { 0 } else { agreeing.saturating_sub(CONTEXT_ROWS) };
    let first_line = text::line_number(expected, window.start) + passed;
    let [old, new] = [old, new].map(|lines| Vec::from_iter(lines.skip(passed).take(MOST_COMPARED)));
    let mut pairs = pair_up(&old, &new, any_case);
    // Where a window cuts the output short, its last lines lack a partner only for that reason.
    let are_both_cut = window.expected_end < expected.len() && window.actual_end < actual.len();
    if are_both_cut
        && old.len() == new.len()
        && let Some(last) = pairs.iter().rposition(|(_, old, new)| old.is_some() && old == new)
        && pairs[last + 1..].iter().all(|(_, old, new)| old.is_none() || new.is_none())
    {
        pairs.truncate(last + 1);
    }
    pairs.truncate(most);
    pairs.into_iter().map(|(at, old, new)| row(first_line + at, old, new, any_case)).collect()
}

fn pair_up<'a>(old: &[&'a [u8]], new: &[&'a [u8]], any_case: bool) -> Vec<Pair<'a>> {
    // A grid repeats its lines, which tempts a diff to pair the wrong rows.
    let is_grid = old.len() == new.len()
        && old.iter().zip(new).filter(|(a, b)| a.len() != b.len()).count() <= 1;
    if is_grid {
        return (0..old.len()).map(|at| (at, Some(old[at]), Some(new[at]))).collect();
    }
    let mut pairs = Vec::new();
    for (_, old_range, new_range) in operations_in(old, new, any_case) {
        let (start, old, new) = (old_range.start, &old[old_range], &new[new_range]);
        for at in 0..old.len().max(new.len()) {
            pairs.push((start + at.min(old.len()), old.get(at).copied(), new.get(at).copied()));
        }
    }
    pairs
}

fn row(line: usize, old: Option<&[u8]>, new: Option<&[u8]>, any_case: bool) -> Row {
    let (old_line, new_line) = (old.unwrap_or_default(), new.unwrap_or_default());
    let shared = old_line.iter().zip(new_line).take_while(|(a, b)| a == b).count();
    let is_long = old_line.len().max(new_line.len()) > LONGEST_LINE;
    let from = if is_long && old != new { shared.saturating_sub(LONGEST_LINE / 4) } else { 0 };
    let crop = |line: &[u8]| -> Vec<u8> {
        let rest = &line[from..];
        let dots = |is_cut: bool| if is_cut { "…".as_bytes() } else { b"" };
        [dots(from > 0), &rest[..rest.len().min(LONGEST_LINE)], dots(rest.len() > LONGEST_LINE)]
            .concat()
    };
    let (old_text, new_text) = (crop(old_line), crop(new_line));
    let (old_marks, new_marks) = marks(&old_text, &new_text, any_case);
    Row {
        line,
        expected: old.map(|_| spans(&old_text, &old_marks)),
        actual: new.map(|_| spans(&new_text, &new_marks)),
    }
}

fn operations_in(old: &[&[u8]], new: &[&[u8]], any_case: bool) -> Vec<Operation> {
    if !any_case {
        return operations(old, new);
    }
    let lowered =
        [old, new].map(|items| Vec::from_iter(items.iter().map(|item| text::lower_case(item))));
    let [old, new] =
        lowered.each_ref().map(|items| Vec::from_iter(items.iter().map(Vec::as_slice)));
    operations(&old, &new)
}

/// For each byte of each line, whether it differs.
fn marks(old: &[u8], new: &[u8], any_case: bool) -> (Vec<bool>, Vec<bool>) {
    let differ = |a: &u8, b: &u8| if any_case { !a.eq_ignore_ascii_case(b) } else { a != b };
    let differing = old.iter().zip(new).filter(|(a, b)| differ(a, b));
    let is_tabular = old.len() == new.len()
        && old.is_ascii()
        && new.is_ascii()
        && 3 * differing.count() <= old.len();
    if is_tabular {
        // Padding gives way to a wider number, and is not itself the difference.
        let is_marked =
            |(a, b): (&u8, &u8)| differ(a, b) && (*a != b' ' || !b.is_ascii_alphanumeric());
        let side = |ours: &[u8], theirs: &[u8]| ours.iter().zip(theirs).map(is_marked).collect();
        return (side(old, new), side(new, old));
    }
    let (old_tokens, new_tokens) = (tokens(old), tokens(new));
    let (mut old_marks, mut new_marks) = (Vec::new(), Vec::new());
    for (tag, old_range, new_range) in operations_in(&old_tokens, &new_tokens, any_case) {
        let is_changed = tag != DiffTag::Equal;
        old_marks.extend(old_tokens[old_range].concat().iter().map(|_| is_changed));
        new_marks.extend(new_tokens[new_range].concat().iter().map(|_| is_changed));
    }
    (old_marks, new_marks)
}

/// White space is drawn where it is the difference: `·` for a space and `↵` for a newline.
fn spans(line: &[u8], marks: &[bool]) -> Vec<Span> {
    let mut start = 0;
    let spans = marks.chunk_by(|a, b| a == b).map(|run| {
        let (bytes, changed) = (&line[start..start + run.len()], run[0]);
        start += run.len();
        let content = bytes.strip_suffix(b"\n").unwrap_or(bytes);
        let mut text = text::visible(content);
        if changed && content.trim_ascii().is_empty() {
            text = text.replace(' ', "·") + if content.len() < bytes.len() { "↵" } else { "" };
        }
        Span { text, changed }
    });
    spans.filter(|span| !span.text.is_empty()).collect()
}
