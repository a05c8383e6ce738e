//! Tells the keys of a `[[test]]` or a `[[corpus]]` from its variables.

use crate::suite::syntax::document::{Content, Node};

/// Those that only the top of a suite.toml takes.
pub const OF_A_SUITE: [&str; 18] = [
    "topics",
    "hints",
    "corpus",
    "environment",
    "pass_env",
    "program",
    "project",
    "reference",
    "default",
    "extends",
    "skip",
    "defaults",
    "build",
    "readable",
    "test",
    "steps",
    "marks",
    "generate",
];

/// A name that one of the suite's templates uses is that variable, and no key, so a key that a later
/// release adds can change no stored suite. A table is no variable's value, and stays a key's.
pub fn is_variable(entry: &Node, variables: &[&str]) -> bool {
    variables.contains(&entry.key.as_str()) && !matches!(entry.content, Content::Table(_))
}

/// The entry that sets this key, if the table has one.
pub fn get<'a>(table: &'a Node, key: &str, variables: &[&str]) -> Option<&'a Node> {
    table.get(key).filter(|entry| !is_variable(entry, variables))
}
