//! Marks a folder of submissions.

mod choose;
mod export;
mod names;
mod note;
mod roster;

pub use export::{Submission, discover};
pub use roster::Roster;

use crate::build::{Builder, Compiler, Program};
use crate::error::{AtPath, Error, Result};
use crate::exec::{self, Executor};
use crate::explain::Explanation;
use crate::files::{self, Digest};
use crate::golden::Goldens;
use crate::parallel::lock;
use crate::results::{Failure, FailureKind, Outcome, Row, SuiteResult};
use crate::run::{self, Commands, Options, Tester};
use crate::suite::{Root, Suite, Test};
use crate::text;
use choose::Chosen;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;

pub struct Marker<'a> {
    root: &'a Root,
    suite: &'a Suite,
    goldens: Goldens,
    executor: &'a Executor,
    commands: Commands,
    /// Holds a file for each finished submission, which is what makes marking resumable.
    progress: PathBuf,
    /// Changes with the suite or any of its goldens.
    pub suite_digest: String,
    compilers: Mutex<HashMap<String, String>>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    fingerprint: String,
    result: SuiteResult,
}

pub struct Marked {
    pub row: Row,
    pub result: SuiteResult,
    pub was_reused: bool,
}

impl<'a> Marker<'a> {
    /// Refuses a suite with an unusable golden, which would cost every student a test.
    pub fn new(
        root: &'a Root,
        suite: &'a Suite,
        executor: &'a Executor,
        commands: &Commands,
        progress: PathBuf,
    ) -> Result<Self> {
        let goldens = Goldens::open(root.golden().join(&suite.name));
        let mut digest = Digest::default();
        digest.add(format!("{suite:?}").replace(&root.path.display().to_string(), ""));
        for test in suite.select(&[])? {
            let expected =
                run::expected(&goldens, test, &suite.case(test)).map_err(|unusable| {
                    let (_, problem) =
                        goldens.describe(test.id, &unusable, |path| root.relative(path));
                    let mend = if goldens.is_reviewable(test.id, suite.reference.is_some()) {
                        "review"
                    } else {
                        "record"
                    };
                    Error::Usage(format!(
                        "{problem}; nothing is marked until it is mended: {}",
                        commands.subcommand(mend, &suite.name, "")
                    ))
                })?;
            digest.add(expected.body());
        }
        // Feedback goes to a student, who has neither this root nor this path to the program.
        let commands =
            Commands { runner: "dryrun".into(), shared_flags: String::new(), program: None };
        Ok(Self {
            root,
            suite,
            goldens,
            executor,
            commands,
            progress,
            suite_digest: digest.finish(),
            compilers: Mutex::default(),
        })
    }

    pub fn mark(&self, submission: &Submission) -> Result<Marked> {
        let chosen = choose::choose(submission, self.suite);
        let mut fingerprint = self.fingerprint(&chosen)?;
        let stored =
            self.stored(&submission.name).ok().filter(|stored| stored.fingerprint == fingerprint);
        let was_reused = stored.is_some();
        let result = match stored {
            Some(stored) => stored.result,
            None => {
                let result =
                    match chosen.map_err(Error::Program).and_then(|chosen| self.test(&chosen)) {
                        Ok(result) => result,
                        Err(Error::Program(problem)) => self.untested(&problem),
                        // Possible only without a sandbox, or if the machine is in trouble.
                        Err(error @ Error::Supervisor(_)) if exec::interrupted().is_none() => {
                            fingerprint.clear();
                            self.untested(&format!("not marked, and will be tried again: {error}"))
                        }
                        Err(error) => return Err(error),
                    };
                let (stored, path) =
                    (Stored { fingerprint, result }, self.stored_path(&submission.name));
                files::write_with(&path, |output| {
                    serde_json::to_writer(output, &stored).at(&path)
                })?;
                stored.result
            }
        };
        let row = Row {
            submission: submission.name.clone(),
            passed: result.passed(),
            failed: result.failures().count(),
            automarks: result.automarks(),
            note: note::note(&result, submission.is_late),
            other: Vec::new(),
            days_late: None,
            total: None,
        };
        Ok(Marked { row, result, was_reused })
    }

    /// The result of a submission that [`Self::mark`] has finished.
    pub fn result_of(&self, row: &Row) -> Result<SuiteResult> {
        self.stored(&row.submission).map(|stored| stored.result)
    }

    fn stored_path(&self, name: &str) -> PathBuf {
        self.progress.join(Digest::default().add(name).finish() + ".json")
    }

    fn stored(&self, name: &str) -> Result<Stored> {
        let path = self.stored_path(name);
        serde_json::from_slice(&files::read(&path, u64::MAX)?).at(&path)
    }

    fn fingerprint(&self, chosen: &std::result::Result<Chosen, String>) -> Result<String> {
        let mut digest = Digest::default();
        digest.add(env!("CARGO_PKG_VERSION")).add(&self.suite_digest);
        let chosen = match chosen {
            Ok(chosen) => chosen,
            Err(problem) => return Ok(digest.add(problem).finish()),
        };
        for (name, path) in [(&chosen.name, &chosen.path)].into_iter().chain(&chosen.headers) {
            digest.add(name).add(files::read(path, 256 * files::MIB).unwrap_or_default());
            digest.add(format!(
                "{:?}",
                path.metadata().map(|found| (found.len(), found.permissions())).ok()
            ));
        }
        if Program::is_built_from(&chosen.name, self.suite) {
            let mut compilers = lock(&self.compilers);
            if !compilers.contains_key(&chosen.name) {
                compilers.insert(
                    chosen.name.clone(),
                    Compiler::find(self.suite, &chosen.name, self.executor)?
                        .identity(self.executor)?,
                );
            }
            digest.add(&compilers[&chosen.name]);
        }
        Ok(digest.add(format!("{:?}", self.executor.gaps())).finish())
    }

    fn test(&self, chosen: &Chosen) -> Result<SuiteResult> {
        let header = |name: &str| chosen.headers.get(name).cloned();
        let program =
            Program::open_as(&chosen.path, &chosen.name, chosen.name.clone(), header, self.suite)?;
        let executor = self.executor.sibling();
        let builder = Builder::new(self.suite, &program, &executor)?;
        let options = Options { jobs: 1, bounds_hangs: true, ..Options::default() };
        let tests: Vec<&Test> = self.suite.tests.iter().collect();
        Tester {
            root: self.root,
            builder: &builder,
            goldens: &self.goldens,
            commands: &self.commands,
            options,
        }
        .run(&tests, |_| Ok(()))
    }

    fn untested(&self, problem: &str) -> SuiteResult {
        let failure =
            Failure::new(FailureKind::Build, Explanation::plain("not run", text::visible(problem)));
        SuiteResult {
            suite: text::visible(&self.suite.name),
            program: self.suite.program.clone(),
            scheme: self.suite.scheme.clone(),
            weight: self.suite.tests.iter().map(|test| test.weight).sum(),
            notes: Vec::new(),
            tests: self
                .suite
                .tests
                .iter()
                .map(|test| Outcome::of(self.root, test, Some(failure.clone()), 0.0))
                .collect(),
        }
    }
}
