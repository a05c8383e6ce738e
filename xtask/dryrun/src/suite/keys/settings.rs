//! The settings that a suite gives and a test may override.

use super::expect::Expect;
use super::way_in::WayIn;
use super::{compare, limits, typing};
use crate::error::Result;
use crate::model::{
    CaseKind, Comparison, Dialect, Entry, Feed, Invocation, Language, Limits, Pairs, Rules,
    TerminalSize,
};
use crate::suite::syntax::content::{Content, InnerPath};
use crate::suite::syntax::document::Node;
use crate::suite::syntax::template::{Braces, Template, Variables};
use std::collections::BTreeMap;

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

/// Those that hold no template.
const PLAIN_KEYS: [&str; 8] =
    ["compare", "exit", "ignore", "interactor", "limits", "network", "terminal", "terminal_size"];

type Templates = BTreeMap<String, Template>;

#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// The name of the program under test.
    pub program: String,
    way_in: Option<WayIn>,
    has_loopback: bool,
    pub argv0: Template,
    args: Vec<Template>,
    pub stdin: Option<Content>,
    /// For a screen test, in place of `stdin`.
    keys: Vec<typing::Item>,
    pub terminal_size: TerminalSize,
    env: Templates,
    pub is_usual: bool,
    pub pass_env: Vec<String>,
    pub define: Templates,
    /// By their names as written.
    files: BTreeMap<String, (InnerPath, Content)>,
    pub expect: Option<Expect>,
    outputs: Vec<InnerPath>,
    feed: Feed,
    pub rules: Rules,
    limits: Limits,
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
        entries: impl Iterator<Item = &'a Node> + Clone,
        braces: Braces,
    ) -> Result<()> {
        for node in entries.clone() {
            self.set(node, braces)?;
            if self.rules.interactor.is_some() && (self.has_loopback || self.feed != Feed::Pipe) {
                let other = if self.has_loopback { "a `network`" } else { "`terminal` or `keys`" };
                let problem =
                    format!("an interactor talks over pipes, so its tests cannot have {other}");
                return Err(node.error(problem));
            }
            if let Some(earlier) = self.overriding.iter_mut().find(|one| one.key == node.key) {
                earlier.overlay(node.clone(), 1);
            } else if PLAIN_KEYS.contains(&&*node.key) {
                self.overriding.push(node.clone());
            }
        }
        let given = |keys: &[&str]| entries.clone().find(|node| keys.contains(&&*node.key));
        // A `call` that follows a `shell` has taken its place by now.
        if self.way_in.as_ref().is_some_and(|way| way.is_shell || given(&["shell"]).is_some()) {
            if let Some(stray) = given(&["args", "argv0", "call"]) {
                return Err(stray.error(format!(
                    "`{}` does not go with `shell`, whose text says how the program is started; remove one",
                    stray.key
                )));
            }
            self.args.clear();
        }
        Ok(())
    }

    fn set(&mut self, node: &Node, braces: Braces) -> Result<()> {
        let argument = |node: &Node| {
            if node.text()?.contains('\0') {
                return Err(node.must_be("free of NUL, which only input and files can hold"));
            }
            Ok(braces.template(node.text()?))
        };
        let output = |item: &Node| InnerPath::read(item, item.text()?, braces);
        match node.key.as_str() {
            "expect" => self.expect.get_or_insert_default().apply(node, braces)?,
            "compare" => compare::apply(&mut self.rules, node)?,
            "argv0" => self.argv0 = argument(node)?,
            "args" => self.args = node.list_of(argument)?,
            "stdin" => self.stdin = Some(Content::read(node, braces)?),
            "ignore" => self.rules.ignore = compare::ignore(node)?,
            "shell" | "call" => self.way_in = Some(WayIn::read(node, braces)?),
            "network" => self.has_loopback = node.choice(&[("none", false), ("loopback", true)])?,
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
                    self.files.insert(entry.key.clone(), Content::read_named(entry, braces)?);
                }
            }
            "outputs" => self.outputs = node.list_of(output)?,
            "exit" => self.rules.any_exit = node.choice(&[("same", false), ("any", true)])?,
            "terminal" => self.feed = typing::feed(node)?,
            "terminal_size" => self.terminal_size = typing::terminal_size(node)?,
            "keys" => (self.keys, self.feed) = (typing::items(node, braces)?, typing::SCREEN),
            "interactor" => self.rules.interactor = Some(compare::checker(node)?),
            "limits" => limits::apply(&mut self.limits, &mut self.time_by_language, node)?,
            _ => {}
        }
        Ok(())
    }

    /// As they hold for its way into the program.
    pub fn rules(&self) -> Rules {
        let mut rules = self.rules.clone();
        if self.way_in.as_ref().is_some_and(|way| !way.is_shell) {
            rules.take_as_a_call();
        }
        rules
    }

    /// Drops what a shell transcript says for itself.
    pub fn become_script(&mut self, dialect: Dialect) {
        (self.args, self.stdin, self.expect, self.outputs, self.feed) = Default::default();
        (self.keys, self.way_in, self.rules.interactor, self.rules.checker) = Default::default();
        self.rules.comparison = Comparison::Wildcards;
        self.dialect = Some(dialect);
    }

    /// The variables that the templates use.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let expected = self.expect.iter().flat_map(Expect::templates);
        self.names_of_input().chain(expected.flat_map(Template::names))
    }

    /// Without those that only say what is expected.
    pub fn names_of_input(&self) -> impl Iterator<Item = &str> {
        (self.stdin.iter().map(|stdin| &stdin.template))
            .chain(self.files.values().flat_map(|(name, file)| [&name.template, &file.template]))
            .chain(self.way_in.iter().map(|way| &way.code.template))
            .chain(self.outputs.iter().map(|name| &name.template))
            .chain([&self.argv0])
            .chain(&self.args)
            .chain(self.keys.iter().map(|item| &item.text))
            .chain(self.env.values())
            .chain(self.define.values())
            .flat_map(Template::names)
    }

    /// All that may be text or a file.
    pub fn contents(&self) -> impl Iterator<Item = &Content> {
        (self.stdin.iter().chain(self.way_in.iter().map(|way| &way.code)))
            .chain(self.expect.iter().flat_map(Expect::contents))
            .chain(self.files.values().map(|(_, content)| content))
    }

    pub fn fill(&self, variables: &Variables) -> Result<Invocation> {
        let mut files = BTreeMap::new();
        for (name, content) in self.files.values() {
            files.extend(content.tree(name, variables)?);
        }
        let entry = match &self.way_in {
            Some(way) => way.fill(variables, &self.program, &self.rules, &files)?,
            None => Entry::Main,
        };
        let is_shell = matches!(entry, Entry::Shell { .. });
        let scripts = files.iter().filter(|(_, text)| is_shell && text.starts_with(b"#!"));
        let feed = match self.feed {
            _ if self.rules.interactor.is_some() => Feed::Interactor,
            Feed::Screen { last_only, .. } => {
                Feed::Screen { last_only, has_styles: self.rules.styles == Some(true) }
            }
            _ => self.feed.clone(),
        };
        let input = match &self.stdin {
            _ if matches!(feed, Feed::Screen { .. }) && !self.keys.is_empty() => {
                String::from_iter(self.keys.iter().map(|item| item.written(variables))).into()
            }
            Some(stdin) => stdin.bytes(variables)?.unwrap_or_default(),
            None => Vec::new(),
        };
        let outputs = match &self.expect {
            Some(expect) => expect.outputs(variables)?,
            None => self.outputs.iter().map(|name| name.fill(variables)).collect::<Result<_>>()?,
        };
        let is_piped = self.feed == Feed::Pipe;
        Ok(Invocation {
            entry,
            has_loopback: self.has_loopback,
            argv0: self.argv0.fill(variables),
            args: self.args.iter().flat_map(|arg| arg.fill_arguments(variables)).collect(),
            env: fill_all(&self.env, variables),
            is_usual: self.is_usual,
            pass_env: self.pass_env.clone(),
            executables: scripts.map(|(name, _)| name.clone()).collect(),
            program_files: Default::default(),
            sources: Default::default(),
            define: fill_all(&self.define, variables),
            input,
            kind: CaseKind::Program(feed),
            terminal_size: if is_piped { TerminalSize::default() } else { self.terminal_size },
            files,
            outputs,
            limits: self.limits,
        })
    }
}

pub fn fill_all(templates: &Templates, variables: &Variables) -> Pairs {
    templates.iter().map(|(name, template)| (name.clone(), template.fill(variables))).collect()
}
