//! `{1}`, `{2}`: what each wildcard of a corpus's glob matched.

use crate::suite::syntax::document::{Content, Node};
use globset::GlobBuilder;
use regex::bytes::Regex;

/// Keys in whose text a number in braces can mean nothing else.
const NAMING: [&str; 7] = ["file", "glob", "name", "topic", "tags", "shell", "call"];

/// Has a group for each wildcard, and matches the same names as the glob.
pub fn capturing(mut glob: &str) -> Option<Regex> {
    let mut pattern = String::from("(?s-u)^");
    while !glob.is_empty() {
        let through = |end: char, from: usize| Some(from + glob.get(from..)?.find(end)? + 1);
        let (length, piece) = match glob.as_bytes() {
            [b'*', b'*', b'/', ..] => (3, "(?:(.*)/)?".into()),
            [b'*', b'*', ..] => (2, "(.*)".into()),
            [b'*', ..] => (1, "([^/]*)".into()),
            [b'?', ..] => (1, "([^/])".into()),
            [sign @ (b'[' | b'{'), ..] => {
                let length = if *sign == b'[' { through(']', 2)? } else { through('}', 1)? };
                (length, format!("({})", as_regex(&glob[..length])?))
            }
            [b'\\', ..] => {
                let length = 1 + glob[1..].chars().next()?.len_utf8();
                (length, as_regex(&glob[..length])?)
            }
            _ => {
                let length = glob.find(['*', '?', '[', '{', '\\']).unwrap_or(glob.len());
                (length, as_regex(&glob[..length])?)
            }
        };
        (pattern, glob) = (pattern + &piece, &glob[length..]);
    }
    Regex::new(&(pattern + "$")).ok()
}

fn as_regex(glob: &str) -> Option<String> {
    let glob = GlobBuilder::new(glob).literal_separator(true).build().ok()?;
    Some(glob.regex().strip_prefix("(?-u)^")?.strip_suffix('$')?.into())
}

/// Whether a corpus means wildcards by its numbers in braces. A `{2}` among its `args` alone is more
/// likely to be part of a regular expression.
pub fn are_meant(node: &Node) -> bool {
    match &node.content {
        Content::Text(text) => {
            let last = if NAMING.contains(&&*node.key) { 9 } else { 1 };
            !["each", "matches"].contains(&&*node.key)
                && (1..=last).any(|number| text.contains(&format!("{{{number}}}")))
        }
        Content::Bare(_) => false,
        Content::List(inner) | Content::Table(inner) => inner.iter().any(are_meant),
    }
}
