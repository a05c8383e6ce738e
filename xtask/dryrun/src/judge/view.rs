//! Output without the white space that the rules forgive, and the way back to it as printed.

use crate::model::{Ignore, Mismatch};
use crate::text;
use bstr::ByteSlice;
use std::borrow::Cow;
use std::ops::Range;

/// A span of the expected output and one of the actual, as they were printed.
pub type Spans = [Range<usize>; 2];
/// Where two outputs first differ, and how.
pub type Wrong = (Spans, Mismatch);

pub struct View<'a> {
    pub text: Cow<'a, [u8]>,
    /// Empty if nothing is forgiven.
    lines: Vec<KeptLine>,
}

struct KeptLine {
    start: usize,
    printed_start: usize,
    printed_number: usize,
}

impl<'a> View<'a> {
    pub fn new(printed: &'a [u8], ignore: Ignore) -> Self {
        if !ignore.trailing_space && !ignore.blank_lines {
            return Self { text: printed.into(), lines: Vec::new() };
        }
        let (mut text, mut lines, mut offset) = (Vec::new(), Vec::new(), 0);
        for (printed_number, line) in (1..).zip(printed.lines_with_terminator()) {
            if counts(line, ignore) {
                lines.push(KeptLine { start: text.len(), printed_start: offset, printed_number });
                text.extend(if ignore.trailing_space { line.trim_ascii_end() } else { line });
                text.extend(ignore.trailing_space.then_some(b'\n'));
            }
            offset += line.len();
        }
        if ignore.trailing_space {
            text.truncate(text.trim_ascii_end().len());
        }
        Self { text: text.into(), lines }
    }

    pub fn printed_offset(&self, offset: usize) -> usize {
        let before = &self.lines[..self.lines.partition_point(|line| line.start <= offset)];
        before.last().map_or(offset, |line| line.printed_start + offset - line.start)
    }

    /// A byte that was dropped stands at the end of the kept line before it.
    pub fn offset_of(&self, printed: usize) -> usize {
        let next = self.lines.partition_point(|line| line.printed_start <= printed);
        let offset = match self.lines[..next].last() {
            Some(line) => line.start + printed - line.printed_start,
            None if self.lines.is_empty() => printed,
            None => 0,
        };
        let line_end = self.lines.get(next).map_or(usize::MAX, |line| line.start.saturating_sub(1));
        offset.min(line_end).min(self.text.len())
    }

    /// Both count from 1.
    pub fn printed_line(&self, line: usize) -> usize {
        let known = line.min(self.lines.len());
        self.lines[..known].last().map_or(line, |kept| kept.printed_number + line - known)
    }
}

pub struct Line<'a> {
    /// As printed, without its newline.
    pub span: Range<usize>,
    /// Without what is forgiven.
    pub text: Cow<'a, [u8]>,
}

/// A last line counts the same with or without its newline.
pub fn lines(printed: &[u8], ignore: Ignore) -> impl Iterator<Item = Line<'_>> {
    let mut start = 0;
    let kept = if ignore.trailing_space { printed.trim_ascii_end() } else { printed };
    kept.lines_with_terminator().filter_map(move |whole| {
        let line = whole.strip_suffix(b"\n").unwrap_or(whole);
        let span = start..start + line.len();
        start += whole.len();
        counts(line, ignore).then(|| Line { span, text: plain(line, ignore) })
    })
}

/// A blank line may be forgiven whole.
pub fn counts(line: &[u8], ignore: Ignore) -> bool {
    !(ignore.blank_lines && line.trim_ascii().is_empty())
}

/// A line without what is forgiven.
pub fn plain(line: &[u8], ignore: Ignore) -> Cow<'_, [u8]> {
    in_one_case(if ignore.trailing_space { line.trim_ascii_end() } else { line }, ignore)
}

/// In lower case, if letter case is forgiven.
pub fn in_one_case(text: &[u8], ignore: Ignore) -> Cow<'_, [u8]> {
    if ignore.case { text::lower_case(text).into() } else { text.into() }
}
