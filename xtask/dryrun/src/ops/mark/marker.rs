//! Marks one submission, or finds that it has been marked already.

use super::cache::{Cache, Marked};
use super::download::Download;
use super::submissions::Submission;
use crate::build::{Opened, Program, Workshop};
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::exec::{self, Executor};
use crate::golden::Goldens;
use crate::model::{BuildFault, Fault, Remark, Verdict};
use crate::ops::commands::Commands;
use crate::ops::project::Project;
use crate::ops::referee::Referee;
use crate::ops::run::{self, Bench, Examiner, Options, Tested};
use crate::results::SuiteResult;
use crate::suite::{Root, Suite};
use crate::trial::Trial;
use crate::{explain, text};
use std::path::PathBuf;

/// Raised whenever a release would mark the same files differently.
const RULES_OF_MARKING: u8 = 4;

pub struct Judged {
    pub result: SuiteResult,
    pub note: String,
    pub is_ambiguous: bool,
    pub has_later_file: bool,
    pub was_reused: bool,
}

pub struct Marker<'a> {
    root: &'a Root,
    suite: &'a Suite,
    cache: &'a Cache,
    goldens: Goldens,
    /// Changes with the suite or any of its goldens.
    pub suite_digest: String,
    workshop: Workshop,
}

impl<'a> Marker<'a> {
    /// Refuses a suite with an unusable golden, which would cost every student a test.
    pub fn new(
        project: &'a Project<'_>,
        suite: &'a Suite,
        cache: &'a Cache,
        secrets: &[PathBuf],
    ) -> Result<Self> {
        let goldens = project.goldens(suite)?;
        let mut digest = suite.fingerprint(&project.root)?;
        for test in suite.select(&[])? {
            let expected =
                run::expectation(&goldens, test, &mut suite.case(test)?)?.map_err(|problem| {
                    let command = if goldens.is_reviewable(&test.identity.key()) {
                        "review"
                    } else {
                        "record"
                    };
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
            workshop: project.workshop(suite, secrets),
        })
    }

    /// An error is never the student's, and is not kept.
    pub fn mark(
        &self,
        download: &Download,
        submission: &Submission,
        executor: &Executor,
        referee: &Referee<'_>,
    ) -> Result<Judged> {
        let folder = exec::new_folder()?;
        let opened = submission.open(download, &self.workshop, folder.path())?;
        let fingerprint = self.fingerprint(&opened, executor)? + &referee.digest;
        let cached = self
            .cache
            .get(&submission.name)
            .ok()
            .filter(|cached| cached.fingerprint == fingerprint);
        let was_reused = cached.is_some();
        let Marked { note, result, .. } = match cached {
            Some(cached) => cached,
            None => {
                let Tested { result, faults } = match &opened {
                    Ok(program) => self.test(program, &executor.sibling(), referee)?,
                    Err(fault) => self.untested(fault.clone()),
                };
                let marked = Marked { fingerprint, note: explain::note(&result, &faults), result };
                self.cache.put(&submission.name, &marked)?;
                marked
            }
        };
        let attempts =
            submission.attempts.last().filter(|_| submission.attempts.len() > 1).map(|last| {
                format!(
                    "the latest of {} attempts counts, that of {last}",
                    submission.attempts.len()
                )
            });
        let remarks = opened.iter().flat_map(|program| &program.remarks).map(explain::remark_words);
        let note = Vec::from_iter([note].into_iter().chain(attempts).chain(remarks)).join("; ");
        let is_ambiguous = matches!(opened, Err(BuildFault::SeveralCandidates(_)));
        let has_later_file = opened
            .iter()
            .flat_map(|program| &program.remarks)
            .any(|one| matches!(one, Remark::LaterUnused { .. }));
        Ok(Judged { result, note, is_ambiguous, has_later_file, was_reused })
    }

    fn fingerprint(&self, opened: &Opened, executor: &Executor) -> Result<String> {
        let mut digest = Digest::default();
        digest.add(env!("CARGO_PKG_VERSION")).add([RULES_OF_MARKING]).add(&self.suite_digest);
        match opened {
            Ok(program) => {
                digest.add(program.digest()?).add(self.workshop.identity(program, executor)?)
            }
            Err(fault) => digest.add_fields(fault),
        };
        Ok(digest.add_fields(&executor.missing()).finish())
    }

    fn test(
        &self,
        program: &Program,
        executor: &Executor,
        referee: &Referee<'_>,
    ) -> Result<Tested> {
        let trial = &Trial::new(&self.workshop, program, executor);
        let examiner = Examiner {
            bench: Bench {
                suite: self.suite,
                trial,
                referee,
                goldens: &self.goldens,
                counts: true,
            },
            root: self.root,
            known: &Default::default(),

            commands: &Commands::for_students(),
            options: Options { jobs: 1, bounds_hangs: true, ..Options::default() },
        };
        let tested =
            run::run_tests(
                &examiner,
                &Vec::from_iter(&self.suite.tests),
                |checked| match &checked.verdict {
                    Verdict::Unjudged(problem) => {
                        Err(Error::suite(explain::golden_summary(problem)))
                    }
                    _ => Ok(()),
                },
            )?;
        if tested.result.tests.len() < self.suite.tests.len() {
            return Err(Error::machine("the marking was interrupted"));
        }
        Ok(tested)
    }

    fn untested(&self, fault: BuildFault) -> Tested {
        let failure = explain::build_failure(&fault, false);
        let tests = self
            .suite
            .tests
            .iter()
            .map(|test| run::outcome(self.root, &test.identity, Some(failure.clone())));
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
        not_run: Vec::new(),
        topic_order: suite.topic_order.iter().map(text::visible).collect(),
        tests: Vec::new(),
    }
}
