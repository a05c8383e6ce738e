//! Inputs as the text of a `[[test]]`, added to a suite with their goldens or not at all.

use super::finding::Finding;
use super::input::Input;
use super::source::Source;
use crate::digest::Digest;
use crate::engine::{self, Answer, Session};
use crate::error::{AtPath, Error, Result};
use crate::guard::{self, Holds, Stamp};
use crate::model::{Case, Expectation, Key, Refusal};
use crate::project::Project;
use crate::suite::{Suite, write};
use crate::{exec, explain, files, golden, parallel, text};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

pub struct NewTest {
    /// Without one, it is called by its id.
    name: Option<String>,
    /// What it is good for, in words for staff alone.
    pub purpose: String,
    /// What its input has that no other test has, if it was varied.
    pub novelties: Option<String>,
    pub input: Input,
    /// It says what it expects, as the test that it was varied from does, and so needs no golden.
    is_stated: bool,
    /// Its lines of TOML, but for its id and its name.
    lines: String,
    /// Of the case that those must come to, if it is written out from one.
    digest: Option<String>,
}

impl NewTest {
    /// What comes from a hidden test may still give that away, and so is hidden too.
    pub fn new(
        source: &Source<'_>,
        input: &Input,
        expected: &Expectation,
        name: Option<String>,
    ) -> Result<Self> {
        let (suite, like, seed) = (source.suite, source.test_of(input), source.seed_of(input));
        let is_stated = seed.is_some_and(|seed| seed.is_stated());
        let (mut lines, mut digest) = (String::new(), None);
        if like.is_some_and(|test| test.identity.hidden) {
            lines += "hidden = true\n";
        }
        if let (Some(test), Some(seed)) = (like, seed) {
            let stated = is_stated.then(|| expected.clone());
            let case = Case { stated, ..seed.case(&input.texts) };
            lines += &suite.written_out(test, &case);
            digest = Some(digest_of(&case));
        } else {
            lines += &like.map(|test| suite.own_settings(test)).transpose()?.unwrap_or_default();
            lines += &write::variables(&input.variables);
        }
        let (novelties, input) = (source.novelties_in_words(input), input.clone());
        Ok(Self { name, purpose: String::new(), novelties, input, is_stated, lines, digest })
    }

    pub fn of_finding(source: &Source<'_>, finding: &Finding) -> Result<Self> {
        let Finding { input, expected, failure, .. } = finding;
        let mut name = format!("found by hunt: {}", failure.reason);
        // A step's label quotes the input, and a hidden test's name is shown.
        if let Some(step) = &failure.detail.step
            && !source.test_of(input).is_some_and(|test| test.identity.hidden)
        {
            name += &format!(" {}", step.label);
        }
        Self::new(source, input, expected, Some(name))
    }

    fn text(&self, id: u32) -> String {
        let name = write::string(self.name.as_ref().unwrap_or(&format!("grown {id}")));
        format!("\n[[test]]\nid = {id}\nname = {name}\n{}", self.lines)
    }

    /// Whether the case that its text reads as is the one that was meant.
    fn is_faithful(&self, read: &Case) -> bool {
        self.digest.as_ref().is_none_or(|meant| *meant == digest_of(read))
    }
}

fn digest_of(case: &Case) -> String {
    let Case { invocation, rules, stated, time_by_language, .. } = case;
    let settings = (invocation.limits, rules, stated, time_by_language);
    Digest::default().add(invocation.hash()).add_fields(&settings).finish()
}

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
    let mut known = HashMap::new();
    for test in &suite.tests {
        known.entry(suite.case(test)?.invocation.hash()).or_insert(test.identity.id);
    }
    let obstacle = |test: &NewTest| {
        let Some(case) = case_in(&suite, test).ok().filter(|case| test.is_faithful(case)) else {
            let why = "its input or its settings cannot be written as a [[test]], as a file that is not text cannot".into();
            return Some(Saved::Refused { why });
        };
        known.get(&case.invocation.hash()).map(|&id| Saved::AlreadyThere { id })
    };
    // A test has no outcome for as long as nothing stands in its way.
    let mut outcomes = Vec::from_iter(tests.iter().map(obstacle));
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
                    let why = explain::refusal_words(&refusal, "the reference");
                    outcomes[at] = Some(Saved::Refused { why });
                }
            }
        }
        let recording = project.recording(reference.program(), BTreeSet::new())?;
        recorded.push((project.answer_key(other)?.goldens, encoded, recording));
    }
    let family =
        all.iter().filter(|other| gains_them(other) || suite.ancestors.contains(&other.name));
    let written = family.flat_map(|other| &other.tests).filter(|test| test.identity.has_id);
    let mut last = written.map(|test| test.identity.id).max();
    let (mut text, mut with_goldens) = (String::new(), Vec::new());
    for (at, outcome) in outcomes.iter_mut().enumerate().filter(|(_, outcome)| outcome.is_none()) {
        let next = last.map_or(Some(0), |last| last.checked_add(1));
        let id = next.ok_or_else(|| Error::suite("the suite has used the last test id"))?;
        last = Some(id);
        text += &tests[at].text(id);
        with_goldens.extend((!tests[at].is_stated).then_some((at, Key::Id(id))));
        *outcome = Some(Saved::As { id, file: file.clone() });
    }
    let before = Stamp::of_file(&file);
    let contents = appended(&file, &text)?;
    // The tests come last, so that even a kill can leave no more than goldens that nothing uses.
    exec::without_interruption(|| {
        for (goldens, encoded, recording) in
            recorded.iter_mut().filter(|_| !with_goldens.is_empty())
        {
            for (at, key) in &with_goldens {
                goldens.write_transcript(key, &encoded[*at])?;
                recording.tests.insert(key.clone());
            }
            goldens.note_recording(recording)?;
        }
        if text.is_empty() { Ok(()) } else { guard::write(&file, Holds::Same(&before), contents) }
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
