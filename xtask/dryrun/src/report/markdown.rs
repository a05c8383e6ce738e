//! `--markdown`, and the step summary of GitHub Actions.

use super::console::Console;
use crate::results::{Cause, Failure, Run, SuiteResult};
use crate::text;
use std::collections::HashSet;

/// GitHub drops a step summary whole if it is any larger.
pub const MOST_BYTES: usize = 1 << 20;

pub fn render(run: &Run, most_bytes: usize) -> String {
    const CUT: &str =
        "\nThe rest is left out to fit the size limit. The JSON report has every failure.\n";
    let mut page = format!(
        "## dryrun: {}\n\n| Suite | Program | Passed | Failed |\n|---|---|--:|--:|\n",
        run.total()
    );
    for result in &run.suites {
        let (passed, failed) = (result.passed().to_string(), result.failures().count().to_string());
        page += &row(&[result.suite.clone(), result.program.clone(), passed, failed]);
    }
    page.extend(run.beside_total().iter().map(|line| format!("\n{}\n", escape(line))));
    let contests = run.contests();
    for result in &run.suites {
        if contests.is_empty() && result.topics().len() > 1 {
            page += &table(&result.topic_table());
        }
    }
    for contest in &contests {
        page.extend([table(&contest.by_topic()), table(&contest.disagreements())]);
    }
    for note in run.suites.iter().flat_map(|result| &result.notes) {
        page += &format!("\nNote: {}\n", escape(note));
    }
    // With several programs, each one's failures must say whose they are.
    let owner = |result: &SuiteResult| match contests[..] {
        [] => result.suite.clone(),
        _ => format!("{}, {}", result.suite, result.program),
    };
    // Each cause comes before any repetition of one, so that a cut loses the least.
    let causes = run.suites.iter().flat_map(|result| sections(owner(result), result));
    let repetitions = run.suites.iter().flat_map(|result| repetitions(owner(result), result));
    for part in causes.chain(repetitions) {
        if page.len() + part.len() + CUT.len() > most_bytes {
            page += CUT;
            break;
        }
        page += &part;
    }
    if page.len() > most_bytes { String::new() } else { page }
}

/// The first row is the heading. A table of nothing else is left out.
fn table(rows: &[Vec<String>]) -> String {
    const MOST_ROWS: usize = 500;
    let [heading, _, ..] = rows else { return String::new() };
    let mut table = format!("\n{}|---|{}\n", row(heading), "--:|".repeat(heading.len() - 1));
    table.extend(rows[1..].iter().take(MOST_ROWS).map(|cells| row(cells)));
    if rows[1..].len() > MOST_ROWS {
        table += &format!("\nAnd {} more.\n", rows[1..].len() - MOST_ROWS);
    }
    table
}

fn row(cells: &[String]) -> String {
    format!("| {} |\n", Vec::from_iter(cells.iter().map(|cell| escape(cell))).join(" | "))
}

fn sections(owner: String, result: &SuiteResult) -> impl Iterator<Item = String> {
    result.causes().into_iter().map(move |Cause { example, failure, .. }| {
        format!("\n### {}: {}\n{}", escape(&owner), escape(&example.title()), body(failure))
    })
}

/// A diff takes the place of all that would show the same output again.
fn body(failure: &Failure) -> String {
    let mut shown = failure.clone();
    let detail = &mut shown.detail;
    let diff = std::mem::take(&mut detail.diff);
    if !diff.is_empty() {
        (detail.rows, detail.before, detail.output) = Default::default();
        detail.messages.retain(|message| !diff.iter().any(|line| line.ends_with(message)));
    }
    fenced("text", &Console::PLAIN.explanation(&shown)) + &fenced("diff", &diff)
}

/// The failures that are like one which has a section, each folded away.
fn repetitions(owner: String, result: &SuiteResult) -> impl Iterator<Item = String> {
    let shown = HashSet::<u32>::from_iter(result.causes().iter().map(|cause| cause.example.id));
    let others = result
        .new_failures()
        .filter(move |(test, _)| !shown.contains(&test.id) && !test.was_not_built());
    others.map(move |(test, failure)| {
        let title = super::markup::escape(&format!("{owner}: {}", test.title()));
        format!("\n<details><summary>{title}</summary>\n{}\n</details>\n", body(failure))
    })
}

/// The fence is longer than any run of backticks inside it.
fn fenced(language: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let body = lines.join("\n");
    let longest_run = body.split(|character| character != '`').map(str::len).fold(2, usize::max);
    let fence = "`".repeat(longest_run + 1);
    format!("\n{fence}{language}\n{body}\n{fence}\n")
}

fn escape(plain: &str) -> String {
    let escaped = |character: char| match character {
        '<' | '>' | '&' => super::markup::escape(&character.to_string()),
        _ if "\\`*_[]#|~$!@:".contains(character) => format!("\\{character}"),
        _ => character.into(),
    };
    text::visible(plain).chars().map(escaped).collect()
}
