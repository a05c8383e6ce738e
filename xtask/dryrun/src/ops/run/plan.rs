//! `dryrun run`: which tests of which suites, on which programs.

use super::baseline::{Baseline, Known};
use super::check::Bench;
use super::examiner::{Examiner, Options};
use super::tester::run_tests;
use crate::build::{Program, Workshop};
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::model::{BuildFault, Fault, Sanitize, Shard};
use crate::ops::commands::{Commands, path_flag};
use crate::ops::project::Project;
use crate::ops::referee::{Checkers, Referee};
use crate::ops::review::Orphans;
use crate::results::{FailureKind, Outcome, Run, SuiteResult};
use crate::suite::{self, Suite, Test};
use crate::trial::Trial;
use crate::{explain, files, text};
use std::path::{Path, PathBuf};

pub struct Request<'a> {
    /// A suite's name, and then words that pick its tests.
    pub words: &'a [String],
    /// With none, each suite's own is looked for.
    pub programs: &'a [PathBuf],
    pub shard: Option<Shard>,
    pub baseline: Option<&'a Path>,
    pub update_baseline: bool,
    pub fail_fast: bool,
    pub sanitize: bool,
    pub verbose: bool,
    pub reveal: bool,
    pub for_reports: bool,
    /// The result becomes a mark.
    pub counts: bool,
}

pub enum Progress<'a> {
    Starting { suite: &'a str, program: &'a str },
    Tested { outcome: &'a Outcome, done: usize, total: usize },
    Finished { result: &'a SuiteResult, in_full: bool },
    BaselineWritten { path: &'a Path, entries: usize },
}

/// The suites are loaded apart from the run, which borrows their tests.
pub struct Plan<'a> {
    project: &'a Project<'a>,
    request: &'a Request<'a>,
    suites: Vec<Suite>,
    words: &'a [String],
    baseline: Option<Baseline>,
}

/// One suite on one program.
struct Part<'a> {
    suite: &'a Suite,
    workshop: Workshop,
    given: Option<&'a Path>,
    program: Program,
    tests: Vec<&'a Test>,
}

impl<'a> Plan<'a> {
    pub fn new(project: &'a Project<'a>, request: &'a Request<'a>) -> Result<Self> {
        if request.programs.len() > 1 && (request.baseline.is_some() || request.counts) {
            return Err(Error::Usage(
                "--baseline and --gradescope are for one --program at a time".into(),
            ));
        }
        // One program can hardly be every suite's, so it goes with the default suite if there is one.
        let has_only_a_program = !request.programs.is_empty() && request.words.is_empty();
        let default = has_only_a_program.then(|| suite::declared_default(&project.root));
        let (mut suites, words) = match default.transpose()?.flatten() {
            Some(name) => (vec![project.load(&name)?], request.words),
            None => project.select(request.words)?,
        };
        for suite in suites.iter_mut().filter(|_| request.sanitize) {
            suite.recipe.sanitize = suite.recipe.sanitize.max(Sanitize::Errors);
        }
        let baseline = request
            .baseline
            .map(|path| Baseline::read(path, request.update_baseline))
            .transpose()?;
        Ok(Self { project, request, suites, words, baseline })
    }

    pub fn run(&self, mut report: impl FnMut(Progress<'_>) -> Result<()> + Send) -> Result<Run> {
        let request = self.request;
        let (parts, digest) = self.parts()?;
        let shard = request.shard.unwrap_or(Shard::WHOLE);
        let total: usize = parts.iter().map(|part| part.tests.len()).sum();
        let options = Options {
            jobs: self.project.jobs,
            fail_fast: request.fail_fast,
            in_full: request.verbose
                || (total == request.programs.len().max(1) && shard == Shard::WHOLE),
            for_reports: request.for_reports,
            reveal: request.reveal,
            writes_pending: !self.project.root.is_builtin && request.programs.len() < 2,
            bounds_hangs: false,
        };
        let (mut results, mut done) = (Vec::new(), 0);
        for part in &parts {
            report(Progress::Starting { suite: &part.suite.name, program: &part.program.label })?;
            let result = self.run_part(part, options, |outcome| {
                done += 1;
                report(Progress::Tested { outcome, done, total })
            })?;
            report(Progress::Finished { result: &result, in_full: options.in_full })?;
            let stops = request.fail_fast && result.tests.iter().any(Outcome::fails_the_run);
            results.push(result);
            if stops {
                break;
            }
        }
        if let Some((baseline, path)) =
            self.baseline.as_ref().zip(request.baseline).filter(|_| request.update_baseline)
        {
            let runs: Vec<_> = parts
                .iter()
                .zip(&results)
                .map(|(part, result)| (part.suite, &result.tests[..]))
                .collect();
            report(Progress::BaselineWritten { path, entries: baseline.rewrite(path, &runs)? })?;
            for test in results.iter_mut().flat_map(|result| &mut result.tests) {
                test.is_listed = test
                    .failure
                    .as_ref()
                    .is_some_and(|failure| failure.kind != FailureKind::Golden);
            }
        }
        Ok(Run::new(shard, digest, total - done, results))
    }

    fn run_part(
        &self,
        part: &Part<'_>,
        options: Options,
        mut announce: impl FnMut(&Outcome) -> Result<()> + Send,
    ) -> Result<SuiteResult> {
        let (project, request, suite) = (self.project, self.request, part.suite);
        let flag = |name: &'static str, is_given: bool| if is_given { name } else { "" };
        let run_flags = path_flag("--program", part.given)
            + flag(" --sanitize", request.sanitize)
            + flag(" --reveal", request.reveal);
        let commands = Commands { run_flags, ..project.commands.clone() };
        let (executor, goldens) = (project.executor(suite, &[])?, project.goldens(suite)?);
        let checkers = Checkers::open(project, suite, &executor)?;
        let Known { ids, strays } =
            self.baseline.as_ref().map(|baseline| baseline.known(suite)).unwrap_or_default();
        let bench = Bench {
            suite,
            trial: &Trial::new(&part.workshop, &part.program, &executor),
            referee: &Referee::new(&checkers),
            goldens: &goldens,
            counts: request.counts || request.update_baseline,
        };
        let examiner =
            Examiner { bench, root: &project.root, commands: &commands, known: &ids, options };
        let tested = run_tests(&examiner, &part.tests, |checked| {
            // One program that cannot start is a mistaken --program, not a suite of failures.
            if let Some(Fault::NotBuilt(fault)) = checked.verdict.fault()
                && matches!(**fault, BuildFault::NotAProgram { .. })
            {
                return Err(Error::Usage(explain::build_summary(fault)));
            }
            announce(&checked.outcome)
        })?;
        let mut result = tested.result;
        let listed = |names: &[String]| text::shorten(&names.join(", "), 300);
        let orphans = Orphans::of(suite, &goldens).labels();
        if !orphans.is_empty() {
            let review = commands.subcommand("review", &suite.name, "");
            result.notes.push(text::visible(format!(
                "no test uses {}; to remove goldens whose test is gone: {review}",
                listed(&orphans)
            )));
        }
        if let Some(path) = request
            .baseline
            .filter(|_| !strays.is_empty() && !request.update_baseline && self.suites.len() == 1)
        {
            result.notes.push(text::visible(format!(
                "{} lists what is no test of this suite: {}",
                files::shown(path),
                listed(&strays)
            )));
        }
        Ok(result)
    }

    /// Finds every program before any test runs. The digest identifies the whole selection.
    fn parts(&self) -> Result<(Vec<Part<'_>>, String)> {
        let (mut parts, mut digest, mut position) = (Vec::new(), Digest::default(), 0..);
        let mut programs: Vec<Option<&Path>> =
            self.request.programs.iter().map(|path| Some(path.as_path())).collect();
        programs.extend(programs.is_empty().then_some(None));
        for suite in &self.suites {
            let mut tests = suite.select(self.words)?;
            if let Some(shard) = self.request.shard {
                digest.add(&suite.name);
                for test in &tests {
                    digest
                        .add(test.identity.id.to_string())
                        .add(suite.case(test)?.invocation.hash());
                }
                tests.retain(|_| position.next().is_some_and(|position| shard.holds(position)));
            }
            for &given in &programs {
                let workshop = self.project.workshop(suite, &[]);
                let program =
                    self.project.program(suite, &workshop, given).map_err(|error| match error {
                        Error::Usage(problem) if self.suites.len() > 1 => Error::Usage(format!(
                            "{problem}\nWith no suite named, all of them run. To run one: {} {}",
                            self.project.commands.runner, self.suites[0].name
                        )),
                        other => other,
                    })?;
                parts.push(Part { suite, workshop, given, program, tests: tests.clone() });
            }
        }
        for _ in 1..programs.len() {
            digest.add("another program");
        }
        Ok((parts, digest.finish()))
    }
}
