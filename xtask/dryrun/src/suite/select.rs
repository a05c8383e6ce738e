//! Choosing tests by number, range and name.

use super::definition::Suite;
use super::test::Test;
use crate::error::{Error, Result};
use crate::text::id_range;

pub fn is_number_or_range(word: &str) -> bool {
    id_range(word).is_some()
}

impl Suite {
    /// All tests if there are no words. A word that matches nothing is an error even beside one
    /// that does, or a mistyped test would seem to pass.
    pub fn select(&self, words: &[String]) -> Result<Vec<&Test>> {
        let name = &self.name;
        if self.tests.is_empty() {
            return Err(Error::suite(format!(
                "suite {name} has no tests; add a [[test]] to a .toml file beside its suite.toml"
            )));
        }
        let mut chosen = vec![words.is_empty(); self.tests.len()];
        for word in words {
            let (ids, part) = (id_range(word), word.to_lowercase());
            let mut matched = false;
            for (test, chosen) in self.tests.iter().zip(&mut chosen) {
                if ids.as_ref().map_or_else(
                    || test.identity.name.to_lowercase().contains(&part),
                    |ids| ids.contains(&test.identity.id.into()),
                ) {
                    (*chosen, matched) = (true, true);
                }
            }
            if !matched {
                return Err(Error::Usage(format!(
                    "no test of suite {name} matches `{word}`; `list {name}` shows them"
                )));
            }
        }
        Ok(self
            .tests
            .iter()
            .zip(chosen)
            .filter_map(|(test, chosen)| chosen.then_some(test))
            .collect())
    }
}
