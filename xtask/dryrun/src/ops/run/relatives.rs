//! Notices when a program was written for another variant of the suite.

use crate::error::Result;
use crate::model::Verdict;
use crate::project::Project;
use crate::results::{FailureKind, Outcome, SuiteResult};
use crate::submission::Audience;
use crate::suite::{self, Suite, Test};
use crate::{parallel, text};
use std::path::Path;

/// How many failed tests are tried from the start of the suite, and as many again across it.
const SAMPLE: usize = 12;

pub struct Fit {
    pub suite: String,
    pub passed: usize,
    pub tried: usize,
}

/// If most tests failed, the related suite that passes most of a sample of those, and at least a
/// quarter: even a half-finished program passes the first few.
pub fn better_fit(
    project: &Project<'_>,
    suite: &Suite,
    program: &Path,
    result: &SuiteResult,
) -> Option<Fit> {
    let is_wrong = |test: &&Outcome| {
        test.failure
            .as_ref()
            .is_some_and(|one| matches!(one.kind, FailureKind::Output | FailureKind::Exit))
    };
    let wrong: Vec<&Outcome> = result.tests.iter().filter(is_wrong).collect();
    if 2 * wrong.len() <= result.tests.len() {
        return None;
    }
    // A relative that is broken must not spoil this run.
    let names = suite::relatives(&project.root, suite).ok()?;
    let fits = names.iter().filter_map(|name| try_on(project, name, program, &wrong).ok());
    fits.filter(|fit| fit.passed > 0 && 4 * fit.passed >= fit.tried).max_by_key(|fit| fit.passed)
}

fn try_on(project: &Project<'_>, name: &str, program: &Path, wrong: &[&Outcome]) -> Result<Fit> {
    let suite = project.load(name)?;
    // Each other `define` would cost a build.
    let is_shared = |test: &&Test| {
        let found = wrong.binary_search_by_key(&test.identity.id, |one| one.id);
        found.is_ok_and(|at| wrong[at].name == text::visible(&test.identity.name))
            && !test.identity.hidden
            && suite.define_of(test) == suite.recipe.usual_define
    };
    let shared: Vec<&Test> = suite.tests.iter().filter(is_shared).collect();
    let (first, rest) = shared.split_at(SAMPLE.min(shared.len()));
    let sample = Vec::from_iter(first.iter().chain(rest.iter().step_by(rest.len() / SAMPLE + 1)));

    let (engine, key) = (project.engine(&suite, &[])?, project.answer_key(&suite)?);
    let program = project.program(&suite, engine.opener(), Some(program), Audience::Author)?;
    let session = engine.session(program);
    let verdicts =
        parallel::map(&sample, project.jobs, |test| Ok(key.check(&session, test)?.verdict))?;
    let passed = verdicts.iter().filter(|&verdict| *verdict == Verdict::Passed).count();
    Ok(Fit { suite: suite.name.clone(), passed, tried: sample.len() })
}
