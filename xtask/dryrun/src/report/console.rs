//! Failures as text, for a terminal and for the formats that quote one.

use super::layout::{self, Block, Line};
use crate::results::{Cause, Detail, Failure, FailureKind, Outcome, Row};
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

    pub fn cause(self, cause: &Cause<'_>) -> Vec<String> {
        let mut lines = self.failure(&cause.example.title(), cause.failure);
        if !cause.others.is_empty() {
            let ids = text::shorten(
                &text::ranges(&cause.others),
                if self.in_full { usize::MAX } else { self.room().saturating_sub(40).max(20) },
            );
            lines.extend(self.indented(&format!(
                "The same happens in {}: {ids}",
                text::count(cause.others.len(), "other test")
            )));
        }
        lines
    }

    pub fn failure(self, title: &str, failure: &Failure) -> Vec<String> {
        let bold = Style::new().bold();
        let mut lines =
            vec![self.paint(AnsiColor::Red.on_default().bold(), &format!("=== {title}"))];
        for (at, sentence) in failure.sentences().iter().enumerate() {
            lines.extend(
                self.indented(&capitalised(sentence)).iter().map(|line| self.paint(bold, line)),
            );
            let source = failure.detail.source.iter().filter(|_| at == 0);
            lines.extend(source.flat_map(|line| self.indented(line)));
        }
        lines.extend(failure.detail.trace.iter().flat_map(|line| self.indented(line)));
        lines.extend(failure.detail.path.iter().map(|line| format!("{INDENT}{line}")));
        if let Some(hint) = &failure.hint {
            let hint = format!("Hint: {hint}");
            lines.extend(hint.lines().flat_map(|line| self.indented(line)));
        }
        lines.extend(
            self.screens(&failure.detail)
                .into_iter()
                .map(|line| format!("{INDENT}{line}").trim_end().into()),
        );
        if !failure.detail.output.is_empty() {
            lines.push(format!("{INDENT}{}", self.paint(bold, "It printed")));
            lines.extend(failure.detail.output.iter().map(|line| format!("{INDENT}{line}")));
        }
        if !failure.detail.messages.is_empty()
            && failure.kind != FailureKind::Build
            && failure.kind != FailureKind::Golden
        {
            lines.push(format!("{INDENT}{}", self.paint(bold, "On stderr")));
        }
        lines.extend(failure.detail.messages.iter().map(|line| format!("{INDENT}{line}")));
        // Commands are never wrapped, so that they can be pasted.
        lines.extend(
            failure.repeat.iter().map(|command| format!("{INDENT}To repeat it: {command}")),
        );
        let purpose = match (failure.kind, failure.is_pending) {
            (FailureKind::Golden, true) => "If that is right",
            (FailureKind::Golden, false) => "To mend it",
            _ => "If the change is right",
        };
        lines.extend(failure.mend.iter().map(|command| format!("{INDENT}{purpose}: {command}")));
        lines
    }

    fn indented(self, text: &str) -> Vec<String> {
        layout::wrap(text, self.room()).iter().map(|line| format!("{INDENT}{line}")).collect()
    }

    fn room(self) -> usize {
        self.width - INDENT.len()
    }

    /// Input, the screen before, expected and actual: as many in a row as will fit.
    fn screens(self, detail: &Detail) -> Vec<String> {
        let row = |blocks: &[&Block]| {
            let shown: Vec<&Block> =
                blocks.iter().copied().filter(|block| !block.lines.is_empty()).collect();
            if shown.is_empty() {
                Some(Vec::new())
            } else {
                layout::side_by_side(&shown, self.room(), self.style(Style::new().underline()))
            }
        };
        let stacked = |blocks: &[&Block]| {
            blocks.iter().flat_map(|block| row(&[block]).unwrap_or_default()).collect::<Vec<_>>()
        };
        let in_order = |context: Vec<String>, comparison: Vec<String>| {
            if detail.has_long_input() { [comparison, context] } else { [context, comparison] }
                .concat()
        };
        let block = |title: &str, lines: Vec<Line>| Block {
            title: title.into(),
            lines,
            style: Style::new(),
        };
        let input = |room: usize| {
            block(
                "Input",
                detail
                    .input
                    .iter()
                    .flat_map(|line| layout::wrap(line, room))
                    .map(|line| layout::plain(&line))
                    .collect(),
            )
        };
        let (title, earlier) = match detail.exchanges[..] {
            [] => ("The screen before", &detail.before),
            _ => ("The last exchanges", &detail.exchanges),
        };
        let before = block(title, earlier.iter().map(|line| layout::plain(line)).collect());
        let [expected, actual] =
            self.sides(&self.near_changes(&detail.rows), detail, usize::MAX, true);
        let mut narrow_input = input((self.room() / 2).max(20));
        // As wide as its widest line, so that none of it is cut to make room.
        narrow_input.title += &" ".repeat(
            narrow_input
                .lines
                .iter()
                .map(|line| layout::width(line))
                .max()
                .unwrap_or(0)
                .saturating_sub(5),
        );
        // With the lines of a path above them, two screens have no room for their input there too.
        let is_tall = !detail.path.is_empty() && detail.step.is_some() && !detail.rows.is_empty();
        if let Some(three) =
            row(&[&narrow_input, &expected, &actual]).filter(|_| is_tall && before.lines.is_empty())
        {
            return three;
        }
        if let Some(three) = row(&[&before, &expected, &actual]).filter(|_| !detail.rows.is_empty())
        {
            return in_order(stacked(&[&input(self.room())]), three);
        }
        let context = row(&[&narrow_input, &before]).filter(|_| !before.lines.is_empty());
        let context = context.unwrap_or_else(|| stacked(&[&input(self.room()), &before]));
        let comparison = row(&[&expected, &actual]).unwrap_or_else(|| {
            let [expected, actual] =
                self.sides(&self.near_changes(&detail.rows), detail, self.room(), false);
            stacked(&[&expected, &actual])
        });
        in_order(context, comparison)
    }

    fn near_changes(self, rows: &[Row]) -> Vec<&Row> {
        let first = rows.iter().position(Row::is_changed).unwrap_or(0);
        let last = rows.iter().rposition(Row::is_changed).unwrap_or(first);
        let (start, end) = (first.saturating_sub(2), (last + 3).min(first + 7));
        let keeps_all = self.in_full || rows.len() <= TALLEST_WHOLE;
        rows.iter()
            .enumerate()
            .filter(|(index, _)| keeps_all || (start..end).contains(index))
            .map(|(_, row)| row)
            .collect()
    }

    /// With `aligned`, both blocks have a line for every row.
    fn sides(self, rows: &[&Row], detail: &Detail, room: usize, aligned: bool) -> [Block; 2] {
        let from_line = rows
            .first()
            .filter(|first| detail.step.is_none() && first.line > 1)
            .map(|first| format!(", from line {}", first.line));
        let mut blocks = [
            (format!("Expected{}", from_line.unwrap_or_default()), AnsiColor::Green),
            ("Actual".into(), AnsiColor::Red),
        ]
        .map(|(title, colour)| Block {
            title,
            lines: Vec::new(),
            style: self.style(colour.on_default().bold().invert()),
        });
        for row in rows {
            let sides = [&row.expected, &row.actual];
            let change = sides
                .into_iter()
                .flatten()
                .filter_map(|line| layout::first_change(line))
                .min()
                .unwrap_or(0);
            let skip = if change + 10 > room { change.saturating_sub(room / 2) } else { 0 };
            for (block, side) in
                blocks.iter_mut().zip(sides).filter(|(_, side)| aligned || side.is_some())
            {
                let line = layout::crop(
                    side.as_deref().unwrap_or_default(),
                    skip,
                    room.min(usize::MAX / 2),
                );
                // Colour is the clearer mark, but without it there must be another.
                let is_marked =
                    if aligned { row.is_changed() } else { layout::first_change(&line).is_some() };
                let carets = (is_marked && !self.colour).then(|| layout::carets(&line));
                block.lines.extend([line].into_iter().chain(carets));
            }
        }
        for block in blocks.iter_mut().filter(|block| block.lines.is_empty() && !rows.is_empty()) {
            block.lines.push(layout::plain("(nothing)"));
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
