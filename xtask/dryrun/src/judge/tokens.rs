//! Comparing word by word, whatever white space lies between.

use super::number::{self, Number};
use crate::model::{Mismatch, Rules};
use crate::text;
use std::ops::Range;

fn spans(output: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    output.split(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).filter_map(move |token| {
        let span = start..start + token.len();
        start = span.end + 1;
        (!span.is_empty()).then_some(span)
    })
}

pub fn compare(
    expected: &[u8],
    actual: &[u8],
    rules: &Rules,
) -> Option<([Range<usize>; 2], Mismatch)> {
    let (mut wanted, mut got) = (spans(expected), spans(actual));
    for number in 1.. {
        let (ours, theirs, off_by) = match (wanted.next(), got.next()) {
            (None, None) => break,
            (Some(ours), Some(theirs)) => {
                match agree(&expected[ours.clone()], &actual[theirs.clone()], rules) {
                    Ok(()) => continue,
                    Err(off_by) => (Some(ours), Some(theirs), off_by),
                }
            }
            (ours, theirs) => (ours, theirs, None),
        };
        let or_the_end = |span: Option<Range<usize>>, output: &[u8]| {
            span.unwrap_or_else(|| output.trim_ascii_end().len()..output.trim_ascii_end().len())
        };
        return Some((
            [or_the_end(ours, expected), or_the_end(theirs, actual)],
            Mismatch::Token { number, off_by },
        ));
    }
    None
}

fn agree(wanted: &[u8], got: &[u8], rules: &Rules) -> Result<(), Option<f64>> {
    if wanted == got || (rules.ignore.case && text::lower_case(wanted) == text::lower_case(got)) {
        return Ok(());
    }
    let tolerance = rules.tolerance.ok_or(None)?;
    number::agree(
        &Number::parse(wanted).ok_or(None)?,
        &Number::parse(got).ok_or(None)?,
        Some(tolerance),
    )
}
