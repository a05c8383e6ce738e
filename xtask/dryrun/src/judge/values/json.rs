//! Reading streams of JSON values.

use super::comparer::{Body, Comparer, Key, Level, atom};
use crate::judge::view::Wrong;
use crate::model::{Mismatch, Rules};
use bstr::ByteSlice;
use serde_json::value::RawValue;
use std::collections::BTreeMap;

fn values(output: &[u8]) -> serde_json::Result<Vec<&str>> {
    let stream = serde_json::Deserializer::from_slice(output).into_iter::<&RawValue>();
    stream.map(|value| value.map(RawValue::get)).collect()
}

pub fn is_valid(output: &[u8]) -> bool {
    values(output).is_ok()
}

pub fn compare(expected: &[u8], actual: &[u8], rules: &Rules) -> Option<Wrong> {
    let (wanted, got) = match (values(expected).ok()?, values(actual)) {
        (wanted, Ok(got)) => (wanted, got),
        (_, Err(error)) => return Some(not_json(actual, &error)),
    };
    let starts = [expected, actual].map(|output| str::from_utf8(&output[..0]).unwrap_or_default());
    let is_alone = wanted.len() == 1;
    let mut found = Comparer { read, rules }.lists([wanted, got], starts, 0)?;
    // The outermost step is the value's place in the stream, which means nothing if it is alone.
    found.path.pop_if(|step| is_alone && step == "[0]");
    Some(found.placed([expected, actual], true))
}

fn not_json(actual: &[u8], error: &serde_json::Error) -> Wrong {
    let earlier_lines = actual.lines_with_terminator().take(error.line().saturating_sub(1));
    let line: usize = earlier_lines.map(<[u8]>::len).sum();
    let end = (line + error.column().max(1)).min(actual.len());
    let problem = error.to_string().split(" at line ").next().unwrap_or_default().into();
    ([0..0, end.saturating_sub(1)..end], Mismatch::NotJson { problem })
}

fn read(value: &str) -> Level<'_> {
    let body = match value.as_bytes().first() {
        Some(b'[') => serde_json::from_str::<Vec<&RawValue>>(value)
            .map(|items| Body::List(items.into_iter().map(RawValue::get).collect())),
        Some(b'{') => serde_json::from_str::<BTreeMap<String, &RawValue>>(value).map(|object| {
            let entries = object.into_iter().map(|(key, value)| (Key::Text(key), value.get()));
            Body::Map(entries.collect())
        }),
        Some(b'"') => serde_json::from_str(value).map(Body::Text),
        _ => Ok(atom(value)),
    };
    Level { label: "", body: body.unwrap_or(Body::Word(value)) }
}
