//! What a hunt in a class comes to.

use crate::error::Error;
use crate::search::{Finding, NewTest};
use crate::text;
use std::cmp::Reverse;
use std::collections::HashMap;

pub enum Standing {
    NoProgram,
    FailsTests,
    NoDifference,
    /// With the positions of the pool's cases that it fails.
    Wrong(Box<Finding>, Vec<usize>),
    /// The machine or the suite kept it from being tried.
    Unknown(Error),
}

pub struct ClassHunt {
    pub standings: Vec<(String, Standing)>,
    /// Varied inputs on which most of the class differs from the reference: how many, and a few examples.
    pub disputed: (usize, Vec<Disputed>),
    /// With `saves`: few tests, of which every wrong submission fails one.
    pub tests: Vec<NewTest>,
    /// Those whose pass of the suite's own tests rests on luck, each with how.
    pub lucky: Vec<(String, String)>,
    /// With no generator, nothing says which inputs are allowed, so to differ is not to be wrong.
    pub is_varied: bool,
}

pub struct Disputed {
    /// How many differ, and where it is from.
    pub heading: String,
    /// The input, and what the reference makes of it.
    pub lines: Vec<String>,
}

/// Submissions that are wrong in one way.
pub struct Alike<'a> {
    /// True of them all.
    pub heading: String,
    pub names: Vec<&'a str>,
    /// The first one's.
    pub example: &'a Finding,
}

impl ClassHunt {
    /// By a mistake of a known kind, or else by the very cases that they fail. The largest is first, and those
    /// whose inputs are unlike the tests come last.
    pub fn groups(&self) -> Vec<Alike<'_>> {
        let (mut groups, mut positions) = (Vec::<Alike<'_>>::new(), HashMap::new());
        for (name, standing) in &self.standings {
            let Standing::Wrong(example, failed) = standing else { continue };
            let key = example.failure.mistake.as_ref().ok_or(failed);
            let position =
                *positions.entry((key, example.is_unlike_the_tests)).or_insert(groups.len());
            if position == groups.len() {
                let cases = text::count(failed.len(), "case");
                let heading =
                    key.cloned().unwrap_or(format!("unlike the reference in the same {cases}"));
                groups.push(Alike { heading, names: Vec::new(), example });
            }
            groups[position].names.push(name);
        }
        groups.sort_by_key(|group| (group.example.is_unlike_the_tests, Reverse(group.names.len())));
        groups
    }
}
