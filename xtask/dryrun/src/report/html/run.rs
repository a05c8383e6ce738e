//! The page for a run.

use super::parts::{END, causes, start, table, usage};
use crate::report::markup::{escape, with_code};
use crate::results::{self, Run};

pub fn render_run(run: &Run) -> String {
    let mut page = start(&format!("dryrun: {}", run.total()));
    page.extend(run.beside_total().iter().map(|line| format!("<p>{}</p>\n", escape(line))));
    let contests = run.contests();
    for contest in &contests {
        page += &format!("<h2>Suite {}, side by side</h2>\n", escape(contest.suite()));
        page.extend([plain_table(&contest.by_topic()), plain_table(&contest.disagreements())]);
    }
    for result in &run.suites {
        page += &format!("<h2>Suite {}: {}</h2>\n", escape(&result.suite), escape(&result.program));
        page += &format!("<p>{}</p>\n", results::total(result.passed(), result.failures().count()));
        if contests.is_empty() {
            page += &plain_table(&result.topic_table());
        }
        page += &causes(result, usize::MAX);
        let rows = result.tests.iter().map(|test| {
            let verdict = match &test.failure {
                Some(failure) if test.is_known() => {
                    format!("known failure: {}", failure.headline())
                }
                Some(failure) => format!("failed: {}", failure.headline()),
                None => test.verdict(),
            };
            let [time, memory] = usage(test);
            vec![test.id.to_string(), escape(test.shown_name()), with_code(&verdict), time, memory]
        });
        page += &format!(
            "<details><summary>Every test</summary>{}</details>\n",
            table(&["Test", "Name", "Result", "Time", "Peak memory"], rows)
        );
    }
    page + END
}

/// From rows of plain text, the first of them a heading. A table of nothing else is left out.
fn plain_table(rows: &[Vec<String>]) -> String {
    let [titles, _, ..] = rows else { return String::new() };
    table(titles, rows[1..].iter().map(|row| row.iter().map(|cell| escape(cell)).collect()))
}
