//! Gradescope's results.json.

use super::console::Console;
use super::kinds;
use crate::error::Result;
use crate::guard;
use crate::results::{FailureKind, Run, SuiteResult};
use crate::text;
use serde_json::{Value, json};
use std::path::Path;

pub fn render(run: &Run) -> String {
    let mut failures = run.tests().filter_map(|test| test.failure.as_ref());
    let unjudged = [FailureKind::Golden, FailureKind::Sandbox];
    if let Some(failure) = failures.find(|failure| unjudged.contains(&failure.kind)) {
        return render_error(&failure.summary, None);
    }
    if let Some(test) = run.tests().find(|test| test.is_skipped) {
        return render_error(&format!("{} was skipped, and so cannot count", test.file), None);
    }
    // Students see this at once, so it tells nothing of how the hidden tests went.
    let shown = without_hidden_tests(run);
    let (hidden, is_a_lab) = (run.tests().filter(|test| test.hidden).count(), run.lab.is_some());
    let mut lines = vec![shown.total()];
    if hidden > 0 {
        let hidden = text::count(hidden, "hidden test");
        lines.push(format!("{hidden} will be shown when grades are published"));
    }
    if is_a_lab {
        lines.extend(Console::PLAIN.parts(&shown.suites, hidden == 0));
    }
    let (mut tests, mut account) = (Vec::new(), Vec::new());
    for (at, (result, shown)) in run.suites.iter().zip(&shown.suites).enumerate() {
        let mut own_account = result.how_the_mark_came_about();
        if is_a_lab {
            lines.extend(shown.notes.iter().map(|note| format!("{}: {note}", shown.suite)));
            if let Some(first_topic) = own_account.get_mut(1) {
                first_topic.insert_str(0, &format!("Part {}:\n", result.suite));
            }
        } else if shown.never_built() {
            lines.push(
                "The program could not be built, so no test was run. Each test says why.".into(),
            );
            lines.extend(shown.notes.clone());
        } else {
            lines.extend(Console::PLAIN.scoreboard(shown));
            lines.extend(shown.notes.clone());
        }
        lines.extend(Console::PLAIN.warnings(&shown.warnings));
        tests.extend(tests_of(result, shown, is_a_lab.then_some(at + 1)));
        account.extend(own_account);
    }
    match &account[..] {
        [title, rest @ ..] if hidden > 0 => tests.push(json!({
            "name": title.trim_end_matches(':'),
            "output": rest.join("\n"),
            "output_format": "text",
            "visibility": "after_published",
        })),
        _ => lines.extend(account),
    }
    // The top-level score wins over the tests' sum, which knows nothing of the curve.
    document(Some(run.automarks()), &lines.join("\n"), tests)
}

/// What stands in the file until the run is over.
pub fn write_unfinished(path: &Path) -> Result<()> {
    write_error(path, "the runner was stopped before it finished", None)
}

pub fn write_error(path: &Path, problem: &str, score: Option<f64>) -> Result<()> {
    guard::write(path, kinds::GRADESCOPE, render_error(problem, score))
}

/// Half a run gives no score, but the student can still learn what was so slow.
pub fn write_interrupted(path: &Path, run: &Run) -> Result<()> {
    let mut lines = vec![format!(
        "The time for grading ran out with {} not run, so there is no score. So far:",
        text::count(run.not_run, "test")
    )];
    for result in &without_hidden_tests(run).suites {
        lines.extend(result.failures().map(|(test, _)| Console::PLAIN.test_line(test)));
        lines.extend(Console::PLAIN.suite(result));
    }
    guard::write(path, kinds::GRADESCOPE, document(None, &lines.join("\n"), Vec::new()))
}

fn without_hidden_tests(run: &Run) -> Run {
    let mut shown = run.suites.clone();
    shown.iter_mut().for_each(|result| result.tests.retain(|test| !test.hidden));
    Run::empty(run.shard, String::new(), None).with(shown)
}

/// For when there is no run to report. Trouble that is not the student's has no `score`.
fn render_error(problem: &str, score: Option<f64>) -> String {
    document(score, &format!("The tests could not be run: {problem}"), Vec::new())
}

fn document(score: Option<f64>, output: &str, tests: Vec<Value>) -> String {
    let document = json!({ "score": score, "output": output, "output_format": "text", "stdout_visibility": "hidden", "tests": tests });
    format!("{document:#}\n")
}

/// What a `shown` test earns is worked out without the hidden ones, of which it must tell nothing.
/// In a lab, `part` counts from 1.
fn tests_of(result: &SuiteResult, shown: &SuiteResult, part: Option<usize>) -> Vec<Value> {
    let marks = |weight: f64| match result.weight > 0.0 {
        true => (result.scheme.out_of * weight / result.weight * 1e4).round() / 1e4,
        false => 0.0,
    };
    let mut of_shown = shown.earnings().map(|(_, earned)| earned);
    let tests = result.earnings().map(|(test, earned)| {
        let earned = if test.hidden { earned } else { of_shown.next().unwrap_or(earned) };
        let explained = test.failure.as_ref().and_then(|failure| match test.hidden {
            true => failure.hint.as_ref().map(|hint| format!("Hint: {hint}")),
            false => Some(Console::PLAIN.explanation(failure).join("\n")),
        });
        json!({
            "name": part.map_or(String::new(), |_| format!("{}: ", result.suite)) + test.shown_name(),
            "number": part.map_or(String::new(), |part| format!("{part}.")) + &test.id.to_string(),
            "score": marks(earned),
            "max_score": marks(test.weight),
            "status": if test.failure.is_none() { "passed" } else { "failed" },
            "output": explained.unwrap_or_default(),
            "output_format": "text",
            "visibility": if test.hidden { "after_published" } else { "visible" },
        })
    });
    tests.collect()
}
