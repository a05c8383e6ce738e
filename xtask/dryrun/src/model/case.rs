//! A test with its templates filled in: what the program is given, and how it is judged.

use super::expectation::Expectation;
use super::invocation::{CaseKind, Entry, Invocation};
use super::recipe::Language;
use super::rules::Rules;
use borsh::BorshSerialize;
use bstr::ByteSlice;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

#[derive(Debug, Clone, Default, BorshSerialize)]
pub struct Case {
    pub invocation: Invocation,
    pub rules: Rules,
    pub steps: Option<Steps>,
    /// What the test itself expects. Without this, its golden says.
    pub stated: Option<Expectation>,
    /// An interactor's answer file.
    pub answer: Vec<u8>,
    /// Time limits, in milliseconds, that replace the invocation's for programs in these languages.
    pub time_by_language: BTreeMap<Language, u64>,
    /// It must leave nothing where a test whose output is shown could find it.
    pub is_hidden: bool,
}

impl Case {
    /// Whether the test gives or expects a file of this name, or its own commands name one.
    pub fn speaks_of_file(&self, name: &str) -> bool {
        let Invocation { files, outputs, entry, kind, .. } = &self.invocation;
        let commands = match (entry, kind) {
            (Entry::Shell { text, .. }, _) => &text[..],
            (_, CaseKind::Script(script)) => &script.source,
            _ => &[],
        };
        let name = Path::new(name);
        files.keys().any(|given| Path::new(given).ends_with(name))
            || outputs.iter().any(|output| name.starts_with(output))
            || commands.contains_str(name.as_os_str().as_encoded_bytes())
    }

    /// With the time limit that a program in this language gets, and no other.
    pub fn for_language(mut self, language: Option<Language>) -> Self {
        let by_language = std::mem::take(&mut self.time_by_language);
        if let Some(&own) = language.and_then(|language| by_language.get(&language)) {
            self.invocation.limits.milliseconds = own;
        }
        self
    }
}

/// How input and output divide into steps, such as the moves of a game.
#[derive(Debug, Clone, BorshSerialize)]
pub struct Steps {
    /// What one step is called.
    pub name: String,
    /// Printed before each step is read. Without one, each step prints one line.
    pub prompt: Option<String>,
    /// Where each step lies in the input, if that is known.
    pub inputs: Option<Vec<Range<usize>>>,
    /// As opposed to words or lines.
    pub are_keys: bool,
}

impl Steps {
    /// The offsets in some output at which each step's answer begins.
    pub fn starts(&self, output: &[u8]) -> Vec<usize> {
        let marker = self.prompt.as_deref().unwrap_or("\n").as_bytes();
        let ends = memchr::memmem::find_iter(output, marker).map(|at| at + marker.len());
        self.prompt.is_none().then_some(0).into_iter().chain(ends).collect()
    }
}
