//! A whole submission in one line, for the gradebook.

use super::reason::Reason;
use crate::model::{BuildFault, Fault};
use crate::results::SuiteResult;
use crate::text;
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub const ALL_PASSED: &str = "all tests passed";

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    NotBuilt(BuildFault),
    Denied,
    WhiteSpace,
    Other(Reason),
}

/// `faults` has an entry for each of the result's tests.
pub fn note(result: &SuiteResult, faults: &[Option<Fault>]) -> String {
    let mut groups: BTreeMap<Group, (usize, &str)> = BTreeMap::new();
    for (test, fault) in result.tests.iter().zip(faults) {
        let Some((failure, fault)) = test.failure.as_ref().zip(fault.as_ref()) else { continue };
        let (group, words) = match fault {
            Fault::NotBuilt(fault) => {
                (Group::NotBuilt(fault.without_messages()), &*failure.summary)
            }
            // Staff must know what it was in order to give a mark.
            Fault::Denied(_) if !test.hidden => (Group::Denied, &*failure.summary),
            _ if failure.only_white_space => (Group::WhiteSpace, "differs only in white space"),
            _ => (Group::Other(Reason::of(fault)), &*failure.reason),
        };
        groups.entry(group).or_insert((0, words)).0 += 1;
    }
    let mut counts = Vec::from_iter(groups.into_values());
    counts.sort_by_key(|&(count, words)| (Reverse(count), words));
    let never_ran = faults.iter().all(|fault| matches!(fault, Some(Fault::NotBuilt(_))));
    let counted =
        |&(count, words): &(usize, &str)| format!("{words} ({})", text::count(count, "test"));
    let mut parts: Vec<String> = match counts[..] {
        [] => vec![ALL_PASSED.into()],
        [(_, words), ..] if never_ran => return words.into(),
        _ => counts.iter().map(counted).collect(),
    };
    parts.extend(result.notes.iter().cloned());
    parts.join("; ")
}
