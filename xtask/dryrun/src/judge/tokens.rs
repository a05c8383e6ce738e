//! Comparing word by word, whatever white space lies between.

use super::number::{self, Number};
use super::view::{Wrong, in_one_case};
use crate::model::{Mismatch, Rules};
use std::ops::Range;

fn spans(output: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    output.split(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).filter_map(move |token| {
        let span = start..start + token.len();
        start = span.end + 1;
        (!span.is_empty()).then_some(span)
    })
}

pub fn compare(expected: &[u8], actual: &[u8], rules: &Rules) -> Option<Wrong> {
    let (mut wanted, mut got) = (spans(expected), spans(actual));
    let end_of = |output: &[u8]| output.trim_ascii_end().len()..output.trim_ascii_end().len();
    for number in 1.. {
        let (spans, off_by) = match (wanted.next(), got.next()) {
            (None, None) => break,
            (Some(ours), None) => ([ours, end_of(actual)], None),
            (None, Some(theirs)) => ([end_of(expected), theirs], None),
            (Some(ours), Some(theirs)) => {
                match agree(&expected[ours.clone()], &actual[theirs.clone()], rules) {
                    Ok(()) => continue,
                    Err(off_by) => ([ours, theirs], off_by),
                }
            }
        };
        return Some((spans, Mismatch::Token { number, off_by }));
    }
    None
}

/// As [`number::agree`] does, it gives the distance between two numbers that do not.
fn agree(wanted: &[u8], got: &[u8], rules: &Rules) -> Result<(), Option<f64>> {
    if wanted == got || in_one_case(wanted, rules.ignore) == in_one_case(got, rules.ignore) {
        return Ok(());
    }
    let number = |token: &[u8]| rules.tolerance.and_then(|_| Number::parse(token)).ok_or(None);
    number::agree(&number(wanted)?, &number(got)?, rules.tolerance)
}
