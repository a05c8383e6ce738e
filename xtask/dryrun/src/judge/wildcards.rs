//! Comparing with a pattern, in which `[..]` is any text within a line and a line of `...` is any
//! lines.

use super::gaps;
use super::view::{Line, Spans, lines};
use crate::model::Ignore;
use crate::model::wildcard::{ANY_LINES, ANY_TEXT};
use memchr::memmem;

/// The pattern's line that could not be matched, and the line that it was held against.
pub fn compare(pattern: &[u8], actual: &[u8], ignore: Ignore) -> Option<Spans> {
    let wanted =
        Vec::from_iter(lines(pattern, ignore).map(|line| (LinePattern::new(&line.text), line)));
    let got = Vec::from_iter(lines(actual, ignore));
    let is_gap = |(_, line): &(LinePattern, Line<'_>)| *line.text == *ANY_LINES;
    let span_of = |line: Option<&Line<'_>>, output: &[u8]| {
        line.map_or(output.len()..output.len(), |line| line.span.clone())
    };
    let misfit = gaps::first_misfit(&wanted, &got, is_gap, |(one, _), line| one.fits(&line.text));
    if let Some([missed, at]) = misfit {
        let missed = wanted.get(missed).map(|(_, line)| line);
        return Some([span_of(missed, pattern), span_of(got.get(at), actual)]);
    }
    let is_free = ignore.trailing_space || wanted.last().is_none_or(is_gap);
    let ends_alike = pattern.ends_with(b"\n") == actual.ends_with(b"\n");
    (!is_free && !ends_alike).then(|| [span_of(None, pattern), span_of(None, actual)])
}

/// The fixed parts of a line. It is split once, since it may be held against many lines.
pub struct LinePattern(Vec<Vec<u8>>);

impl LinePattern {
    pub fn new(mut line: &[u8]) -> Self {
        let mut parts = Vec::new();
        while let Some(end) = memmem::find(line, ANY_TEXT) {
            if end > 0 || parts.is_empty() {
                parts.push(line[..end].into());
            }
            line = &line[end + ANY_TEXT.len()..];
        }
        parts.push(line.into());
        Self(parts)
    }

    pub fn fits(&self, line: &[u8]) -> bool {
        let [first, middle @ .., last] = &self.0[..] else { return self.0[0] == line };
        let inner = line.strip_prefix(&first[..]).and_then(|rest| rest.strip_suffix(&last[..]));
        let Some(mut rest) = inner else { return false };
        for part in middle {
            if part.len() > rest.len() {
                return false;
            }
            let Some(found) = memmem::find(rest, part) else { return false };
            rest = &rest[found + part.len()..];
        }
        true
    }
}
