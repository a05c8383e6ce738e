//! Which tests of which suites a run takes, and on which programs.

use super::last_failures::LastFailures;
use super::request::Request;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::report::github;
use crate::submission::{Audience, Program};
use crate::suite::{self, Suite, Test};
use crate::text;
use std::path::{Path, PathBuf};

/// One suite on one program.
pub struct Part<'a> {
    pub suite: &'a Suite,
    pub given: Option<&'a Path>,
    pub program: Program,
    pub tests: Vec<&'a Test>,
}

pub struct Parts<'a> {
    pub parts: Vec<Part<'a>>,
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
    pub fn parts(&self, project: &Project<'_>) -> Result<Parts<'a>> {
        let (mut parts, mut digest, mut position) = (Vec::new(), Digest::default(), 0..);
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
                parts.push(Part { suite, given, program, tests: tests.clone() });
            }
        }
        for _ in 1..programs.len() {
            digest.add("another program");
        }
        notes.extend(self.apply_last_failures(project, &mut parts));
        Ok(Parts { parts, digest: digest.finish(), notes })
    }

    /// With neither a suite nor a program named, the suites whose program is here, and a note of
    /// the others.
    fn at_hand(&self, project: &Project<'_>) -> Result<(Vec<&'a Suite>, Vec<String>)> {
        let all = Vec::from_iter(self.suites);
        // Where a run is a gate, a suite whose program is missing has to be an error.
        let Request { shard, baseline, .. } = self.request;
        let needs_every_suite = github::is_active()
            || self.request.is_marking()
            || shard.is_some()
            || baseline.is_some();
        if all.len() < 2 || !self.request.programs.is_empty() || needs_every_suite {
            return Ok((all, Vec::new()));
        }
        let mut found = Vec::new();
        for &suite in &all {
            let path = project.find_program(suite, &project.opener(suite, &[]))?;
            let is_named = |path: &PathBuf| {
                let name = crate::files::name(path).to_lowercase();
                path.is_dir() || name.starts_with(&suite.recipe.program.to_lowercase())
            };
            found.extend(path.map(|path| (suite, is_named(&path))));
        }
        // A main.c could be any suite's, so it yields to a file that bears its program's name.
        if found.iter().any(|&(_, is_named)| is_named) {
            found.retain(|&(_, is_named)| is_named);
        }
        if found.is_empty() || found.len() == all.len() {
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
        let left_out = all.iter().filter(|suite| !kept.iter().any(|one| one.name == suite.name));
        let names = Vec::from_iter(left_out.map(|suite| suite.name.as_str())).join(", ");
        let note = format!(
            "left out {}; to run one: {} SUITE",
            text::shorten(&names, 300),
            project.commands.runner
        );
        Ok((kept, vec![text::visible(note)]))
    }

    fn apply_last_failures(
        &self,
        project: &Project<'_>,
        parts: &mut Vec<Part<'a>>,
    ) -> Option<String> {
        if !self.request.failed && !self.request.watch {
            return None;
        }
        let mut counts = Vec::new();
        for part in parts.iter_mut() {
            let last = LastFailures::read(&project.root, part.suite);
            part.tests.sort_by_cached_key(|test| !last.has(test));
            counts.push(part.tests.partition_point(|test| last.has(test)));
        }
        if !self.request.failed {
            return None;
        }
        // Running nothing would look like a pass.
        if counts.iter().all(|&count| count == 0) {
            return Some("none of these tests failed last time, so all were run".into());
        }
        parts.iter_mut().zip(counts).for_each(|(part, count)| part.tests.truncate(count));
        parts.retain(|part| !part.tests.is_empty());
        Some("only the tests that failed last time were run and counted".into())
    }
}
