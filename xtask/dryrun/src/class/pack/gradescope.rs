//! Gradescope's autograder.zip.

use super::contents::Contents;
use super::finished::{self, FOR_GRADESCOPE};
use super::request::{Packed, Request};
use super::runner::Runner;
use crate::class::zipper;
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
    finished::check_output(request, &assignment, FOR_GRADESCOPE)?;
    let runner = Runner::read(project, request.runner.as_deref())?;
    if let Some(why) = runner.unfit_for_gradescope() {
        return Err(Error::Usage(format!(
            "{} could not run on Gradescope's Ubuntu 22.04, since {why}; give --runner the dryrun from the x86_64-linux archive or wheel, which `cargo xtask dist` makes",
            runner.label
        )));
    }
    let contents = Contents::gather(project, &assignment, true)?;
    let (name, dryrun) =
        (text::quote(&assignment.name), format!("\"$top/source/dryrun\"{}", runner.flag));
    let of_parts = assignment.suites.iter().map(|suite| tools(project, suite));
    let tools =
        of_parts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect::<BTreeSet<_>>();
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
    let zip = zipper::make(&request.out, |zip| {
        zip.add("setup.sh", setup.as_bytes(), true)?;
        zip.add("run_autograder", run.as_bytes(), true)?;
        zip.add("dryrun", &runner.bytes, true)?;
        contents.add_to(zip)
    })?;
    let files = finished::write(
        (&request.out, FOR_GRADESCOPE),
        &zip,
        &contents,
        (&project.root, &assignment),
    )?;
    let mut notes =
        vec![format!("give the autograder {} points", text::mark(assignment.scheme.out_of))];
    notes.extend(
        assignment
            .scheme
            .minds_lateness()
            .then(|| "its score takes no account of lateness, which Gradescope records".into()),
    );
    notes.extend(
        note_on_tools(&tools).into_iter().chain(note_on_time(&assignment.suites, seconds)?),
    );
    Ok(Packed { tests: contents.tests, withheld: 0, files, notes })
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
    for (suite, test) in
        suites.iter().flat_map(|suite| suite.tests.iter().map(move |test| (suite, test)))
    {
        let case = suite.case(test)?;
        milliseconds += case
            .time_by_language
            .values()
            .fold(case.invocation.limits.milliseconds, |most, &one| most.max(one));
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
fn tools(project: &Project<'_>, suite: &Suite) -> Result<BTreeSet<(String, String)>> {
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
    let recipe = &suite.recipe;
    let named = [&recipe.command, &recipe.run, &recipe.compiler]
        .into_iter()
        .filter_map(|words| words.first());
    // Most others are in a package of their own name.
    let named = named.filter(|word| !word.contains('/') && **word != recipe.program).map(|word| {
        let command = if word == "java" { "javac" } else { word };
        Language::ALL
            .map(of_language)
            .into_iter()
            .find(|(known, _)| *known == command)
            .unwrap_or((word, word))
    });
    let all = languages.into_iter().map(of_language).chain(named);
    Ok(all.map(|(tool, package)| (tool.into(), package.into())).collect())
}
