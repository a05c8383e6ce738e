//! Expected and actual lines in pairs, with the characters that differ marked.

use super::diff::{Operation, operations, tokens};
use crate::results::{Row, Span};
use crate::text;
use bstr::ByteSlice;
use similar::DiffTag;

/// A longer line is shown only around its first difference.
const LONGEST_LINE: usize = 400;
const MOST_COMPARED: usize = 2000;
const CONTEXT_ROWS: usize = 3;

pub fn most_lines(usually: usize, in_full: bool) -> usize {
    if in_full { 400 } else { usually }
}

/// The parts of the two outputs that are worth showing. They agree up to `start`.
pub struct Window {
    pub start: usize,
    pub expected_end: usize,
    pub actual_end: usize,
}

impl Window {
    pub fn around(expected: &[u8], actual: &[u8], at: usize, in_full: bool) -> Self {
        let line = text::line_start(expected, at);
        let context: usize = expected[..line]
            .lines_with_terminator()
            .rev()
            .take(CONTEXT_ROWS)
            .map(<[u8]>::len)
            .sum();
        let following = most_lines(8, in_full);
        Self {
            start: line - context,
            expected_end: after_lines(expected, at, following),
            actual_end: after_lines(actual, at, following),
        }
    }
}

pub fn after_lines(output: &[u8], at: usize, count: usize) -> usize {
    at + output[at..].lines_with_terminator().take(count).map(<[u8]>::len).sum::<usize>()
}

type Pair<'a> = (usize, Option<&'a [u8]>, Option<&'a [u8]>);

pub fn rows(
    expected: &[u8],
    actual: &[u8],
    window: &Window,
    most: usize,
    any_case: bool,
) -> Vec<Row> {
    let (mut old, mut new) =
        (&expected[window.start..window.expected_end], &actual[window.start..window.actual_end]);
    let mut first_line = text::line_number(expected, window.start);
    // A step may be longer than can be compared, so most of what agrees is passed over first.
    let agreeing = old
        .lines_with_terminator()
        .zip(new.lines_with_terminator())
        .take_while(|(a, b)| a == b)
        .count();
    let passed = if agreeing + 1 < most { 0 } else { agreeing - CONTEXT_ROWS.min(agreeing) };
    let offset: usize = old.lines_with_terminator().take(passed).map(<[u8]>::len).sum();
    (old, new, first_line) = (&old[offset..], &new[offset..], first_line + passed);
    let (old, new): (Vec<_>, Vec<_>) = (
        old.lines_with_terminator().take(MOST_COMPARED).collect(),
        new.lines_with_terminator().take(MOST_COMPARED).collect(),
    );
    let mut pairs = pair_up(&old, &new, any_case);
    // Where a window cuts the output short, its last lines lack a partner only for that reason.
    let (old_is_cut, new_is_cut) =
        (window.expected_end < expected.len(), window.actual_end < actual.len());
    let paired = pairs
        .iter()
        .rposition(|(_, old, new)| old.is_some() && old == new)
        .map_or(usize::MAX, |last| last + 1);
    if old_is_cut
        && new_is_cut
        && old.len() == new.len()
        && pairs.iter().skip(paired).all(|(_, old, new)| old.is_none() || new.is_none())
    {
        pairs.truncate(paired);
    }
    pairs
        .into_iter()
        .take(most)
        .map(|(index, old, new)| row(first_line + index, old, new, any_case))
        .collect()
}

fn pair_up<'a>(old: &[&'a [u8]], new: &[&'a [u8]], any_case: bool) -> Vec<Pair<'a>> {
    let mut pairs = Vec::new();
    for (_, old_range, new_range) in operations_in(old, new, any_case) {
        for offset in 0..old_range.len().max(new_range.len()) {
            let line = |lines: &[&'a [u8]], range: &std::ops::Range<usize>| {
                lines[range.clone()].get(offset).copied()
            };
            pairs.push((
                old_range.start + offset.min(old_range.len()),
                line(old, &old_range),
                line(new, &new_range),
            ));
        }
    }
    // A grid repeats its lines, which tempts a diff to pair the wrong rows.
    let is_grid = old.len() == new.len()
        && old.iter().zip(new).filter(|(a, b)| a.len() != b.len()).count() <= 1;
    if is_grid {
        old.iter().zip(new).enumerate().map(|(index, (a, b))| (index, Some(*a), Some(*b))).collect()
    } else {
        pairs
    }
}

fn row(line: usize, old: Option<&[u8]>, new: Option<&[u8]>, any_case: bool) -> Row {
    let shared = old
        .unwrap_or_default()
        .iter()
        .zip(new.unwrap_or_default())
        .take_while(|(a, b)| a == b)
        .count();
    let is_long = [old, new].iter().flatten().any(|line| line.len() > LONGEST_LINE);
    let from = if is_long && old != new { shared.saturating_sub(LONGEST_LINE / 4) } else { 0 };
    let crop = |line: Option<&[u8]>| -> Vec<u8> {
        let rest = &line.unwrap_or_default()[from..];
        let dots = |is_cut: bool| if is_cut { "…".as_bytes() } else { b"" };
        [dots(from > 0), &rest[..rest.len().min(LONGEST_LINE)], dots(rest.len() > LONGEST_LINE)]
            .concat()
    };
    let (old_text, new_text) = (crop(old), crop(new));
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
        let side = |ours: &[u8], theirs: &[u8]| {
            ours.iter()
                .zip(theirs)
                .map(|(a, b)| differ(a, b) && (*a != b' ' || !b.is_ascii_alphanumeric()))
                .collect()
        };
        return (side(old, new), side(new, old));
    }
    let (old_tokens, new_tokens) = (tokens(old), tokens(new));
    let (mut old_marks, mut new_marks) = (Vec::new(), Vec::new());
    for (tag, old_range, new_range) in operations_in(&old_tokens, &new_tokens, any_case) {
        old_marks
            .extend(old_tokens[old_range].iter().copied().flatten().map(|_| tag != DiffTag::Equal));
        new_marks
            .extend(new_tokens[new_range].iter().copied().flatten().map(|_| tag != DiffTag::Equal));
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
