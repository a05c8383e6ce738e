//! `dryrun strength`.

use super::hunt;
use super::output::{Output, Status};
use crate::error::Result;
use crate::project::Project;
use crate::report::kinds::STRENGTH_JSON;
use crate::search::strength::{self, Progress, Request};
use crate::search::{Saved, save};
use crate::{guard, report, text};

pub fn strength(project: &Project<'_>, request: &Request, output: &Output) -> Result<Status> {
    if let Some(path) = &request.json {
        let (suite, reference) = (project.load(&request.suite)?, request.reference.as_deref());
        let output = guard::Output { flag: "--json", path, holds: STRENGTH_JSON };
        let inputs = Vec::from_iter(reference.map(|path| ("the reference", path)));
        guard::check_outputs(&[output], &inputs, |path| suite.is_made_from(path))?;
    }
    let (strength, tests) = strength::measure(project, request, |progress| match progress {
        Progress::Starting { reference, mistakes, tests, seed } => output.line(format!(
            "Planting {} in {reference}, against {}, with seed {seed}",
            text::count(mistakes, "mistake"),
            text::count(tests, "test")
        )),
        Progress::Tried { done, total } => {
            output
                .progress_or_log("planting", done, total, || format!("{done} of {total} mistakes"));
            Ok(())
        }
    })?;
    output.end_progress();
    output.lines(report::strength::lines(&strength))?;
    request.json.iter().try_for_each(|path| {
        guard::write(path, STRENGTH_JSON, report::strength::json(&strength))
    })?;
    if tests.is_empty() {
        return Ok(Status::of(strength.holes().count() == 0));
    }
    let saved = save(project, &request.suite, request.reference.as_deref(), &tests)?;
    hunt::show_saved(&saved, &tests, output)?;
    Ok(Status::of(!saved.iter().any(|one| matches!(one, Saved::Refused { .. }))))
}
