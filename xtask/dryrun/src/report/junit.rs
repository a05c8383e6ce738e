//! `--junit`.

use super::console::Console;
use super::markup::escape;
use crate::results::Run;

pub fn render(run: &Run) -> String {
    let with_orphans = run.suites.iter().filter(|result| result.orphans.is_some()).count();
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml += &format!(
        "<testsuites name=\"dryrun\" tests=\"{}\" failures=\"{}\">\n",
        run.tests().count() + with_orphans,
        run.tests().filter(|test| test.fails_the_run()).count() + with_orphans
    );
    for result in &run.suites {
        let is_shared = run.suites.iter().filter(|other| other.suite == result.suite).count() > 1;
        let suite = escape(&if is_shared {
            format!("{} ({})", result.suite, result.program)
        } else {
            result.suite.clone()
        });
        let tests = result.tests.len() + result.orphans.iter().count();
        let failures = result.tests.iter().filter(|test| test.fails_the_run()).count()
            + result.orphans.iter().count();
        let skipped = result.tests.iter().filter(|test| test.is_known() || test.is_skipped).count();
        let seconds: f64 = result.tests.iter().map(|test| test.seconds).sum();
        xml += &format!(
            "<testsuite name=\"{suite}\" tests=\"{tests}\" failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\" time=\"{:.3}\">\n",
            seconds.abs()
        );
        let topics = result.topics().into_iter().map(|topic| {
            format!(
                "<property name=\"topic {}\" value=\"{}/{}\"/>",
                escape(topic.name),
                topic.passed,
                topic.total
            )
        });
        xml += &format!("<properties>{}</properties>\n", topics.collect::<String>());
        for test in &result.tests {
            let (name, file, line, seconds) =
                (escape(&test.title()), escape(&test.file), test.line, test.seconds);
            xml += &format!(
                "<testcase classname=\"{suite}\" name=\"{name}\" file=\"{file}\" line=\"{line}\" time=\"{seconds:.3}\">"
            );
            if test.is_known() || test.is_fixed() || test.is_skipped {
                let element = if test.is_fixed() { "failure" } else { "skipped" };
                xml += &format!("<{element} message=\"{}\"/>", escape(&test.verdict()));
            } else if let Some(failure) = &test.failure {
                let body =
                    [Console::PLAIN.failure(&test.title(), failure), failure.detail.diff.clone()]
                        .concat()
                        .join("\n");
                let (message, reason) = (escape(&failure.headline()), escape(&failure.reason));
                xml += &format!(
                    "<failure message=\"{message}\" type=\"{reason}\">{}</failure>",
                    escape(&body)
                );
            }
            xml += "</testcase>\n";
        }
        xml.extend(result.orphans.iter().map(|problem| format!("<testcase classname=\"{suite}\" name=\"every golden has its test\"><failure message=\"{}\"/></testcase>\n", escape(problem))));
        xml += "</testsuite>\n";
    }
    xml + "</testsuites>\n"
}
