//! Passes by topic as text: for one program with a bar each, or for several side by side.

use super::console::Console;
use crate::results::{Contest, SuiteResult, Topic};
use crate::text;
use anstyle::AnsiColor;
use std::collections::HashMap;
use unicode_width::UnicodeWidthStr;

const BAR: usize = 20;
const MOST_TOPICS: usize = 14;
const MOST_DISAGREEMENTS: usize = 40;

impl Console {
    /// Nothing for a single topic, which would only repeat the total.
    pub fn scoreboard(self, result: &SuiteResult) -> Vec<String> {
        let mut topics = result.topics_with_those_not_run();
        if topics.len() < 2 {
            return Vec::new();
        }
        let rest = if self.in_full { Vec::new() } else { keep_the_failing(&mut topics) };
        let others = (!rest.is_empty()).then(|| text::count(rest.len(), "other topic"));
        let (passed, total) = rest
            .iter()
            .fold((0, 0), |(passed, total), topic| (passed + topic.passed, total + topic.total));
        topics.extend(others.as_deref().map(|name| Topic { name, passed, total }));
        let not_run = HashMap::<&str, usize>::from_iter(
            result.not_run.iter().map(|(name, count)| (&**name, *count)),
        );
        let rows = topics.iter().map(|topic| {
            vec![text::shorten(topic.name, 40), format!("{}/{}", topic.passed, topic.total)]
        });
        let lines =
            aligned(&rows.collect::<Vec<_>>()).into_iter().zip(&topics).map(|(line, topic)| {
                let left = not_run
                    .get(topic.name)
                    .map_or(String::new(), |count| format!("  {count} not run"));
                format!("  {line}  {}{left}", self.bar(topic))
            });
        ["Passed by topic:".to_owned()].into_iter().chain(lines).collect()
    }

    /// A line for each part of a lab.
    pub fn parts(self, results: &[SuiteResult], with_marks: bool) -> Vec<String> {
        let tally = |result: &SuiteResult| {
            (
                result.passed(),
                result.tests.len() + result.not_run.iter().map(|(_, count)| count).sum::<usize>(),
            )
        };
        let row = |result: &SuiteResult| {
            let ((passed, total), most) = (tally(result), text::mark(result.scheme.out_of));
            let marks = with_marks.then(|| format!("{} of {most}", text::mark(result.automarks())));
            [text::shorten(&result.suite, 40)]
                .into_iter()
                .chain(marks)
                .chain([format!("{passed}/{total}")])
                .collect()
        };
        let lines = aligned(&Vec::from_iter(results.iter().map(row))).into_iter().zip(results).map(
            |(line, result)| {
                let (passed, total) = tally(result);
                let why = result.failures().next().filter(|_| result.never_built());
                let why = why.map_or(String::new(), |(_, failure)| format!("  {}", failure.reason));
                format!(
                    "  {line}  {}{why}",
                    self.bar(&Topic { name: "", passed, total: total.max(1) })
                )
            },
        );
        let title =
            if with_marks { "Marks, and tests passed, by part:" } else { "Passed by part:" };
        [title.to_owned()].into_iter().chain(lines).collect()
    }

    pub fn contest(self, contest: &Contest<'_>) -> Vec<String> {
        let mut disagreements = contest.disagreements();
        let left_out = if self.in_full {
            0
        } else {
            disagreements.len().saturating_sub(MOST_DISAGREEMENTS + 1)
        };
        disagreements.truncate(disagreements.len() - left_out);
        let mut lines = [
            vec![String::new(), format!("Suite {}, side by side:", contest.suite())],
            aligned(&contest.by_topic()),
        ]
        .concat();
        lines.push(String::new());
        lines.extend(if disagreements.len() > 1 {
            aligned(&disagreements)
        } else {
            vec!["They agree on every test.".into()]
        });
        lines.extend((left_out > 0).then(|| format!("and {left_out} more, which --verbose lists")));
        lines.push(String::new());
        lines
    }

    /// Full only if all passed, and empty only if none did.
    fn bar(self, topic: &Topic<'_>) -> String {
        let filled = (BAR * topic.passed / topic.total).max(usize::from(topic.passed > 0));
        self.paint(AnsiColor::Green.on_default(), &"#".repeat(filled))
            + &self.paint(AnsiColor::Red.on_default(), &".".repeat(BAR - filled))
    }
}

/// Cuts a long list down to its first failing topics, and returns the rest.
fn keep_the_failing<'a>(topics: &mut Vec<Topic<'a>>) -> Vec<Topic<'a>> {
    if topics.len() <= MOST_TOPICS {
        return Vec::new();
    }
    let mut room = MOST_TOPICS - 1;
    let is_kept = |topic: &Topic<'_>| {
        topic.passed < topic.total && room.checked_sub(1).map(|left| room = left).is_some()
    };
    let (kept, rest) = topics.drain(..).partition(is_kept);
    *topics = kept;
    rest
}

/// The first column to the left, and the others to the right.
fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width - cell.width());
            if column == 0 { format!("{cell}{padding}") } else { format!("  {padding}{cell}") }
        });
        cells.collect()
    };
    rows.iter().map(line).collect()
}
