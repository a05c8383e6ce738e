//! Judges a transcript by all of its case's rules, which may mean running the suite's checker.

use super::project::Project;
use crate::build::{Program, Workshop};
use crate::error::{Error, Result};
use crate::exec::Executor;
use crate::model::{
    Case, Checker, Ending, Expectation, Fault, Invocation, Limits, Protocol, Recipe, Script,
    Transcript,
};
use crate::suite::Suite;
use crate::trial::{Purpose, Trial};
use crate::{explain, files, judge, text};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A checker gets the test's time limit, but at least this many milliseconds.
const LEAST_TIME: u64 = 5000;
const FILES: [&str; 3] = ["dryrun-input", "dryrun-output", "dryrun-answer"];
const FEEDBACK: &str = "dryrun-feedback/";

/// A suite's checkers, opened. They get supervisors of their own, as they are given the answers.
pub struct Checkers {
    programs: BTreeMap<PathBuf, (Workshop, Program)>,
    executor: Executor,
    digest: String,
}

impl Checkers {
    pub fn open(project: &Project<'_>, suite: &Suite, executor: &Executor) -> Result<Self> {
        let open = |path: &PathBuf| Ok((path.clone(), open_checker(project, suite, path)?));
        let programs: BTreeMap<_, _> =
            suite.checkers().into_iter().map(open).collect::<Result<_>>()?;
        let digest =
            programs.values().map(|(_, program)| program.digest()).collect::<Result<_>>()?;
        Ok(Self { programs, executor: executor.sibling(), digest })
    }
}

pub fn open_checker(
    project: &Project<'_>,
    suite: &Suite,
    path: &Path,
) -> Result<(Workshop, Program)> {
    let recipe = Recipe {
        program: "checker".into(),
        files: Vec::from_iter(path.is_dir().then(|| "*".into())),
        readable: suite.recipe.readable.clone(),
        ..Recipe::default()
    };
    let workshop = Workshop::new(recipe, &[project.root.golden()]);
    let program = workshop.open(path)?.map_err(|fault| {
        Error::suite(format!("in the checker, {}", explain::build_summary(&fault)))
    })?;
    Ok((workshop, program))
}

#[derive(Default)]
pub struct Referee<'a> {
    /// Changes with the text of any checker.
    pub digest: String,
    trials: BTreeMap<&'a Path, Trial<'a>>,
}

impl<'a> Referee<'a> {
    pub fn new(checkers: &'a Checkers) -> Self {
        let trial = |(path, (workshop, program)): (&'a PathBuf, &'a (Workshop, Program))| {
            (path.as_path(), Trial::new(workshop, program, &checkers.executor))
        };
        Self {
            trials: checkers.programs.iter().map(trial).collect(),
            digest: checkers.digest.clone(),
        }
    }

    /// Leaves `expected` masked if it had to be, since the fault's spans point into it.
    pub fn fault(
        &self,
        case: &Case,
        expected: &mut Expectation,
        actual: &Transcript,
    ) -> Result<Option<Fault>> {
        let in_command = |script: &Script| judge::script::fault(script, actual, case.rules.ignore);
        if let Some(fault) = case.invocation.script.as_deref().and_then(in_command) {
            return Ok(Some(fault));
        }
        judge::mask_expectation(expected, actual, &case.rules);
        // The checker comes last, so that it is not fed what a failing program left half written.
        match (judge::fault(expected, actual, &case.rules), &case.rules.checker) {
            (None, Some(checker)) => self.ask(checker, case, expected.stdout(), &actual.stdout),
            (fault, _) => Ok(fault),
        }
    }

    fn ask(
        &self,
        checker: &Checker,
        case: &Case,
        answer: &[u8],
        output: &[u8],
    ) -> Result<Option<Fault>> {
        let invocation = invocation(checker.protocol, &case.invocation, answer, output);
        let (limits, name) = (invocation.limits, files::shown(&files::tidy(&checker.program)));
        let failed = |what: String, said: &[u8]| {
            Error::suite(
                [vec![format!("the checker {name} {what}")], text::visible_lines(said, 12)]
                    .concat()
                    .join("\n"),
            )
        };
        let trial = &self.trials[checker.program.as_path()];
        let ran = trial.run(&Case { invocation, ..Case::default() }, Purpose::VERDICT)?;
        let said =
            ran.map_err(|fault| failed("did not build".into(), fault.messages()))?.transcript;
        let file = |name: &str| {
            let found =
                said.files.iter().find(|(written, _)| written.strip_prefix(FEEDBACK) == Some(name));
            found.map(|(_, contents)| contents.clone()).unwrap_or_default()
        };
        match (checker.protocol, &said.ending) {
            (Protocol::Kattis, Ending::Exit(42)) | (Protocol::Testlib, Ending::Exit(0)) => Ok(None),
            (Protocol::Kattis, Ending::Exit(43)) => Ok(Some(Fault::Rejected {
                message: file("teammessage.txt"),
                for_staff: file("judgemessage.txt"),
            })),
            (Protocol::Testlib, Ending::Exit(1 | 2)) if tells_of_a_crash(&said.stderr) => {
                Err(failed("crashed".into(), &said.stderr))
            }
            (Protocol::Testlib, Ending::Exit(1 | 2)) => {
                Ok(Some(Fault::Rejected { message: said.stderr, for_staff: Vec::new() }))
            }
            (protocol, ending) => {
                let rule = if protocol == Protocol::Kattis {
                    "42 to accept or 43 to reject"
                } else {
                    "0 to accept, or 1 or 2 to reject"
                };
                let what =
                    format!("{}; it must exit with {rule}", explain::ending_words(ending, limits));
                Err(failed(what, &[file("judgemessage.txt"), said.stderr.clone()].concat()))
            }
        }
    }
}

/// Python, Java, Node and sh leave with a status that testlib takes for a rejection when they give up.
fn tells_of_a_crash(stderr: &[u8]) -> bool {
    const STARTS: [&str; 3] =
        ["Traceback (most recent call last):", "Exception in thread \"", "Node.js v"];
    String::from_utf8_lossy(stderr).lines().any(|line| {
        STARTS.iter().any(|start| line.starts_with(start))
            || (line.starts_with('/') && line.to_lowercase().contains(": syntax error"))
    })
}

fn invocation(protocol: Protocol, test: &Invocation, answer: &[u8], output: &[u8]) -> Invocation {
    let [input_file, output_file, answer_file] = FILES.map(String::from);
    let usual = Limits::default();
    let mut invocation = Invocation {
        argv0: "checker".into(),
        files: test.files.clone(),
        limits: Limits {
            milliseconds: test.limits.milliseconds.max(LEAST_TIME),
            memory: test.limits.memory.max(4 * usual.memory),
            ..usual
        },
        ..Invocation::default()
    };
    invocation
        .files
        .extend([(input_file.clone(), test.input.clone()), (answer_file.clone(), answer.into())]);
    if protocol == Protocol::Kattis {
        invocation.files.insert(FEEDBACK.into(), Vec::new());
        (invocation.input, invocation.outputs) = (output.into(), vec![FEEDBACK.into()]);
        invocation.args = vec![input_file, answer_file, FEEDBACK.into()];
    } else {
        invocation.files.insert(output_file.clone(), output.into());
        invocation.args = vec![input_file, output_file, answer_file];
    }
    invocation
}
