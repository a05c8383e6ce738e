//! A shell transcript as it would have to be in order to pass, with as little changed as can be.

use crate::judge::script::{self, Exchange};
use crate::model::{Dialect, ExpectedLine, Ignore, Reading, Script, Transcript};
use crate::text;
use bstr::ByteSlice;
use std::collections::BTreeMap;
use std::ops::Range;

/// Past this many pairs of lines, no search is made for the fewest edits.
const MOST_PAIRS: usize = 1_000_000;

/// Lines are kept if they can be. One that changed beside `...` is replaced, not left to that.
const ADD: u64 = 1;
const DROP: u64 = 1000;
const REPLACE: u64 = DROP - 1;

pub enum Edit<'a> {
    /// With the printed lines that it stands for.
    Keep(&'a ExpectedLine, Range<usize>),
    Drop(&'a ExpectedLine),
    Add(usize),
}

/// The fewest lines to drop and to add. `similar` cannot, since a pattern fits unequal lines.
pub fn edits<'a>(exchange: &Exchange<'a>) -> Vec<Edit<'a>> {
    let (expected, lines) = (&exchange.command.output[..], &exchange.lines[..]);
    let fits = |(wanted, line): &(&ExpectedLine, &Vec<u8>)| {
        !exchange.is_any_lines(wanted) && exchange.fits(wanted, line)
    };
    let head = expected.iter().zip(lines).take_while(fits).count();
    let tail =
        expected[head..].iter().rev().zip(lines[head..].iter().rev()).take_while(fits).count();
    let (rows, columns) = (expected.len() - tail - head, lines.len() - tail - head);
    let keep = |wanted: usize, at: usize| Edit::Keep(&expected[wanted], at..at + 1);
    let mut edits = Vec::from_iter((0..head).map(|at| keep(at, at)));
    let is_gap = |row: usize| row < rows && exchange.is_any_lines(&expected[head + row]);
    let is_pair = |row: usize, column: usize| {
        row < rows && column < columns && fits(&(&expected[head + row], &lines[head + column]))
    };
    // What it costs to mend the rest, from each pair of places.
    let height = if rows * columns <= MOST_PAIRS { rows + 1 } else { 0 };
    let mut costs = vec![vec![0_u64; columns + 1]; height];
    for row in (0..height).rev() {
        let (to_drop, to_add) = if is_gap(row) { (0, 0) } else { (DROP, ADD) };
        for column in (0..=columns).rev() {
            let dropped = (row < rows).then(|| costs[row + 1][column] + to_drop);
            let added = (column < columns).then(|| costs[row][column + 1] + to_add);
            let paired = (row < rows && column < columns && !is_gap(row)).then(|| {
                costs[row + 1][column + 1] + if is_pair(row, column) { 0 } else { REPLACE }
            });
            costs[row][column] = [paired, dropped, added].into_iter().flatten().min().unwrap_or(0);
        }
    }
    let (mut row, mut column, mut is_lost) = (0, 0, false);
    while row < rows || column < columns {
        let goes_on = |to: (usize, usize), price: u64| {
            costs.is_empty() || costs[to.0][to.1] + price == costs[row][column]
        };
        let (edit, next) = if is_gap(row) && !costs.is_empty() {
            let end = (column..columns).find(|&end| goes_on((row + 1, end), 0)).unwrap_or(columns);
            (Edit::Keep(&expected[head + row], head + column..head + end), (row + 1, end))
        } else if is_gap(row) && !is_lost {
            // It ends where the next line fits. One such search may fail, and no more, to stay linear.
            let found = (column..columns).find(|&end| is_gap(row + 1) || is_pair(row + 1, end));
            is_lost = found.is_none();
            let end = found.unwrap_or(if row + 1 == rows { columns } else { column });
            (Edit::Keep(&expected[head + row], head + column..head + end), (row + 1, end))
        } else if is_pair(row, column) && goes_on((row + 1, column + 1), 0) {
            (keep(head + row, head + column), (row + 1, column + 1))
        } else if row < rows && column < columns && goes_on((row + 1, column + 1), REPLACE) {
            edits.push(Edit::Drop(&expected[head + row]));
            (Edit::Add(head + column), (row + 1, column + 1))
        } else if row < rows && goes_on((row + 1, column), DROP) {
            (Edit::Drop(&expected[head + row]), (row + 1, column))
        } else {
            (Edit::Add(head + column), (row, column + 1))
        };
        edits.push(edit);
        (row, column) = next;
    }
    edits.extend((0..tail).map(|at| keep(head + rows + at, head + columns + at)));
    edits
}

/// Whether it failed, and what it printed may not be the output of the command that was meant.
fn is_in_doubt(exchange: &Exchange<'_>) -> bool {
    if exchange.shell_complaint.is_some() {
        return true;
    }
    let has_passed = || exchange.command.status.allows(exchange.status) && exchange.output_fits();
    matches!(exchange.command.reading, Reading::Words { is_ambiguous: true, .. }) && !has_passed()
}

/// The whole file, mended up to the first command that is in doubt, on which the later ones may
/// depend. `None` if that mends nothing, or if the shell did not get through the file.
pub fn mended(script: &Script, actual: &Transcript, ignore: Ignore) -> Option<Vec<u8>> {
    if actual.ending.is_abnormal() || actual.replies.len() < script.live().count() {
        return None;
    }
    // For a line of the file: whether it goes, and what comes after it.
    let mut changes: BTreeMap<usize, (bool, Vec<Vec<u8>>)> = BTreeMap::new();
    for exchange in script::exchanges(script, actual, ignore).take_while(|one| !is_in_doubt(one)) {
        let command = exchange.command;
        let mut last = command.status_line.unwrap_or(command.line + command.text.len() - 1);
        if script.dialect == Dialect::Markdown && !command.status.allows(exchange.status) {
            let status = match exchange.status {
                0 => None,
                129..160 => Some("? interrupted".into()),
                status => Some(format!("? {status}").into()),
            };
            changes.insert(last, (command.status_line.is_some(), Vec::from_iter(status)));
        }
        // A blank line at the end would be read as the last newline.
        let is_spelled = script.spells_last_newline_of(command);
        let needs_wildcard = |at: usize| {
            script.dialect == Dialect::Markdown
                && !is_spelled
                && matches!(&exchange.lines[at..], [last] if last.is_empty())
        };
        for edit in if exchange.output_fits() { Vec::new() } else { edits(&exchange) } {
            match edit {
                Edit::Keep(kept, lines) if kept.text.is_empty() && needs_wildcard(lines.start) => {
                    last = kept.line;
                    changes.insert(last, (true, vec![b"[..]".into()]));
                }
                Edit::Keep(kept, _) => last = kept.line,
                Edit::Drop(dropped) => {
                    last = dropped.line;
                    changes.entry(last).or_default().0 = true;
                }
                Edit::Add(at) => {
                    let line = if needs_wildcard(at) { b"[..]" } else { &exchange.lines[at][..] };
                    changes.entry(last).or_default().1.push(written(script.dialect, line, at == 0));
                }
            }
        }
    }
    if changes.is_empty() {
        return None;
    }
    let source = if script.source.contains(&0) {
        text::without_mark(&script.source).ok()?
    } else {
        script.source.clone()
    };
    let usual_end: &[u8] =
        if source.lines_with_terminator().next()?.ends_with(b"\r\n") { b"\r\n" } else { b"\n" };
    let mut mended = Vec::new();
    for (number, line) in (1..).zip(source.lines_with_terminator()) {
        let (is_dropped, added) = changes.remove(&number).unwrap_or_default();
        let end = [&b"\r\n"[..], b"\n"].into_iter().find(|end| line.ends_with(end));
        mended.extend(if is_dropped { &[] } else { line });
        for new in added {
            if !mended.is_empty() && !mended.ends_with(b"\n") {
                mended.extend(usual_end);
            }
            mended.extend([&new, end.unwrap_or_default()].concat());
        }
    }
    Some(mended)
}

fn written(dialect: Dialect, line: &[u8], is_first: bool) -> Vec<u8> {
    let starts: &[&str] = if is_first { &["$ ", "```", "> ", "? "] } else { &["$ ", "```"] };
    match dialect {
        Dialect::Cram => [b"  ", &script::escaped(line)[..]].concat(),
        // Markdown has no escapes, so a wildcard stands for the sign that would be misread.
        Dialect::Markdown
            if line == b"..." || starts.iter().any(|start| line.starts_with(start.as_bytes())) =>
        {
            [b"[..]", &line[1..]].concat()
        }
        Dialect::Markdown => line.into(),
    }
}
