//! `shell` and `call`: ways into a program other than starting it with arguments.

use crate::error::Result;
use crate::model::{Comparison, Entry, Rules, names_sources};
use crate::suite::syntax::content::Content;
use crate::suite::syntax::document::{Node, Place};
use crate::suite::syntax::template::{Reading, Value, Variables};
use crate::text;
use std::collections::BTreeMap;

#[derive(Debug, Clone)]
pub struct WayIn {
    pub is_shell: bool,
    pub code: Content,
    place: Place,
}

impl WayIn {
    pub fn read(node: &Node, reading: Reading) -> Result<Self> {
        let is_shell = node.key == "shell";
        let code = match Content::read(node, reading)? {
            Content::Text(line) if is_shell => Content::Text(line.for_a_shell()),
            code => code,
        };
        Ok(Self { is_shell, code, place: node.place.clone() })
    }

    /// `files` are the test's.
    pub fn fill(
        &self,
        variables: &Variables,
        program: &str,
        rules: &Rules,
        files: &BTreeMap<String, Vec<u8>>,
    ) -> Result<Entry> {
        let code = match self.code.text() {
            Some(line) if self.is_shell && line.lone_value(variables).is_none() => {
                line.fill_with(variables, as_words)
            }
            Some(code) => code.fill_bytes(variables),
            None => text::as_typed(&self.code.bytes(variables)?)
                .map_err(|error| self.place.error(error))?,
        };
        let text = code.trim_ascii().to_vec();
        if text.is_empty() {
            return Err(self.place.error(format!(
                "`{}` is empty for a test, which would then test nothing; mend that test, or `exclude` it",
                if self.is_shell { "shell" } else { "call" }
            )));
        }
        let names_it = |text: &Vec<u8>| {
            let is_in_a_name = |byte: Option<&u8>| {
                byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
            };
            memchr::memmem::find_iter(text, program).any(|at| {
                !is_in_a_name(text[..at].last()) && !is_in_a_name(text.get(at + program.len()))
            })
        };
        let tests_it = |text: &Vec<u8>| names_it(text) || names_sources(text);
        if self.is_shell && !tests_it(&text) && !files.values().any(tests_it) {
            return Err(self.place.error(format!(
                "a test's `shell` never names the program, `{program}`, or $SOURCES, and so would not test it; mend that test, or `exclude` it"
            )));
        }
        Ok(match self.is_shell {
            true => Entry::Shell { text, program: program.into() },
            false => Entry::Call { text, as_json: rules.comparison == Comparison::Json },
        })
    }
}

/// A value as text that the shell takes as it is, after `before`: one word, or one for each item of a list.
fn as_words(before: &[u8], value: &Value) -> Vec<u8> {
    let is_plain = |word: &[u8]| {
        !word.is_empty()
            && word.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-./".contains(byte))
    };
    // After `$name`, a plain word would become part of the name.
    let follows_a_name =
        before.iter().rev().find(|byte| !byte.is_ascii_alphanumeric() && **byte != b'_')
            == Some(&b'$');
    let word = |word: &[u8]| {
        if is_plain(word) && !follows_a_name { word.to_vec() } else { text::single_quoted(word) }
    };
    match (open_quote(before), value) {
        (None, Value::List(items)) => {
            Vec::from_iter(items.iter().map(|item| word(item.as_bytes()))).join(&b' ')
        }
        (None, _) => word(&value.bytes()),
        (Some(_), _) if is_plain(&value.bytes()) && !follows_a_name => value.bytes(),
        (Some(quote), _) => [&[quote], &text::single_quoted(&value.bytes())[..], &[quote]].concat(),
    }
}

/// The quotation mark within which the end of this shell text stands.
fn open_quote(text: &[u8]) -> Option<u8> {
    let (mut open, mut bytes, mut last) = (Vec::new(), text.iter().copied(), b' ');
    while let Some(byte) = bytes.next() {
        match (open.last().copied(), byte) {
            (Some(b'\''), b'\'') | (Some(b'"'), b'"') | (Some(b'`'), b'`') | (Some(b'('), b')') => {
                _ = open.pop()
            }
            (Some(b'\''), _) => {}
            (_, b'\\') => _ = bytes.next(),
            (Some(b'"'), b'(') if last == b'$' => open.push(byte),
            (Some(b'"'), b'`') => open.push(byte),
            (Some(b'"'), _) => {}
            (_, b'#') if last.is_ascii_whitespace() => _ = bytes.find(|&byte| byte == b'\n'),
            (_, b'\'' | b'"' | b'`' | b'(') => open.push(byte),
            _ => {}
        }
        last = byte;
    }
    open.pop().filter(|sign| b"'\"".contains(sign))
}
