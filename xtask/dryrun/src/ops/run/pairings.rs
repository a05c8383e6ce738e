//! Which tests of which suites a run takes, and on which programs.

use super::last_failures::LastFailures;
use super::request::Request;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::project::{Project, Selected};
use crate::report::github;
use crate::submission::{Audience, Opened};
use crate::suite::{self, Suite, Test};
use crate::{explain, files, text};
use std::path::Path;

/// One suite on one program.
pub struct Pairing<'a> {
    pub suite: &'a Suite,
    pub given: Option<&'a Path>,
    /// Only a part of a lab can be without one.
    pub program: Opened,
    pub tests: Vec<&'a Test>,
}

pub struct Pairings<'a> {
    pub pairings: Vec<Pairing<'a>>,
    /// Identifies the whole selection, of which a shard is a part.
    pub digest: String,
    pub notes: Vec<String>,
}

/// Finds every program before any test runs.
pub fn pairings<'a>(
    project: &Project<'_>,
    request: &'a Request,
    Selected { suites: all, words, .. }: &'a Selected,
) -> Result<Pairings<'a>> {
    let (mut pairings, mut digest, mut position) = (Vec::new(), Digest::default(), 0..);
    let mut programs = Vec::from_iter(request.programs.iter().map(|path| Some(path.as_path())));
    if programs.is_empty() {
        programs.push(None);
    }
    let audience = if request.is_marking() { Audience::Marker } else { Audience::Author };
    let with_advice = |error: Error| match error {
        Error::Usage(problem) | Error::NoWork(problem) if all.len() > 1 => Error::Usage(format!(
            "{problem}\nWith no suite named, all were tried. To run one: {} {}",
            project.commands.runner, all[0].name
        )),
        other => other,
    };
    let (suites, note) = at_hand(project, request, all)?;
    for suite in suites {
        let mut tests = suite.select(words)?;
        if let Some(shard) = request.shard {
            digest.add(&suite.name);
            for test in &tests {
                digest.add(test.identity.id.to_string()).add(suite.case(test)?.invocation.hash());
            }
            tests.retain(|_| position.next().is_some_and(|position| shard.holds(position)));
        }
        for &given in &programs {
            let opener = project.opener(suite, &[]);
            let program = if suite.recipe.other_parts.is_some() && all.len() > 1 {
                project.program_of_a_part(suite, &opener, given, audience)?
            } else {
                Ok(project.program(suite, &opener, given, audience).map_err(with_advice)?)
            };
            pairings.push(Pairing { suite, given, program, tests: tests.clone() });
        }
    }
    // Work that could not be read may be right, and must not be marked as if it were missing.
    let mut faults = pairings.iter().filter_map(|one| one.program.as_ref().err());
    if let Some(fault) = faults.find(|fault| fault.is_unread() && request.is_marking()) {
        return Err(Error::Usage(explain::build_summary(fault)));
    }
    for _ in 1..programs.len() {
        digest.add("another program");
    }
    let mut notes = Vec::from_iter(note);
    if request.failed || request.watch {
        notes.extend(put_failures_first(project, &mut pairings, request.failed).map(String::from));
    }
    Ok(Pairings { pairings, digest: digest.finish(), notes })
}

/// With neither a suite nor a program named, the suites whose program is here, and a note of the others.
fn at_hand<'a>(
    project: &Project<'_>,
    request: &Request,
    suites: &'a [Suite],
) -> Result<(Vec<&'a Suite>, Option<String>)> {
    let all = Vec::from_iter(suites);
    // Where a run is a gate, a suite whose program is missing has to be an error.
    let needs_every_suite = github::is_in_any_ci() || request.is_a_gate();
    let is_bare = request.selection.suite.is_none()
        && request.programs.is_empty()
        && all.iter().all(|suite| suite.recipe.other_parts.is_none());
    if !is_bare || (all.len() < 2 || needs_every_suite) && !project.root.is_builtin {
        return Ok((all, None));
    }
    let (mut named, mut unnamed) = (Vec::new(), Vec::new());
    for suite in suites {
        match has_its_name(project, suite)? {
            Some(true) => named.push(suite),
            Some(false) => unnamed.push(suite),
            None => {}
        }
    }
    if named.is_empty() && project.root.is_builtin {
        let runner = &project.commands.runner;
        return Err(Error::Usage(format!(
            "no suite is here or above. To test your own project, start one: {runner} init NAME --run COMMAND\nTo run a built-in one on a program here, name it: {runner} {}",
            all[0].name
        )));
    }
    // A main.c could be any suite's, so it yields to a file that bears its program's name.
    let mut found = if named.is_empty() { unnamed } else { named };
    if found.is_empty() || found.len() == all.len() || needs_every_suite {
        return Ok((all, None));
    }
    // Of several suites for one program, the default is the one that its author means.
    let default = suite::declared_default(&project.root)?;
    if let Some(default) = suites.iter().find(|suite| Some(&suite.name) == default.as_ref()) {
        found
            .retain(|one| one.name == default.name || one.recipe.program != default.recipe.program);
    }
    let note = note_of_those_left_out(project, &found)?;
    Ok((found, note))
}

/// Those are the tests that failed last time. If it takes `only` those, it gives a note that says so.
fn put_failures_first(
    project: &Project<'_>,
    pairings: &mut Vec<Pairing<'_>>,
    only: bool,
) -> Option<&'static str> {
    let mut counts = Vec::new();
    for pairing in pairings.iter_mut() {
        let last = LastFailures::read(&project.root, pairing.suite);
        pairing.tests.sort_by_cached_key(|test| !last.has(test));
        counts.push(pairing.tests.partition_point(|test| last.has(test)));
    }
    if !only {
        return None;
    }
    // Running nothing would look like a pass.
    if counts.iter().all(|&count| count == 0) {
        return Some("none of these tests failed last time, so all were run");
    }
    pairings.iter_mut().zip(counts).for_each(|(pairing, count)| pairing.tests.truncate(count));
    pairings.retain(|pairing| !pairing.tests.is_empty());
    Some("only the tests that failed last time were run and counted")
}

/// Whether the suite's program bears the suite's name for it, if it is here at all.
fn has_its_name(project: &Project<'_>, suite: &Suite) -> Result<Option<bool>> {
    if !suite.recipe.in_project.is_empty() {
        return Ok(Some(true));
    }
    let opener = project.opener(suite, &[]);
    let Some(path) = project.find_program(suite, &opener)? else { return Ok(None) };
    let name = match path.is_dir().then(|| opener.open(&path)).transpose()? {
        Some(Ok(program)) => program.main_file().unwrap_or(&suite.recipe.program).into(),
        _ => files::name(&path),
    };
    Ok(Some(name.to_lowercase().starts_with(&suite.recipe.program.to_lowercase())))
}

pub fn note_of_those_left_out(project: &Project<'_>, kept: &[&Suite]) -> Result<Option<String>> {
    let mut names = project.root.suite_names()?;
    names.retain(|name| kept.iter().all(|suite| suite.name != *name));
    let (shown, runner) = (text::shorten(&names.join(", "), 300), &project.commands.runner);
    Ok((!names.is_empty())
        .then(|| text::visible(format!("left out {shown}; to run one: {runner} SUITE"))))
}
