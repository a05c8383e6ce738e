//! `contains`, `lacks` and `matches`. Each takes time in proportion to the output.

use super::view::{View, in_one_case};
use crate::model::{Demand, Ignore};
use crate::text;
use memchr::memmem;
use std::ops::Range;

/// Only this much of a text is looked for in part.
const LONGEST_NEAR_MISS: usize = 256;

/// `None` if the output meets the demand. Otherwise the span that should not be there, or the one in
/// which the nearest miss differs. That is empty if nothing comes near.
pub fn unmet(demand: &Demand, output: &[u8], ignore: Ignore) -> Option<Range<usize>> {
    match demand {
        Demand::Lacks(unwanted) => find(unwanted, output, ignore),
        Demand::Contains(wanted) if find(wanted, output, ignore).is_none() => {
            Some(nearest_miss(wanted, output).unwrap_or_default())
        }
        Demand::Matches(regex)
            if !regex.is_match(output) && !regex.is_match(&forgiven(output, ignore).text) =>
        {
            Some(0..0)
        }
        Demand::Contains(_) | Demand::Matches(_) => None,
    }
}

/// With a newline after its last line too, where white space at the ends of lines is forgiven.
fn forgiven(output: &[u8], ignore: Ignore) -> View<'_> {
    let mut view = View::new(output, ignore);
    if ignore.trailing_space {
        view.text.to_mut().push(b'\n');
    }
    view
}

fn find(wanted: &[u8], output: &[u8], ignore: Ignore) -> Option<Range<usize>> {
    let within = |text: &[u8], wanted: &[u8]| {
        memmem::find(&in_one_case(text, ignore), &in_one_case(wanted, ignore))
    };
    let start = within(output, wanted).or_else(|| {
        // The text may stop in the middle of a line, where its spaces count.
        let (lines, rest) = wanted.split_at(text::line_start(wanted, wanted.len()));
        let lines = if lines.is_empty() { Vec::new() } else { forgiven(lines, ignore).text.into() };
        let (wanted, view) = ([&lines, rest].concat(), forgiven(output, ignore));
        let start = within(&view.text, &wanted).filter(|_| !wanted.is_empty())?;
        Some(view.printed_offset(start))
    })?;
    // Letters can change their length with their case.
    Some(start.min(output.len())..(start + wanted.len()).min(output.len()))
}

/// Where the output has at least half of the text's start or end: the word at which they part.
fn nearest_miss(wanted: &[u8], output: &[u8]) -> Option<Range<usize>> {
    let most = wanted.len().min(LONGEST_NEAR_MISS);
    let lengths = Vec::from_iter(1..=most);
    let start = |length: usize| memmem::find(output, &wanted[..length]);
    let end = |length: usize| memmem::find(output, &wanted[wanted.len() - length..]);
    let of_start = lengths.partition_point(|&length| start(length).is_some());
    let of_end = lengths.partition_point(|&length| end(length).is_some());
    if of_start.max(of_end) < most.div_ceil(2).max(3) {
        return None;
    }
    let in_word = |byte: &&u8| !byte.is_ascii_whitespace();
    Some(if of_start >= of_end {
        let at = start(of_start)? + of_start;
        let length = output[at..].iter().take_while(in_word).count();
        if length == 0 { at - 1..at } else { at..at + length }
    } else {
        let at = end(of_end)?;
        let length = output[..at].iter().rev().take_while(in_word).count();
        if length == 0 { at..at + 1 } else { at - length..at }
    })
}
