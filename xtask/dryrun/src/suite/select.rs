//! Choosing tests by number, range, name, topic and tag.

use super::definition::Suite;
use super::test::Test;
use crate::error::{Error, Result};
use crate::model::Identity;
use crate::text::{self, id_range};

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
            let found = self.matching(word);
            if found.is_empty() {
                let mut problem = format!(
                    "no test of suite {name} matches `{word}`; `dryrun list {name}` shows them"
                );
                let topics = Vec::from_iter(self.topic_order.iter().map(String::as_str));
                if !topics.is_empty() {
                    problem += &format!(". As a topic, {}", text::suggest(word, &topics));
                }
                return Err(Error::Usage(problem));
            }
            found.into_iter().for_each(|at| chosen[at] = true);
        }
        let tests = self.tests.iter().zip(chosen);
        Ok(tests.filter_map(|(test, is_chosen)| is_chosen.then_some(test)).collect())
    }

    /// The positions of the tests that one word means.
    fn matching(&self, word: &str) -> Vec<usize> {
        let (ids, part) = (id_range(word), word.to_lowercase());
        // As a baseline spells a name, or as a shell completes a path.
        let bare = word.strip_prefix("./").unwrap_or(word);
        let is_its_file = |test: &Identity| word.contains(['.', '/']) && test.file.ends_with(bare);
        let is_its_name =
            |test: &Identity| !test.has_id && (test.name == bare || is_its_file(test));
        let is_the_word = |label: &str| label.to_lowercase() == part;
        // The first way that finds anything is the one meant.
        let ways: [&dyn Fn(&Identity) -> bool; 5] = [
            &|test| is_its_name(test) && !text::is_plain_number(word),
            &|test| ids.as_ref().is_some_and(|ids| ids.contains(&test.id.into())),
            &is_its_name,
            &|test| ids.is_none() && test.name.to_lowercase().contains(&part),
            &|test| is_the_word(&test.topic) || test.tags.iter().any(|tag| is_the_word(tag)),
        ];
        let mut found = ways.iter().map(|way| {
            Vec::from_iter((0..self.tests.len()).filter(|&at| way(&self.tests[at].identity)))
        });
        found.find(|found| !found.is_empty()).unwrap_or_default()
    }
}
