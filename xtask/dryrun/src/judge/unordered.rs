//! Comparing lines as a multiset.

use super::view::{Line, Wrong, lines};
use crate::model::{Ignore, Mismatch};
use std::collections::HashMap;

pub fn compare(expected: &[u8], actual: &[u8], ignore: Ignore) -> Option<Wrong> {
    let mut counts: HashMap<_, [usize; 2]> = HashMap::new();
    for (side, output) in [expected, actual].into_iter().enumerate() {
        lines(output, ignore).for_each(|line| counts.entry(line.text).or_default()[side] += 1);
    }
    let first_surplus = |output: &[u8], side: usize| {
        let counted = |line: Line<'_>| (line.span, counts[&*line.text]);
        lines(output, ignore).map(counted).find(|(_, times)| times[side] > times[1 - side]).unzip()
    };
    let ((ours, missing), (theirs, extra)) = (first_surplus(expected, 0), first_surplus(actual, 1));
    missing.or(extra)?;
    let spans = [ours.unwrap_or_default(), theirs.unwrap_or_default()];
    Some((spans, Mismatch::Lines { missing, extra }))
}
