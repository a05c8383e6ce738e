//! A JSON value that stays the text it was written as, and is taken apart only where it is looked into.
//!
//! So a number keeps every digit, a value knows its place in the file, and a large file takes little
//! more room than its own.

use crate::suite::syntax::template::Value;
use jsonpath_rust::query::queryable::Queryable;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::cell::OnceCell;

#[derive(Debug, Clone, Default)]
pub struct Datum<'a> {
    /// Valid JSON, with no white space around it.
    pub json: Cow<'a, str>,
    parts: OnceCell<Box<Parts<'a>>>,
}

#[derive(Debug, Clone)]
enum Parts<'a> {
    None,
    Text(String),
    List(Vec<Datum<'a>>),
    Object(Vec<(Cow<'a, str>, Datum<'a>)>),
}

impl<'a> Datum<'a> {
    pub fn of(json: &'a RawValue) -> Self {
        Self { json: json.get().into(), parts: OnceCell::new() }
    }

    fn made(json: String, parts: Parts<'a>) -> Self {
        Self { json: json.into(), parts: Box::new(parts).into() }
    }

    fn parts(&self) -> &Parts<'a> {
        self.parts.get_or_init(|| {
            let Cow::Borrowed(json) = self.json else { return Parts::None.into() };
            let list =
                |items: Vec<&'a RawValue>| Parts::List(items.into_iter().map(Self::of).collect());
            let parts = match json.as_bytes().first() {
                Some(b'"') => serde_json::from_str(json).map(Parts::Text),
                Some(b'[') => serde_json::from_str(json).map(list),
                Some(b'{') => serde_json::Deserializer::from_str(json).deserialize_map(InOrder),
                _ => Ok(Parts::None),
            };
            parts.unwrap_or(Parts::None).into()
        })
    }

    /// The list or object right below it that holds `inner`, which is some part of it.
    pub fn towards(&self, inner: &Self) -> Option<&Self> {
        let starts_before = |part: &Self| part.json.as_ptr() <= inner.json.as_ptr();
        match self.parts() {
            Parts::List(items) => items[..items.partition_point(starts_before)].last(),
            Parts::Object(fields) => {
                let count = fields.partition_point(|(_, part)| starts_before(part));
                fields[..count].last().map(|(_, part)| part)
            }
            Parts::None | Parts::Text(_) => None,
        }
    }

    /// By names and positions with dots between them.
    pub fn field(&self, dotted: &str) -> Option<&Self> {
        let step = |name: &str| match self.parts() {
            Parts::List(items) => items.get(name.parse::<usize>().ok()?),
            _ => self.get(name),
        };
        step(dotted).or_else(|| {
            let (first, rest) = dotted.split_once('.')?;
            step(first)?.field(rest)
        })
    }

    /// A string is its text, and a list has the texts of its items. All else is JSON.
    pub fn value(&self) -> Value {
        let text = |datum: &Self| datum.as_str().map_or_else(|| datum.compact(), String::from);
        match self.parts() {
            Parts::List(items) => Value::List(items.iter().map(text).collect()),
            _ => Value::Text(text(self)),
        }
    }

    /// On one line, and with only those escapes that Python reads in the same way.
    pub fn compact(&self) -> String {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let (mut written, mut rest) = (String::new(), &*self.json);
        while let Some(at) = rest.find('"') {
            written.extend(rest[..at].split_ascii_whitespace());
            let mut strings =
                serde_json::Deserializer::from_str(&rest[at..]).into_iter::<&RawValue>();
            let Some(Ok(string)) = strings.next() else { break };
            written += &serde_json::from_str::<String>(string.get())
                .map_or(string.get().into(), |text| quoted(&text));
            rest = &rest[at + strings.byte_offset()..];
        }
        written.extend(rest.split_ascii_whitespace());
        written
    }
}

struct InOrder;

impl<'a> Visitor<'a> for InOrder {
    type Value = Parts<'a>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Parts<'a>, M::Error> {
        #[derive(serde::Deserialize)]
        struct Name<'a>(#[serde(borrow)] Cow<'a, str>);
        let mut fields = Vec::new();
        while let Some((Name(name), value)) = map.next_entry()? {
            fields.push((name, Datum::of(value)));
        }
        fields.shrink_to_fit();
        Ok(Parts::Object(fields))
    }
}

impl Queryable for Datum<'_> {
    /// Of a repeated key, the last counts.
    fn get(&self, key: &str) -> Option<&Self> {
        let Parts::Object(fields) = self.parts() else { return None };
        fields.iter().rfind(|(name, _)| name == key).map(|(_, value)| value)
    }

    fn as_array(&self) -> Option<&Vec<Self>> {
        let is_list = self.json.starts_with('[');
        if is_list && let Parts::List(items) = self.parts() { Some(items) } else { None }
    }

    fn as_object(&self) -> Option<Vec<(&str, &Self)>> {
        let is_object = self.json.starts_with('{');
        let Parts::Object(fields) = is_object.then(|| self.parts())? else { return None };
        Some(fields.iter().map(|(name, value)| (&**name, value)).collect())
    }

    fn as_str(&self) -> Option<&str> {
        let is_text = self.json.starts_with('"');
        if is_text && let Parts::Text(text) = self.parts() { Some(text) } else { None }
    }

    fn as_i64(&self) -> Option<i64> {
        self.json.parse().ok()
    }

    fn as_f64(&self) -> Option<f64> {
        self.json.parse().ok()
    }

    fn as_bool(&self) -> Option<bool> {
        self.json.parse().ok()
    }

    fn null() -> Self {
        Self::made("null".into(), Parts::None)
    }
}

impl PartialEq for Datum<'_> {
    fn eq(&self, other: &Self) -> bool {
        let value = |datum: &Self| serde_json::from_str::<serde_json::Value>(&datum.json).ok();
        self.json == other.json || value(self).is_some_and(|ours| Some(ours) == value(other))
    }
}

impl From<String> for Datum<'_> {
    fn from(text: String) -> Self {
        Self::made(serde_json::Value::from(&*text).to_string(), Parts::Text(text))
    }
}

impl From<&str> for Datum<'_> {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Vec<Self>> for Datum<'_> {
    fn from(items: Vec<Self>) -> Self {
        let json = format!("[{}]", Vec::from_iter(items.iter().map(|item| &*item.json)).join(","));
        Self::made(json, Parts::List(items))
    }
}

macro_rules! from_scalar {
    ($($scalar:ty),*) => {$(
        impl From<$scalar> for Datum<'_> {
            fn from(scalar: $scalar) -> Self {
                Self::made(scalar.to_string(), Parts::None)
            }
        }
    )*};
}
from_scalar!(bool, i64, f64);
