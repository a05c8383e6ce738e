//! Which tests of which suites a run takes, and on which programs.

use super::last_failures::LastFailures;
use super::request::Request;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::project::Project;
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

pub struct Chosen<'a> {
    pub suites: &'a [Suite],
    pub words: &'a [String],
    pub request: &'a Request,
}

impl<'a> Chosen<'a> {
    /// Finds every program before any test runs.
    pub fn pairings(&self, project: &Project<'_>) -> Result<Pairings<'a>> {
        let (mut pairings, mut digest, mut position) = (Vec::new(), Digest::default(), 0..);
        let mut programs =
            Vec::from_iter(self.request.programs.iter().map(|path| Some(path.as_path())));
        if programs.is_empty() {
            programs.push(None);
        }
        let audience = if self.request.is_marking() { Audience::Marker } else { Audience::Author };
        let (suites, mut notes) = self.at_hand(project)?;
        for suite in suites {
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
                let opener = project.opener(suite, &[]);
                if suite.recipe.other_parts.is_some() && self.suites.len() > 1 {
                    let program = project.program_of_a_part(suite, &opener, given, audience)?;
                    pairings.push(Pairing { suite, given, program, tests: tests.clone() });
                    continue;
                }
                let program = project.program(suite, &opener, given, audience).map_err(
                    |error| match error {
                        Error::Usage(problem) | Error::NoWork(problem) if self.suites.len() > 1 => {
                            Error::Usage(format!(
                                "{problem}\nWith no suite named, all were tried. To run one: {} {}",
                                project.commands.runner, self.suites[0].name
                            ))
                        }
                        other => other,
                    },
                )?;
                pairings.push(Pairing { suite, given, program: Ok(program), tests: tests.clone() });
            }
        }
        // Work that could not be read may be right, and must not be marked as if it were missing.
        let mut faults = pairings.iter().filter_map(|one| one.program.as_ref().err());
        if let Some(fault) = faults.find(|fault| fault.is_unread() && self.request.is_marking()) {
            return Err(Error::Usage(explain::build_summary(fault)));
        }
        for _ in 1..programs.len() {
            digest.add("another program");
        }
        notes.extend(self.apply_last_failures(project, &mut pairings));
        Ok(Pairings { pairings, digest: digest.finish(), notes })
    }

    /// With neither a suite nor a program named, the suites whose program is here, and a note of
    /// the others.
    fn at_hand(&self, project: &Project<'_>) -> Result<(Vec<&'a Suite>, Vec<String>)> {
        let all = Vec::from_iter(self.suites);
        // Where a run is a gate, a suite whose program is missing has to be an error.
        let Request { shard, baseline, .. } = self.request;
        let needs_every_suite = github::is_in_any_ci()
            || self.request.is_marking()
            || shard.is_some()
            || baseline.is_some();
        let is_bare = self.request.selection.suite.is_none()
            && self.request.programs.is_empty()
            && all.iter().all(|suite| suite.recipe.other_parts.is_none());
        if !is_bare || (all.len() < 2 || needs_every_suite) && !project.root.is_builtin {
            return Ok((all, Vec::new()));
        }
        let mut found = Vec::new();
        for &suite in &all {
            found.extend(has_its_name(project, suite)?.map(|is_named| (suite, is_named)));
        }
        // A main.c could be any suite's, so it yields to a file that bears its program's name.
        if project.root.is_builtin || found.iter().any(|&(_, is_named)| is_named) {
            found.retain(|&(_, is_named)| is_named);
        }
        if found.is_empty() && project.root.is_builtin {
            let runner = &project.commands.runner;
            return Err(Error::Usage(format!(
                "no suite is here or above. To test your own project, start one: {runner} init NAME --run COMMAND\nTo run a built-in one on a program here, name it: {runner} {}",
                all[0].name
            )));
        }
        if found.is_empty() || found.len() == all.len() || needs_every_suite {
            return Ok((all, Vec::new()));
        }
        // Of several suites for one program, the default is the one that its author means.
        let default = suite::declared_default(&project.root)?;
        let default = all.iter().find(|suite| Some(&suite.name) == default.as_ref());
        let yields = |suite: &Suite| {
            default.is_some_and(|one| {
                one.name != suite.name && one.recipe.program == suite.recipe.program
            })
        };
        let kept =
            Vec::from_iter(found.iter().map(|&(suite, _)| suite).filter(|suite| !yields(suite)));
        let note = note_of_those_left_out(project, &kept)?;
        Ok((kept, Vec::from_iter(note)))
    }

    fn apply_last_failures(
        &self,
        project: &Project<'_>,
        pairings: &mut Vec<Pairing<'a>>,
    ) -> Option<String> {
        if !self.request.failed && !self.request.watch {
            return None;
        }
        let mut counts = Vec::new();
        for pairing in pairings.iter_mut() {
            let last = LastFailures::read(&project.root, pairing.suite);
            pairing.tests.sort_by_cached_key(|test| !last.has(test));
            counts.push(pairing.tests.partition_point(|test| last.has(test)));
        }
        if !self.request.failed {
            return None;
        }
        // Running nothing would look like a pass.
        if counts.iter().all(|&count| count == 0) {
            return Some("none of these tests failed last time, so all were run".into());
        }
        pairings.iter_mut().zip(counts).for_each(|(pairing, count)| pairing.tests.truncate(count));
        pairings.retain(|pairing| !pairing.tests.is_empty());
        Some("only the tests that failed last time were run and counted".into())
    }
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
