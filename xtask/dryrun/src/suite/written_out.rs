//! A case as the lines of a `[[test]]` that needs no file and no corpus.

use super::definition::Suite;
use super::syntax::document;
use super::syntax::template::{Reading, Value};
use super::syntax::write::{self, key, list};
use super::test::Test;
use crate::model::{Case, Entry, Expectation, ExpectedEnding, Feed, Stream, signal};
use std::collections::BTreeMap;

impl Suite {
    /// Whether the test's input is made from variables, of which the generators know the shapes.
    pub fn is_described_by_generators(&self, test: &Test) -> bool {
        let stdin = &test.settings.stdin;
        let is_literal = stdin.text().is_none_or(|text| {
            text.names().next().is_none() && !text.fill(&self.defaults).is_empty()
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
        for (name, value) in
            invocation.env.iter().filter(|(name, value)| usual.env.get(*name) != Some(value))
        {
            set(&format!("env.{}", key(name)), write::string(value));
        }
        for (name, contents) in invocation
            .files
            .iter()
            .filter(|(name, contents)| usual.files.get(*name) != Some(contents))
        {
            set(&format!("files.{}", key(name)), text(contents));
        }
        match &case.stated {
            Some(stated) => expectation(stated)
                .into_iter()
                .for_each(|(name, value)| set(&format!("expect.{name}"), value)),
            None if invocation.outputs != usual.outputs => {
                set("outputs", list(&invocation.outputs))
            }
            None => {}
        }
        // The suite's templates that these lines leave standing still need their variables.
        let mut settings = (*self.settings).clone();
        if let Ok(table) = document::parse(lines.clone(), like.identity.file.clone()) {
            let _ = settings.apply(table.entries().unwrap_or_default().iter(), Reading::LITERAL);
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

/// Keys below `expect`, with their values.
fn expectation(stated: &Expectation) -> Vec<(String, String)> {
    let name = |stream: &Stream| match stream {
        Stream::Stdout => "stdout".into(),
        Stream::Stderr => "stderr".into(),
        Stream::File(name) => format!("files.{}", key(name)),
    };
    let streams = [(Stream::Stdout, &stated.stdout), (Stream::Stderr, &stated.stderr)];
    let streams = streams.into_iter().filter_map(|(stream, whole)| Some((stream, whole.as_ref()?)));
    let files =
        stated.files.iter().flatten().map(|(name, whole)| (Stream::File(name.clone()), whole));
    let mut all =
        Vec::from_iter(streams.chain(files).map(|(stream, whole)| (name(&stream), text(whole))));
    let mut patterns: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for pattern in &stated.patterns {
        let (demand, written) = pattern.demand.written();
        patterns
            .entry(format!("{}.{demand}", name(&pattern.stream)))
            .or_default()
            .push(String::from_utf8_lossy(written).into());
    }
    all.extend(patterns.into_iter().map(|(name, texts)| (name, list(&texts))));
    let exit = stated.ending.map(|ending| match ending {
        ExpectedEnding::Status(status) => status.to_string(),
        ExpectedEnding::AnyStatus(_) => write::string("any"),
        ExpectedEnding::Nonzero => write::string("nonzero"),
        ExpectedEnding::Waiting => write::string("waiting"),
        ExpectedEnding::Signal(number) | ExpectedEnding::SignalOrItsStatus(number) => {
            write::string(signal::name(number).unwrap_or_default())
        }
    });
    all.extend(exit.map(|exit| ("exit".into(), exit)));
    all
}
