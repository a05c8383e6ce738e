//! Gradescope's autograder.zip.

use super::archive;
use super::contents::Contents;
use super::request::{Packed, Request};
use super::runner::Runner;
use crate::error::{Error, Result};
use crate::model::Language;
use crate::project::Project;
use crate::submission::Audience;
use crate::suite::Suite;
use crate::{files, text};
use std::collections::BTreeSet;

const PROLOGUE: &str = r#"#!/bin/sh
# Written by `dryrun pack`. Set AUTOGRADER to try it in another folder.
set -eu
top=${AUTOGRADER:-/autograder}
# Submissions run as another user, to whom this keeps the suite closed.
chmod 700 "$top/source"
chmod 700 "$top/source/dryrun"
"#;

pub fn for_gradescope(project: &Project<'_>, request: &Request) -> Result<Packed> {
    let assignment = project.assignment(&request.suite)?;
    archive::check_output(request, &assignment)?;
    let runner = Runner::read(project, request.runner.as_deref())?;
    if let Some(why) = runner.unfit_for_gradescope() {
        return Err(Error::Usage(format!(
            "{} could not run on Gradescope's Ubuntu 22.04, since {why}; give --runner the dryrun from the x86_64-linux archive or wheel, which `cargo xtask dist` makes",
            runner.label
        )));
    }
    let contents = Contents::gather(project, &assignment, true)?;
    let name = text::quote(&assignment.name);
    let dryrun = format!("\"$top/source/dryrun\"{}", runner.flag);
    let mut tools = BTreeSet::new();
    for suite in &assignment.suites {
        tools.extend(tools_for(project, suite)?);
    }
    let needs: String = tools
        .iter()
        .map(|(tool, package)| format!("need {} {}\n", text::quote(tool), text::quote(package)))
        .collect();
    let setup = format!(
        r#"{PROLOGUE}packages=
need() {{ PATH=/usr/local/bin:/usr/bin:/bin command -v "$1" >/dev/null || packages="$packages $2"; }}
{needs}if [ -n "$packages" ]; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y $packages
fi
# If the runner does not start here, or the suite does not load, the build fails.
{dryrun} list --root "$top/source"
"#
    );
    // The rest is for starting, and for writing what is known by then.
    let seconds = (request.time.as_secs() * 9 / 10).max(1);
    let run = format!(
        r#"{PROLOGUE}mkdir -p "$top/results"
cd "$top/submission"
export PATH=/usr/local/bin:/usr/bin:/bin
umask 022
# It is stopped before Gradescope would stop it. Whatever the status, results.json says what happened.
timeout {seconds} {dryrun} run {name} --root "$top/source" --program "$top/submission" \
    --jobs 1 --gradescope "$top/results/results.json" || test -s "$top/results/results.json"
"#
    );
    let files = [
        ("setup.sh", setup.as_bytes(), true),
        ("run_autograder", run.as_bytes(), true),
        ("dryrun", &runner.bytes, true),
    ];
    let packed = archive::write(&project.root, request, &assignment, &files, &contents)?;
    let points = text::mark(assignment.scheme.out_of);
    let mut notes = vec![format!("give the autograder {points} points")];
    if assignment.scheme.minds_lateness() {
        notes.push("its score takes no account of lateness, which Gradescope records".into());
    }
    notes.extend(note_on_tools(&tools));
    notes.extend(note_on_time(&assignment.suites, seconds)?);
    Ok(Packed { notes, ..packed })
}

fn note_on_tools(tools: &BTreeSet<(String, String)>) -> Option<String> {
    let versions = tools.iter().filter_map(|(tool, _)| match tool.as_str() {
        "cc" | "c++" => {
            Some("gcc 11, under which a program that reads an unset variable may pass by luck")
        }
        "javac" => Some("Java 11"),
        "node" => Some("Node 12"),
        "python3" => Some("Python 3.10"),
        "rustc" => Some("a Rust without edition 2024"),
        _ => None,
    });
    let versions = Vec::from_iter(BTreeSet::from_iter(versions)).join("; ");
    (!versions.is_empty()).then(|| {
        format!(
            "Gradescope's default image, Ubuntu 22.04, has {versions}. Scores there may differ from those on a newer system. To avoid that, choose a newer base image, or install newer versions in setup.sh"
        )
    })
}

fn note_on_time(suites: &[Suite], seconds: u64) -> Result<Option<String>> {
    let mut milliseconds = 0;
    for suite in suites {
        for test in &suite.tests {
            let case = suite.case(test)?;
            let by_language = case.time_by_language.values().copied();
            milliseconds += by_language.fold(case.invocation.limits.milliseconds, u64::max);
        }
    }
    let minutes = (milliseconds * 10 / 9).div_ceil(60_000);
    Ok((milliseconds / 1000 > seconds).then(|| {
        format!(
            "the time limits add up to {} s, but grading stops after {seconds} s, so work that hangs in most tests would get no score. Tighten the limits, or give the autograder at least {minutes} minutes and pack with --time {minutes}m",
            milliseconds / 1000
        )
    }))
}

/// Each command that is needed, with Ubuntu's package for it.
fn tools_for(project: &Project<'_>, suite: &Suite) -> Result<Vec<(String, String)>> {
    let mut languages = project.opener(suite, &[]).languages(Audience::Marker);
    for checker in suite.checkers() {
        let inside = files::list(checker)?.into_iter().chain([checker.clone()]);
        languages.extend(inside.filter_map(|path| Language::of(&files::name(&path))));
    }
    let of_language = |language: Language| match language {
        Language::C => ("cc", "build-essential"),
        Language::Cpp => ("c++", "build-essential"),
        Language::Python => ("python3", "python3"),
        Language::Java => ("javac", "default-jdk-headless"),
        Language::Rust => ("rustc", "rustc"),
        Language::JavaScript => ("node", "nodejs"),
    };
    let mut tools = Vec::from_iter(languages.into_iter().map(of_language));
    let recipe = &suite.recipe;
    let named = [recipe.command.first(), recipe.run.first(), recipe.compiler.first()];
    for word in named.into_iter().flatten() {
        if !word.contains('/') && *word != recipe.program {
            let command = if word == "java" { "javac" } else { word };
            let known =
                Language::ALL.into_iter().map(of_language).find(|(tool, _)| *tool == command);
            // Most others are in a package of their own name.
            tools.push(known.unwrap_or((word, word)));
        }
    }
    Ok(tools.into_iter().map(|(tool, package)| (tool.into(), package.into())).collect())
}
