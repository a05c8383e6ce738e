//! `expect`: what a test says that the program must do.

use super::patterns::{self, Wanted};
use crate::error::Result;
use crate::model::{Comparison, Expectation, ExpectedEnding, Pattern, Rules, Stream, signal};
use crate::suite::syntax::content::{Content, InnerPath};
use crate::suite::syntax::document::Node;
use crate::suite::syntax::template::{Braces, Template, Variables};
use crate::text;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Default)]
pub struct Expect {
    stdout: Output,
    stderr: Output,
    /// By their names as written.
    files: BTreeMap<String, (InnerPath, Output)>,
    pub exit: Option<Content>,
}

/// It is stated whole, or by patterns, or not at all.
#[derive(Debug, Clone, Default)]
struct Output {
    whole: Option<Content>,
    patterns: Vec<Wanted>,
}

impl Output {
    fn read(node: &Node, braces: Braces) -> Result<Self> {
        // Under `files`, any other table is more likely a name with a dot, which lacks its quotes.
        let is_a_pattern =
            |first: &Node| node.key.starts_with("std") || patterns::KEYS.contains(&&*first.key);
        let first = if node.is_table() { node.entries()?.first() } else { None };
        if first.is_some_and(is_a_pattern) && node.get("file").is_none() {
            return Ok(Self { whole: None, patterns: Wanted::read_all(node, braces)? });
        }
        Ok(Self { whole: Some(Content::read(node, braces)?), patterns: Vec::new() })
    }

    fn bytes(&self, variables: &Variables, rules: &Rules) -> Result<Option<Vec<u8>>> {
        let Some(whole) = &self.whole else { return Ok(None) };
        // An editor's byte-order mark is no part of a word, a line or a JSON value.
        Ok(whole.bytes(variables)?.map(|bytes| match bytes.strip_prefix(text::BYTE_ORDER_MARK) {
            Some(rest) if rules.comparison != Comparison::Bytes => rest.to_vec(),
            _ => bytes,
        }))
    }
}

/// For a test that does not say how it should end.
pub fn usual_ending(rules: &Rules) -> ExpectedEnding {
    if rules.any_exit { ExpectedEnding::AnyStatus(0) } else { ExpectedEnding::Status(0) }
}

impl Expect {
    /// Lays the table over what is inherited.
    pub fn apply(&mut self, table: &Node, braces: Braces) -> Result<()> {
        table.allow_only(&["stdout", "stderr", "files", "exit"])?;
        for node in table.entries()? {
            match node.key.as_str() {
                "stdout" => self.stdout = Output::read(node, braces)?,
                "stderr" => self.stderr = Output::read(node, braces)?,
                "exit" => self.exit = Some(Content::read(node, braces)?),
                _ => {
                    for entry in node.entries()? {
                        let name = InnerPath::read(entry, &entry.key, braces)?;
                        self.files.insert(entry.key.clone(), (name, Output::read(entry, braces)?));
                    }
                }
            }
        }
        Ok(())
    }

    fn all_outputs(&self) -> impl Iterator<Item = &Output> {
        let files = self.files.values().map(|(_, output)| output);
        [&self.stdout, &self.stderr].into_iter().chain(files)
    }

    pub fn contents(&self) -> impl Iterator<Item = &Content> {
        self.all_outputs().flat_map(|output| &output.whole).chain(&self.exit)
    }

    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        let patterns = self.all_outputs().flat_map(|output| &output.patterns);
        (self.contents().map(|content| &content.template))
            .chain(patterns.map(|wanted| &wanted.template))
            .chain(self.files.values().map(|(name, _)| &name.template))
    }

    /// The only outputs that are judged.
    pub fn outputs(&self, variables: &Variables) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for (name, output) in self.files.values() {
            if !output.whole.as_ref().map_or(Ok(false), |whole| whole.is_absent(variables))? {
                names.push(name.fill(variables)?);
            }
        }
        Ok(names)
    }

    pub fn ending(&self, variables: &Variables, rules: &Rules) -> Result<ExpectedEnding> {
        let Some(exit) = &self.exit else { return Ok(usual_ending(rules)) };
        let saved = exit.bytes(variables)?.unwrap_or_default();
        let written = text::as_typed(&saved).map_err(|error| exit.place.error(error))?;
        let written = String::from_utf8_lossy(&written);
        let ending = match written.trim() {
            // What a corpus collects may well be nothing.
            "" => Some(usual_ending(rules)),
            "nonzero" => Some(ExpectedEnding::Nonzero),
            "any" => Some(ExpectedEnding::AnyStatus(0)),
            "waiting" => Some(ExpectedEnding::Waiting),
            word => match word.parse::<u8>() {
                Ok(status) => Some(ExpectedEnding::Status(status.into())),
                Err(_) => signal::named(word).map(ExpectedEnding::Signal),
            },
        };
        ending.ok_or_else(|| {
            let word = text::shorten(&text::visible(written.trim()), 40);
            let file = exit.shown_file(variables).map(|file| format!(" in {file}"));
            exit.place.error(format!(
                "`exit` is `{word}`{}, but must be a number from 0 to 255, a signal such as \"SIGABRT\", \"nonzero\", \"any\" or \"waiting\"",
                file.unwrap_or_default()
            ))
        })
    }

    pub fn fill(&self, variables: &Variables, rules: &Rules) -> Result<Expectation> {
        let mut streams = vec![(Stream::Stdout, &self.stdout)];
        streams.extend((!rules.ignores_stderr).then_some((Stream::Stderr, &self.stderr)));
        let (mut files, mut patterns) = (Vec::new(), Vec::new());
        for (name, output) in self.files.values() {
            streams.push((Stream::File(name.fill(variables)?), output));
            if let Some(whole) = &output.whole {
                files.extend(whole.tree(name, variables)?);
            }
        }
        for (stream, output) in streams {
            for wanted in &output.patterns {
                let demands = wanted.fill(variables, rules.ignore.case)?.into_iter();
                patterns.extend(demands.map(|demand| Pattern { stream: stream.clone(), demand }));
            }
        }
        let expectation = Expectation {
            stdout: self.stdout.bytes(variables, rules)?,
            stderr: self.stderr.bytes(variables, rules)?.filter(|_| !rules.ignores_stderr),
            files: Some(files),
            ending: Some(self.ending(variables, rules)?),
            patterns,
        };
        if rules.comparison == Comparison::Json
            && rules.compares_stdout()
            && let Some(stdout) = &self.stdout.whole
            && let Some(error) = error_in_json(expectation.stdout())
        {
            let what = stdout.shown_file(variables).unwrap_or("`stdout`".into());
            let problem = format!("{what} is to be compared as JSON, but is none: {error}");
            return Err(stdout.place.error(problem));
        }
        Ok(expectation)
    }
}

fn error_in_json(text: &[u8]) -> Option<serde_json::Error> {
    let values = serde_json::Deserializer::from_slice(text);
    values.into_iter::<serde::de::IgnoredAny>().find_map(|value| value.err())
}
