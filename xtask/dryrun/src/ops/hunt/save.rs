//! Adds a finding to its suite, with its goldens or not at all.

use super::as_test::with_test;
use super::hunter::{Finding, Request};
use crate::error::{Error, Result};
use crate::model::{Case, Key};
use crate::ops::project::Project;
use crate::ops::record::{Reference, Refusal, wait_for_the_next_second};
use crate::suite::Suite;
use crate::trial::Trial;
use crate::{exec, files, golden};
use std::collections::BTreeSet;
use std::path::PathBuf;

pub enum Saved {
    As { id: u32, file: PathBuf },
    AlreadyThere { id: u32 },
    Refused(Refusal),
}

/// The bundled suites grow from this id, so findings stay below it while there is room.
const BUNDLED: u32 = 10_000;

fn next_id(taken: &BTreeSet<u32>) -> Result<u32> {
    let below = taken.range(..BUNDLED).next_back().filter(|&&last| last + 1 < BUNDLED);
    let next = below.or(taken.last()).map_or(Some(0), |last| last.checked_add(1));
    next.ok_or_else(|| Error::suite("the suite has used the last test id"))
}

pub fn save(project: &Project<'_>, request: &Request<'_>, finding: &Finding) -> Result<Saved> {
    let _turn = project.lock_for_writing()?;
    let (suite, all) = (project.load(request.suite)?, project.load_all()?);
    if suite.states_all() {
        return Err(Error::Usage(
            "not saved: this suite's `expect` is for every test, so a finding can have no golden"
                .into(),
        ));
    }
    if let Some(test) = suite.tests.iter().find(|test| test.variables() == finding.variables) {
        return Ok(Saved::AlreadyThere { id: test.identity.id });
    }
    // Suites that extend this one gain the test too, so they also need its golden and a free id.
    let gains_it =
        |other: &&Suite| other.name == suite.name || other.ancestors.contains(&suite.name);
    let family =
        all.iter().filter(|other| gains_it(other) || suite.ancestors.contains(&other.name));
    let written =
        family.flat_map(|other| &other.tests).filter(|test| !test.identity.is_from_corpus);
    let id = next_id(&written.map(|test| test.identity.id).collect())?;

    let mut goldens = Vec::new();
    for other in all.iter().filter(gains_it) {
        let given = request
            .reference
            .filter(|_| other.name == suite.name || other.recipe.reference.is_none());
        let (workshop, executor) = (project.workshop(other, &[]), project.executor(other, &[])?);
        project.check_environment(other, &executor)?;
        let program = project.reference(other, &workshop, given)?;
        let reference = Reference(Trial::new(&workshop, &program, &executor));
        let case: Case = other.case_of(&finding.variables)?;
        let first = reference.run(&case)?;
        wait_for_the_next_second();
        let transcript = match (first, reference.run(&case)?) {
            (Ok(first), Ok(second)) if first == second => first,
            (Err(refusal), _) | (_, Err(refusal)) => return Ok(Saved::Refused(refusal)),
            _ => return Ok(Saved::Refused(Refusal::unrepeatable())),
        };
        let recording = reference.recording(&project.root, [Key::Id(id)].into())?;
        goldens.push((
            project.goldens(other)?,
            golden::encode(&transcript, &case.invocation.hash()),
            recording,
        ));
    }

    let (file, failure) = (suite.folder.join("found.toml"), &finding.failure);
    let step =
        failure.detail.step.as_ref().map_or(String::new(), |step| format!(" {}", step.label));
    // A step's label quotes the input, and a hidden test's name is shown.
    let name =
        format!("found by hunt: {}{}", failure.reason, if finding.is_hidden { "" } else { &step });
    let tests = with_test(&file, id, &name, finding.is_hidden, &finding.variables)?;
    // The test comes last, so that even a kill can leave no more than a golden that nothing uses.
    exec::without_interruption(|| {
        for (goldens, encoded, recording) in &goldens {
            goldens.write_transcript(&Key::Id(id), encoded)?;
            goldens.note_recording(recording)?;
        }
        files::write(&file, tests)
    })?;
    Ok(Saved::As { id, file })
}
