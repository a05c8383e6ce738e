//! The page for a run.

use super::parts::{END, causes, start, table};
use crate::report::markup::escape;
use crate::results::Run;

pub fn render_run(run: &Run) -> String {
    let mut page = start(&format!("dryrun: {}", run.total()));
    for result in &run.suites {
        page += &format!("<h2>Suite {}: {}</h2>\n", escape(&result.suite), escape(&result.program));
        page += &format!(
            "<p>{}</p>\n{}",
            crate::results::total(result.passed(), result.failures().count()),
            causes(result, usize::MAX)
        );
        let rows = result.tests.iter().map(|test| {
            let verdict = test
                .failure
                .as_ref()
                .map_or("passed".into(), |failure| format!("failed: {}", failure.headline()));
            vec![test.id.to_string(), escape(&test.name), escape(&verdict)]
        });
        page += &format!(
            "<details><summary>Every test</summary>{}</details>\n",
            table(&["Test", "Name", "Result"], rows)
        );
    }
    page + END
}
