//! Reading a value as Python or Node prints it. What is no literal is a word, and is compared as text.

use super::comparer::{Body, Comparer, DEEPEST, Key, Level, atom, is_a_name};
use crate::judge::view::Wrong;
use crate::model::Rules;
use crate::text;
use bstr::ByteSlice;
use std::collections::BTreeMap;

const LONGEST: usize = 8 << 20;
const QUOTES: [char; 3] = ['\'', '"', '`'];
/// How NumPy's names for its numbers and strings start.
const SCALARS: [&str; 5] = ["np.int", "np.uint", "np.float", "np.str_", "np.bytes_"];

/// Where the value starts in what a call printed: on the last line that does not continue another.
pub fn start(output: &[u8]) -> usize {
    let output = output.trim_ascii_end();
    let mut line_starts = output.rfind_iter("\n").map(|at| at + 1);
    line_starts.find(|&at| !b" \t\r\n)]}".contains(&output[at])).unwrap_or(0)
}

/// Why the value in this output cannot be compared as one.
pub fn past_a_limit(output: &[u8]) -> Option<String> {
    let value = &output[start(output)..];
    if value.len() > LONGEST {
        return Some(format!("longer than {}", text::size(LONGEST as u64)));
    }
    let is_too_deep = signs(&value.to_str_lossy()).any(|sign| sign.depth >= DEEPEST);
    is_too_deep.then(|| format!("nested over {DEEPEST} deep"))
}

/// As opposed to the last row of a table, or some other words.
pub fn is_one(value: &str) -> bool {
    !value.is_empty() && (!value.contains(' ') || enclosed(value).is_some())
}

/// `values` are slices of the `outputs`.
pub fn compare(values: [&str; 2], outputs: [&[u8]; 2], rules: &Rules) -> Option<Wrong> {
    Some(Comparer { read, rules }.values(values, 0)?.placed(outputs, false))
}

/// A character that is in no string, or the quote that opens one.
struct Sign {
    at: usize,
    character: char,
    /// How many brackets are around it. A bracket is not around itself.
    depth: usize,
}

fn signs(text: &str) -> impl Iterator<Item = Sign> {
    let (mut characters, mut open) = (text.char_indices(), 0_usize);
    std::iter::from_fn(move || {
        let (at, character) = characters.next()?;
        let mut depth = open;
        match character {
            '(' | '[' | '{' => open += 1,
            ')' | ']' | '}' => {
                open = open.saturating_sub(1);
                depth = open;
            }
            quote if QUOTES.contains(&quote) => {
                while let Some((_, inner)) = characters.next().filter(|(_, inner)| *inner != quote)
                {
                    if inner == '\\' {
                        characters.next();
                    }
                }
            }
            _ => {}
        }
        Some(Sign { at, character, depth })
    })
}

fn outermost(text: &str) -> impl Iterator<Item = Sign> {
    signs(text).filter(|sign| sign.depth == 0)
}

fn read(value: &str) -> Level<'_> {
    let Some(level) = enclosed(value) else {
        let word = match value {
            "np.True_" => "True",
            "np.False_" => "False",
            _ => value,
        };
        return Level { label: "", body: atom(word) };
    };
    // A library's array or number counts as the plain value inside it.
    let plain = match (level.label, &level.body) {
        ("array" | "tensor", Body::Tuple(parts)) => {
            parts.iter().find(|part| part.starts_with('[')).or(parts.first())
        }
        (label, Body::Tuple(parts)) if SCALARS.iter().any(|name| label.starts_with(name)) => {
            parts.first()
        }
        _ => None,
    };
    match plain {
        Some(plain) => enclosed(plain).unwrap_or(Level { label: "", body: atom(plain) }),
        None => level,
    }
}

/// If the value ends in a string or in a pair of brackets.
fn enclosed(value: &str) -> Option<Level<'_>> {
    let is_opening =
        |sign: &Sign| "([{".contains(sign.character) || QUOTES.contains(&sign.character);
    let Sign { at, character: opening, .. } = outermost(value).filter(is_opening).last()?;
    let closing = match opening {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        quote => quote,
    };
    let (label, inside) = (value[..at].trim_end(), value[at + 1..].strip_suffix(closing)?);
    let body = match opening {
        '[' => Body::List(items(inside)?),
        // Its order is part of its value.
        '(' if label == "OrderedDict" && inside.starts_with('{') => Body::Word(inside),
        '(' => {
            let items = items(inside)?;
            let keywords = entries(&items, &["="]).filter(|_| !items.is_empty());
            keywords.map_or(Body::Tuple(items), Body::Map)
        }
        '{' => {
            let items = items(inside)?;
            entries(&items, &[":", "=>"]).map_or(Body::Set(items), Body::Map)
        }
        _ => Body::Text(unescaped(inside, opening)?),
    };
    // Node writes the size, as in `Set(2)`.
    let sized = ["Set", "Map"].into_iter().find(|name| label.starts_with(&format!("{name}(")));
    Some(Level { label: sized.unwrap_or(label), body })
}

fn items(inside: &str) -> Option<Vec<&str>> {
    let commas = outermost(inside).filter(|sign| sign.character == ',').map(|sign| sign.at);
    let (mut items, mut start) = (Vec::new(), 0);
    for end in commas.chain([inside.len()]) {
        items.push(inside[start..end].trim());
        start = end + 1;
    }
    items.pop_if(|last| last.is_empty());
    items.iter().all(|item| !item.is_empty()).then_some(items)
}

/// If each item is a key of its own, one of the `separators`, and a value.
fn entries<'a>(items: &[&'a str], separators: &[&str]) -> Option<BTreeMap<Key, &'a str>> {
    let entry = |item: &&'a str| {
        let (key, value) = outermost(item).find_map(|Sign { at, .. }| {
            let value = separators.iter().find_map(|sign| item[at..].strip_prefix(sign))?;
            Some((item[..at].trim(), value.trim()))
        })?;
        let key = match Key::of(key, read_key, 0) {
            // Node leaves the quotes off a key that is a name, and so does a keyword argument.
            Key::Word(name) if is_a_name(&name) && !["True", "False", "None"].contains(&key) => {
                Key::Text(name)
            }
            key => key,
        };
        Some((key, value))
    };
    let map: BTreeMap<Key, &str> = items.iter().map(entry).collect::<Option<_>>()?;
    (map.len() == items.len()).then_some(map)
}

/// A key is read whole, on the stack, and may hold keys in its turn. So a deep one stays a word.
fn read_key(key: &str) -> Level<'_> {
    if signs(key).any(|sign| sign.depth >= DEEPEST) {
        return Level { label: "", body: Body::Word(key) };
    }
    read(key)
}

fn unescaped(inside: &str, quote: char) -> Option<String> {
    // JSON and Node write a rare character as two units of UTF-16.
    let (mut units, mut rest) = (Vec::<u16>::new(), inside);
    while let Some(at) = rest.find(['\\', quote]) {
        units.extend(rest[..at].encode_utf16());
        let mut after = rest[at..].strip_prefix('\\')?.chars();
        let (letter, digits) = (after.next()?, after.as_str());
        let hexadecimal =
            |length: usize| Some((u32::from_str_radix(digits.get(..length)?, 16).ok()?, length));
        let (code, length) = match letter {
            'x' => hexadecimal(2)?,
            'u' => hexadecimal(4)?,
            'U' => hexadecimal(8)?,
            'b' => (0x08, 0),
            't' => (0x09, 0),
            'n' => (0x0a, 0),
            'v' => (0x0b, 0),
            'f' => (0x0c, 0),
            'r' => (0x0d, 0),
            '\\' | '/' | '\'' | '"' | '`' => (letter.into(), 0),
            _ => return None,
        };
        match u16::try_from(code) {
            Ok(unit) => units.push(unit),
            Err(_) => units.extend_from_slice(char::from_u32(code)?.encode_utf16(&mut [0; 2])),
        }
        rest = &digits[length..];
    }
    units.extend(rest.encode_utf16());
    String::from_utf16(&units).ok()
}
