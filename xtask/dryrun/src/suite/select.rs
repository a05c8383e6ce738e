//! Choosing tests by number, range, name and shard.

use super::{Suite, Test};
use crate::error::{Error, Result};
use crate::text::id_range;
use serde::{Deserialize, Serialize};

pub fn is_number_or_range(word: &str) -> bool {
    id_range(word).is_some()
}

impl Suite {
    /// All tests if there are no words. A word that matches nothing is an error even beside one
    /// that does, or a mistyped test would seem to pass.
    pub fn select(&self, words: &[String]) -> Result<Vec<&Test>> {
        let name = &self.name;
        if self.tests.is_empty() {
            return Err(Error::Usage(format!(
                "suite {name} has no tests; add a [[test]] to a .toml file beside its suite.toml"
            )));
        }
        let mut chosen = vec![words.is_empty(); self.tests.len()];
        for word in words {
            let (ids, part) = (id_range(word), word.to_lowercase());
            let mut matched = false;
            for (test, chosen) in self.tests.iter().zip(&mut chosen) {
                if ids.as_ref().map_or_else(
                    || test.name.to_lowercase().contains(&part),
                    |ids| ids.contains(&test.id.into()),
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

/// One of several equal parts of a run, numbered from 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u16,
    pub count: u16,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// Items are dealt out in turn, since neighbours tend to cost alike.
    pub fn holds(self, position: usize) -> bool {
        position % usize::from(self.count) + 1 == usize::from(self.index)
    }
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let parts = text
            .split_once('/')
            .and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        match parts {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("a shard is written like 2/8, and the first is 1/8"),
        }
    }
}
