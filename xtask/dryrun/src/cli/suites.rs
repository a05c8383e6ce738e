//! The commands that start a suite, add to it, show it and hand it out.

use super::output::{Output, Status};
use crate::class::pack::{self, Packed, Recipient};
use crate::error::{AtPath, Result};
use crate::files::{self, MIB};
use crate::ops::add::{self, Added, Input};
use crate::ops::init;
use crate::ops::show::{self, Shown};
use crate::project::{self, Project, Selected, Selection, named_root};
use crate::{results, suite, text};
use std::io::{self, IsTerminal, Read};
use std::path::Path;

/// One byte more than a test's input may have, which the suite then refuses.
const MOST_PIPED: u64 = 256 * MIB + 1;

pub fn list(project: &Project<'_>, selection: &Selection, output: &Output) -> Result<Status> {
    let Selected { suites, words, .. } = project.select(selection)?;
    for name in project
        .root
        .suite_names()?
        .iter()
        .filter(|&name| selection.suite.as_ref().is_none_or(|named| named == name))
    {
        if suite::is_a_lab(&project.root, name)? {
            let parts = project.assignment(name)?.scheme.parts;
            let parts = Vec::from_iter(
                parts.iter().map(|(part, worth)| format!("{part} for {}", text::mark(*worth))),
            );
            output.escaped_line(format!("Lab {name}: {}", parts.join(", ")))?;
        }
    }
    for suite in &suites {
        let (tests, program) = (text::count(suite.tests.len(), "test"), &suite.recipe.program);
        output.escaped_line(format!("Suite {}: {tests} of {program}", suite.name))?;
        if selection.suite.is_some() {
            output.lines(suite.select(&words)?.into_iter().map(|test| {
                results::title(&test.identity) + if test.identity.hidden { " - hidden" } else { "" }
            }))?;
        }
        let notes = Vec::from_iter(suite.notes.iter().map(text::visible));
        output.lines(output.console.notes(&notes))?;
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
    if let Some(copy) = started.copy.as_deref().map(files::shown) {
        output.escaped_line(format!(
            "Copied the reference to {copy}, so that the suite works on any machine. From now on, edit that copy"
        ))?;
    }
    if run.is_some() {
        let file = files::shown(&started.folder.join("suite.toml"));
        output.escaped_line(format!(
            "Started suite {name}, in {file}. To make a test of a run with some arguments:"
        ))?;
        output.line(format!("  {runner} add {name} help{flag} -- --help"))?;
        return Ok(Status::Success);
    }
    let tests = files::shown(&started.folder.join("tests.toml"));
    let language = started.language.map_or(String::new(), |one| format!(", in {}", one.name()));
    let rest = match reference {
        Some(_) => flag.clone(),
        None => format!(" --reference PATH{flag}    (a program whose output is right)"),
    };
    output.escaped_line(format!(
        "Started suite {name}{language}. Write your tests in {tests}, then:"
    ))?;
    output.line(format!("  {runner} record {name}{rest}"))?;
    output.line(format!("  {runner} {name} --program PATH{flag}"))?;
    Ok(Status::Success)
}

pub fn add(project: &Project<'_>, request: &add::Request, output: &Output) -> Result<Status> {
    let input = || {
        let mut piped = Vec::new();
        if !io::stdin().is_terminal() {
            io::stdin().take(MOST_PIPED).read_to_end(&mut piped).at("standard input".as_ref())?;
        } else if request.terminal {
            output.line("Use the program now. The test ends when it does, or at Ctrl-C")?;
            return Ok(Input::ByHand);
        }
        Ok(Input::Piped(piped))
    };
    let Added { shown, saved, notes } = add::add(project, request, input)?;
    output.lines(shown)?;
    output.lines(output.console.notes(&notes))?;
    let saved = saved.map(|all| Vec::from_iter(all.iter().map(|path| files::shown(path))));
    output.escaped_line(match &saved {
        Ok(paths) => format!("Saved {}", paths.join(", ")),
        Err(why) => format!("Not saved, because {why}"),
    })?;
    Ok(Status::of(saved.is_ok()))
}

pub fn show(project: &Project<'_>, request: &show::Request, output: &Output) -> Result<Status> {
    let Shown { title, sections, script } = show::show(project, request)?;
    output.line(&title)?;
    for (heading, lines) in sections {
        let heading = output.console.paint(anstyle::Style::new().bold(), &heading);
        output.lines([String::new(), heading].into_iter().chain(lines))?;
    }
    let Some(script) = script else { return Ok(Status::Success) };
    output.line("")?;
    match &script {
        Ok(path) => {
            let path = text::quote(&path.to_string_lossy());
            output.escaped_line(format!("To repeat it by hand: {path}"))?;
            output.escaped_line(format!("Under gdb, if it is compiled: {path} gdb"))?;
            output.line("It runs a copy, so show the test again after an edit")?;
        }
        Err(failure) => output.lines(output.console.failure(&title, failure))?,
    }
    Ok(Status::of(script.is_ok()))
}

pub fn pack(project: &Project<'_>, request: &pack::Request, output: &Output) -> Result<Status> {
    let Packed { tests, withheld, files, notes } = match request.recipient {
        Recipient::Students => pack::for_students(project, request),
        Recipient::Gradescope => pack::for_gradescope(project, request),
    }?;
    for (name, size) in files.iter().filter(|_| request.list) {
        output.escaped_line(format!("{size:>9}  {name}"))?;
    }
    let (zip, tests) = (files::shown(&request.out), text::count(tests, "test"));
    let mut line = format!("{zip} holds {tests} of suite {}, and not the reference", request.suite);
    if withheld > 0 {
        line += &format!(" or {}", text::count(withheld, "hidden test"));
    }
    output.escaped_line(line)?;
    output.lines(output.console.notes(&notes))?;
    Ok(Status::Success)
}
