//! `dryrun list` and `dryrun init`.

use super::output::{Output, Status};
use crate::error::Result;
use crate::ops::init;
use crate::project::{self, Project, Selected, Selection, named_root};
use crate::{files, results, text};
use std::path::Path;

pub fn list(project: &Project<'_>, selection: &Selection, output: &Output) -> Result<Status> {
    let words = selection.words();
    let Selected { suites, words, .. } = project.select(&words)?;
    for suite in &suites {
        let tests = text::count(suite.tests.len(), "test");
        output.line(text::visible(format!(
            "Suite {}: {tests} of {}",
            suite.name, suite.recipe.program
        )))?;
        if selection.suite.is_some() {
            output.lines(suite.select(words)?.into_iter().map(|test| {
                results::title(&test.identity) + if test.identity.hidden { " - hidden" } else { "" }
            }))?;
        }
        output
            .lines(output.console.notes(&Vec::from_iter(suite.notes.iter().map(text::visible))))?;
    }
    Ok(Status::Success)
}

pub fn init(
    request: &init::Request,
    root: Option<&Path>,
    runner: &str,
    output: &Output,
) -> Result<Status> {
    let (named, init::Request { name, reference, run }) = (named_root(root), request);
    let flag = project::path_flag("--root", named.as_deref());
    let started = init::create(named.as_deref(), request)?;
    let tests = files::shown(&started.folder.join("tests.toml"));
    let language =
        started.language.map_or(String::new(), |language| format!(", in {}", language.name()));
    let record = match reference {
        Some(_) => format!("  {runner} record {name}{flag}"),
        None => format!(
            "  {runner} record {name} --reference PATH{flag}    (a program whose output is right)"
        ),
    };
    output.lines(started.copy.iter().map(|copy| {
        text::visible(format!(
            "Copied the reference to {}, so that the suite works on any machine. From now on, edit that copy",
            files::shown(copy)
        ))
    }))?;
    if run.is_some() {
        let file = files::shown(&started.folder.join("suite.toml"));
        output.line(text::visible(format!(
            "Started suite {name}, in {file}. To make a test of a run with some arguments:"
        )))?;
        return output
            .line(format!("  {runner} add {name} help{flag} -- --help"))
            .map(|()| Status::Success);
    }
    output.lines([
        text::visible(format!(
            "Started suite {name}{language}. Write your tests in {tests}, then:"
        )),
        record,
        format!("  {runner} {name} --program PATH{flag}"),
    ])?;
    Ok(Status::Success)
}
