//! `--junit`.

use super::console::Console;
use super::markup::escape;
use crate::results::Run;

pub fn render(run: &Run) -> String {
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml += &format!(
        "<testsuites name=\"dryrun\" tests=\"{}\" failures=\"{}\">\n",
        run.passed + run.failed,
        run.failed
    );
    for result in &run.suites {
        let (suite, tests, failures) =
            (escape(&result.suite), result.tests.len(), result.failures().count());
        let seconds: f64 = result.tests.iter().map(|test| test.seconds).sum();
        xml += &format!(
            "<testsuite name=\"{suite}\" tests=\"{tests}\" failures=\"{failures}\" errors=\"0\" time=\"{:.3}\">\n",
            seconds.abs()
        );
        for test in &result.tests {
            let (name, file, line, seconds) =
                (escape(&test.title()), escape(&test.file), test.line, test.seconds);
            xml += &format!(
                "<testcase classname=\"{suite}\" name=\"{name}\" file=\"{file}\" line=\"{line}\" time=\"{seconds:.3}\">"
            );
            if let Some(failure) = &test.failure {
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
        xml += "</testsuite>\n";
    }
    xml + "</testsuites>\n"
}
