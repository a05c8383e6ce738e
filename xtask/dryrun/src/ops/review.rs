//! What waits for review in a suite, and accepting or rejecting it.

use crate::error::Result;
use crate::explain;
use crate::golden::{self, Goldens, Kind};
use crate::model::Key;
use crate::suite::{Suite, Test};
use std::collections::{HashMap, HashSet};

const MOST_DIFF_LINES: usize = 1000;

/// Pending snapshots that make the same change.
pub struct Group<'a> {
    pub tests: Vec<&'a Test>,
    /// Of the first of the tests.
    pub diff: Vec<String>,
    pub obstacle: Option<Obstacle>,
}

/// Why a pending snapshot cannot be accepted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Obstacle {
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
        let pending = match goldens.read(id, Kind::Pending)? {
            _ if !test.has_golden() || !goldens.is_reviewable(id) => Err(Obstacle::NeedsTranscript),
            Ok(new) if new.input_hash == suite.case(test)?.invocation.hash() => {
                Ok(golden::body(&new.transcript))
            }
            Ok(_) => Err(Obstacle::TestChanged),
            Err(_) => Err(Obstacle::Damaged),
        };
        let old = goldens.body(id, Kind::Snapshot)?;
        let key = pending.clone().map(|new| explain::change_key(&old, &new));
        let position = *positions.entry(key).or_insert(groups.len());
        if position == groups.len() {
            let diff = pending.as_ref().map(|new| explain::unified(&old, new, MOST_DIFF_LINES));
            groups.push(Group {
                tests: Vec::new(),
                diff: diff.unwrap_or_default(),
                obstacle: pending.err(),
            });
        }
        groups[position].tests.push(test);
    }
    Ok(groups)
}

impl Group<'_> {
    pub fn accept(&self, goldens: &Goldens) -> Result<()> {
        let mut allowed = self.tests.iter().filter(|_| self.obstacle.is_none());
        allowed.try_for_each(|test| goldens.accept_pending(&test.identity.key()))
    }

    pub fn reject(&self, goldens: &Goldens) -> Result<()> {
        self.tests.iter().try_for_each(|test| goldens.remove(&test.identity.key(), Kind::Pending))
    }
}

/// The goldens whose test is gone.
pub struct Orphans<'a> {
    goldens: &'a Goldens,
    files: Vec<(Key, Kind)>,
}

impl<'a> Orphans<'a> {
    pub fn of(suite: &Suite, goldens: &'a Goldens) -> Self {
        let wanted: HashSet<Key> = suite
            .tests
            .iter()
            .filter(|test| test.has_golden())
            .map(|test| test.identity.key())
            .collect();
        Self { goldens, files: goldens.orphans(|key| wanted.contains(key)) }
    }

    pub fn labels(&self) -> Vec<String> {
        self.files.iter().map(|(key, kind)| self.goldens.label(key, *kind)).collect()
    }

    pub fn remove(&self) -> Result<()> {
        self.files.iter().try_for_each(|(key, kind)| self.goldens.remove(key, *kind))
    }
}
