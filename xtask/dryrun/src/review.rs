//! What waits for review in a suite, and accepting or rejecting it.

use crate::error::{AtPath, Result};
use crate::golden::{Goldens, Kind};
use crate::suite::{Suite, Test};
use crate::{explain, files};
use std::collections::HashMap;
use std::path::PathBuf;

const MOST_DIFF_LINES: usize = 1000;

/// Pending snapshots that make the same change.
pub struct Group<'a> {
    pub tests: Vec<&'a Test>,
    /// Of the first of the tests.
    pub diff: Vec<String>,
    /// Why they cannot be accepted.
    pub obstacle: Option<&'static str>,
}

pub fn groups<'a>(suite: &Suite, tests: &[&'a Test], goldens: &Goldens) -> Vec<Group<'a>> {
    let mut groups: Vec<Group<'a>> = Vec::new();
    let mut positions: HashMap<String, usize> = HashMap::new();
    for &test in tests.iter().filter(|test| goldens.has(test.id, Kind::Pending)) {
        let pending = match goldens.read(test.id, Kind::Pending) {
            _ if test.is_screen || !goldens.is_reviewable(test.id, suite.reference.is_some()) => {
                Err("a reference's transcript can only be recorded, never accepted")
            }
            Ok((hash, new)) if hash == suite.case(test).invocation.hash() => Ok(new.body()),
            Ok(_) => Err("the test has changed since; run it again"),
            Err(_) => Err("the pending snapshot is damaged; run the test again"),
        };
        let old =
            goldens.read(test.id, Kind::Snapshot).map(|(_, old)| old.body()).unwrap_or_default();
        let key = pending
            .as_ref()
            .map_or_else(|obstacle| obstacle.to_string(), |new| explain::change_key(&old, new));
        let position = *positions.entry(key).or_insert(groups.len());
        if position == groups.len() {
            let diff = pending
                .as_ref()
                .map(|new| explain::unified(&old, new, MOST_DIFF_LINES))
                .unwrap_or_default();
            groups.push(Group { tests: Vec::new(), diff, obstacle: pending.err() });
        }
        groups[position].tests.push(test);
    }
    groups
}

impl Group<'_> {
    pub fn accept(&self, goldens: &Goldens) -> Result<()> {
        self.tests.iter().filter(|_| self.obstacle.is_none()).try_for_each(|test| {
            let accepted = goldens.path(test.id, Kind::Snapshot);
            std::fs::rename(goldens.path(test.id, Kind::Pending), &accepted).at(&accepted)
        })
    }

    pub fn reject(&self, goldens: &Goldens) -> Result<()> {
        self.tests
            .iter()
            .try_for_each(|test| files::remove_if_present(&goldens.path(test.id, Kind::Pending)))
    }
}

/// The goldens whose test is gone.
pub fn orphans(suite: &Suite, goldens: &Goldens) -> Vec<PathBuf> {
    goldens.orphans(|id| {
        suite
            .tests
            .binary_search_by_key(&id, |test| test.id)
            .is_ok_and(|at| !suite.tests[at].is_screen)
    })
}
