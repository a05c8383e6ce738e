//! Source as words and signs. It is rough, since a mistake that is planted badly only fails to
//! compile.

use crate::model::Language;
use std::ops::Range;

const IMPORTS: [&str; 5] = ["import ", "from ", "use ", "package ", "using "];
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

impl Token<'_> {
    /// How many brackets are open after it, given how many were before.
    pub fn depth_after(&self, depth: usize) -> usize {
        match self.text {
            "(" | "[" | "{" => depth + 1,
            ")" | "]" | "}" => depth.saturating_sub(1),
            _ => depth,
        }
    }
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
        let is_import = IMPORTS.iter().any(|word| rest.starts_with(word));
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
            _ => {
                let sign = SIGNS.iter().find(|sign| rest.starts_with(**sign));
                (Some(Kind::Sign), sign.map_or(first.len_utf8(), |sign| sign.len()))
            }
        };
        let text = &rest[..length];
        tokens.extend(kind.map(|kind| Token { kind, text, span: at..at + length, leads }));
        leads = text.ends_with('\n') || (leads && kind.is_none());
        at += length;
    }
    tokens
}

/// The positions of the tokens of each of Python's type annotations. One that stands alone has its name in it too.
pub fn annotations(tokens: &[Token<'_>]) -> Vec<Range<usize>> {
    const BLOCKS: [&str; 4] = ["else", "try", "finally", "except"];
    let (mut found, mut depth, mut is_in_def) = (Vec::new(), 0_usize, false);
    for (at, token) in tokens.iter().enumerate() {
        if depth == 0 && token.leads {
            is_in_def = token.text == "def" || token.text == "async";
        }
        depth = token.depth_after(depth);
        let back = |steps: usize| at.checked_sub(steps).map(|at| &tokens[at]);
        let name_starts = if back(2).is_some_and(|dot| dot.text == ".") { 3 } else { 1 };
        let follows_a_name =
            back(name_starts).is_some_and(|name| name.leads && !BLOCKS.contains(&name.text));
        let is_of_parameter = is_in_def
            && depth == 1
            && back(2).is_some_and(|sign| ["(", ",", "*", "**"].contains(&sign.text));
        let is_of_variable =
            depth == 0 && follows_a_name && back(1).is_some_and(|name| name.kind == Kind::Word);
        if !(token.text == "->" || token.text == ":" && (is_of_parameter || is_of_variable)) {
            continue;
        }
        let mut inner = 0;
        let length = tokens[at + 1..].iter().position(|next| {
            let is_over = inner == 0
                && ([",", "=", ":", ")"].contains(&next.text) || depth == 0 && next.leads);
            inner += i32::from(["(", "["].contains(&next.text))
                - i32::from([")", "]"].contains(&next.text));
            is_over
        });
        let end = length.map_or(tokens.len(), |length| at + 1 + length);
        let stands_alone = token.text == ":"
            && is_of_variable
            && tokens.get(end).is_none_or(|next| next.text != "=");
        found.push(if stands_alone { at - name_starts } else { at }..end);
    }
    found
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
