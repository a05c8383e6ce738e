//! A case as the lines of a `[[test]]` that needs no file and no corpus.

use super::definition::Suite;
use super::syntax::document;
use super::syntax::template::{Braces, Template, Value};
use super::syntax::write::{self, key, list};
use super::test::Test;
use crate::model::{Case, Entry, Expectation, ExpectedEnding, Feed, Stream, signal};
use std::collections::BTreeMap;

impl Suite {
    /// Whether the test's input is made from variables, of which the generators know the shapes.
    pub fn is_described_by_generators(&self, test: &Test) -> bool {
        let is_literal = test.settings.stdin.as_ref().is_some_and(|stdin| {
            let is_fixed =
                |text: &Template| !text.has_variables() && !text.fill(&self.defaults).is_empty();
            stdin.text().is_none_or(is_fixed)
        });
        let variables = self.variables_of(test);
        let is_described = self.generators.iter().any(|(name, _)| variables.contains_key(name));
        is_described && !is_literal && !test.identity.is_from_corpus
    }

    /// `case` is `like`'s, with other input. What is not text comes out wrong, so read it back to check.
    pub fn written_out(&self, like: &Test, case: &Case) -> String {
        let (invocation, own) = (&case.invocation, like.variables_over(&self.defaults));
        let usual = self.settings.fill(&own).unwrap_or_default();
        let mut lines = String::from_iter(like.settings.overriding.iter().map(write::line));
        let mut set = |name: &str, value: String| lines += &format!("{name} = {value}\n");
        match &invocation.entry {
            Entry::Main => {}
            Entry::Shell { text: line, .. } => set("shell", text(line)),
            Entry::Call { text: call, .. } => set("call", text(call)),
        }
        let has_args = !invocation.args.is_empty() || !usual.args.is_empty();
        if has_args && !invocation.is_shell_line() {
            set("args", list(&invocation.args));
        }
        if invocation.argv0 != usual.argv0 {
            set("argv0", write::string(&invocation.argv0));
        }
        match invocation.feed() {
            Feed::Screen { .. } => set("keys", text(&invocation.input)),
            _ if invocation.input.is_empty() && usual.input.is_empty() => {}
            _ => set("stdin", text(&invocation.input)),
        }
        for (name, value) in &invocation.env {
            if usual.env.get(name) != Some(value) {
                set(&format!("env.{}", key(name)), write::string(value));
            }
        }
        for (name, contents) in &invocation.files {
            if usual.files.get(name) != Some(contents) {
                set(&format!("files.{}", key(name)), text(contents));
            }
        }
        if let Some(stated) = &case.stated {
            write_expectation(stated, |name, value| set(&format!("expect.{name}"), value));
        } else if invocation.outputs != usual.outputs {
            set("outputs", list(&invocation.outputs));
        }
        // The suite's templates that these lines leave standing still need their variables.
        let mut settings = (*self.settings).clone();
        if let Ok(table) = document::parse(lines.clone(), like.identity.file.clone()) {
            let _ = settings.apply(table.entries().unwrap_or_default().iter(), Braces::TEXT);
        }
        let is_needed = |(name, value): &(String, Value)| {
            settings.names().any(|used| used == name) && self.defaults.get(name) != Some(value)
        };
        lines + &write::variables(&own.into_iter().filter(is_needed).collect())
    }
}

fn text(bytes: &[u8]) -> String {
    write::string(&String::from_utf8_lossy(bytes))
}

/// `set` gets each key below `expect`, with its value.
fn write_expectation(stated: &Expectation, mut set: impl FnMut(&str, String)) {
    let name = |stream: &Stream| match stream {
        Stream::Stdout => "stdout".into(),
        Stream::Stderr => "stderr".into(),
        Stream::File(name) => format!("files.{}", key(name)),
    };
    stated.stdout.iter().for_each(|whole| set("stdout", text(whole)));
    stated.stderr.iter().for_each(|whole| set("stderr", text(whole)));
    for (file, whole) in stated.files.iter().flatten() {
        set(&format!("files.{}", key(file)), text(whole));
    }
    let mut patterns: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for pattern in &stated.patterns {
        let (demand, written) = pattern.demand.written();
        let texts = patterns.entry(format!("{}.{demand}", name(&pattern.stream))).or_default();
        texts.push(String::from_utf8_lossy(written).into());
    }
    patterns.iter().for_each(|(name, texts)| set(name, list(texts)));
    let Some(ending) = stated.ending else { return };
    let exit = match ending {
        ExpectedEnding::Status(status) => status.to_string(),
        ExpectedEnding::AnyStatus(_) => write::string("any"),
        ExpectedEnding::Nonzero => write::string("nonzero"),
        ExpectedEnding::Waiting => write::string("waiting"),
        ExpectedEnding::Signal(number) | ExpectedEnding::SignalOrItsStatus(number) => {
            write::string(signal::name(number).unwrap_or_default())
        }
    };
    set("exit", exit);
}
