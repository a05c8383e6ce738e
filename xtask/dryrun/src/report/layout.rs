//! Blocks of marked text, side by side if the terminal is wide enough.

use crate::results::Span;
use anstyle::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const GAP: usize = 3;

type Line = Vec<Span>;

fn width(line: &[Span]) -> usize {
    line.iter().map(|span| span.text.width()).sum()
}

/// The column at which the first marked span starts.
pub fn first_change(line: &[Span]) -> Option<usize> {
    line.iter().position(|span| span.changed).map(|index| width(&line[..index]))
}

/// At most `room` columns from `skip` on, with `…` where something is left out.
pub fn crop(line: &[Span], skip: usize, room: usize) -> Line {
    if skip == 0 && width(line) <= room {
        return line.into();
    }
    let is_cut = width(line) > skip + room;
    let (first, end) =
        (skip + usize::from(skip > 0), (skip + room).saturating_sub(usize::from(is_cut)));
    let mut cropped = if skip > 0 { Span::plain("…") } else { Line::new() };
    let mut column = 0;
    for span in line {
        let kept = span.text.chars().filter(|character| {
            let start = column;
            column += character.width().unwrap_or(0);
            start >= first && column <= end
        });
        cropped.push(Span { text: kept.collect(), changed: span.changed });
    }
    cropped.extend(if is_cut { Span::plain("…") } else { Line::new() });
    cropped
}

/// `^` under each marked character.
pub fn carets(line: &[Span]) -> Line {
    let under = |&Span { ref text, changed }: &Span| {
        let sign = if changed { "^" } else { " " };
        Span { text: sign.repeat(text.width()), changed }
    };
    line.iter().map(under).collect()
}

pub struct Block {
    pub title: String,
    pub lines: Vec<Line>,
    /// For the marked spans.
    pub style: Style,
}

impl Block {
    pub fn plain(title: &str, lines: impl IntoIterator<Item: Into<String>>) -> Self {
        let lines = lines.into_iter().map(Span::plain).collect();
        Self { title: title.into(), lines, style: Style::new() }
    }

    /// Marked lines and typical ones must be whole; an unusually long one beside them may be cut.
    fn least_width(&self) -> usize {
        let mut widths: Vec<usize> = self.lines.iter().map(|line| width(line)).collect();
        widths.sort_unstable();
        let marked =
            self.lines.iter().filter(|line| first_change(line).is_some()).map(|line| width(line));
        marked.chain(widths.get(widths.len() / 2).copied()).fold(self.title.width(), usize::max)
    }

    pub fn full_width(&self) -> usize {
        self.lines.iter().map(|line| width(line)).fold(self.title.width(), usize::max)
    }
}

/// `None` if the blocks do not fit in `room`. A single block always does, and empty ones are left out.
pub fn side_by_side(blocks: &[&Block], room: usize, heading: Style) -> Option<Vec<String>> {
    let blocks = Vec::from_iter(blocks.iter().filter(|block| !block.lines.is_empty()));
    let Some(height) = blocks.iter().map(|block| block.lines.len()).max() else {
        return Some(Vec::new());
    };
    let mut widths: Vec<usize> = blocks.iter().map(|block| block.least_width()).collect();
    if let [only] = &mut widths[..] {
        *only = room;
    }
    let mut spare = (room + GAP).checked_sub(widths.iter().map(|width| width + GAP).sum())?;
    for (index, block) in blocks.iter().enumerate() {
        let share =
            block.full_width().saturating_sub(widths[index]).min(spare / (blocks.len() - index));
        (widths[index], spare) = (widths[index] + share, spare - share);
    }
    let render = |row: usize| {
        let mut text = String::new();
        for (block, &room) in blocks.iter().zip(&widths) {
            let title = [Span { text: block.title.clone(), changed: true }];
            let (line, style) = match row.checked_sub(1) {
                None => (&title[..], heading),
                Some(index) => (block.lines.get(index).map_or(&[][..], Vec::as_slice), block.style),
            };
            let line = crop(line, 0, room);
            for Span { text: part, changed } in &line {
                text += &if *changed { format!("{style}{part}{style:#}") } else { part.clone() };
            }
            text += &" ".repeat((room + GAP).saturating_sub(width(&line)));
        }
        text.trim_end().to_owned()
    };
    Some((0..=height).map(render).collect())
}

/// Breaks at spaces where it can.
pub fn wrap(text: &str, room: usize) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), String::new());
    for word in text.split_inclusive(' ') {
        if !line.is_empty() && line.width() + word.trim_end().width() > room {
            lines.push(std::mem::take(&mut line));
        }
        for character in word.chars() {
            if character != ' ' && line.width() >= room {
                lines.push(std::mem::take(&mut line));
            }
            line.push(character);
        }
    }
    lines.push(line);
    lines.iter().map(|line| line.trim_end().into()).collect()
}
