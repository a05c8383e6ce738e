//! `--junit`.

use super::console::Console;
use super::markup::escape;
use crate::results::{Outcome, Run, SuiteResult};

pub fn render(run: &Run) -> String {
    let (mut suites, mut all_tests, mut all_failures) = (String::new(), 0, 0);
    for result in &run.suites {
        let is_shared = run.suites.iter().filter(|other| other.suite == result.suite).count() > 1;
        let program = if is_shared { format!(" ({})", result.program) } else { String::new() };
        let name = escape(&(result.suite.clone() + &program));
        let count = |is: fn(&Outcome) -> bool| result.tests.iter().filter(|test| is(test)).count();
        // Goldens that have no test count as one more test, which fails.
        let orphans = usize::from(result.orphans.is_some());
        let (tests, failures) =
            (result.tests.len() + orphans, count(Outcome::fails_the_run) + orphans);
        let skipped = count(|test| test.is_known() || test.is_skipped);
        // A sum of no numbers is -0.
        let seconds = result.tests.iter().map(|test| test.seconds).sum::<f64>().abs();
        suites += &format!(
            "<testsuite name=\"{name}\" tests=\"{tests}\" failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\" time=\"{seconds:.3}\">\n{}</testsuite>\n",
            inside_suite(&name, result)
        );
        all_tests += tests;
        all_failures += failures;
    }
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"dryrun\" tests=\"{all_tests}\" failures=\"{all_failures}\">\n{suites}</testsuites>\n"
    )
}

fn inside_suite(suite: &str, result: &SuiteResult) -> String {
    let mut xml = String::from("<properties>");
    for topic in result.topics() {
        let (name, value) = (escape(topic.name), topic.fraction());
        xml += &format!("<property name=\"topic {name}\" value=\"{value}\"/>");
    }
    xml += "</properties>\n";
    for test @ Outcome { line, seconds, .. } in &result.tests {
        let (name, file) = (escape(&test.title()), escape(&test.file));
        xml += &format!(
            "<testcase classname=\"{suite}\" name=\"{name}\" file=\"{file}\" line=\"{line}\" time=\"{seconds:.3}\">"
        );
        if test.is_known() || test.is_fixed() || test.is_skipped {
            let element = if test.is_fixed() { "failure" } else { "skipped" };
            xml += &format!("<{element} message=\"{}\"/>", escape(&test.verdict()));
        } else if let Some(failure) = &test.failure {
            let lines =
                [Console::PLAIN.failure(&test.title(), failure), failure.detail.diff.clone()];
            let body = escape(&lines.concat().join("\n"));
            let (message, reason) = (escape(&failure.headline()), escape(&failure.reason));
            xml += &format!("<failure message=\"{message}\" type=\"{reason}\">{body}</failure>");
        }
        xml += "</testcase>\n";
    }
    if let Some(problem) = result.orphans.as_deref().map(escape) {
        xml += &format!(
            "<testcase classname=\"{suite}\" name=\"every golden has its test\"><failure message=\"{problem}\"/></testcase>\n"
        );
    }
    xml
}
