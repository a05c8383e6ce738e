//! Comparing streams of JSON values. Keys may come in any order, and numbers go by their value.

use super::number::{self, Number};
use crate::model::{Mismatch, Rules};
use bstr::ByteSlice;
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::ops::Range;

/// Each level is parsed again for the next, so deeper values are compared as text.
const DEEPEST: usize = 128;

/// Raw values are slices of the output, which is how a difference knows its place.
type Raw<'a> = &'a RawValue;

struct Found<'a> {
    sides: [Option<Raw<'a>>; 2],
    /// The steps to it, innermost first.
    path: Vec<String>,
    off_by: Option<f64>,
}

fn values(output: &[u8]) -> serde_json::Result<Vec<Raw<'_>>> {
    serde_json::Deserializer::from_slice(output).into_iter().collect()
}

pub fn is_valid(output: &[u8]) -> bool {
    values(output).is_ok()
}

pub fn compare(
    expected: &[u8],
    actual: &[u8],
    rules: &Rules,
) -> Option<([Range<usize>; 2], Mismatch)> {
    let (wanted, got) = match (values(expected).ok()?, values(actual)) {
        (wanted, Ok(got)) => (wanted, got),
        (_, Err(error)) => {
            let line: usize = actual
                .lines_with_terminator()
                .take(error.line().saturating_sub(1))
                .map(<[u8]>::len)
                .sum();
            let end = (line + error.column().max(1)).min(actual.len());
            let problem = error.to_string().split(" at line ").next().unwrap_or_default().into();
            return Some(([0..0, end.saturating_sub(1)..end], Mismatch::NotJson { problem }));
        }
    };
    let mut found = in_lists(&wanted, &got, rules, 0)?;
    // The outermost step is the value's place in the stream, which means nothing if it is alone.
    if wanted.len() == 1 && found.path.last().is_some_and(|step| step == "[0]") {
        found.path.pop();
    }
    let span = |raw: Option<Raw<'_>>, output: &[u8]| {
        raw.map_or(0..0, |raw| {
            let start = raw.get().as_ptr().addr() - output.as_ptr().addr();
            start..start + raw.get().len()
        })
    };
    let path = found.path.iter().rev().fold("$".to_owned(), |path, step| path + step);
    Some((
        [span(found.sides[0], expected), span(found.sides[1], actual)],
        Mismatch::Json { path, off_by: found.off_by },
    ))
}

fn in_lists<'a>(
    wanted: &[Raw<'a>],
    got: &[Raw<'a>],
    rules: &Rules,
    depth: usize,
) -> Option<Found<'a>> {
    (0..wanted.len().max(got.len())).find_map(|index| {
        at_step([wanted, got].map(|list| list.get(index).copied()), rules, depth, || {
            format!("[{index}]")
        })
    })
}

fn at_step<'a>(
    sides: [Option<Raw<'a>>; 2],
    rules: &Rules,
    depth: usize,
    step: impl FnOnce() -> String,
) -> Option<Found<'a>> {
    let mut found = match sides {
        [Some(wanted), Some(got)] => in_values(wanted, got, rules, depth)?,
        _ => Found { sides, path: Vec::new(), off_by: None },
    };
    found.path.push(step());
    Some(found)
}

fn in_values<'a>(wanted: Raw<'a>, got: Raw<'a>, rules: &Rules, depth: usize) -> Option<Found<'a>> {
    let differs = |off_by: Option<f64>| {
        Some(Found { sides: [Some(wanted), Some(got)], path: Vec::new(), off_by })
    };
    if wanted.get() == got.get() {
        return None;
    }
    if depth == DEEPEST {
        return differs(None);
    }
    if let Some([wanted, got]) = both::<Vec<Raw<'a>>>(wanted, got, '[') {
        return in_lists(&wanted, &got, rules, depth + 1);
    }
    if let Some([wanted, got]) = both::<BTreeMap<String, Raw<'a>>>(wanted, got, '{') {
        return wanted.keys().chain(got.keys().filter(|key| !wanted.contains_key(*key))).find_map(
            |key| {
                at_step(
                    [&wanted, &got].map(|object| object.get(key).copied()),
                    rules,
                    depth + 1,
                    || key_step(key),
                )
            },
        );
    }
    if let Some([wanted, got]) = both::<String>(wanted, got, '"') {
        let is_same =
            wanted == got || (rules.ignore.case && wanted.to_lowercase() == got.to_lowercase());
        return if is_same { None } else { differs(None) };
    }
    match [wanted, got].map(|raw| Number::parse(raw.get().as_bytes())) {
        [Some(wanted), Some(got)] => {
            number::agree(&wanted, &got, rules.tolerance).err().and_then(differs)
        }
        _ => differs(None),
    }
}

/// Both as a `T`, if both start with the sign that opens one.
fn both<'a, T: serde::Deserialize<'a>>(
    wanted: Raw<'a>,
    got: Raw<'a>,
    opening: char,
) -> Option<[T; 2]> {
    let parse = |raw: Raw<'a>| {
        raw.get().starts_with(opening).then(|| serde_json::from_str(raw.get()).ok())?
    };
    Some([parse(wanted)?, parse(got)?])
}

fn key_step(key: &str) -> String {
    let is_plain = !key.is_empty()
        && key.chars().all(|character| character.is_alphanumeric() || character == '_');
    if is_plain { format!(".{key}") } else { format!("[{}]", serde_json::Value::from(key)) }
}
