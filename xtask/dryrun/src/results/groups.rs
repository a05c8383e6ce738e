//! A class, grouped by what its programs did. A heading holds only what all under it have in common.

use super::failure::Failure;
use super::run::{Outcome, SuiteResult};
use crate::digest::Digest;
use crate::text;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

pub struct Group {
    pub heading: String,
    /// Submissions, by their positions in the class.
    pub members: Vec<usize>,
    pub example: (usize, Outcome),
}

/// A submission is in a group for each mistake of a known kind, and in one more for all its other failures.
#[derive(Default)]
pub struct Groups {
    by_mistake: BTreeMap<String, Group>,
    /// By the tests that failed, and then by what was printed in them.
    by_behaviour: BTreeMap<(Vec<u32>, String), Group>,
}

impl Groups {
    /// For a submission that had a program to run.
    pub fn add(&mut self, submission: usize, result: &SuiteResult) {
        let (mut others, mut first) = (HashSet::<u32>::new(), None);
        for cause in result.causes() {
            if let Some(mistake) = &cause.failure.mistake {
                join(&mut self.by_mistake, mistake.clone(), mistake, submission, cause.example);
            } else {
                others.extend(cause.others.iter().chain([&cause.example.id]));
                first.get_or_insert((cause.example, cause.failure));
            }
        }
        let Some((example, failure)) = first else { return };
        let (mut tests, mut behaviour) = (Vec::new(), Digest::default());
        for (test, failure) in result.failures().filter(|(test, _)| others.contains(&test.id)) {
            tests.push(test.id);
            behaviour.add(&failure.behaviour).add(&failure.summary);
        }
        let words = failure.in_words.as_ref().unwrap_or(&failure.summary);
        let heading = format!("in test {}{}, {words}", example.id, with_its_input(failure));
        let key = (tests, behaviour.add(&heading).finish());
        join(&mut self.by_behaviour, key, &heading, submission, example);
    }

    /// The largest first.
    pub fn ranked(self) -> Vec<Group> {
        let (mut all, mut alone) = (Vec::from_iter(self.by_mistake.into_values()), BTreeMap::new());
        for ((tests, _), group) in self.by_behaviour {
            match group.members[..] {
                [_] => alone.entry(tests).or_insert_with(Vec::new).push(group),
                _ if tests.len() == 1 || group.example.1.hidden => all.push(group),
                _ => {
                    let heading = format!("{}; they fail {} alike", group.heading, listed(&tests));
                    all.push(Group { heading, ..group })
                }
            }
        }
        let mut unlike = Vec::new();
        for (tests, mut groups) in alone {
            let mut members = Vec::from_iter(groups.iter().map(|group| group.example.0));
            members.sort_unstable();
            groups.sort_by_key(|group| has_no_line(&group.example.1));
            let Group { heading, example, .. } = groups.swap_remove(0);
            let heading = match members[..] {
                [_] => heading,
                _ => format!("no two alike, but all wrong in {}", listed(&tests)),
            };
            unlike.push(Group { heading, members, example });
        }
        for groups in [&mut all, &mut unlike] {
            groups.sort_by_key(|group| (Reverse(group.members.len()), group.members[0]));
        }
        all.into_iter().chain(unlike).collect()
    }
}

fn join<K: Ord>(
    groups: &mut BTreeMap<K, Group>,
    key: K,
    heading: &str,
    who: usize,
    test: &Outcome,
) {
    let group = groups.entry(key).or_insert_with(|| Group {
        heading: heading.into(),
        members: Vec::new(),
        example: (who, test.clone()),
    });
    if group.members.last() != Some(&who) {
        group.members.push(who);
    }
    if has_no_line(&group.example.1) && !has_no_line(test) {
        group.example = (who, test.clone());
    }
}

fn with_its_input(failure: &Failure) -> String {
    let Some((command, rest)) = failure.detail.input.split_first() else { return String::new() };
    let given = match command.split_once(' ') {
        Some(("$", words)) if words.starts_with("./") => {
            words.split_once(' ').map_or("", |(_, arguments)| arguments)
        }
        other => other.map_or("", |(_, line)| line),
    };
    let typed = rest.iter().map(String::as_str).take_while(|line| !line.starts_with('('));
    let input =
        Vec::from_iter([given].into_iter().chain(typed).flat_map(str::split_whitespace)).join(" ");
    if input.is_empty() { input } else { format!(", given `{}`", text::shorten(&input, 40)) }
}

fn has_no_line(test: &Outcome) -> bool {
    test.failure.as_ref().is_none_or(|failure| failure.location.is_none())
}

fn listed(tests: &[u32]) -> String {
    let plural = if tests.len() == 1 { "" } else { "s" };
    format!("test{plural} {}", text::shorten(&text::ranges(tests), 60))
}
