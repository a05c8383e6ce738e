//! Pending snapshots: what a failed test leaves for review, and accepting or rejecting it.

use crate::engine::{AnswerKey, Checked};
use crate::error::{Error, Result};
use crate::golden::{self, Goldens, Kind, UNSETTLED};
use crate::guard::{self, Holds, Stamp};
use crate::model::{CaseKind, Ending, Fault, Transcript, Verdict};
use crate::suite::{Suite, Test};
use crate::{exec, explain, text};
use std::collections::HashMap;
use std::path::PathBuf;

const MOST_DIFF_LINES: usize = 1000;
const DAMAGED: &str = "the pending snapshot is damaged; run the test again";

/// Pending snapshots that make the same change.
pub struct Group<'a> {
    pub tests: Vec<&'a Test>,
    /// Of the first of the tests.
    pub diff: Vec<String>,
    /// The command behind it. A shell transcript's diff shows its own.
    pub input: Vec<String>,
    /// Why it cannot be accepted, if it cannot.
    pub obstacle: Option<String>,
    pub is_new: bool,
    /// For each test, as they were when the diff was made: the file that would change, and the pending one.
    stamps: Vec<[Stamp; 2]>,
}

pub fn groups<'a>(suite: &'a Suite, words: &[String], goldens: &Goldens) -> Result<Vec<Group<'a>>> {
    let tests =
        if words.is_empty() { suite.tests.iter().collect() } else { suite.select(words)? };
    let mut groups: Vec<Group<'a>> = Vec::new();
    let mut positions: HashMap<std::result::Result<String, String>, usize> = HashMap::new();
    for test in tests.into_iter().filter(|test| goldens.has(&test.identity.key(), Kind::Pending)) {
        let id = &test.identity.key();
        let stamps = files_of(test, goldens).map(|path| Stamp::of_file(&path));
        let invocation = suite.case(test)?.invocation;
        let pending = match goldens.read(id, Kind::Pending)? {
            _ if !test.is_script() && (!test.has_golden() || !goldens.is_reviewable(id)) => {
                Err("a reference's transcript can only be recorded, never accepted".into())
            }
            Ok(new) if new.input_hash != invocation.hash() => {
                Err("the test has changed since; run it again".into())
            }
            Ok(new) if test.is_script() => Ok(plain(&new.transcript.stdout)),
            Ok(new) => Ok(golden::body(&new.transcript)),
            Err(_) => Err(goldens.question(id)?.unwrap_or(DAMAGED.into())),
        };
        let old = match &invocation.kind {
            CaseKind::Script(script) => plain(&script.source),
            CaseKind::Program(_) => goldens.body(id, Kind::Snapshot)?,
        };
        let key = pending.clone().map(|new| explain::change_key(&old, &new));
        let position = *positions.entry(key).or_insert(groups.len());
        if position == groups.len() {
            let unified =
                if test.is_script() { explain::unified_with_commands } else { explain::unified };
            let input = (!test.is_script()).then(|| explain::describe_input(&invocation, 12, 300));
            groups.push(Group {
                tests: Vec::new(),
                diff: pending
                    .as_ref()
                    .map_or(Vec::new(), |new| unified(&old, new, MOST_DIFF_LINES)),
                input: input.unwrap_or_default(),
                obstacle: pending.err(),
                is_new: old.is_empty(),
                stamps: Vec::new(),
            });
        }
        groups[position].tests.push(test);
        groups[position].stamps.push(stamps);
    }
    Ok(groups)
}

fn files_of(test: &Test, goldens: &Goldens) -> [PathBuf; 2] {
    let [snapshot, pending] =
        [Kind::Snapshot, Kind::Pending].map(|kind| goldens.path(&test.identity.key(), kind));
    [if test.is_script() { test.identity.file.to_path_buf() } else { snapshot }, pending]
}

fn accept(test: &Test, [old, new]: &[Stamp; 2], goldens: &Goldens) -> Result<()> {
    let (key, [file, pending]) = (&test.identity.key(), files_of(test, goldens));
    guard::check(&pending, Holds::Same(new))?;
    if !test.is_script() {
        return goldens.accept_pending(key, Holds::Same(old));
    }
    if let Ok(mended) = goldens.read(key, Kind::Pending)? {
        guard::write(&file, Holds::Same(old), &mended.transcript.stdout)?;
    }
    goldens.remove(key, Kind::Pending)
}

fn plain(file: &[u8]) -> String {
    String::from_utf8_lossy(&text::as_typed(file).unwrap_or_default()).into()
}

impl Group<'_> {
    /// It has no obstacle. Gives the refusal for each test whose files have changed since they were
    /// shown, which are left alone.
    pub fn accept(&self, goldens: &Goldens) -> Result<Vec<String>> {
        let mut refusals = Vec::new();
        for (test, stamps) in self.tests.iter().zip(&self.stamps) {
            match accept(test, stamps, goldens) {
                Err(Error::Guarded(refusal)) => refusals.push(refusal),
                accepted => accepted?,
            }
        }
        Ok(refusals)
    }

    pub fn reject(&self, goldens: &Goldens) -> Result<()> {
        self.tests.iter().try_for_each(|test| goldens.remove(&test.identity.key(), Kind::Pending))
    }
}

/// Writes the test's pending snapshot, or removes one that is no longer due. Says whether there is
/// now one to accept.
pub fn update_pending(key: &AnswerKey<'_>, test: &Test, checked: &Checked) -> Result<bool> {
    if !test.has_golden() && !test.is_script() {
        return Ok(false);
    }
    // What waits for review of a shell transcript is the whole file, mended.
    let as_output = |(_, stdout)| Transcript { stdout, ..Transcript::empty(Ending::Exit(0)) };
    let mended = mended(checked).map(as_output);
    let is_due = !matches!(
        checked.verdict,
        Verdict::Passed | Verdict::Failed(Fault::NeverShown(_) | Fault::Uncalled(_))
    ) && key.takes_snapshots(test);
    let actual = if is_due { completed(checked) } else { mended.as_ref() };
    // What a program printed by chance, or for want of something, must not become what is right.
    let Some(actual) = actual.filter(|_| !checked.is_unsteady && !checked.was_hindered()) else {
        let _ = key.goldens.remove(&test.identity.key(), Kind::Pending);
        return Ok(false);
    };
    let invocation = &checked.case.invocation;
    if actual.complains() {
        exec::shortfall(&invocation.limits).map_or(Ok(()), Err)?;
    }
    let unsettled = checked.unsettled().map(|why| explain::unsettled_words(&why));
    let contents = match &unsettled {
        Some(question) => format!("{UNSETTLED}{question}\n"),
        None => golden::encode(actual, &invocation.hash()),
    };
    key.goldens.write_snapshot(
        (&test.identity, Kind::Pending),
        &key.root.relative(&test.identity.file),
        &explain::describe_input(invocation, 12, 300),
        &contents,
    )?;
    Ok(unsettled.is_none())
}

/// A shell transcript that failed: as it is, and as it would pass.
pub fn mended(checked: &Checked) -> Option<(&[u8], Vec<u8>)> {
    let (CaseKind::Script(script), Verdict::Failed(Fault::Command { .. })) =
        (&checked.case.invocation.kind, &checked.verdict)
    else {
        return None;
    };
    Some((&script.source, explain::mended(script, checked.actual()?, checked.case.rules.ignore)?))
}

/// The transcript, if the program ran to an end of its own.
pub fn completed(checked: &Checked) -> Option<&Transcript> {
    checked.actual().filter(|actual| !actual.ending.is_abnormal())
}
