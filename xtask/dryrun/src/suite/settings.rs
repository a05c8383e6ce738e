//! The settings that a suite gives and a test may override.

use super::compare;
use super::content::{Content, Reading, inner_path};
use super::document::Node;
use super::expect::Expect;
use super::quantity::{self, DURATION, milliseconds};
use super::template::{Template, Variables};
use crate::error::Result;
use crate::files::MIB;
use crate::model::{Comparison, Delivery, Dialect, Invocation, Limits, Pairs, Rules};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Those of the [`KEYS`] that came after the first release, and so yield to a variable of the name.
pub const LATER_KEYS: [&str; 2] = ["compare", "expect"];
pub const KEYS: [&str; 11] = [
    "args", "argv0", "compare", "env", "expect", "exit", "files", "limits", "outputs", "stdin",
    "terminal",
];

pub type Templates = BTreeMap<String, Template>;

#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub argv0: Template,
    args: Vec<Template>,
    pub stdin: Content,
    env: Templates,
    pub is_usual: bool,
    pub pass_env: Vec<String>,
    pub define: Templates,
    files: BTreeMap<String, Content>,
    pub expect: Option<Expect>,
    outputs: Vec<String>,
    pub delivery: Delivery,
    pub rules: Rules,
    pub limits: Limits,
    /// For a corpus of shell transcripts.
    pub dialect: Option<Dialect>,
}

impl Settings {
    /// Reads those of [`KEYS`] that `table` has, but for any of [`LATER_KEYS`] that `is_variable`.
    pub fn apply(
        &mut self,
        table: &Node,
        template: Reading,
        is_variable: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let argument = |node: &Node| match node.text()? {
            text if text.contains('\0') => {
                Err(node.must_be("free of NUL, which only input and files can hold"))
            }
            text => Ok(template(text)),
        };
        for node in table.entries()? {
            match node.key.as_str() {
                key if LATER_KEYS.contains(&key) && is_variable(key) => {}
                "expect" => self.expect = Some(Expect::read(node, self.expect.take(), template)?),
                "compare" => compare::apply(&mut self.rules, node)?,
                "argv0" => self.argv0 = argument(node)?,
                "args" => self.args = node.list_of(argument)?,
                "stdin" => self.stdin = Content::read(node, template)?,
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
                        self.files.insert(
                            inner_path(entry, &entry.key)?,
                            Content::read(entry, template)?,
                        );
                    }
                }
                "outputs" => self.outputs = node.list_of(|item| inner_path(item, item.text()?))?,
                "exit" => self.rules.any_exit = node.choice(&[("same", false), ("any", true)])?,
                "terminal" => {
                    let keys = node.choice(&[
                        ("true", Some(false)),
                        ("false", None),
                        ("keys", Some(true)),
                    ])?;
                    self.delivery = keys.map_or(Delivery::Pipe, |keys| Delivery::Terminal { keys });
                }
                "limits" => apply_limits(&mut self.limits, node)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Drops what a shell transcript says for itself.
    pub fn become_transcript(&mut self, dialect: Dialect) {
        (self.args, self.stdin, self.expect, self.outputs, self.delivery) = Default::default();
        (self.dialect, self.rules.checker, self.rules.comparison) =
            (Some(dialect), None, Comparison::Wildcards);
    }

    /// The variables that the templates use.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let words = [&self.argv0]
            .into_iter()
            .chain(&self.args)
            .chain(self.env.values())
            .chain(self.define.values());
        let contents = [&self.stdin].into_iter().chain(self.files.values());
        contents
            .flat_map(Content::names)
            .chain(words.flat_map(Template::names))
            .chain(self.expect.iter().flat_map(Expect::names))
    }

    /// Whether [`Self::check`] has anything to do.
    pub fn names_files_or_status(&self) -> bool {
        self.expect.is_some()
            || [&self.stdin]
                .into_iter()
                .chain(self.files.values())
                .any(|content| content.text().is_none())
    }

    /// Checks all that can be checked without reading a file, and returns the files that it names.
    pub fn check(&self, variables: &Variables) -> Result<Vec<PathBuf>> {
        self.expect.as_ref().map(|expect| expect.ending(variables, &self.rules)).transpose()?;
        let contents = [&self.stdin]
            .into_iter()
            .chain(self.files.values())
            .chain(self.expect.iter().flat_map(Expect::contents));
        contents.filter_map(|content| content.path(variables).transpose()).collect()
    }

    pub fn fill(&self, variables: &Variables) -> Result<Invocation> {
        let trees = self.files.iter().map(|(name, content)| content.tree(name, variables));
        Ok(Invocation {
            argv0: self.argv0.fill(variables),
            args: self.args.iter().flat_map(|arg| arg.fill_arguments(variables)).collect(),
            env: fill_all(&self.env, variables),
            is_usual: self.is_usual,
            pass_env: self.pass_env.clone(),
            executables: Vec::new(),
            define: fill_all(&self.define, variables),
            input: self.stdin.bytes(variables)?,
            delivery: self.delivery.clone(),
            files: trees.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect(),
            outputs: self.expect.as_ref().map_or_else(|| self.outputs.clone(), Expect::outputs),
            limits: self.limits,
            script: None,
        })
    }
}

pub fn fill_all(templates: &Templates, variables: &Variables) -> Pairs {
    templates.iter().map(|(name, template)| (name.clone(), template.fill(variables))).collect()
}

fn apply_limits(limits: &mut Limits, table: &Node) -> Result<()> {
    table.allow_only(&["time", "memory", "output", "file_size", "processes", "stack"])?;
    for node in table.entries()? {
        let size = |most: u64| {
            let bytes = node.text().ok().and_then(|text| quantity::bytes(text, most));
            bytes.ok_or_else(|| {
                node.must_be(&format!("a size such as \"8MiB\", up to {}", crate::text::size(most)))
            })
        };
        match node.key.as_str() {
            "time" => {
                limits.milliseconds =
                    milliseconds(node.text()?).ok_or_else(|| node.must_be(DURATION))?
            }
            "memory" => limits.memory = size(1 << 40)?,
            "stack" => limits.stack = size(1 << 40)?,
            "output" => limits.output = size(256 * MIB)?,
            "file_size" => limits.file_size = size(1 << 40)?,
            _ => {
                limits.processes = node
                    .parse::<std::num::NonZeroU16>("a whole number from 1 to 65535")?
                    .get()
                    .into()
            }
        }
    }
    Ok(())
}
