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
        // A long list is cut down to its first failing topics.
        let mut rest = Vec::new();
        if !self.in_full && topics.len() > MOST_TOPICS {
            for topic in std::mem::take(&mut topics) {
                let is_kept = topic.passed < topic.total && topics.len() < MOST_TOPICS - 1;
                if is_kept { topics.push(topic) } else { rest.push(topic) }
            }
        }
        let others = text::count(rest.len(), "other topic");
        if !rest.is_empty() {
            let passed = rest.iter().map(|topic| topic.passed).sum();
            let total = rest.iter().map(|topic| topic.total).sum();
            topics.push(Topic { name: &others, passed, total });
        }
        let not_run = result.not_run.iter().map(|(name, count)| (&**name, *count));
        let not_run = HashMap::<&str, usize>::from_iter(not_run);
        let row = |topic: &Topic<'_>| vec![text::shorten(topic.name, 40), topic.fraction()];
        let mut lines = vec!["Passed by topic:".to_owned()];
        for (line, topic) in aligned(&Vec::from_iter(topics.iter().map(row))).iter().zip(&topics) {
            let left = not_run.get(topic.name).map(|count| format!("  {count} not run"));
            lines.push(format!("  {line}  {}{}", self.bar(topic), left.unwrap_or_default()));
        }
        lines
    }

    /// A line for each part of a lab.
    pub fn parts(self, results: &[SuiteResult], with_marks: bool) -> Vec<String> {
        let (mut rows, mut ends) = (Vec::new(), Vec::new());
        for result in results {
            let not_run: usize = result.not_run.iter().map(|(_, count)| count).sum();
            let total = result.tests.len() + not_run;
            let whole = Topic { name: &result.suite, passed: result.passed(), total };
            let mut row = vec![text::shorten(whole.name, 40), whole.fraction()];
            if with_marks {
                let (mark, most) =
                    (text::mark(result.automarks()), text::mark(result.scheme.out_of));
                row.insert(1, format!("{mark} of {most}"));
            }
            let unbuilt = result.failures().next().filter(|_| result.never_built());
            let why = unbuilt.map(|(_, failure)| format!("  {}", failure.reason));
            rows.push(row);
            ends.push(self.bar(&whole) + &why.unwrap_or_default());
        }
        let title =
            if with_marks { "Marks, and tests passed, by part:" } else { "Passed by part:" };
        let lines =
            aligned(&rows).into_iter().zip(ends).map(|(line, end)| format!("  {line}  {end}"));
        [title.to_owned()].into_iter().chain(lines).collect()
    }

    pub fn contest(self, contest: &Contest<'_>) -> Vec<String> {
        let mut lines = vec![String::new(), format!("Suite {}, side by side:", contest.suite())];
        lines.extend(aligned(&contest.by_topic()));
        lines.push(String::new());
        // The first row is the heading.
        let rows = contest.disagreements();
        let shown = if self.in_full { rows.len() } else { rows.len().min(1 + MOST_DISAGREEMENTS) };
        match shown {
            1 => lines.push("They agree on every test.".into()),
            _ => lines.extend(aligned(&rows[..shown])),
        }
        if shown < rows.len() {
            lines.push(format!("and {} more, which --verbose lists", rows.len() - shown));
        }
        lines.push(String::new());
        lines
    }

    /// Full only if all passed, and empty only if none did.
    fn bar(self, topic: &Topic<'_>) -> String {
        let filled = (BAR * topic.passed / topic.total.max(1)).max(usize::from(topic.passed > 0));
        self.paint(AnsiColor::Green.on_default(), &"#".repeat(filled))
            + &self.paint(AnsiColor::Red.on_default(), &".".repeat(BAR - filled))
    }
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
