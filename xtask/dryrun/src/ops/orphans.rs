//! The goldens whose test is gone, or was renamed.

use crate::error::Result;
use crate::golden::{Goldens, Kind};
use crate::model::Key;
use crate::project::Commands;
use crate::suite::{Suite, Test};
use crate::text;
use std::collections::{HashMap, HashSet};

pub struct Orphans<'a> {
    suite: &'a Suite,
    goldens: &'a Goldens,
    files: Vec<(Key, Kind)>,
}

/// A golden whose test is gone, and a test without a golden that has the very same input.
pub struct Renaming<'a> {
    pub test: &'a Test,
    old: Key,
    kind: Kind,
}

impl<'a> Orphans<'a> {
    pub fn of(suite: &'a Suite, goldens: &'a Goldens) -> Self {
        let kept = suite.tests.iter().filter(|test| test.has_golden() || test.is_script());
        let wanted = HashSet::<Key>::from_iter(
            kept.map(|test| test.identity.key()).chain(suite.skipped.clone()),
        );
        Self { suite, goldens, files: goldens.orphans(|key| wanted.contains(key)) }
    }

    pub fn labels(&self) -> Vec<String> {
        self.files.iter().map(|(key, kind)| self.goldens.label(key, *kind)).collect()
    }

    /// A snapshot that nobody has accepted is no sign of a lost test.
    fn accepted(&self) -> impl Iterator<Item = &(Key, Kind)> {
        self.files.iter().filter(|(_, kind)| *kind != Kind::Pending)
    }

    /// For a run.
    pub fn problem(&self, commands: &Commands) -> Option<String> {
        let labels = self.accepted().map(|(key, kind)| self.goldens.label(key, *kind));
        let labels = text::shorten(&Vec::from_iter(labels).join(", "), 300);
        let review = commands.subcommand("review", &self.suite.name, "");
        let problem = format!(
            "No test uses {labels}; to rename or remove goldens whose test is gone: {review}"
        );
        (!labels.is_empty()).then(|| text::visible(problem))
    }

    pub fn renamings(&self) -> Result<Vec<Renaming<'a>>> {
        let mut by_input = HashMap::new();
        for (key, kind) in self.accepted() {
            if let Ok(stored) = self.goldens.read(key, *kind)? {
                by_input.insert(stored.input_hash, (key, *kind));
            }
        }
        let lacks_one = |test: &&Test| {
            let has = |kind: Kind| self.goldens.has(&test.identity.key(), kind);
            test.has_golden() && !has(Kind::Transcript) && !has(Kind::Snapshot)
        };
        let mut all = Vec::new();
        for test in self.suite.tests.iter().filter(lacks_one) {
            let found = by_input.remove(&self.suite.case(test)?.invocation.hash());
            all.extend(found.map(|(old, kind)| Renaming { test, old: old.clone(), kind }));
        }
        Ok(all)
    }

    pub fn remove(&self) -> Result<()> {
        self.files.iter().try_for_each(|(key, kind)| self.goldens.remove(key, *kind))
    }
}

impl Renaming<'_> {
    /// The golden's file as it is, and as it would be.
    pub fn labels(&self, goldens: &Goldens) -> [String; 2] {
        [&self.old, &self.test.identity.key()]
            .map(|key| text::visible(goldens.label(key, self.kind)))
    }

    /// A pending snapshot stays only if it differs from the renamed one.
    pub fn carry_out(&self, goldens: &Goldens) -> Result<()> {
        let new = &self.test.identity.key();
        goldens.rename([&self.old, new], self.kind)?;
        if goldens.body(new, Kind::Pending)? == goldens.body(new, self.kind)? {
            goldens.remove(new, Kind::Pending)?;
        }
        Ok(())
    }
}
