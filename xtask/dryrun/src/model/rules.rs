//! How a program's output is held against what is expected.

use borsh::BorshSerialize;
use regex::bytes::{NoExpand, Regex};
use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Debug, Clone, Default, BorshSerialize)]
pub struct Rules {
    pub any_exit: bool,
    pub ignore: Ignore,
    pub comparison: Comparison,
    pub tolerance: Option<Tolerance>,
    pub masks: Masks,
    pub ignores_stderr: bool,
    /// Judges stdout in place of the comparison.
    pub checker: Option<Checker>,
    /// Talks with the program, and judges that in place of the comparison.
    pub interactor: Option<Checker>,
    /// Whether the suite gave `as`. If not, a call is compared by its value.
    #[borsh(skip)]
    pub is_chosen: bool,
    /// Whether stdout ends in a literal, as a call's does.
    pub has_value: bool,
    /// Whether a screen's colours and the like are judged, if the suite has said.
    #[borsh(skip)]
    pub styles: Option<bool>,
}

impl Rules {
    /// For a test that has a `call`.
    pub fn take_as_a_call(&mut self) {
        self.has_value = true;
        if !self.is_chosen && self.comparison != Comparison::Wildcards {
            self.comparison = Comparison::Value;
        }
    }

    /// Whether output is held against the expectation line by line, as a diff would do it.
    pub fn is_by_bytes(&self) -> bool {
        self.comparison == Comparison::Bytes && self.compares_stdout()
    }

    /// If not, a program of the suite's judges it.
    pub fn compares_stdout(&self) -> bool {
        self.judges().next().is_none()
    }

    pub fn judges(&self) -> impl Iterator<Item = &Checker> {
        self.checker.iter().chain(&self.interactor)
    }
}

/// The differences that a suite forgives.
#[derive(Debug, Clone, Copy, Default, PartialEq, BorshSerialize)]
pub struct Ignore {
    pub trailing_space: bool,
    pub blank_lines: bool,
    pub case: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, BorshSerialize)]
pub enum Comparison {
    #[default]
    Bytes,
    /// Bytes, where the expectation may hold `[..]` and lines of `...`.
    Wildcards,
    Tokens,
    /// Lines, as a multiset.
    Unordered,
    Json,
    /// Text, and then a literal of Python or JavaScript.
    Value,
}

/// Two numbers agree if they are within either.
#[derive(Debug, Clone, Copy, PartialEq, BorshSerialize)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
}

/// Patterns, each with the text that takes its place.
#[derive(Debug, Clone, Default)]
pub struct Masks(pub Arc<[(Regex, String)]>);

impl Masks {
    pub fn apply(&self, output: &mut Vec<u8>) {
        for (pattern, replacement) in self.0.iter() {
            let replacement = NoExpand(replacement.as_bytes());
            if let Cow::Owned(masked) = pattern.replace_all(output, replacement) {
                *output = masked;
            }
        }
    }
}

impl BorshSerialize for Masks {
    fn serialize<W: std::io::Write>(&self, writer: &mut W) -> std::io::Result<()> {
        Vec::from_iter(self.0.iter().map(|(pattern, replacement)| (pattern.as_str(), replacement)))
            .serialize(writer)
    }
}

#[derive(Debug, Clone, PartialEq, BorshSerialize)]
pub struct Checker {
    /// A hash of the program stands for it, since its path differs from machine to machine.
    #[borsh(skip)]
    pub program: PathBuf,
    pub protocol: Protocol,
}

#[derive(Debug, Clone, Copy, PartialEq, BorshSerialize)]
pub enum Protocol {
    Kattis,
    Testlib,
}
