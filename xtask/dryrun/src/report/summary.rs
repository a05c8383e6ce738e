//! What follows a suite's test lines. It ends with the scoreboard and the one thing to fix first,
//! which share a screen.

use super::console::Console;
use crate::model::Shard;
use crate::results::{Cause, MOST_EXPLAINED, Run, SuiteResult};
use crate::text;
use anstyle::AnsiColor;

/// How many bytes of diffs a CI log gets.
pub const LOG_ROOM: usize = 1 << 20;
const MOST_LISTED: usize = 20;
const MOST_WARNINGS: usize = 10;
/// A screen of 50 lines, less those that a whole run may add: its own notes, and the total.
const ROOM: usize = 45;

impl Console {
    pub fn suite(self, result: &SuiteResult) -> Vec<String> {
        [self.warnings(&result.warnings), self.explanations(result), self.ending(result)].concat()
    }

    pub fn notes(self, notes: &[String]) -> Vec<String> {
        notes.iter().map(|note| format!("Note: {note}")).collect()
    }

    pub fn warnings(self, warnings: &[Vec<String>]) -> Vec<String> {
        if warnings.is_empty() {
            return Vec::new();
        }
        let title = format!("=== {} from the compiler", text::count(warnings.len(), "warning"));
        let shown = warnings.len().min(if self.in_full { usize::MAX } else { MOST_WARNINGS });
        let mut lines =
            vec![String::new(), self.paint(AnsiColor::Yellow.on_default().bold(), &title)];
        lines.extend(warnings[..shown].iter().flatten().map(|line| format!("  {line}")));
        let rest = warnings.len() - shown;
        lines.extend((rest > 0).then(|| format!("  and {rest} more, which --verbose shows")));
        lines.push(String::new());
        lines
    }

    /// For a CI log, which is all that a reviewer may have. `room` is in bytes, and is used up.
    pub fn every_diff(self, result: &SuiteResult, room: &mut usize) -> Vec<String> {
        let (mut lines, mut left_out) = (Vec::new(), 0);
        for (test, failure) in result.new_failures() {
            let detail = &failure.detail;
            if detail.diff.is_empty() {
                continue;
            }
            let title = format!("=== Diff of {}: {}", result.suite, test.title());
            let mut part = vec![String::new(), self.bold(&title)];
            let command = detail.input.first().filter(|line| line.starts_with("$ "));
            part.extend(command.filter(|_| detail.step.is_none()).cloned());
            part.extend(self.diff(&detail.diff));
            if !failure.is_pending {
                part.extend(detail.lead.iter().map(|lead| format!("Here {lead}")));
            }
            let size: usize = part.iter().map(|line| line.len() + 1).sum();
            if size <= *room {
                *room -= size;
                lines.extend(part);
            } else {
                left_out += 1;
            }
        }
        if left_out > 0 {
            let diffs = text::count(left_out, "diff");
            lines.push(format!(
                "{diffs} left out, to keep the log's diffs within 1 MiB; --json has all"
            ));
        }
        lines
    }

    /// Every cause but the one to fix first.
    pub fn explanations(self, result: &SuiteResult) -> Vec<String> {
        let causes = if self.in_full { each_but_build_errors(result) } else { result.causes() };
        let (explained, listed) = match &causes[..] {
            [] | [_] => return Vec::new(),
            all if self.in_full => (all, &[][..]),
            [_, rest @ ..] => rest.split_at(rest.len().min(MOST_EXPLAINED - 1)),
        };
        let mut lines = Vec::new();
        for cause in explained {
            lines.push(String::new());
            lines.extend(self.cause(cause));
        }
        if !listed.is_empty() {
            lines.push(String::new());
            lines.push("Other differences (run one test, or add --verbose, to see more):".into());
        }
        lines.extend(listed.iter().take(MOST_LISTED).map(|cause| self.in_a_line(cause)));
        let rest = listed.len().saturating_sub(MOST_LISTED);
        lines.extend((rest > 0).then(|| format!("  and {rest} more")));
        lines
    }

    pub fn ending(self, result: &SuiteResult) -> Vec<String> {
        let board = if result.never_built() { Vec::new() } else { self.scoreboard(result) };
        self.ending_below(board, result, None)
    }

    /// Each part's score, and then what to fix in the first part that failed.
    pub fn ending_of_a_lab(self, run: &Run) -> Vec<String> {
        let board = self.parts(&run.suites, run.shard == Shard::WHOLE);
        match run.suites.iter().find(|result| result.new_failures().next().is_some()) {
            Some(result) => self.ending_below(board, result, Some(&result.suite)),
            None => [vec![String::new()], board].concat(),
        }
    }

    /// The rows of the `board` are topics, unless the result is that of a `part`.
    fn ending_below(
        self,
        board: Vec<String>,
        result: &SuiteResult,
        part: Option<&str>,
    ) -> Vec<String> {
        let mut notes = self.notes(&result.notes);
        let Some(first) = result.causes().into_iter().next() else {
            return [notes, board].concat();
        };
        if !result.warnings.is_empty() {
            let warnings = text::count(result.warnings.len(), "warning");
            notes.push(format!("Note: the compiler gave {warnings}, shown above"));
        }
        let mut lines = vec![String::new()];
        if !board.is_empty() {
            let topic = Some(&*first.example.topic).filter(|_| !first.example.was_not_built());
            let place = part.or(topic).map(|name| format!(", in {}", text::shorten(name, 40)));
            lines.extend(board);
            lines.push(String::new());
            lines.push(self.bold(&format!("Fix first{}:", place.unwrap_or_default())));
        } else if result.tests.len() > 1 {
            lines.push(self.bold("Fix first:"));
        }
        if !self.in_full {
            let of_notes: usize =
                notes.iter().map(|note| note.chars().count().div_ceil(self.width)).sum();
            lines.extend(self.within(&first, ROOM.saturating_sub(lines.len() + of_notes)));
        } else if each_but_build_errors(result).len() == 1 {
            lines.extend(self.cause(&first));
        } else {
            // It was explained among the others.
            lines.push(self.in_a_line(&first));
        }
        lines.push(String::new());
        [lines, notes].concat()
    }

    /// Leaves out what helps least, until it fits.
    fn within(self, cause: &Cause<'_>, room: usize) -> Vec<String> {
        let mut failure = cause.failure.clone();
        let mut lines = self.cause(cause);
        // The screen before goes first, and then more and more of the long parts.
        for most in [usize::MAX, room / 2, 3] {
            if lines.len() <= room {
                return lines;
            }
            let detail = &mut failure.detail;
            detail.before.clear();
            for part in [&mut detail.input, &mut detail.output, &mut detail.messages] {
                keep_ends(part, most);
            }
            lines =
                self.cause(&Cause { failure: &failure, others: cause.others.clone(), ..*cause });
        }
        // The command to repeat it, near the end, shows all the rest.
        let repeat = lines.iter().rposition(|line| line.starts_with("  To repeat it"));
        let end = repeat.unwrap_or(lines.len());
        let excess = lines.len().saturating_sub(room);
        if excess > 0 {
            lines.splice(end.saturating_sub(excess + 1).max(end.min(3))..end, ["  …".to_owned()]);
        }
        lines
    }

    fn in_a_line(self, cause: &Cause<'_>) -> String {
        let also = match cause.others.len() {
            0 => String::new(),
            others => format!(" and {others} more"),
        };
        let place = cause.failure.location.as_ref().filter(|_| cause.failure.detail.lead.is_none());
        let place = place.map_or(String::new(), |one| format!(" ({}:{})", one.file, one.line));
        let line =
            format!("  test {}{also}{place}, {}", cause.example.id, cause.failure.headline());
        text::shorten(&line, self.width - 1)
    }
}

/// The last line of an input is often the one that matters.
fn keep_ends(lines: &mut Vec<String>, most: usize) {
    if lines.len().saturating_sub(2) > most {
        lines.splice(most..lines.len() - 1, ["…".to_owned()]);
    }
}

/// Every failure by itself, except that a compile error is still shown once.
fn each_but_build_errors(result: &SuiteResult) -> Vec<Cause<'_>> {
    let is_build = |cause: &Cause<'_>| cause.example.was_not_built();
    let others = result.each_failure().into_iter().filter(|cause| !is_build(cause));
    result.causes().into_iter().filter(is_build).chain(others).collect()
}
