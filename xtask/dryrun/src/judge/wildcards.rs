//! Comparing with a pattern, in which `[..]` is any text within a line and a line of `...` is any
//! lines. Each fixed part takes the first place where it fits, so nothing is ever tried again.

use super::view::{Line, lines};
use crate::model::Ignore;
use crate::text;
use memchr::memmem;
use std::collections::HashMap;
use std::ops::Range;

const ANY_TEXT: &[u8] = b"[..]";
const ANY_LINES: &[u8] = b"...";

pub fn is_pattern(expected: &[u8]) -> bool {
    memmem::find(expected, ANY_TEXT).is_some()
        || text::lines(expected).any(|line| line.trim_ascii_end() == ANY_LINES)
}

/// The pattern's line that could not be matched, and the line that it was held against.
pub fn compare(pattern: &[u8], actual: &[u8], ignore: Ignore) -> Option<[Range<usize>; 2]> {
    let (wanted, got): (Vec<Line<'_>>, Vec<Line<'_>>) =
        (lines(pattern, ignore).collect(), lines(actual, ignore).collect());
    let end = |output: &[u8]| output.len()..output.len();
    let span_of =
        |line: Option<&Line<'_>>, output: &[u8]| line.map_or(end(output), |line| line.span.clone());
    let blocks: Vec<&[Line<'_>]> = wanted.split(|line| *line.text == *ANY_LINES).collect();
    let mut at = 0;
    for (index, block) in blocks.iter().enumerate() {
        let start = match index {
            0 => 0,
            _ if index + 1 == blocks.len() => got.len().saturating_sub(block.len()).max(at),
            _ => at + likeliest_start(block, &got[at..]),
        };
        let fitting = fitting(block, &got[start..]);
        if fitting < block.len() {
            return Some([block[fitting].span.clone(), span_of(got.get(start + fitting), actual)]);
        }
        at = start + block.len();
    }
    if at < got.len() {
        return Some([end(pattern), got[at].span.clone()]);
    }
    let is_free = ignore.trailing_space || blocks.last().is_some_and(|last| last.is_empty());
    let ends_alike = pattern.ends_with(b"\n") == actual.ends_with(b"\n");
    (!is_free && !ends_alike).then(|| [end(pattern), end(actual)])
}

fn fitting(block: &[Line<'_>], got: &[Line<'_>]) -> usize {
    block.iter().zip(got).take_while(|(wanted, got)| line_fits(&wanted.text, &got.text)).count()
}

/// The first place where the whole block fits, or else the one where most of it does.
fn likeliest_start(block: &[Line<'_>], got: &[Line<'_>]) -> usize {
    // Only where the block's rarest plain line stands is worth a try, which keeps repeated lines
    // from making the search quadratic.
    let mut places: HashMap<&[u8], Vec<usize>> = HashMap::new();
    let plain = || {
        block.iter().enumerate().filter(|(_, line)| memmem::find(&line.text, ANY_TEXT).is_none())
    };
    places.extend(plain().map(|(_, line)| (&*line.text, Vec::new())));
    for (at, line) in got.iter().enumerate() {
        places.get_mut(&*line.text).into_iter().for_each(|found| found.push(at));
    }
    let starts: Vec<usize> = match plain().min_by_key(|(_, line)| places[&*line.text].len()) {
        Some((offset, line)) => {
            places[&*line.text].iter().filter_map(|at| at.checked_sub(offset)).collect()
        }
        None => (0..got.len()).collect(),
    };
    let first = || {
        got.iter()
            .position(|line| block.first().is_some_and(|first| line_fits(&first.text, &line.text)))
    };
    let whole = starts.into_iter().find(|&start| fitting(block, &got[start..]) == block.len());
    whole.or_else(first).unwrap_or(if block.is_empty() { 0 } else { got.len() })
}

pub fn line_fits(pattern: &[u8], line: &[u8]) -> bool {
    let Some(first) = memmem::find(pattern, ANY_TEXT) else { return pattern == line };
    let last = memmem::rfind(pattern, ANY_TEXT).unwrap_or(first);
    let inner = line
        .strip_prefix(&pattern[..first])
        .and_then(|rest| rest.strip_suffix(&pattern[last + ANY_TEXT.len()..]));
    let Some(mut rest) = inner else { return false };
    let mut middle = &pattern[first + ANY_TEXT.len()..last + ANY_TEXT.len()];
    while let Some(end) = memmem::find(middle, ANY_TEXT) {
        let Some(found) = memmem::find(rest, &middle[..end]) else { return false };
        (rest, middle) = (&rest[found + end..], &middle[end + ANY_TEXT.len()..]);
    }
    true
}
