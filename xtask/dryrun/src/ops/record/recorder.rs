//! `dryrun record`.

use super::reference::{Reference, Refusal, wait_for_the_next_second};
use crate::digest::sha256;
use crate::error::{Error, Result};
use crate::golden::{self, Goldens, Kind};
use crate::model::{Ending, Identity};
use crate::ops::project::Project;
use crate::suite::{Suite, Test};
use crate::trial::Trial;
use crate::{explain, parallel, text};
use std::collections::BTreeSet;
use std::path::Path;

const MOST_DIFF_LINES: usize = 40;

pub struct Request<'a> {
    pub suite: &'a str,
    pub words: &'a [String],
    pub reference: Option<&'a Path>,
    /// Write nothing.
    pub only_check: bool,
}

pub enum Change {
    Unchanged,
    New,
    Changed { diff: Vec<String> },
    Refused(Refusal),
}

pub struct Recorded {
    pub test: Identity,
    /// The golden, from the root.
    pub file: String,
    pub change: Change,
    /// The status and stderr of a reference that looks as if it could not do its work.
    pub complaint: Option<(i32, Vec<String>)>,
    /// Those of the test's `outputs` that never came.
    pub unwritten: Vec<String>,
    written: Vec<String>,
    /// Kept in place of the output, which for a whole suite may be large.
    digest: String,
}

/// `announce` gets the reference's name before it first runs. Tests with no golden are passed over.
pub fn record(
    project: &Project<'_>,
    request: &Request<'_>,
    announce: impl FnOnce(&str) -> Result<()>,
) -> Result<Vec<Recorded>> {
    let _turn = (!request.only_check).then(|| project.lock_for_writing()).transpose()?;
    let suite = project.load(request.suite)?;
    let mut tests = suite.select(request.words)?;
    tests.retain(|test| test.has_golden());
    if tests.is_empty() && request.reference.or(suite.recipe.reference.as_deref()).is_none() {
        return Err(Error::Usage(
            "these tests state what they expect, so there is nothing to record".into(),
        ));
    }
    let workshop = project.workshop(&suite, &[]);
    let program = project.reference(&suite, &workshop, request.reference)?;
    announce(&program.label)?;
    let (executor, goldens) = (project.executor(&suite, &[])?, project.goldens(&suite)?);
    if !request.only_check {
        project.check_environment(&suite, &executor)?;
    }
    let reference = Reference(Trial::new(&workshop, &program, &executor));
    let recorder = Recorder { suite: &suite, reference: &reference, goldens: &goldens };
    let mut all = parallel::map(&tests, project.jobs, |test| recorder.survey(test))?;
    if request.only_check {
        return Ok(all);
    }
    let is_due = |at: &usize| matches!(all[*at].change, Change::New | Change::Changed { .. });
    let due: Vec<usize> = (0..all.len()).filter(is_due).collect();
    if !due.is_empty() {
        wait_for_the_next_second();
    }
    let refusals =
        parallel::map(&due, project.jobs, |&at| recorder.write(tests[at], &all[at].digest))?;
    for (at, refusal) in due.into_iter().zip(refusals) {
        if let Some(refusal) = refusal {
            all[at].change = Change::Refused(refusal);
        }
    }
    let kept = all.iter().filter(|one| !matches!(one.change, Change::Refused(_)));
    goldens.note_recording(
        &reference.recording(&project.root, kept.map(|one| one.test.key()).collect())?,
    )?;
    Ok(all)
}

/// The `outputs` that the reference wrote in none of the tests that name them.
pub fn never_written(all: &[Recorded]) -> BTreeSet<&str> {
    let written: BTreeSet<&String> = all.iter().flat_map(|one| &one.written).collect();
    all.iter()
        .flat_map(|one| &one.unwritten)
        .filter(|name| !written.contains(name))
        .map(String::as_str)
        .collect()
}

struct Recorder<'a> {
    suite: &'a Suite,
    reference: &'a Reference<'a>,
    goldens: &'a Goldens,
}

impl Recorder<'_> {
    /// What recording would change.
    fn survey(&self, test: &Test) -> Result<Recorded> {
        let (case, id) = (self.suite.case(test)?, &test.identity.key());
        let recorded = |change: Change| Recorded {
            test: test.identity.clone(),
            file: text::visible(self.goldens.label(id, Kind::Transcript)),
            change,
            complaint: None,
            unwritten: Vec::new(),
            written: Vec::new(),
            digest: String::new(),
        };
        let transcript = match self.reference.run(&case)? {
            Ok(transcript) => transcript,
            Err(refusal) => return Ok(recorded(Change::Refused(refusal))),
        };
        let input_hash = case.invocation.hash();
        let change = match self.goldens.read(id, Kind::Transcript)? {
            Err(_) => Change::New,
            Ok(old)
                if old.input_hash == input_hash
                    && old.transcript == transcript
                    && !self.goldens.has(id, Kind::Snapshot) =>
            {
                Change::Unchanged
            }
            Ok(old) => {
                let [old, new] = [&old.transcript, &transcript].map(golden::body);
                Change::Changed { diff: explain::unified(&old, &new, MOST_DIFF_LINES) }
            }
        };
        let complaint = match transcript.ending {
            Ending::Exit(status) if transcript.complains() => {
                Some((status, text::visible_lines(&transcript.stderr, 8)))
            }
            _ => None,
        };
        let is_written = |output: &String| {
            transcript.files.iter().any(|(name, _)| Path::new(name) == Path::new(output))
        };
        let (written, unwritten) = case.invocation.outputs.iter().cloned().partition(is_written);
        Ok(Recorded {
            complaint,
            written,
            unwritten,
            digest: sha256(golden::encode(&transcript, &input_hash).as_bytes()),
            ..recorded(change)
        })
    }

    /// Runs the test a second time, and writes its golden if the reference repeats itself.
    fn write(&self, test: &Test, digest: &str) -> Result<Option<Refusal>> {
        let case = self.suite.case(test)?;
        let encoded = match self.reference.run(&case)? {
            Ok(transcript) => golden::encode(&transcript, &case.invocation.hash()),
            Err(refusal) => return Ok(Some(refusal)),
        };
        if sha256(encoded.as_bytes()) != digest {
            return Ok(Some(Refusal::unrepeatable()));
        }
        self.goldens.write_transcript(&test.identity.key(), &encoded).map(|()| None)
    }
}
