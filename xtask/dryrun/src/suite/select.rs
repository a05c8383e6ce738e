//! Choosing tests by number, range, name, topic and tag.

use super::definition::Suite;
use super::test::Test;
use crate::error::{Error, Result};
use crate::model::Identity;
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
                "suite {name} has no tests; make one with `dryrun add {name} NAME -- ARGS`, or put a [[test]] or a [[corpus]] in a .toml file beside its suite.toml"
            )));
        }
        let mut chosen = vec![words.is_empty(); self.tests.len()];
        for word in words {
            let (ids, part) = (id_range(word), word.to_lowercase());
            // As a baseline spells a name, or as a shell completes a path.
            let bare = word.strip_prefix("./").unwrap_or(word);
            let is_whole_name = |test: &Identity| {
                !test.has_id
                    && (test.name == bare
                        || (word.contains(['.', '/']) && test.file.ends_with(bare)))
            };
            // The first way that finds anything is the one meant.
            let ways: [&dyn Fn(&Identity) -> bool; 5] = [
                &|test| is_whole_name(test) && !crate::text::is_plain_number(word),
                &|test| ids.as_ref().is_some_and(|ids| ids.contains(&test.id.into())),
                &is_whole_name,
                &|test| ids.is_none() && test.name.to_lowercase().contains(&part),
                &|test| {
                    test.topic.to_lowercase() == part
                        || test.tags.iter().any(|tag| tag.to_lowercase() == part)
                },
            ];
            let matched = ways.iter().any(|way| {
                let found =
                    self.tests.iter().zip(&mut chosen).filter(|(test, _)| way(&test.identity));
                found.map(|(_, chosen)| *chosen = true).count() > 0
            });
            if !matched {
                let declared = Vec::from_iter(self.topic_order.iter().map(String::as_str));
                let topics = match declared[..] {
                    [] => String::new(),
                    _ => format!(". As a topic, {}", crate::text::suggest(word, &declared)),
                };
                return Err(Error::Usage(format!(
                    "no test of suite {name} matches `{word}`; `dryrun list {name}` shows them{topics}"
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
