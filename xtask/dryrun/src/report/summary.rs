//! What follows a suite's test lines. It ends with the scoreboard and the one thing to fix first,
//! which share a screen.

use super::console::Console;
use crate::model::Shard;
use crate::results::{Cause, FailureKind, MOST_EXPLAINED, Run, SuiteResult};
use crate::text;
use anstyle::{AnsiColor, Style};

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
        for (test, failure) in
            result.new_failures().filter(|(_, failure)| !failure.detail.diff.is_empty())
        {
            let title = format!("=== Diff of {}: {}", result.suite, test.title());
            let command = failure
                .detail
                .input
                .first()
                .filter(|line| line.starts_with("$ ") && failure.detail.step.is_none());
            let mut part = vec![String::new(), self.paint(Style::new().bold(), &title)];
            part.extend(command.cloned().into_iter().chain(self.diff(&failure.detail.diff)));
            if !failure.is_pending {
                part.extend(failure.detail.lead.iter().map(|lead| format!("Here {lead}")));
            }
            match room.checked_sub(part.iter().map(|line| line.len() + 1).sum()) {
                Some(left) => {
                    *room = left;
                    lines.extend(part)
                }
                None => left_out += 1,
            }
        }
        lines.extend((left_out > 0).then(|| {
            format!(
                "{} left out, to keep the log's diffs within 1 MiB; --json has all",
                text::count(left_out, "diff")
            )
        }));
        lines
    }

    /// Every cause but the one to fix first.
    pub fn explanations(self, result: &SuiteResult) -> Vec<String> {
        let mut causes = if self.in_full { each_but_build_errors(result) } else { result.causes() };
        if !self.in_full || causes.len() == 1 {
            causes.drain(..causes.len().min(1));
        }
        let most = if self.in_full { causes.len() } else { MOST_EXPLAINED - 1 };
        let (explained, listed) = causes.split_at(causes.len().min(most));
        let mut lines = Vec::new();
        for cause in explained {
            lines.extend([String::new()].into_iter().chain(self.cause(cause)));
        }
        if !listed.is_empty() {
            lines.extend(
                ["", "Other differences (run one test, or add --verbose, to see more):"]
                    .map(String::from),
            );
        }
        lines.extend(listed.iter().take(MOST_LISTED).map(|cause| self.in_a_line(cause)));
        let rest = listed.len().saturating_sub(MOST_LISTED);
        lines.extend((rest > 0).then(|| format!("  and {rest} more")));
        lines
    }

    pub fn ending(self, result: &SuiteResult) -> Vec<String> {
        let board = if result.never_built() { Vec::new() } else { self.scoreboard(result) };
        self.ending_below(board, result, |first| {
            (first.failure.kind != FailureKind::Build).then(|| first.example.topic.clone())
        })
    }

    /// Each part's score, and then what to fix in the first part that failed.
    pub fn ending_of_a_lab(self, run: &Run) -> Vec<String> {
        let board = self.parts(&run.suites, run.shard == Shard::WHOLE);
        match run.suites.iter().find(|result| result.new_failures().next().is_some()) {
            Some(result) => self.ending_below(board, result, |_| Some(result.suite.clone())),
            None => [vec![String::new()], board].concat(),
        }
    }

    /// `place` says in which of the board's rows a failure is.
    fn ending_below(
        self,
        board: Vec<String>,
        result: &SuiteResult,
        place: impl Fn(&Cause<'_>) -> Option<String>,
    ) -> Vec<String> {
        let mut notes = self.notes(&result.notes);
        let causes = if self.in_full { each_but_build_errors(result) } else { Vec::new() };
        let Some(first) = result.causes().into_iter().next() else {
            return [notes, board].concat();
        };
        if !result.warnings.is_empty() {
            notes.push(format!(
                "Note: the compiler gave {}, shown above",
                text::count(result.warnings.len(), "warning")
            ));
        }
        let topic = place(&first).filter(|_| !board.is_empty());
        let topic =
            topic.map_or(String::new(), |name| format!(", in {}", text::shorten(&name, 40)));
        let mut lines = vec![String::new()];
        lines.extend(board.iter().cloned().chain((!board.is_empty()).then(String::new)));
        if result.tests.len() > 1 || !board.is_empty() {
            lines.push(self.paint(Style::new().bold(), &format!("Fix first{topic}:")));
        }
        let wrapped: usize =
            notes.iter().map(|note| note.chars().count().div_ceil(self.width)).sum();
        lines.extend(match causes.len() {
            0 => self.within(&first, ROOM.saturating_sub(lines.len() + wrapped)),
            1 => self.cause(&first),
            // It was explained among the others.
            _ => vec![self.in_a_line(&first)],
        });
        lines.push(String::new());
        [lines, notes].concat()
    }

    /// Leaves out what helps least, until it fits.
    fn within(self, cause: &Cause<'_>, room: usize) -> Vec<String> {
        let mut failure = cause.failure.clone();
        let mut lines = self.cause(cause);
        for cut in 0..3 {
            if lines.len() <= room {
                return lines;
            }
            let detail = &mut failure.detail;
            match cut {
                0 => detail.before.clear(),
                1 => [&mut detail.input, &mut detail.output, &mut detail.messages]
                    .into_iter()
                    .for_each(|part| keep_ends(part, room / 2)),
                _ => [&mut detail.input, &mut detail.output, &mut detail.messages]
                    .into_iter()
                    .for_each(|part| keep_ends(part, 3)),
            }
            lines = self.cause(&Cause {
                example: cause.example,
                failure: &failure,
                others: cause.others.clone(),
            });
        }
        // The command to repeat it, near the end, shows all the rest.
        let end = lines
            .iter()
            .rposition(|line| line.starts_with("  To repeat it"))
            .unwrap_or(lines.len());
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
        text::shorten(
            &format!("  test {}{also}{place}, {}", cause.example.id, cause.failure.headline()),
            self.width - 1,
        )
    }
}

/// The last line of an input is often the one that matters.
fn keep_ends(lines: &mut Vec<String>, most: usize) {
    if lines.len() > most + 2 {
        lines.splice(most..lines.len() - 1, ["…".to_owned()]);
    }
}

/// Every failure by itself, except that a compile error is still shown once.
fn each_but_build_errors(result: &SuiteResult) -> Vec<Cause<'_>> {
    let is_build = |cause: &Cause<'_>| cause.failure.kind == FailureKind::Build;
    let others = result.each_failure().into_iter().filter(|cause| !is_build(cause));
    result.causes().into_iter().filter(is_build).chain(others).collect()
}
