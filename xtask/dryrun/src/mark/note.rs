//! The gradebook's note on what happened.

use crate::results::{FailureKind, SuiteResult};
use crate::text;
use std::collections::BTreeMap;

pub fn note(result: &SuiteResult, is_late: bool) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for (_, failure) in result.failures() {
        let words = match failure.kind {
            FailureKind::Build => &failure.summary,
            _ if failure.only_white_space => "differs only in white space",
            _ => &failure.reason,
        };
        *counts.entry(words).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let has_run = result.failures().any(|(_, failure)| failure.kind != FailureKind::Build)
        || result.passed() > 0;
    let failures =
        counts.iter().take(if has_run { usize::MAX } else { 1 }).map(|&(words, count)| {
            if has_run { format!("{words} ({})", text::count(count, "test")) } else { words.into() }
        });
    let mut parts: Vec<String> =
        failures.chain(result.notes.iter().filter(|_| has_run).cloned()).collect();
    if counts.is_empty() {
        parts.insert(0, "all tests passed".into());
    }
    parts.extend(is_late.then(|| "the export says it was late".into()));
    parts.join("; ")
}
