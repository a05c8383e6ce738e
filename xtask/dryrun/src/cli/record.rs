//! `dryrun record`.

use super::output::{Output, Status};
use crate::error::Result;
use crate::ops::record::{self, Change, RecordSummary, Recorded, Request};
use crate::project::Project;
use crate::{results, suite, text};

/// Further changed goldens are only named; git shows the rest.
const MOST_DIFFS: usize = 3;

pub fn record(project: &Project<'_>, request: &Request, output: &Output) -> Result<Status> {
    project.root.check_name(&request.suite)?;
    let is_whole = request.reference.is_none() && request.tests.is_empty();
    if !suite::is_a_lab(&project.root, &request.suite)? || !is_whole {
        return record_one(project, request, output);
    }
    let mut all_went_well = true;
    let parts = project.assignment(&request.suite)?.suites;
    for part in parts.into_iter().filter(|part| part.recipe.reference.is_some()) {
        let request =
            Request { suite: part.name, tests: Vec::new(), reference: None, check: request.check };
        all_went_well &= matches!(record_one(project, &request, output)?, Status::Success);
    }
    Ok(Status::of(all_went_well))
}

fn record_one(project: &Project<'_>, request: &Request, output: &Output) -> Result<Status> {
    let [doing, new_word, changed_word] = if request.check {
        ["Checking", "missing or damaged", "different"]
    } else {
        ["Recording", "new", "changed"]
    };
    let RecordSummary { tests: all, notes } = record::record(project, request, |reference| {
        output.line(format!("{doing} suite {} from {reference}", text::visible(&request.suite)))
    })?;
    let (mut new, mut changed, mut refused) = (0, 0, 0);
    for one in &all {
        let (words, detail) = match &one.change {
            Change::Unchanged => continue,
            Change::New => {
                new += 1;
                (format!("{new_word}: {}", one.file), remarks(one))
            }
            Change::Changed { diff } => {
                changed += 1;
                let diff =
                    if changed <= MOST_DIFFS { output.console.diff(diff) } else { Vec::new() };
                (format!("{changed_word}: {}", one.file), [diff, remarks(one)].concat())
            }
            Change::Refused { why, stderr } => {
                refused += 1;
                (format!("refused: {why}"), stderr.clone())
            }
        };
        output.line(format!("{} - {words}", results::title(&one.test)))?;
        output.lines(detail.iter().map(|line| format!("  {line}")))?;
    }
    output.lines(notes.iter().map(|note| format!("Note: {note}")))?;
    let unchanged = all.len() - new - changed - refused;
    output.line(format!(
        "{new} {new_word}, {changed} {changed_word}, {unchanged} unchanged, {refused} refused"
    ))?;
    Ok(Status::of(refused == 0 && (!request.check || new + changed == 0)))
}

/// What in a new golden may be a broken reference and not the right answer.
fn remarks(recorded: &Recorded) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some((status, stderr)) = &recorded.complaint {
        lines.push(format!(
            "check this one: the reference exited with status {status}, and said on stderr"
        ));
        lines.extend(stderr.iter().map(|line| format!("  {line}")));
    }
    for name in &recorded.unwritten {
        lines.push(format!("the reference did not write {}", text::visible(name)));
    }
    lines
}
