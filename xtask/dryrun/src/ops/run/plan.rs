//! `dryrun run`: which tests of which suites, on which programs.

use super::check::{Checker, Options};
use super::tester::run_tests;
use crate::build::{Program, Workshop};
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::model::{BuildFault, Fault, Sanitize, Shard};
use crate::ops::commands::{Commands, path_flag};
use crate::ops::project::Project;
use crate::ops::review::Orphans;
use crate::results::{Outcome, Run, SuiteResult};
use crate::suite::{self, Suite, Test};
use crate::trial::Trial;
use crate::{explain, text};
use std::path::Path;

pub struct Request<'a> {
    /// A suite's name, and then words that pick its tests.
    pub words: &'a [String],
    pub program: Option<&'a Path>,
    pub shard: Option<Shard>,
    pub fail_fast: bool,
    pub sanitize: bool,
    pub verbose: bool,
    pub reveal_hidden: bool,
    pub for_reports: bool,
    /// The result becomes a mark.
    pub counts: bool,
}

pub enum Progress<'a> {
    Starting { suite: &'a str, program: &'a str },
    Tested { outcome: &'a Outcome, done: usize, total: usize },
    Finished { result: &'a SuiteResult, in_full: bool },
}

/// The suites are loaded apart from the run, which borrows their tests.
pub struct Plan<'a> {
    project: &'a Project<'a>,
    request: &'a Request<'a>,
    suites: Vec<Suite>,
    words: &'a [String],
}

struct Part<'a> {
    suite: &'a Suite,
    workshop: Workshop,
    program: Program,
    tests: Vec<&'a Test>,
}

impl<'a> Plan<'a> {
    pub fn new(project: &'a Project<'a>, request: &'a Request<'a>) -> Result<Self> {
        // One program can hardly be every suite's, so it goes with the default suite if there is one.
        let has_only_a_program = request.program.is_some() && request.words.is_empty();
        let default = has_only_a_program.then(|| suite::declared_default(&project.root));
        let (mut suites, words) = match default.transpose()?.flatten() {
            Some(name) => (vec![project.load(&name)?], request.words),
            None => project.select(request.words)?,
        };
        for suite in suites.iter_mut().filter(|_| request.sanitize) {
            suite.recipe.sanitize = suite.recipe.sanitize.max(Sanitize::Errors);
        }
        Ok(Self { project, request, suites, words })
    }

    pub fn run(&self, mut report: impl FnMut(Progress<'_>) -> Result<()> + Send) -> Result<Run> {
        let Self { project, request, .. } = *self;
        let (parts, digest) = self.parts()?;
        let shard = request.shard.unwrap_or(Shard::WHOLE);
        let total: usize = parts.iter().map(|part| part.tests.len()).sum();
        let options = Options {
            jobs: project.jobs,
            fail_fast: request.fail_fast,
            in_full: request.verbose || (total == 1 && shard == Shard::WHOLE),
            for_reports: request.for_reports,
            reveal_hidden: request.reveal_hidden,
            writes_pending: !project.root.is_builtin,
            counts: request.counts,
            bounds_hangs: false,
        };
        let flags = path_flag("--program", request.program)
            + if request.sanitize { " --sanitize" } else { "" };
        let commands = Commands { run_flags: flags, ..project.commands.clone() };
        let (mut results, mut done) = (Vec::new(), 0);
        for Part { suite, workshop, program, tests } in &parts {
            report(Progress::Starting { suite: &suite.name, program: &program.label })?;
            let executor = project.executor(suite, &[])?;
            let (trial, goldens) =
                (Trial::new(workshop, program, &executor), project.goldens(suite)?);
            let checker = Checker {
                root: &project.root,
                suite,
                trial: &trial,
                goldens: &goldens,
                commands: &commands,
                options,
            };
            let tested = run_tests(&checker, tests, |checked| {
                // One program that cannot start is a mistaken --program, not a suite of failures.
                if let Some(Fault::NotBuilt(fault)) = checked.verdict.fault()
                    && matches!(**fault, BuildFault::NotAProgram { .. })
                {
                    return Err(Error::Usage(explain::build_summary(fault)));
                }
                done += 1;
                report(Progress::Tested { outcome: &checked.outcome, done, total })
            })?;
            let mut result = tested.result;
            result.notes.extend(orphans_note(
                &Orphans::of(suite, &goldens).labels(),
                suite,
                &commands,
            ));
            report(Progress::Finished { result: &result, in_full: options.in_full })?;
            let stops = request.fail_fast && result.failures().next().is_some();
            results.push(result);
            if stops {
                break;
            }
        }
        Ok(Run::new(shard, digest, total - done, results))
    }

    /// Finds every program before any test runs. The digest identifies the whole selection.
    fn parts(&self) -> Result<(Vec<Part<'_>>, String)> {
        let (mut parts, mut digest, mut position) = (Vec::new(), Digest::default(), 0..);
        for suite in &self.suites {
            let mut tests = suite.select(self.words)?;
            if let Some(shard) = self.request.shard {
                digest.add(&suite.name);
                for test in &tests {
                    digest
                        .add(test.identity.id.to_string())
                        .add(suite.case(test).invocation.hash());
                }
                tests.retain(|_| position.next().is_some_and(|position| shard.holds(position)));
            }
            let workshop = self.project.workshop(suite, &[]);
            let program =
                self.project.program(suite, &workshop, self.request.program).map_err(|error| {
                    match error {
                        Error::Usage(problem) if self.suites.len() > 1 => Error::Usage(format!(
                            "{problem}\nWith no suite named, all of them run. To run one: {} {}",
                            self.project.commands.runner, self.suites[0].name
                        )),
                        other => other,
                    }
                })?;
            parts.push(Part { suite, workshop, program, tests });
        }
        Ok((parts, digest.finish()))
    }
}

fn orphans_note(orphans: &[String], suite: &Suite, commands: &Commands) -> Option<String> {
    (!orphans.is_empty()).then(|| {
        text::visible(format!(
            "no test uses {}; to remove goldens whose test is gone: {}",
            text::shorten(&orphans.join(", "), 300),
            commands.subcommand("review", &suite.name, "")
        ))
    })
}
