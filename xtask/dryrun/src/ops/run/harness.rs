//! A run's tests one at a time, in whatever order a test harness asks for them.

use super::baseline::Baseline;
use super::request::Request;
use super::schedule::run_tests;
use super::tester::{Options, Tester};
use crate::error::{Error, Result};
use crate::ops::orphans::Orphans;
use crate::project::{Project, Selected};
use crate::results::Outcome;
use crate::submission::Audience;
use crate::suite::Suite;
use crate::text;
use std::path::PathBuf;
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
    request: &'static Request,
) -> Result<Vec<HarnessTest>> {
    let Request { programs, baseline, sanitize, .. } = request;
    if programs.len() > 1 {
        return Err(Error::Usage("a test harness takes one --program".into()));
    }
    let Selected { mut suites, words, .. } = project.select(&request.selection)?;
    if *sanitize {
        suites.iter_mut().for_each(Suite::sanitize);
    }
    let baseline =
        leak(baseline.as_ref().map(|path| Baseline::read(path, false)).transpose()?).as_ref();
    let mut entries = Vec::new();
    for suite in leak(suites) {
        let shared = leak(OnceLock::new());
        for test in suite.select(&words)? {
            let (id, name) = (test.identity.id, &test.identity.name);
            let id = if test.identity.has_id { format!("{id:03}::") } else { String::new() };
            let run = move || {
                let tester = shared.get_or_init(|| tester(project, suite, request, baseline));
                let tester = tester.as_ref().map_err(Error::clone)?;
                let outcome = run_tests(tester, &[test], |_, _| Ok(()))?.result.tests.pop();
                outcome.ok_or_else(|| Error::machine("the test was interrupted"))
            };
            let name = text::visible(format!("{}::{id}{name}", suite.name));
            entries.push(HarnessTest { name, run: Box::new(run) });
        }
        let orphans =
            Orphans::of(suite, &project.answer_key(suite)?.goldens).problem(&project.commands);
        entries.extend(orphans.filter(|_| words.is_empty()).map(|problem| HarnessTest {
            name: text::visible(format!("{}::every golden has its test", suite.name)),
            run: Box::new(|| Err(Error::suite(problem))),
        }));
    }
    Ok(entries)
}

fn tester(
    project: &'static Project<'_>,
    suite: &'static Suite,
    request: &'static Request,
    baseline: Option<&Baseline>,
) -> Result<Tester<'static>> {
    let (engine, given) =
        (project.engine(suite, &[])?, request.programs.first().map(PathBuf::as_path));
    let program = project.program(suite, engine.opener(), given, Audience::Author)?;
    Ok(Tester {
        session: leak(engine.session(program)),
        key: leak(project.answer_key(suite)?),
        commands: leak(request.commands(project, given)),
        known: leak(baseline.map(|baseline| baseline.known(suite).ids).unwrap_or_default()),
        options: Options {
            jobs: 1,
            repeat: request.repeat,
            in_full: true,
            writes_pending: !project.root.is_builtin,
            ..Options::default()
        },
    })
}
