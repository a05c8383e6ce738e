//! GitHub Actions: annotations, the step summary, and keeping output from being obeyed.

use super::console::Console;
use super::markdown;
use crate::error::{AtPath, Result};
use crate::results::{Outcome, Run};
use std::io::Write;
use std::path::{Path, PathBuf};

/// A step shows this many errors, and cuts each at 4,096 characters.
const MOST_ANNOTATIONS: usize = 10;
const LONGEST_MESSAGE: usize = 3500;

/// Nearly every CI service sets `CI`.
pub fn is_in_any_ci() -> bool {
    is_active()
        || std::env::var("CI")
            .is_ok_and(|value| !["", "0", "false"].contains(&&*value.to_lowercase()))
}

pub fn is_active() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// Actions obeys `::` after leading spaces, and `##[` anywhere.
pub fn defuse(line: &str) -> String {
    let line = line.replace("##[", "##\\x5b");
    if line.trim_start().starts_with("::") { line.replacen("::", "\\x3a:", 1) } else { line }
}

/// `root` is where the results' file names start from.
pub fn annotations(run: &Run, root: Option<&Path>) -> Vec<String> {
    let workspace = std::env::var_os("GITHUB_WORKSPACE")
        .map_or_else(std::env::current_dir, std::fs::canonicalize)
        .unwrap_or_default();
    let annotation = |(suite, test): (&str, &Outcome)| {
        let location = test.failure.as_ref().and_then(|failure| failure.location.as_ref());
        let own = location.and_then(|location| {
            let whole = std::path::absolute(location.path.as_ref()?).ok()?;
            Some((whole.strip_prefix(&workspace).ok()?.to_owned(), location.line))
        });
        let whole = root.unwrap_or(Path::new("")).join(&test.file);
        let of_test = whole.strip_prefix(&workspace).unwrap_or(test.file.as_ref());
        let (file, line) = own.unwrap_or((of_test.into(), test.line));
        let file = property(&file.to_string_lossy());
        let title = property(&crate::text::shorten(&format!("{suite}: {}", test.title()), 100));
        format!("::error file={file},line={line},title={title}::{}", message(test))
    };
    let (mut first_of_a_cause, mut repetitions, mut fixed) = (Vec::new(), Vec::new(), Vec::new());
    for result in &run.suites {
        let examples: Vec<u32> = result.causes().iter().map(|cause| cause.example.id).collect();
        for test in result.tests.iter().filter(|test| test.fails_the_run()) {
            let list = match test.failure {
                Some(_) if examples.contains(&test.id) => &mut first_of_a_cause,
                Some(_) => &mut repetitions,
                None => &mut fixed,
            };
            list.push((&*result.suite, test));
        }
    }
    // Only a few are shown, so one of each cause goes first.
    let all = [first_of_a_cause, repetitions, fixed].concat();
    all.into_iter().take(MOST_ANNOTATIONS).map(annotation).collect()
}

fn message(test: &Outcome) -> String {
    let Some(failure) = &test.failure else {
        return "This passes now; take it out of the baseline with --update-baseline".into();
    };
    let mut message = String::new();
    for line in Console::PLAIN.explanation(failure) {
        let line = data(&line) + "%0A";
        if message.len() + line.len() > LONGEST_MESSAGE {
            break;
        }
        message += &line;
    }
    message.trim_end_matches("%0A").into()
}

fn data(text: &str) -> String {
    defuse(text).replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// Earlier commands of the step share the file, and its limit.
pub fn append_summary(run: &Run) -> Result<()> {
    let path = PathBuf::from(std::env::var_os("GITHUB_STEP_SUMMARY").unwrap_or_default());
    if path.as_os_str().is_empty() {
        return Ok(());
    }
    let mut file = std::fs::File::options().append(true).create(true).open(&path).at(&path)?;
    let room = markdown::MOST_BYTES.saturating_sub(file.metadata().at(&path)?.len() as usize + 1);
    let summary = markdown::render(run, room) + if room > 0 { "\n" } else { "" };
    file.write_all(summary.as_bytes()).at(&path)
}
