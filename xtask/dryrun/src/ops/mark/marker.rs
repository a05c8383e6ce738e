//! Marks one submission, or finds that it has been marked already.

use super::cache::{Cache, Marked};
use super::choose::{self, Chosen};
use super::export::Submission;
use crate::build::{Compiler, Program};
use crate::digest::Digest;
use crate::error::{self, AtPath, Error, Result};
use crate::exec::Executor;
use crate::golden::Goldens;
use crate::model::{BuildFault, Fault, Verdict};
use crate::ops::commands::Commands;
use crate::ops::project::Project;
use crate::ops::run::{self, Checker, Options, Tested};
use crate::parallel::lock;
use crate::results::SuiteResult;
use crate::suite::{Root, Suite};
use crate::trial::Trial;
use crate::{explain, files, text};
use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::sync::Mutex;

/// Raised whenever a release would mark the same files differently.
const RULES_OF_MARKING: u8 = 2;

pub struct Marker<'a> {
    root: &'a Root,
    suite: &'a Suite,
    cache: &'a Cache,
    goldens: Goldens,
    /// Changes with the suite or any of its goldens.
    pub suite_digest: String,
    compilers: Mutex<HashMap<String, Result<String>>>,
}

impl<'a> Marker<'a> {
    /// Refuses a suite with an unusable golden, which would cost every student a test.
    pub fn new(project: &'a Project<'_>, suite: &'a Suite, cache: &'a Cache) -> Result<Self> {
        let goldens = project.goldens(suite)?;
        let mut digest = suite.fingerprint(&project.root)?;
        for test in suite.select(&[])? {
            let expected =
                run::expectation(&goldens, test, &suite.case(test))?.map_err(|problem| {
                    let command =
                        if goldens.is_reviewable(test.identity.id) { "review" } else { "record" };
                    Error::suite(format!(
                        "{}; nothing is marked until it is mended: {}",
                        explain::golden_summary(&problem),
                        project.commands.subcommand(command, &suite.name, "")
                    ))
                })?;
            digest.add_fields(&expected);
        }
        Ok(Self {
            root: &project.root,
            suite,
            cache,
            goldens,
            suite_digest: digest.finish(),
            compilers: Mutex::default(),
        })
    }

    /// Also says whether the result was reused. An error is never the student's, and is not kept.
    pub fn mark(&self, submission: &Submission, executor: &Executor) -> Result<(Marked, bool)> {
        let chosen = choose::choose(submission, &self.suite.recipe)?;
        let fingerprint = self.fingerprint(&chosen, executor)?;
        if let Some(cached) =
            self.cache.get(&submission.name).ok().filter(|cached| cached.fingerprint == fingerprint)
        {
            return Ok((cached, true));
        }
        let opened = match chosen {
            Ok(Chosen { path, name, headers }) => {
                let header = |name: &str| headers.get(name).cloned();
                Program::open_as(&path, &name, name.clone(), header, &self.suite.recipe)?
            }
            Err(fault) => Err(fault),
        };
        let Tested { result, faults } = match opened {
            Ok(program) => self.test(&program, &executor.sibling())?,
            Err(fault) => self.untested(fault),
        };
        let marked = Marked { fingerprint, note: explain::note(&result, &faults), result };
        self.cache.put(&submission.name, &marked)?;
        Ok((marked, false))
    }

    fn fingerprint(
        &self,
        chosen: &std::result::Result<Chosen, BuildFault>,
        executor: &Executor,
    ) -> Result<String> {
        let mut digest = Digest::default();
        digest.add(env!("CARGO_PKG_VERSION")).add([RULES_OF_MARKING]).add(&self.suite_digest);
        let chosen = match chosen {
            Ok(chosen) => chosen,
            Err(fault) => return Ok(digest.add_fields(fault).finish()),
        };
        for (name, path) in [(&chosen.name, &chosen.path)].into_iter().chain(&chosen.headers) {
            let contents = match files::read(path, 256 * files::MIB) {
                Err(error) if error::is_about_the_file(&error) => Vec::new(),
                read => read.at(path)?,
            };
            let found = path.metadata().at(path)?;
            digest.add(name).add(contents).add_fields(&(found.len(), found.mode()));
        }
        if Program::is_built_from(&chosen.name, &self.suite.recipe) {
            let identity =
                || Compiler::find(&self.suite.recipe, &chosen.name, executor)?.identity();
            digest.add(
                lock(&self.compilers)
                    .entry(chosen.name.clone())
                    .or_insert_with(identity)
                    .clone()?,
            );
        }
        Ok(digest.add_fields(&executor.missing()).finish())
    }

    fn test(&self, program: &Program, executor: &Executor) -> Result<Tested> {
        let checker = Checker {
            root: self.root,
            suite: self.suite,
            trial: &Trial::new(&self.suite.recipe, program, executor)?,
            goldens: &self.goldens,
            // Feedback goes to a student, who has neither this root nor this path to the program.
            commands: &Commands {
                runner: "dryrun".into(),
                shared_flags: String::new(),
                program: None,
            },
            options: Options { jobs: 1, counts: true, bounds_hangs: true, ..Options::default() },
        };
        run::run_tests(&checker, &Vec::from_iter(&self.suite.tests), |checked| {
            match &checked.verdict {
                Verdict::Unjudged(problem) => Err(Error::suite(explain::golden_summary(problem))),
                _ => Ok(()),
            }
        })
    }

    fn untested(&self, fault: BuildFault) -> Tested {
        let failure = explain::build_failure(&fault, false);
        let tests = self
            .suite
            .tests
            .iter()
            .map(|test| run::outcome(self.root, &test.identity, Some(failure.clone()), 0.0));
        Tested {
            result: SuiteResult { tests: tests.collect(), ..empty_result(self.suite) },
            faults: vec![Some(Fault::from(fault)); self.suite.tests.len()],
        }
    }
}

pub fn empty_result(suite: &Suite) -> SuiteResult {
    SuiteResult {
        suite: text::visible(&suite.name),
        program: text::visible(&suite.recipe.program),
        scheme: suite.scheme.clone(),
        weight: suite.tests.iter().map(|test| test.identity.weight).sum(),
        notes: Vec::new(),
        tests: Vec::new(),
    }
}
