//! `expect`: what a test says that the program must do.

use super::patterns::{self, Wanted};
use super::placed::InnerPath;
use crate::error::Result;
use crate::model::{Comparison, Expectation, ExpectedEnding, Pattern, Rules, Stream, signal};
use crate::suite::syntax::content::Content;
use crate::suite::syntax::document::{Node, Place};
use crate::suite::syntax::template::{Reading, Variables};
use crate::{files, text};
use std::collections::BTreeMap;

#[derive(Debug, Clone)]
pub struct Expect {
    place: Place,
    stdout: Option<Output>,
    stderr: Option<Output>,
    /// By their names as written.
    files: BTreeMap<String, (InnerPath, Output)>,
    exit: Option<(Content, Place)>,
}

#[derive(Debug, Clone)]
enum Output {
    Whole(Content),
    Patterns(Vec<Wanted>),
}

impl Output {
    fn read(node: &Node, reading: Reading) -> Result<Self> {
        match node.entries() {
            Ok([first, ..])
                if node.get("file").is_none()
                    && (node.key.starts_with("std") || patterns::KEYS.contains(&&*first.key)) =>
            {
                node.allow_only(&[&patterns::KEYS[..], &["file"]].concat())?;
                Wanted::read_all(node, reading).map(Self::Patterns)
            }
            _ => Content::read(node, reading).map(Self::Whole),
        }
    }

    fn whole(&self) -> Option<&Content> {
        if let Self::Whole(content) = self { Some(content) } else { None }
    }

    fn patterns(&self) -> &[Wanted] {
        if let Self::Patterns(all) = self { all } else { &[] }
    }
}

impl Expect {
    /// Lays the table over what is inherited.
    pub fn read(table: &Node, inherited: Option<Self>, reading: Reading) -> Result<Self> {
        table.allow_only(&["stdout", "stderr", "files", "exit"])?;
        let place = table.place.clone();
        let mut expect = inherited.unwrap_or(Self {
            place,
            stdout: None,
            stderr: None,
            files: BTreeMap::new(),
            exit: None,
        });
        for node in table.entries()? {
            match node.key.as_str() {
                "stdout" => {
                    (expect.stdout, expect.place) =
                        (Some(Output::read(node, reading)?), node.place.clone())
                }
                "stderr" => expect.stderr = Some(Output::read(node, reading)?),
                "exit" => expect.exit = Some((Content::read(node, reading)?, node.place.clone())),
                _ => {
                    for entry in node.entries()? {
                        let name = InnerPath::read(entry, &entry.key, reading)?;
                        expect
                            .files
                            .insert(entry.key.clone(), (name, Output::read(entry, reading)?));
                    }
                }
            }
        }
        Ok(expect)
    }

    fn all_outputs(&self) -> impl Iterator<Item = &Output> {
        self.stdout.iter().chain(&self.stderr).chain(self.files.values().map(|(_, output)| output))
    }

    pub fn contents(&self) -> impl Iterator<Item = &Content> {
        self.all_outputs().filter_map(Output::whole).chain(self.exit.iter().map(|(exit, _)| exit))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let of_patterns = self.all_outputs().flat_map(Output::patterns).flat_map(Wanted::names);
        let of_files = self.files.values().flat_map(|(name, _)| name.names());
        self.contents().flat_map(Content::names).chain(of_patterns).chain(of_files)
    }

    pub fn states_exit(&self) -> bool {
        self.exit.is_some()
    }

    /// The only outputs that are judged.
    pub fn outputs(&self, variables: &Variables) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for (name, output) in self.files.values() {
            if output
                .whole()
                .map(|whole| whole.if_present(variables))
                .transpose()?
                .is_none_or(|found| found.is_some())
            {
                names.push(name.fill(variables)?);
            }
        }
        Ok(names)
    }

    pub fn ending(&self, variables: &Variables, rules: &Rules) -> Result<ExpectedEnding> {
        let usual =
            if rules.any_exit { ExpectedEnding::AnyStatus(0) } else { ExpectedEnding::Status(0) };
        let Some((exit, place)) = &self.exit else { return Ok(usual) };
        let written =
            text::as_typed(&exit.bytes(variables)?).map_err(|error| place.error(error))?;
        match String::from_utf8_lossy(&written).trim() {
            // What a corpus collects may well be nothing.
            "" => Ok(usual),
            "nonzero" => Ok(ExpectedEnding::Nonzero),
            "any" => Ok(ExpectedEnding::AnyStatus(0)),
            "waiting" => Ok(ExpectedEnding::Waiting),
            word => {
                let status = word.parse::<u8>().map(|status| ExpectedEnding::Status(status.into()));
                status.ok().or(signal::named(word).map(ExpectedEnding::Signal)).ok_or_else(|| {
                    let file = exit.path(variables).ok().flatten();
                    let file = file.map_or(String::new(), |file| format!(" in {}", files::shown(&files::tidy(&file))));
                    place.error(format!(
                        "`exit` is `{}`{file}, but must be a number from 0 to 255, a signal such as \"SIGABRT\", \"nonzero\", \"any\" or \"waiting\"",
                        text::shorten(&text::visible(word), 40)
                    ))
                })
            }
        }
    }

    fn patterns(&self, variables: &Variables, rules: &Rules) -> Result<Vec<Pattern>> {
        let mut streams = Vec::from_iter(self.stdout.iter().map(|output| (Stream::Stdout, output)));
        if !rules.ignores_stderr {
            streams.extend(self.stderr.iter().map(|output| (Stream::Stderr, output)));
        }
        for (name, output) in self.files.values() {
            streams.push((Stream::File(name.fill(variables)?), output));
        }
        let mut all = Vec::new();
        for (stream, output) in streams {
            for wanted in output.patterns() {
                let demands = wanted.fill(variables, rules.ignore.case)?;
                all.extend(
                    demands.into_iter().map(|demand| Pattern { stream: stream.clone(), demand }),
                );
            }
        }
        Ok(all)
    }

    pub fn fill(&self, variables: &Variables, rules: &Rules) -> Result<Expectation> {
        let bytes = |output: &Option<Output>| -> Result<Option<Vec<u8>>> {
            let Some(whole) = output.as_ref().and_then(Output::whole) else { return Ok(None) };
            // An editor's mark is no part of a word, a line or a JSON value.
            let unmarked = |bytes: Vec<u8>| match bytes.strip_prefix(text::BYTE_ORDER_MARK) {
                Some(rest) if rules.comparison != Comparison::Bytes => rest.to_vec(),
                _ => bytes,
            };
            whole
                .if_present(variables)?
                .map(|content| content.bytes(variables).map(unmarked))
                .transpose()
        };
        let mut written = Vec::new();
        for (name, output) in self.files.values() {
            if let Some(content) = output.whole() {
                written.extend(content.tree(&name.fill(variables)?, variables)?);
            }
        }
        let expectation = Expectation {
            stdout: bytes(&self.stdout)?,
            stderr: bytes(&self.stderr)?.filter(|_| !rules.ignores_stderr),
            files: Some(written),
            ending: Some(self.ending(variables, rules)?),
            patterns: self.patterns(variables, rules)?,
        };
        if rules.comparison == Comparison::Json && rules.compares_stdout() {
            self.check_json(expectation.stdout(), variables)?;
        }
        Ok(expectation)
    }

    fn check_json(&self, stdout: &[u8], variables: &Variables) -> Result<()> {
        let values =
            serde_json::Deserializer::from_slice(stdout).into_iter::<serde::de::IgnoredAny>();
        let Some(error) = values.filter_map(|value| value.err()).next() else { return Ok(()) };
        let whole = self.stdout.as_ref().and_then(Output::whole);
        let file = whole.map(|stdout| stdout.path(variables)).transpose()?.flatten();
        let what = file.map_or("`stdout`".into(), |file| files::shown(&files::tidy(&file)));
        Err(self.place.error(format!("{what} is to be compared as JSON, but is none: {error}")))
    }
}
