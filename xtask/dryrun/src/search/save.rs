//! Adds tests to a suite, with their goldens or not at all.

use super::new_test::NewTest;
use crate::engine::{self, Answer, Session};
use crate::error::{AtPath, Error, Result};
use crate::guard::{self, Holds, Stamp};
use crate::model::{Case, Key, Refusal};
use crate::project::Project;
use crate::suite::Suite;
use crate::{exec, explain, files, golden, parallel, text};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub enum Saved {
    As { id: u32, file: PathBuf },
    AlreadyThere { id: u32 },
    Refused { why: String },
}

/// Gives what became of each test. `reference` takes the place of the suite's own.
pub fn save(
    project: &Project<'_>,
    name: &str,
    reference: Option<&Path>,
    tests: &[NewTest],
) -> Result<Vec<Saved>> {
    let _turn = project.lock_for_writing()?;
    let (suite, all) = (project.load(name)?, project.load_all()?);
    if tests.iter().any(|test| !test.is_stated) {
        check_takes_goldens(&suite)?;
    }
    let file = suite.folder.join("found.toml");
    let case_in =
        |suite: &Suite, test: &NewTest| suite.case(&suite.read_test(&test.text(0), &file)?);
    let known =
        suite.tests.iter().map(|test| Ok((suite.case(test)?.invocation.hash(), test.identity.id)));
    let known = known.collect::<Result<Vec<_>>>()?;
    let mut outcomes: Vec<Option<Saved>> = Vec::new();
    for test in tests {
        let Some(case) = case_in(&suite, test).ok().filter(|case| test.is_faithful(case)) else {
            let why = "its input or its settings cannot be written as a [[test]], as a file that is not text cannot".into();
            outcomes.push(Some(Saved::Refused { why }));
            continue;
        };
        let hash = case.invocation.hash();
        outcomes.push(
            known
                .iter()
                .find(|(known, _)| *known == hash)
                .map(|&(_, id)| Saved::AlreadyThere { id }),
        );
    }
    // Suites that extend this one gain the tests too, so they also need their goldens and free ids.
    let gains_them =
        |other: &&Suite| other.name == suite.name || other.ancestors.contains(&suite.name);
    let mut recorded = Vec::new();
    for other in all.iter().filter(gains_them) {
        let takes_given = other.name == suite.name || other.recipe.reference.is_none();
        let engine = project.engine(other, &[])?;
        let given = if takes_given { reference } else { None };
        let reference = engine.session(project.reference(other, engine.opener(), given)?);
        let open = Vec::from_iter((0..tests.len()).filter(|&at| outcomes[at].is_none()));
        let cases =
            open.iter().map(|&at| case_in(other, &tests[at])).collect::<Result<Vec<_>>>()?;
        let mut encoded = vec![String::new(); tests.len()];
        for (golden, at) in goldens(&reference, &cases, project.jobs)?.into_iter().zip(open) {
            match golden {
                Ok(golden) => encoded[at] = golden,
                Err(refusal) => {
                    outcomes[at] = Some(Saved::Refused {
                        why: explain::refusal_words(&refusal, "the reference"),
                    })
                }
            }
        }
        let recording = project.recording(reference.program(), BTreeSet::new())?;
        recorded.push((project.answer_key(other)?.goldens, encoded, recording));
    }
    let family =
        all.iter().filter(|other| gains_them(other) || suite.ancestors.contains(&other.name));
    let written = family.flat_map(|other| &other.tests).filter(|test| test.identity.has_id);
    let (mut last, mut new) = (written.map(|test| test.identity.id).max(), Vec::new());
    for (at, outcome) in outcomes.iter_mut().enumerate().filter(|(_, outcome)| outcome.is_none()) {
        let next = last.map_or(Some(0), |last| last.checked_add(1));
        let id =
            *last.insert(next.ok_or_else(|| Error::suite("the suite has used the last test id"))?);
        new.push((at, id));
        *outcome = Some(Saved::As { id, file: file.clone() });
    }
    let before = Stamp::of_file(&file);
    let contents =
        appended(&file, &String::from_iter(new.iter().map(|&(at, id)| tests[at].text(id))))?;
    // The tests come last, so that even a kill can leave no more than goldens that nothing uses.
    exec::without_interruption(|| {
        let with_goldens =
            Vec::from_iter(new.iter().copied().filter(|&(at, _)| !tests[at].is_stated));
        for (goldens, encoded, recording) in
            recorded.iter_mut().filter(|_| !with_goldens.is_empty())
        {
            with_goldens
                .iter()
                .try_for_each(|&(at, id)| goldens.write_transcript(&Key::Id(id), &encoded[at]))?;
            recording.tests.extend(with_goldens.iter().map(|&(_, id)| Key::Id(id)));
            goldens.note_recording(recording)?;
        }
        if new.is_empty() { Ok(()) } else { guard::write(&file, Holds::Same(&before), contents) }
    })?;
    Ok(outcomes.into_iter().flatten().collect())
}

pub fn check_takes_goldens(suite: &Suite) -> Result<()> {
    if suite.states_all() {
        return Err(Error::Usage(
            "not saved: this suite's `expect` is for every test, so a finding can have no golden"
                .into(),
        ));
    }
    Ok(())
}

/// The text of each case's golden.
fn goldens(
    reference: &Session,
    cases: &[Case],
    jobs: usize,
) -> Result<Vec<std::result::Result<String, Refusal>>> {
    let mut answers = parallel::map(cases, jobs, |case| reference.answer(case))?;
    let has_varied = answers.iter().any(|answer| matches!(answer, Err(Refusal::Unrepeatable)));
    let digests = answers.iter().map(|answer| Some(answer.as_ref().ok()?.transcript.digest()));
    let answered =
        Vec::from_iter(digests.enumerate().filter_map(|(at, digest)| Some((at, digest?))));
    let varies = reference.unsteady(&answered, |&at| Ok(cases[at].clone()), has_varied, jobs)?;
    for ((at, _), _) in answered.iter().zip(varies).filter(|(_, varies)| *varies) {
        answers[*at] = Err(Refusal::Unrepeatable);
    }
    let encode = |(answer, case): (Answer, &Case)| {
        let run = answer?;
        match engine::unsettled(case, &run) {
            Some(unsettled) => Err(Refusal::Unsettled(unsettled)),
            None => Ok(golden::encode(&run.transcript, &case.invocation.hash())),
        }
    };
    Ok(answers.into_iter().zip(cases).map(encode).collect())
}

/// The file with the tests added at its end, so that what it held stays byte for byte.
fn appended(path: &Path, tests: &str) -> Result<Vec<u8>> {
    let heading = b"# Inputs that `dryrun hunt` and `dryrun strength` found.\n";
    let mut contents =
        if path.exists() { files::read(path, files::MAX_TEXT).at(path)? } else { heading.into() };
    if std::str::from_utf8(&contents).is_err() {
        contents = text::as_typed(&contents).at(path)?;
    }
    let tests = if contents.ends_with(b"\n") { "" } else { "\n" }.to_owned() + tests;
    let is_crlf = contents.windows(2).any(|pair| pair == b"\r\n");
    contents.extend(if is_crlf { tests.replace('\n', "\r\n") } else { tests }.bytes());
    Ok(contents)
}
