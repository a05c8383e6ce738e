//! `shell` and `call`: ways into a program other than starting it with arguments.

use crate::error::Result;
use crate::model::{Comparison, Entry, Rules, names_sources};
use crate::suite::syntax::content::Content;
use crate::suite::syntax::document::Node;
use crate::suite::syntax::template::{Braces, Value, Variables};
use crate::text;
use std::collections::BTreeMap;

#[derive(Debug, Clone)]
pub struct WayIn {
    pub is_shell: bool,
    pub code: Content,
}

impl WayIn {
    pub fn read(node: &Node, braces: Braces) -> Result<Self> {
        let is_shell = node.key == "shell";
        let braces = Braces { in_a_shell: is_shell && !node.is_table(), ..braces };
        Ok(Self { is_shell, code: Content::read(node, braces)? })
    }

    /// `files` are the test's.
    pub fn fill(
        &self,
        variables: &Variables,
        program: &str,
        rules: &Rules,
        files: &BTreeMap<String, Vec<u8>>,
    ) -> Result<Entry> {
        let Content { template, place, .. } = &self.code;
        let code = if self.code.text().is_none() {
            let saved = self.code.bytes(variables)?.unwrap_or_default();
            text::as_typed(&saved).map_err(|error| place.error(error))?
        } else if self.is_shell && template.lone_value(variables).is_none() {
            template.fill_with(variables, as_words)
        } else {
            template.fill_bytes(variables)
        };
        let text = code.trim_ascii().to_vec();
        if text.is_empty() {
            return Err(place.error(format!(
                "`{}` is empty for a test, which would then test nothing; mend that test, or `exclude` it",
                if self.is_shell { "shell" } else { "call" }
            )));
        }
        if !self.is_shell {
            return Ok(Entry::Call { text, as_json: rules.comparison == Comparison::Json });
        }
        let tests_it = |text: &Vec<u8>| has_name(text, program) || names_sources(text);
        if !tests_it(&text) && !files.values().any(tests_it) {
            return Err(place.error(format!(
                "a test's `shell` never names the program, `{program}`, or $SOURCES, and so would not test it; mend that test, or `exclude` it"
            )));
        }
        Ok(Entry::Shell { text, program: program.into() })
    }
}

fn is_in_a_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Whether the name stands in the text, other than as a part of a longer one.
fn has_name(text: &[u8], name: &str) -> bool {
    memchr::memmem::find_iter(text, name).any(|at| {
        let neighbours = [text[..at].last(), text.get(at + name.len())];
        !neighbours.into_iter().flatten().any(is_in_a_name)
    })
}

/// A value as text that the shell takes as it is, after `before`: one word, or one for each item of a list.
fn as_words(before: &[u8], value: &Value) -> Vec<u8> {
    // After `$name`, a plain word would become part of the name.
    let follows_a_name = before.iter().rfind(|byte| !is_in_a_name(byte)) == Some(&b'$');
    let is_plain = |word: &[u8]| {
        let is_safe = |byte: &u8| is_in_a_name(byte) || b"-./".contains(byte);
        !follows_a_name && !word.is_empty() && word.iter().all(is_safe)
    };
    let word = |word: &[u8]| if is_plain(word) { word.to_vec() } else { text::single_quoted(word) };
    match (open_quote(before), value) {
        (None, Value::List(items)) => {
            Vec::from_iter(items.iter().map(|item| word(item.as_bytes()))).join(&b' ')
        }
        (None, _) => word(&value.bytes()),
        (Some(_), _) if is_plain(&value.bytes()) => value.bytes(),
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
