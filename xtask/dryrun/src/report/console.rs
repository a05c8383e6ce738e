//! Failures as text, for a terminal and for the formats that quote one.

use super::layout::{self, Block};
use crate::results::{Cause, Detail, Failure, FailureKind, Outcome, Row, Span};
use crate::text;
use anstyle::{AnsiColor, Style};

/// A taller excerpt keeps only the rows near a difference.
const TALLEST_WHOLE: usize = 13;
const INDENT: &str = "  ";

#[derive(Clone, Copy)]
pub struct Console {
    pub width: usize,
    pub colour: bool,
    /// Every failure, with nothing left out.
    pub in_full: bool,
}

impl Console {
    /// For files.
    pub const PLAIN: Self = Self { width: 100, colour: false, in_full: false };

    pub fn style(self, style: Style) -> Style {
        if self.colour { style } else { Style::new() }
    }

    pub fn paint(self, style: Style, text: &str) -> String {
        let style = self.style(style);
        format!("{style}{text}{style:#}")
    }

    pub fn test_line(self, outcome: &Outcome) -> String {
        let colour = match (outcome.fails_the_run(), outcome.is_listed || outcome.is_skipped) {
            (true, _) => AnsiColor::Red,
            (false, true) => AnsiColor::Yellow,
            (false, false) => AnsiColor::Green,
        };
        format!("{} - {}", outcome.title(), self.paint(colour.on_default(), &outcome.verdict()))
    }

    pub fn bold(self, text: &str) -> String {
        self.paint(Style::new().bold(), text)
    }

    pub fn cause(self, cause: &Cause<'_>) -> Vec<String> {
        let mut lines = self.failure(&cause.example.title(), cause.failure);
        if !cause.others.is_empty() {
            let most =
                if self.in_full { usize::MAX } else { self.room().saturating_sub(40).max(20) };
            let ids = text::shorten(&text::ranges(&cause.others), most);
            let others = text::count(cause.others.len(), "other test");
            lines.extend(self.wrapped(&format!("The same happens in {others}: {ids}")));
        }
        lines
    }

    pub fn failure(self, title: &str, failure: &Failure) -> Vec<String> {
        let title = self.paint(AnsiColor::Red.on_default().bold(), &format!("=== {title}"));
        [vec![title], self.explanation(failure)].concat()
    }

    /// All that stands below a failure's title.
    pub fn explanation(self, failure: &Failure) -> Vec<String> {
        let (detail, mut lines) = (&failure.detail, Vec::new());
        for (at, sentence) in failure.sentences().iter().enumerate() {
            lines.extend(self.wrapped(&capitalised(sentence)).iter().map(|line| self.bold(line)));
            if at == 0 {
                lines.extend(detail.source.iter().flat_map(|line| self.wrapped(line)));
            }
        }
        lines.extend(detail.trace.iter().flat_map(|line| self.wrapped(line)));
        lines.extend(detail.path.iter().map(indented));
        if let Some(hint) = &failure.hint {
            lines.extend(format!("Hint: {hint}").lines().flat_map(|line| self.wrapped(line)));
        }
        lines.extend(self.screens(detail).iter().map(|line| indented(line).trim_end().into()));
        if !detail.output.is_empty() {
            lines.push(indented(self.bold("It printed")));
            lines.extend(detail.output.iter().map(indented));
        }
        let has_run = !matches!(failure.kind, FailureKind::Build | FailureKind::Golden);
        if has_run && !detail.messages.is_empty() {
            lines.push(indented(self.bold("On stderr")));
        }
        lines.extend(detail.messages.iter().map(indented));
        // Commands are never wrapped, so that they can be pasted.
        if let Some(command) = &failure.repeat {
            lines.push(format!("{INDENT}To repeat it: {command}"));
        }
        let purpose = match (failure.kind, failure.is_pending) {
            (FailureKind::Golden, true) => "If that is right",
            (FailureKind::Golden, false) => "To mend it",
            _ => "If the change is right",
        };
        lines.extend(failure.mend.iter().map(|command| format!("{INDENT}{purpose}: {command}")));
        lines
    }

    fn wrapped(self, text: &str) -> Vec<String> {
        layout::wrap(text, self.room()).iter().map(indented).collect()
    }

    fn room(self) -> usize {
        self.width - INDENT.len()
    }

    /// Input, the screen before, expected and actual: as many in a row as will fit.
    fn screens(self, detail: &Detail) -> Vec<String> {
        let heading = self.style(Style::new().underline());
        let row = |blocks: &[&Block]| layout::side_by_side(blocks, self.room(), heading);
        let alone = |block: &Block| row(&[block]).unwrap_or_default();
        let input_within = |room: usize| {
            Block::plain("Input", detail.input.iter().flat_map(|line| layout::wrap(line, room)))
        };
        let (input, mut narrow_input) =
            (input_within(self.room()), input_within((self.room() / 2).max(20)));
        // As wide as its widest line, so that none of it is cut to make room.
        narrow_input.title = format!("{:1$}", narrow_input.title, narrow_input.full_width());
        let before = match detail.exchanges[..] {
            [] => Block::plain("The screen before", &detail.before),
            _ => Block::plain("The last exchanges", &detail.exchanges),
        };
        let [expected, actual] = self.sides(detail, true);
        let (has_rows, has_before) = (!detail.rows.is_empty(), !before.lines.is_empty());

        // With the lines of a path above them, two screens have no room for their input there too.
        let is_tall = !detail.path.is_empty() && detail.step.is_some() && has_rows;
        if is_tall
            && !has_before
            && let Some(three) = row(&[&narrow_input, &expected, &actual])
        {
            return three;
        }
        let (context, comparison) = match row(&[&before, &expected, &actual]) {
            Some(three) if has_rows => (alone(&input), three),
            _ => {
                let context = row(&[&narrow_input, &before]).filter(|_| has_before);
                let context = context.unwrap_or_else(|| [alone(&input), alone(&before)].concat());
                let stacked = || self.sides(detail, false).iter().flat_map(alone).collect();
                (context, row(&[&expected, &actual]).unwrap_or_else(stacked))
            }
        };
        if detail.has_long_input() { [comparison, context] } else { [context, comparison] }.concat()
    }

    fn near_changes(self, rows: &[Row]) -> &[Row] {
        if self.in_full || rows.len() <= TALLEST_WHOLE {
            return rows;
        }
        let first = rows.iter().position(Row::is_changed).unwrap_or(0);
        let last = rows.iter().rposition(Row::is_changed).unwrap_or(first);
        &rows[first.saturating_sub(2)..(last + 3).min(first + 7).min(rows.len())]
    }

    /// Side by side, both blocks have a line for every row. Otherwise, a line that is too long is
    /// cut around its first change.
    fn sides(self, detail: &Detail, are_side_by_side: bool) -> [Block; 2] {
        let rows = self.near_changes(&detail.rows);
        let block = |title: &str, colour: AnsiColor| {
            let style = self.style(colour.on_default().bold().invert());
            Block { title: title.into(), lines: Vec::new(), style }
        };
        let mut blocks = [block("Expected", AnsiColor::Green), block("Actual", AnsiColor::Red)];
        if let Some(first) = rows.first().filter(|first| detail.step.is_none() && first.line > 1) {
            blocks[0].title += &format!(", from line {}", first.line);
        }
        for row in rows {
            let (sides, room) = ([row.expected.as_deref(), row.actual.as_deref()], self.room());
            let change = sides.into_iter().flatten().filter_map(layout::first_change).min();
            let change = change.unwrap_or(0);
            let skip = if change + 10 > room { change.saturating_sub(room / 2) } else { 0 };
            for (block, side) in blocks.iter_mut().zip(sides) {
                let line = match side {
                    _ if are_side_by_side => side.unwrap_or_default().into(),
                    Some(line) => layout::crop(line, skip, room),
                    None => continue,
                };
                let is_marked = if are_side_by_side {
                    row.is_changed()
                } else {
                    layout::first_change(&line).is_some()
                };
                // Colour is the clearer mark, but without it there must be another.
                let carets = (is_marked && !self.colour).then(|| layout::carets(&line));
                block.lines.push(line);
                block.lines.extend(carets);
            }
        }
        for block in blocks.iter_mut().filter(|block| block.lines.is_empty() && !rows.is_empty()) {
            block.lines.push(Span::plain("(nothing)"));
        }
        blocks
    }

    pub fn diff(self, diff: &[String]) -> Vec<String> {
        let paint = |line: &String| match line.as_bytes().first() {
            Some(b'+') => self.paint(AnsiColor::Green.on_default(), line),
            Some(b'-') => self.paint(AnsiColor::Red.on_default(), line),
            _ => line.clone(),
        };
        diff.iter().map(paint).collect()
    }
}

fn indented(line: impl std::fmt::Display) -> String {
    format!("{INDENT}{line}")
}

/// A sentence that starts with a file's name keeps that name as it is.
pub fn capitalised(sentence: &str) -> String {
    let (first_word, others) = sentence.split_once(' ').unwrap_or((sentence, ""));
    let is_word = first_word.chars().all(|c| c.is_ascii_lowercase() || c == ':')
        && !others.starts_with("did not compile");
    match sentence.split_at_checked(1) {
        Some((initial, rest)) if is_word => initial.to_uppercase() + rest,
        _ => sentence.into(),
    }
}
