//! The settings that a suite gives and a test may override.

use super::entry::WayIn;
use super::expect::Expect;
use super::placed::{InnerPath, Placed};
use super::{compare, limits, typing};
use crate::error::Result;
use crate::model::{
    CaseKind, Comparison, Dialect, Entry, Feed, Invocation, Language, Limits, Pairs, Rules,
    TerminalSize,
};
use crate::suite::syntax::content::Content;
use crate::suite::syntax::document::Node;
use crate::suite::syntax::template::{Reading, Template, Variables};
use std::collections::BTreeMap;
use std::path::PathBuf;

pub const KEYS: [&str; 18] = [
    "args",
    "argv0",
    "compare",
    "env",
    "expect",
    "exit",
    "files",
    "limits",
    "outputs",
    "stdin",
    "terminal",
    "terminal_size",
    "keys",
    "interactor",
    "ignore",
    "shell",
    "call",
    "network",
];

/// Those that hold no template.
const PLAIN_KEYS: [&str; 8] =
    ["compare", "exit", "ignore", "interactor", "limits", "network", "terminal", "terminal_size"];

pub type Templates = BTreeMap<String, Template>;

#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// Its name.
    pub program: String,
    way_in: Option<WayIn>,
    has_loopback: bool,
    pub argv0: Template,
    args: Vec<Template>,
    pub stdin: Content,
    /// For a screen test, in place of `stdin`.
    keys: Vec<typing::Item>,
    terminal_size: TerminalSize,
    env: Templates,
    pub is_usual: bool,
    pub pass_env: Vec<String>,
    pub define: Templates,
    /// By their names as written.
    files: BTreeMap<String, Placed>,
    pub expect: Option<Expect>,
    outputs: Vec<InnerPath>,
    pub feed: Feed,
    pub rules: Rules,
    pub limits: Limits,
    pub time_by_language: BTreeMap<Language, u64>,
    /// Those of the [`PLAIN_KEYS`] that were given after the suite's, as they were written.
    pub overriding: Vec<Node>,
    /// For a corpus of shell transcripts.
    pub dialect: Option<Dialect>,
}

impl Settings {
    /// Reads those entries that are among the [`KEYS`].
    pub fn apply<'a>(
        &mut self,
        entries: impl Iterator<Item = &'a Node>,
        reading: Reading,
    ) -> Result<()> {
        let (template, mut starts) = (|text: &str| reading.template(text), Vec::new());
        let argument = |node: &Node| match node.text()? {
            text if text.contains('\0') => {
                Err(node.must_be("free of NUL, which only input and files can hold"))
            }
            text => Ok(template(text)),
        };
        for node in entries {
            match node.key.as_str() {
                "expect" => self.expect = Some(Expect::read(node, self.expect.take(), reading)?),
                "compare" => compare::apply(&mut self.rules, node)?,
                "argv0" => self.argv0 = argument(node)?,
                "args" => self.args = node.list_of(argument)?,
                "stdin" => self.stdin = Content::read(node, reading)?,
                "ignore" => self.rules.ignore = compare::ignore(node)?,
                "shell" | "call" => self.way_in = Some(WayIn::read(node, reading)?),
                "network" => {
                    self.has_loopback = node.choice(&[("none", false), ("loopback", true)])?
                }
                "env" => {
                    for entry in node.entries()? {
                        if entry.key.is_empty() || entry.key.contains(['=', '\0']) {
                            return Err(entry.must_be("a variable's name, without ="));
                        }
                        self.env.insert(entry.key.clone(), argument(entry)?);
                    }
                }
                "files" => {
                    for entry in node.entries()? {
                        self.files.insert(entry.key.clone(), Placed::read(entry, reading)?);
                    }
                }
                "outputs" => {
                    self.outputs =
                        node.list_of(|item| InnerPath::read(item, item.text()?, reading))?
                }
                "exit" => self.rules.any_exit = node.choice(&[("same", false), ("any", true)])?,
                "terminal" => self.feed = typing::feed(node)?,
                "terminal_size" => self.terminal_size = typing::terminal_size(node)?,
                "keys" => (self.keys, self.feed) = (typing::items(node, reading)?, typing::SCREEN),
                "interactor" => self.rules.interactor = Some(compare::checker(node)?),
                "limits" => limits::apply(&mut self.limits, &mut self.time_by_language, node)?,
                _ => {}
            }
            match self.overriding.iter_mut().find(|earlier| earlier.key == node.key) {
                Some(earlier) => earlier.overlay(node.clone(), 1),
                None => {
                    self.overriding.extend(PLAIN_KEYS.contains(&&*node.key).then(|| node.clone()))
                }
            }
            starts.extend(["args", "argv0", "shell", "call"].contains(&&*node.key).then_some(node));
            if self.rules.interactor.is_some() && self.has_loopback {
                return Err(node.place.error(
                    "an interactor talks over pipes, so its tests cannot have a `network`",
                ));
            }
            if self.rules.interactor.is_some() && self.feed != Feed::Pipe {
                return Err(node.place.error(
                    "an interactor talks over pipes, so its tests cannot have `terminal` or `keys`",
                ));
            }
        }
        let is_shell = self.way_in.as_ref().is_some_and(|way| way.is_shell);
        let has_shell = starts.iter().any(|node| node.key == "shell");
        match starts.iter().find(|node| node.key != "shell" && (is_shell || has_shell && node.key == "call")) {
            Some(stray) => Err(stray.place.error(format!(
                "`{}` does not go with `shell`, whose text says how the program is started; remove one",
                stray.key
            ))),
            None => {
 if is_shell { self.args.clear(); }
 Ok(())
 }
        }
    }

    /// As they hold for its way into the program.
    pub fn rules(&self) -> Rules {
        let mut rules = self.rules.clone();
        if self.way_in.as_ref().is_some_and(|way| !way.is_shell) {
            rules.take_as_a_call();
        }
        rules
    }

    /// Also for a paste, which a test becomes only after [`Self::fill`].
    pub fn terminal_size(&self) -> TerminalSize {
        self.terminal_size
    }

    /// Drops what a shell transcript says for itself.
    pub fn become_transcript(&mut self, dialect: Dialect) {
        (self.args, self.stdin, self.expect, self.outputs, self.feed) = Default::default();
        (self.keys, self.rules.interactor, self.way_in) = Default::default();
        (self.dialect, self.rules.checker, self.rules.comparison) =
            (Some(dialect), None, Comparison::Wildcards);
    }

    /// The variables that the templates use.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names_of_input().chain(self.expect.iter().flat_map(Expect::names))
    }

    /// Without those that only say what is expected.
    pub fn names_of_input(&self) -> impl Iterator<Item = &str> {
        let words = [&self.argv0]
            .into_iter()
            .chain(&self.args)
            .chain(self.keys.iter().map(|item| &item.text))
            .chain(self.env.values())
            .chain(self.define.values());
        (self.stdin.names().chain(self.files.values().flat_map(Placed::names)))
            .chain(self.way_in.iter().flat_map(|way| way.code.names()))
            .chain(self.outputs.iter().flat_map(InnerPath::names))
            .chain(words.flat_map(Template::names))
    }

    /// All that may be text or a file, but for the entries of `files`.
    fn contents(&self) -> impl Iterator<Item = &Content> {
        let own = [&self.stdin].into_iter().chain(self.way_in.iter().map(|way| &way.code));
        own.chain(self.expect.iter().flat_map(Expect::contents))
    }

    pub fn optional_files(&self) -> impl Iterator<Item = &Content> {
        let all = self.contents().chain(self.files.values().filter_map(Placed::content));
        all.filter(|content| content.optional_place().is_some())
    }

    /// Whether [`Self::check`] has anything to do.
    pub fn names_files_or_status(&self) -> bool {
        self.expect.is_some()
            || !self.files.is_empty()
            || self.contents().any(|one| one.text().is_none())
    }

    /// Checks the status that it expects, and returns the files that it names.
    pub fn check(&self, variables: &Variables) -> Result<Vec<PathBuf>> {
        self.expect.as_ref().map(|expect| expect.ending(variables, &self.rules)).transpose()?;
        let mut named = Vec::new();
        for content in self.contents() {
            named.extend(content.path(variables)?);
        }
        for placed in self.files.values() {
            named.extend(placed.paths(variables)?);
        }
        Ok(named)
    }

    pub fn fill(&self, variables: &Variables) -> Result<Invocation> {
        let trees = self.files.values().map(|placed| placed.tree(variables));
        let files = BTreeMap::from_iter(trees.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        let entry =
            self.way_in.as_ref().map(|way| way.fill(variables, &self.program, &self.rules, &files));
        let entry = entry.transpose()?.unwrap_or_default();
        let scripts =
            files.iter().filter(|(_, text)| text.starts_with(b"#!")).map(|(name, _)| name);
        let is_shell = matches!(entry, Entry::Shell { .. });
        Ok(Invocation {
            entry,
            has_loopback: self.has_loopback,
            argv0: self.argv0.fill(variables),
            args: self.args.iter().flat_map(|arg| arg.fill_arguments(variables)).collect(),
            env: fill_all(&self.env, variables),
            is_usual: self.is_usual,
            pass_env: self.pass_env.clone(),
            executables: if is_shell { scripts.cloned().collect() } else { Vec::new() },
            program_files: Default::default(),
            sources: Default::default(),
            define: fill_all(&self.define, variables),
            input: match self.feed {
                Feed::Screen { .. } if !self.keys.is_empty() => {
                    self.keys.iter().map(|item| item.written(variables)).collect::<String>().into()
                }
                _ => self.stdin.bytes(variables)?,
            },
            kind: CaseKind::Program(match self.feed {
                _ if self.rules.interactor.is_some() => Feed::Interactor,
                Feed::Screen { last_only, .. } => {
                    Feed::Screen { last_only, has_styles: self.rules.styles == Some(true) }
                }
                ref feed => feed.clone(),
            }),
            terminal_size: if self.feed == Feed::Pipe {
                TerminalSize::default()
            } else {
                self.terminal_size
            },
            files,
            outputs: match &self.expect {
                Some(expect) => expect.outputs(variables)?,
                None => {
                    self.outputs.iter().map(|name| name.fill(variables)).collect::<Result<_>>()?
                }
            },
            limits: self.limits,
        })
    }
}

pub fn fill_all(templates: &Templates, variables: &Variables) -> Pairs {
    templates.iter().map(|(name, template)| (name.clone(), template.fill(variables))).collect()
}
