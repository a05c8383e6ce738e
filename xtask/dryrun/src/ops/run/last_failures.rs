//! Which tests failed when they last ran from this folder. It is kept in the user's cache, since
//! a root may be read-only. Losing it only makes `--failed` run every test.

use crate::digest::Digest;
use crate::guard::{self, Holds};
use crate::results::Outcome;
use crate::suite::{Root, Suite, Test};
use crate::{cache, files};
use std::collections::BTreeSet;
use std::path::PathBuf;

pub struct LastFailures {
    file: Option<PathBuf>,
    keys: BTreeSet<String>,
}

impl LastFailures {
    pub fn read(root: &Root, suite: &Suite) -> Self {
        let mut name = Digest::default();
        // The built-in suites move with each new binary.
        let places = [std::env::current_dir().ok(), (!root.is_builtin).then(|| root.path.clone())];
        for place in places.into_iter().flatten() {
            name.add(place.as_os_str().as_encoded_bytes());
        }
        let file =
            cache::folder("failed").map(|folder| folder.join(name.add(&suite.name).finish()));
        let saved = file.as_ref().and_then(|file| files::read(file, files::MAX_TEXT).ok());
        let keys = saved.and_then(|saved| serde_json::from_slice(&saved).ok()).unwrap_or_default();
        Self { file, keys }
    }

    pub fn has(&self, test: &Test) -> bool {
        !self.keys.is_empty() && self.keys.contains(&test.identity.word())
    }

    /// A test that did not run stays as it was, and one that any program failed has failed.
    pub fn update<'a>(mut self, suite: &Suite, outcomes: impl Iterator<Item = &'a Outcome>) {
        let (before, mut failed) = (self.keys.clone(), Vec::new());
        for outcome in outcomes.filter(|outcome| !before.is_empty() || outcome.fails_the_run()) {
            let Ok(at) = suite.tests.binary_search_by_key(&outcome.id, |test| test.identity.id)
            else {
                continue;
            };
            let key = suite.tests[at].identity.word();
            self.keys.remove(&key);
            failed.extend(outcome.fails_the_run().then_some(key));
        }
        self.keys.extend(failed);
        let Some(file) = self.file.filter(|_| self.keys != before) else { return };
        let _ = match serde_json::to_vec(&self.keys) {
            Ok(json) if !self.keys.is_empty() => guard::write(&file, Holds::Own, json),
            _ => guard::remove(&file, Holds::Own),
        };
    }
}
