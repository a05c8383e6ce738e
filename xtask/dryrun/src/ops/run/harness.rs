//! A run's tests one at a time, in whatever order a test harness asks for them.

use super::baseline::Baseline;
use super::schedule::run_tests;
use super::tester::{Options, Tester};
use crate::error::{Error, Result};
use crate::project::{Commands, Project, path_flag};
use crate::results::Outcome;
use crate::submission::Audience;
use crate::suite::Suite;
use crate::text;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub struct HarnessTest {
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
) -> Result<Vec<HarnessTest>> {
    if programs.len() > 1 {
        return Err(Error::Usage("a test harness takes one --program".into()));
    }
    let (mut suites, words) = project.select(words)?;
    if sanitize {
        suites.iter_mut().for_each(Suite::sanitize);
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
                let tester = shared
                    .get_or_init(|| tester(project, suite, programs, baseline))
                    .as_ref()
                    .map_err(Error::clone)?;
                run_tests(tester, &[test], |_, _| Ok(()))?
                    .result
                    .tests
                    .pop()
                    .ok_or_else(|| Error::machine("the test was interrupted"))
            };
            entries.push(HarnessTest {
                name: text::visible(format!("{}::{id}{name}", suite.name)),
                run: Box::new(run),
            });
        }
    }
    Ok(entries)
}

fn tester(
    project: &'static Project<'_>,
    suite: &'static Suite,
    programs: &'static [PathBuf],
    baseline: Option<&Baseline>,
) -> Result<Tester<'static>> {
    let (engine, given) = (project.engine(suite, &[])?, programs.first().map(PathBuf::as_path));
    let program = project.program(suite, engine.opener(), given, Audience::Author)?;
    Ok(Tester {
        session: leak(engine.session(program)),
        key: leak(project.answer_key(suite)?),
        commands: leak(Commands {
            run_flags: path_flag("--program", given),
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
