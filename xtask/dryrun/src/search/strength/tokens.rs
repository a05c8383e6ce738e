//! Source as words and signs. It is rough, since a mistake that is planted badly only fails to
//! compile.

use crate::model::Language;
use std::ops::Range;

/// The longer come first.
const SIGNS: [&str; 28] = [
    "===", "!==", "<<=", ">>=", "..=", "**=", "//=", "==", "!=", "<=", ">=", "&&", "||", "++",
    "--", "+=", "-=", "*=", "/=", "%=", "<<", ">>", "->", "=>", "::", "..", "**", "//",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    Number,
    Text,
    Sign,
}

#[derive(Debug, Clone)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Range<usize>,
    /// It is the first on its line.
    pub leads: bool,
}

/// Without comments, imports, attributes and what the preprocessor reads, except for `#define`.
pub fn tokens(source: &str, language: Language) -> Vec<Token<'_>> {
    let is_python = language == Language::Python;
    let (mut tokens, mut at, mut leads) = (Vec::new(), 0, true);
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let until = |end: &str, from: usize| {
            rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
        };
        let run =
            |is_part: fn(char) -> bool| rest.find(|next| !is_part(next)).unwrap_or(rest.len());
        let is_import = ["import ", "from ", "use ", "package ", "using "]
            .iter()
            .any(|word| rest.starts_with(word));
        let (kind, length) = match first {
            _ if first.is_whitespace() => (None, first.len_utf8()),
            _ if leads && is_import => (None, until("\n", 0)),
            '#' if is_python || (leads && !rest.starts_with("#define")) => (None, until("\n", 0)),
            '/' if !is_python && rest.starts_with("//") => (None, until("\n", 0)),
            '/' if !is_python && rest.starts_with("/*") => (None, until("*/", 2)),
            // One that leads its line in Python is a comment in all but name.
            '"' | '\'' if ["\"\"\"", "'''"].iter().any(|fence| rest.starts_with(fence)) => {
                ((!leads).then_some(Kind::Text), until(&rest[..3], 3))
            }
            '\'' if language == Language::Rust && quoted(rest) > 6 => (Some(Kind::Sign), 1),
            '"' | '\'' | '`' => (Some(Kind::Text), quoted(rest)),
            '0'..='9' => {
                let length = run(|next| next.is_ascii_alphanumeric() || "_.".contains(next));
                (Some(Kind::Number), rest[..length].find("..").unwrap_or(length))
            }
            _ if first.is_alphabetic() || first == '_' => {
                (Some(Kind::Word), run(|next| next.is_alphanumeric() || next == '_'))
            }
            _ => (
                Some(Kind::Sign),
                SIGNS
                    .iter()
                    .find(|sign| rest.starts_with(**sign))
                    .map_or(first.len_utf8(), |sign| sign.len()),
            ),
        };
        let text = &rest[..length];
        tokens.extend(kind.map(|kind| Token { kind, text, span: at..at + length, leads }));
        leads = text.ends_with('\n') || (leads && kind.is_none());
        at += length;
    }
    tokens
}

/// The length of the quoted text that `rest` starts with, or of all its line if it is not closed.
fn quoted(rest: &str) -> usize {
    let (bytes, mut at) = (rest.as_bytes(), 1);
    while let Some(&byte) = bytes.get(at) {
        if byte == bytes[0] {
            return at + 1;
        }
        if byte == b'\n' && bytes[0] != b'`' {
            return at;
        }
        at += if byte == b'\\' { 2 } else { 1 };
    }
    rest.len()
}
