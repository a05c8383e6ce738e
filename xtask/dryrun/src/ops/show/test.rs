//! Finds the test, and describes it.

use super::folder::lay_out;
use crate::error::{AtPath, Error, Result};
use crate::model::{CaseKind, Comparison};
use crate::project::Project;
use crate::results::{self, Failure};
use crate::suite::{Suite, Test};
use crate::{explain, text};
use std::path::{Path, PathBuf};

const MOST_LINES: usize = 3000;

#[derive(clap::Args)]
pub struct Request {
    /// The suite
    pub suite: String,
    /// A number, or a name that one test has
    pub test: String,
    /// Leave a debug build, the input and a run.sh that repeats the test
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub into: Option<PathBuf>,
    /// What to build [default: the suite's program, in this folder]
    #[arg(long, value_name = "PATH")]
    pub program: Option<PathBuf>,
}

pub struct Shown {
    pub title: String,
    /// Headings, and the lines under each.
    pub sections: Vec<(String, Vec<String>)>,
    /// The script, if a folder was asked for, or why there was no program for it to start.
    pub script: Option<std::result::Result<PathBuf, Box<Failure>>>,
}

pub fn show(project: &Project<'_>, request: &Request) -> Result<Shown> {
    let suite = project.load(&request.suite)?;
    let test = only_test(&suite, &request.test)?;
    let (case, expected) = project.answer_key(&suite)?.case(test)?;
    let mut expected =
        expected.map_err(|problem| Error::suite(explain::golden_summary(&problem)))?;
    if let CaseKind::Shell(script) = &case.invocation.kind {
        if request.into.is_some() {
            return Err(Error::Usage(format!(
                "--into is not for a shell transcript; type the commands of {} instead",
                script.label
            )));
        }
        let lines = text::visible_within(
            &text::as_typed(&script.source).at(&script.path)?,
            MOST_LINES,
            2000,
        );
        return Ok(Shown {
            title: results::title(&test.identity),
            sections: vec![(text::visible(&script.label), lines)],
            script: None,
        });
    }
    let defines = case
        .invocation
        .define
        .iter()
        .map(|(name, value)| text::visible(format!("#define {name} {value}")));
    let mut sections =
        vec![("Input".into(), explain::describe_input(&case.invocation, MOST_LINES, 2000))];
    sections.extend(
        Some(Vec::from_iter(defines))
            .filter(|all| !all.is_empty())
            .map(|all| ("C is built with".into(), all)),
    );
    expected.stdout.take_if(|_| case.rules.interactor.is_some());
    sections.extend(explain::describe_expected(&expected, MOST_LINES));
    if case.rules.interactor.is_some() {
        sections.push(("An interactor talks with it, and must accept it".into(), Vec::new()));
    } else if !matches!(case.rules.comparison, Comparison::Bytes | Comparison::Value)
        || case.rules.tolerance.is_some()
        || case.rules.checker.is_some()
    {
        sections.push(("The suite also accepts some other outputs".into(), Vec::new()));
    }
    let into = |folder: &Path| {
        lay_out(project, &suite, request.program.as_deref(), &case, &expected, folder)
    };
    let script = request.into.as_deref().map(into).transpose()?;
    Ok(Shown { title: results::title(&test.identity), sections, script })
}

fn only_test<'a>(suite: &'a Suite, word: &String) -> Result<&'a Test> {
    match suite.select(std::slice::from_ref(word))?[..] {
        [test] if test.identity.hidden => {
            Err(Error::Usage(format!("test {} is hidden, so it is not shown", test.identity.id)))
        }
        [test] => Ok(test),
        ref several => {
            let ids = text::ranges(&Vec::from_iter(several.iter().map(|test| test.identity.id)));
            Err(Error::Usage(format!(
                "`{word}` matches tests {}; give one number",
                text::shorten(&ids, 200)
            )))
        }
    }
}
