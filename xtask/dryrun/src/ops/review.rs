//! What waits for review in a suite, and accepting or rejecting it.

use crate::error::{Error, Result};
use crate::golden::{self, Goldens, Kind};
use crate::guard::{self, Holds, Stamp};
use crate::model::CaseKind;
use crate::suite::{Suite, Test};
use crate::{explain, text};
use std::collections::HashMap;
use std::path::PathBuf;

const MOST_DIFF_LINES: usize = 1000;

/// Pending snapshots that make the same change.
pub struct Group<'a> {
    pub tests: Vec<&'a Test>,
    /// Of the first of the tests.
    pub diff: Vec<String>,
    /// The command behind it. A shell transcript's diff shows its own.
    pub input: Vec<String>,
    pub obstacle: Option<Obstacle>,
    pub is_new: bool,
    /// For each test, as they were when the diff was made: the file that would change, and the pending one.
    stamps: Vec<[Stamp; 2]>,
}

/// Why a pending snapshot cannot be accepted.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Obstacle {
    /// With the words that say what settles it.
    Unsettled(String),
    NeedsTranscript,
    TestChanged,
    Damaged,
}

pub fn groups<'a>(suite: &'a Suite, words: &[String], goldens: &Goldens) -> Result<Vec<Group<'a>>> {
    let tests =
        if words.is_empty() { suite.tests.iter().collect() } else { suite.select(words)? };
    let mut groups: Vec<Group<'a>> = Vec::new();
    let mut positions: HashMap<std::result::Result<String, Obstacle>, usize> = HashMap::new();
    for test in tests.into_iter().filter(|test| goldens.has(&test.identity.key(), Kind::Pending)) {
        let id = &test.identity.key();
        let stamps = files_of(test, goldens).map(|path| Stamp::of_file(&path));
        let invocation = suite.case(test)?.invocation;
        let pending = match goldens.read(id, Kind::Pending)? {
            _ if !test.is_script() && (!test.has_golden() || !goldens.is_reviewable(id)) => {
                Err(Obstacle::NeedsTranscript)
            }
            Ok(new) if new.input_hash != invocation.hash() => Err(Obstacle::TestChanged),
            Ok(new) if test.is_script() => Ok(plain(&new.transcript.stdout)),
            Ok(new) => Ok(golden::body(&new.transcript)),
            Err(_) => Err(goldens.question(id)?.map_or(Obstacle::Damaged, Obstacle::Unsettled)),
        };
        let old = match &invocation.kind {
            CaseKind::Shell(script) => plain(&script.source),
            CaseKind::Program(_) => goldens.body(id, Kind::Snapshot)?,
        };
        let key = pending.clone().map(|new| explain::change_key(&old, &new));
        let position = *positions.entry(key).or_insert(groups.len());
        if position == groups.len() {
            let diff = pending.as_ref().map(|new| match test.is_script() {
                true => explain::unified_with_commands(&old, new, MOST_DIFF_LINES),
                false => explain::unified(&old, new, MOST_DIFF_LINES),
            });
            groups.push(Group {
                tests: Vec::new(),
                diff: diff.unwrap_or_default(),
                input: if test.is_script() {
                    Vec::new()
                } else {
                    explain::describe_input(&invocation, 12, 300)
                },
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
