//! A run's tests one at a time, in whatever order a test harness asks for them.

use super::baseline::Baseline;
use super::check::Bench;
use super::examiner::{Examiner, Options};
use super::parts::{Earlier, Part, Selection};
use super::tester::run_tests;
use crate::build::Audience;
use crate::error::{Error, Result};
use crate::model::Sanitize;
use crate::ops::commands::{Commands, path_flag};
use crate::ops::project::Project;
use crate::ops::referee::{Checkers, Referee};
use crate::results::Outcome;
use crate::suite::Suite;
use crate::text;
use crate::trial::Trial;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub struct Entry {
    pub name: String,
    pub run: Box<dyn FnOnce() -> Result<Outcome> + Send>,
}

/// A harness keeps its tests for as long as the process lives, so all that they share is leaked.
pub fn leak<T>(value: T) -> &'static T {
    Box::leak(value.into())
}

/// Nothing is built until a test is run, so listing them is quick.
pub fn entries(
    project: &'static Project<'_>,
    words: &'static [String],
    programs: &'static [PathBuf],
    baseline: Option<&Path>,
    sanitize: bool,
) -> Result<Vec<Entry>> {
    if programs.len() > 1 {
        return Err(Error::Usage("a test harness takes one --program".into()));
    }
    let (mut suites, words) = project.select(words)?;
    for suite in suites.iter_mut().filter(|_| sanitize) {
        suite.recipe.sanitize = suite.recipe.sanitize.max(Sanitize::Errors);
    }
    let baseline = leak(baseline.map(|path| Baseline::read(path, false)).transpose()?).as_ref();
    let mut entries = Vec::new();
    for suite in leak(suites) {
        let shared = leak(OnceLock::new());
        for test in suite.select(words)? {
            let (id, name) = (test.identity.id, &test.identity.name);
            let id =
                if test.identity.is_from_corpus { String::new() } else { format!("{id:03}::") };
            let run = move || {
                let examiner = shared
                    .get_or_init(|| examiner(project, suite, programs, baseline))
                    .as_ref()
                    .map_err(Error::clone)?;
                run_tests(examiner, &[test], |_| Ok(()))?
                    .result
                    .tests
                    .pop()
                    .ok_or_else(|| Error::machine("the test was interrupted"))
            };
            entries.push(Entry {
                name: text::visible(format!("{}::{id}{name}", suite.name)),
                run: Box::new(run),
            });
        }
    }
    Ok(entries)
}

fn examiner(
    project: &'static Project<'_>,
    suite: &'static Suite,
    programs: &'static [PathBuf],
    baseline: Option<&Baseline>,
) -> Result<Examiner<'static>> {
    let selection = Selection {
        suites: std::slice::from_ref(suite),
        words: &[],
        programs,
        shard: None,
        earlier: Earlier::default(),
        needs_every_suite: true,
        audience: Audience::Author,
    };
    let Part { workshop, program, given, .. } = &leak(selection.parts(project)?).parts[0];
    let executor = leak(project.executor(suite, &[])?);
    let bench = Bench {
        suite,
        trial: leak(Trial::new(workshop, program, executor)),
        referee: leak(Referee::new(leak(Checkers::open(project, suite, executor)?))),
        goldens: leak(project.goldens(suite)?),
        counts: false,
    };
    Ok(Examiner {
        bench,
        root: &project.root,
        commands: leak(Commands {
            run_flags: path_flag("--program", *given),
            ..project.commands.clone()
        }),
        known: leak(baseline.map(|baseline| baseline.known(suite).ids).unwrap_or_default()),
        options: Options {
            jobs: 1,
            in_full: true,
            writes_pending: !project.root.is_builtin,
            ..Options::default()
        },
    })
}
