//! Finds the first place at which two values differ, whichever reader takes them apart.

use crate::judge::number::{self, Number};
use crate::judge::tokens;
use crate::judge::view::Wrong;
use crate::model::{Comparison, Mismatch, Rules, WrongPart};
use std::collections::{BTreeMap, VecDeque};
use std::fmt;

/// Each level is read again for the next, so deeper values are compared as text.
pub const DEEPEST: usize = 128;

/// The outermost level of a value.
pub struct Level<'a> {
    /// What stands before its bracket or its quote, and with the bracket gives its type.
    pub label: &'a str,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    List(Vec<&'a str>),
    Tuple(Vec<&'a str>),
    Set(Vec<&'a str>),
    Map(BTreeMap<Key, &'a str>),
    Text(String),
    Number {
        value: Number,
        is_whole: bool,
    },
    /// Such as `None`, or what a class of the program's own makes of itself.
    Word(&'a str),
}

/// A whole value, in a form that is the same for equal ones.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Text(String),
    Number { value: Number, is_whole: bool },
    Word(String),
    Group { opening: String, items: Vec<Key> },
}

pub type Reader = for<'a> fn(&'a str) -> Level<'a>;
/// The expected value, and the actual one.
type Sides<'a> = [&'a str; 2];
/// The items of each side.
type Items<'a> = [Vec<&'a str>; 2];

pub struct Found<'a> {
    /// A side that lacks what the other has is an empty slice, at the end of what should hold it.
    sides: Sides<'a>,
    /// The steps to it, innermost first.
    pub path: Vec<String>,
    part: WrongPart,
}

pub struct Comparer<'r> {
    pub read: Reader,
    pub rules: &'r Rules,
}

impl Comparer<'_> {
    pub fn values<'a>(&self, sides: Sides<'a>, depth: usize) -> Option<Found<'a>> {
        let differs = |off_by| Some(Found::new(sides, WrongPart::Value { off_by }));
        if sides[0] == sides[1] {
            return None;
        }
        let [wanted, got] = sides.map(self.read);
        if depth == DEEPEST || wanted.label != got.label {
            return differs(None);
        }
        let ends = sides.map(|side| side.strip_suffix([']', ')', '}']).unwrap_or(side));
        let ends = ends.map(|side| &side[side.len()..]);
        match (wanted.body, got.body) {
            (Body::List(wanted), Body::List(got)) | (Body::Tuple(wanted), Body::Tuple(got)) => {
                self.lists([wanted, got], ends, depth + 1)
            }
            (Body::Set(wanted), Body::Set(got)) => self.sets([wanted, got], ends, depth + 1),
            (Body::Map(wanted), Body::Map(got)) => {
                let extra = got.keys().filter(|key| !wanted.contains_key(key));
                wanted.keys().chain(extra).find_map(|key| {
                    let values = [&wanted, &got].map(|map| map.get(key).copied());
                    Some(self.items(values, ends, depth + 1)?.within(key.step()))
                })
            }
            (Body::Text(wanted), Body::Text(got)) if self.are_same(&wanted, &got) => None,
            (Body::Word(wanted), Body::Word(got)) if self.are_same_words(wanted, got) => None,
            (
                Body::Number { value: wanted, is_whole },
                Body::Number { value: got, is_whole: is_whole_too },
            ) if is_whole == is_whole_too || self.takes_numbers_by_value() => {
                number::agree(&wanted, &got, self.rules.tolerance).err().and_then(differs)
            }
            _ => differs(None),
        }
    }

    /// Either side may lack the item.
    fn items<'a>(
        &self,
        items: [Option<&'a str>; 2],
        ends: Sides<'a>,
        depth: usize,
    ) -> Option<Found<'a>> {
        let sides = [items[0].unwrap_or(ends[0]), items[1].unwrap_or(ends[1])];
        if items.contains(&None) {
            return Some(Found::new(sides, WrongPart::Item));
        }
        self.values(sides, depth)
    }

    pub fn lists<'a>(&self, lists: Items<'a>, ends: Sides<'a>, depth: usize) -> Option<Found<'a>> {
        (0..lists[0].len().max(lists[1].len())).find_map(|index| {
            let items = lists.each_ref().map(|list| list.get(index).copied());
            Some(self.items(items, ends, depth)?.within(format!("[{index}]")))
        })
    }

    /// Each wanted member takes the first that agrees with it. Sorting puts that one near the front.
    fn sets<'a>(&self, mut sets: Items<'a>, ends: Sides<'a>, depth: usize) -> Option<Found<'a>> {
        for members in &mut sets {
            members.sort_by_cached_key(|member| Key::of(member, self.read, depth));
        }
        let [wanted, got] = sets;
        let mut unmatched = VecDeque::from(got);
        for member in wanted {
            match unmatched.iter().position(|other| self.values([member, other], depth).is_none()) {
                Some(at) => _ = unmatched.remove(at),
                None => return Some(Found::new([member, ends[1]], WrongPart::Member)),
            }
        }
        unmatched.front().map(|extra| Found::new([ends[0], extra], WrongPart::Member))
    }

    fn are_same(&self, wanted: &str, got: &str) -> bool {
        wanted == got || (self.rules.ignore.case && wanted.to_lowercase() == got.to_lowercase())
    }

    fn are_same_words(&self, wanted: &str, got: &str) -> bool {
        match self.rules.tolerance {
            Some(_) => tokens::compare(wanted.as_bytes(), got.as_bytes(), self.rules).is_none(),
            None => self.are_same(wanted, got),
        }
    }

    /// If not, `1` and `1.0` are of two types.
    fn takes_numbers_by_value(&self) -> bool {
        self.rules.tolerance.is_some() || self.rules.comparison == Comparison::Json
    }
}

impl<'a> Found<'a> {
    fn new(sides: Sides<'a>, part: WrongPart) -> Self {
        Self { sides, path: Vec::new(), part }
    }

    fn within(mut self, step: String) -> Self {
        self.path.push(step);
        self
    }

    /// `outputs` are what its sides are slices of.
    pub fn placed(self, outputs: [&[u8]; 2], is_json: bool) -> Wrong {
        let spans = [0, 1].map(|side| {
            let start = self.sides[side].as_ptr().addr() - outputs[side].as_ptr().addr();
            start..start + self.sides[side].len()
        });
        let path = self.path.iter().rev().fold("$".to_owned(), |path, step| path + step);
        (spans, Mismatch::Value { path, part: self.part, is_json })
    }
}

impl Key {
    pub fn of(value: &str, read: Reader, depth: usize) -> Self {
        if depth >= DEEPEST {
            return Self::Word(value.into());
        }
        let Level { label, body } = read(value);
        let key = |item: &str| Self::of(item, read, depth + 1);
        let group =
            |bracket: &str, items| Self::Group { opening: format!("{label}{bracket}"), items };
        match body {
            Body::Text(text) if label.is_empty() => Self::Text(text),
            Body::Text(text) => group("(", vec![Self::Text(text)]),
            Body::Number { value, is_whole } => Self::Number { value, is_whole },
            Body::Word(word) => Self::Word(word.into()),
            Body::List(items) => group("[", items.into_iter().map(key).collect()),
            Body::Tuple(items) => group("(", items.into_iter().map(key).collect()),
            Body::Set(items) => {
                let mut members = Vec::from_iter(items.into_iter().map(key));
                members.sort();
                group("{", members)
            }
            Body::Map(entries) => group(
                "{:",
                entries.into_iter().flat_map(|(name, value)| [name, key(value)]).collect(),
            ),
        }
    }

    /// As a part of a path.
    fn step(&self) -> String {
        match self {
            Self::Text(name) if is_a_name(name) => format!(".{name}"),
            other => format!("[{other}]"),
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => write!(out, "{}", serde_json::Value::from(text.as_str())),
            Self::Number { value, .. } => write!(out, "{value}"),
            Self::Word(word) => write!(out, "{word}"),
            Self::Group { opening, items } => {
                let items = Vec::from_iter(items.iter().map(Self::to_string)).join(", ");
                let closing = match opening.chars().last() {
                    Some('(') => ')',
                    Some('[') => ']',
                    _ => '}',
                };
                write!(out, "{opening}{items}{closing}")
            }
        }
    }
}

pub fn is_a_name(text: &str) -> bool {
    !text.is_empty()
        && text.chars().all(|character| character.is_alphanumeric() || character == '_')
}

/// A number, or else a word.
pub fn atom(text: &str) -> Body<'_> {
    let is_whole = text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    Number::parse(text.as_bytes())
        .map_or(Body::Word(text), |value| Body::Number { value, is_whole })
}
