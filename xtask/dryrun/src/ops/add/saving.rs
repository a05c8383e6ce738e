//! Runs a draft, and saves it if what the program did is fit to be its golden.

use super::draft::Draft;
use super::typing;
use crate::engine::{self, Answer, AnswerKey, Session};
use crate::error::{Error, Result};
use crate::golden::{self, Kind};
use crate::guard::{self, Holds};
use crate::model::{Case, Finished, Key, Refusal};
use crate::ops::record::{self, Change};
use crate::project::Project;
use crate::submission::Audience;
use crate::suite::{self, Suite, Test};
use crate::{exec, explain, files, text};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Request {
    /// The suite
    pub suite: String,
    /// The new test's name, which its file and its golden bear
    pub name: String,
    /// Use the program by hand; what you type becomes the test
    #[arg(long)]
    pub terminal: bool,
    /// Run this in place of the suite's program or reference
    #[arg(long, value_name = "PATH")]
    pub program: Option<PathBuf>,
    /// The program's arguments. Files that they name are copied into the test
    #[arg(last = true)]
    pub args: Vec<String>,
}

pub enum Input {
    Piped(Vec<u8>),
    ByHand,
}

pub struct Added {
    /// The command, and what came of it.
    pub shown: Vec<String>,
    /// The files that were written, or why none was.
    pub saved: std::result::Result<Vec<PathBuf>, String>,
    pub notes: Vec<String>,
}

/// `input` is called once nothing else stands in the way.
pub fn add(
    project: &Project<'_>,
    request: &Request,
    input: impl FnOnce() -> Result<Input>,
) -> Result<Added> {
    let turn = project.lock_for_writing()?;
    let suite = project.load(&request.suite)?;
    let (key, engine) = (project.answer_key(&suite)?, project.engine(&suite, &[])?);
    check_name(&request.name, &key)?;
    let given = request.program.as_deref();
    let is_snapshot = key.goldens.is_reviewable(&Key::Name(request.name.clone()));
    let (whom, program) = if is_snapshot {
        ("the program", project.program(&suite, engine.opener(), given, Audience::Author)?)
    } else {
        ("the reference", project.reference(&suite, engine.opener(), given)?)
    };
    let session = engine.session(program);
    let mut draft = Draft::new(&request.name, &request.args)?;
    match input()? {
        Input::Piped(bytes) if request.terminal => draft.type_lines(&bytes, false),
        Input::Piped(bytes) => draft.pipe(&bytes),
        Input::ByHand => type_by_hand(&mut draft, &suite, &session)?,
    }

    let (test, case, answer) = try_out(&mut draft, &suite, &session)?;
    let mut shown = explain::describe_input(&case.invocation, 12, 300);
    let mut notes = Vec::from_iter(draft.notes.iter().map(text::visible));
    let run = match answer {
        Ok(run) => run,
        Err(refusal) => {
            if let Refusal::Failed(transcript, _) = &refusal {
                shown.extend(explain::describe_output(transcript, 40));
            }
            return Ok(Added { shown, saved: Err(explain::refusal_words(&refusal, whom)), notes });
        }
    };
    shown.extend(explain::describe_run("It", &run.transcript, case.invocation.limits));
    if let Some(why) = why_unfit(&key, &session, &case, &run, whom)? {
        return Ok(Added { shown, saved: Err(why), notes });
    }
    let saved = Ok(save(project, &key, (&draft, &test, &case), (&run, &session))?);
    drop(turn);
    notes.extend(record_in_descendants(project, &suite, &test)?);
    Ok(Added { shown, saved, notes })
}

fn check_name(name: &str, AnswerKey { suite, goldens, .. }: &AnswerKey<'_>) -> Result<()> {
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|letter| letter.is_alphanumeric() || " -_.+,=".contains(letter))
        && !name.ends_with(' ');
    if !is_plain || text::id_range(name).is_some() || name.eq_ignore_ascii_case("suite") {
        return Err(Error::Usage(format!(
            "`{name}` cannot name a test; use letters, digits, - and _, and not a number or `suite`"
        )));
    }
    let is_named_so = |test: &&Test| {
        !test.identity.has_id && test.identity.name.to_lowercase() == name.to_lowercase()
    };
    let (key, file) = (Key::Name(name.into()), suite.folder.join(format!("{name}.toml")));
    let golden =
        [Kind::Transcript, Kind::Snapshot].into_iter().find(|&kind| goldens.has(&key, kind));
    let taken = suite.tests.iter().find(is_named_so).map(|test| test.identity.file.to_path_buf());
    match taken.or(file.exists().then_some(file)).or(golden.map(|kind| goldens.path(&key, kind))) {
        Some(path) => Err(Error::Guarded(format!(
            "the name `{name}` is taken, by {}; choose another",
            files::shown(&path)
        ))),
        None => Ok(()),
    }
}

/// A first run shows which of the names in the arguments are files that the program writes.
fn try_out(draft: &mut Draft, suite: &Suite, session: &Session) -> Result<(Test, Case, Answer)> {
    let (test, first) = draft.read(suite)?;
    if !test.has_golden() {
        return Err(Error::Usage(format!(
            "the tests of suite {} have no goldens, so write this one by hand",
            suite.name
        )));
    }
    let answer = session.answer(&first)?;
    let Ok(run) = &answer else { return Ok((test, first, answer)) };
    draft.keep_outputs_of(&run.transcript);
    let (test, case) = draft.read(suite)?;
    let is_same = case.invocation.outputs == first.invocation.outputs;
    let answer = if is_same { answer } else { session.answer(&case)? };
    Ok((test, case, answer))
}

fn type_by_hand(draft: &mut Draft, suite: &Suite, session: &Session) -> Result<()> {
    draft.type_lines(b"", false);
    let typed = session.by_hand(&draft.read(suite)?.1)?;
    if typed.takes_keys {
        draft.type_keys(&typing::keys(&typed.pieces));
    } else {
        draft.type_lines(&typing::lines(&typed.pieces), typed.was_stopped);
    }
    Ok(())
}

/// For a run that the engine would take as an answer.
fn why_unfit(
    key: &AnswerKey<'_>,
    session: &Session,
    case: &Case,
    run: &Finished,
    whom: &str,
) -> Result<Option<String>> {
    if let Some(exception) = session.exception_in(case, &run.transcript) {
        let mut why = format!("{whom} crashed ({})", text::shorten(&exception.words, 200));
        if exception.is_of_a_missing_module() && !session.program().is_in_project() {
            why += "; to run it with its packages, give the suite a [project] with `run`";
        }
        return Ok(Some(why));
    }
    if let Some(unsettled) = engine::unsettled(case, run) {
        return Ok(Some(explain::unsettled_words(&unsettled)));
    }
    let mut undeclared = key.undeclared_data(session.program(), &run.seen.absent_files)?;
    undeclared
        .retain(|name| key.suite.recipe.data.is_none() && run.seen.absent_files.contains(name));
    if !undeclared.is_empty() {
        return Ok(Some(explain::undeclared_data_words(whom, &undeclared)));
    }
    let varies =
        session.unsteady(&[((), run.transcript.digest())], |()| Ok(case.clone()), false, 1)?;
    Ok(varies[0].then(|| {
        explain::refusal_words(&Refusal::Unrepeatable, whom)
            + " The suite's `compare.mask` can hide what varies"
    }))
}

/// Gives the test's file and its golden.
fn save(
    project: &Project<'_>,
    key: &AnswerKey<'_>,
    (draft, test, case): (&Draft, &Test, &Case),
    (run, session): (&Finished, &Session),
) -> Result<Vec<PathBuf>> {
    let AnswerKey { root, suite, goldens } = key;
    let all = draft.all_files().into_iter();
    let all = Vec::from_iter(all.map(|(name, contents)| (suite.folder.join(name), contents)));
    all.iter().try_for_each(|(path, _)| guard::check(path, Holds::Nothing))?;
    let (id, file) = (test.identity.key(), all[all.len() - 1].0.clone());
    let encoded = golden::encode(&run.transcript, &case.invocation.hash());
    let kind = if goldens.is_reviewable(&id) { Kind::Snapshot } else { Kind::Transcript };
    exec::without_interruption(|| {
        all.iter().try_for_each(|(path, contents)| guard::write(path, Holds::Nothing, contents))?;
        if kind == Kind::Snapshot {
            let input = explain::describe_input(&case.invocation, 12, 300);
            let source = root.relative(&file);
            goldens.write_snapshot((&test.identity, kind), &source, &input, &encoded)?;
            return goldens.remove(&id, Kind::Pending);
        }
        goldens.write_transcript(&id, &encoded)?;
        goldens.note_recording(&project.recording(session.program(), [id.clone()].into())?)
    })?;
    Ok(vec![file, goldens.path(&id, kind)])
}

/// Suites that extend this one gain the test too. Gives a note for each that has a reference.
fn record_in_descendants(project: &Project<'_>, suite: &Suite, test: &Test) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for name in suite::relatives(&project.root, suite) {
        if suite.ancestors.contains(&name) || project.load(&name)?.recipe.reference.is_none() {
            continue;
        }
        let tests = vec![test.identity.word()];
        let request = record::Request { suite: name.clone(), tests, reference: None, check: false };
        for one in record::record(project, &request, |_| Ok(()))?.tests {
            notes.push(text::visible(match one.change {
                Change::Refused { why, .. } => {
                    format!("suite {name} gains the test, but has no golden for it: {why}")
                }
                _ => format!("suite {name} gains the test too, with {}", one.file),
            }));
        }
    }
    Ok(notes)
}
