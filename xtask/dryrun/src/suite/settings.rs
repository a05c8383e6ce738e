//! The settings that a suite gives and a test may override.

use super::document::Node;
use super::quantity::{self, DURATION, milliseconds};
use super::template::{Template, Variables};
use crate::error::Result;
use crate::files::MIB;
use crate::model::{Delivery, Invocation, Limits, Pairs, Rules};
use std::collections::BTreeMap;
use std::path::{Component, Path};

pub const KEYS: [&str; 9] =
    ["args", "argv0", "env", "exit", "files", "limits", "outputs", "stdin", "terminal"];

pub type Templates = BTreeMap<String, Template>;

#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub argv0: Template,
    args: Vec<Template>,
    pub stdin: Template,
    env: Templates,
    pub is_usual: bool,
    pub pass_env: Vec<String>,
    pub define: Templates,
    files: Templates,
    outputs: Vec<String>,
    pub delivery: Delivery,
    pub rules: Rules,
    pub limits: Limits,
}

impl Settings {
    /// Reads those of [`KEYS`] that `table` has. A suite's text is a template; a test's is literal.
    pub fn apply(&mut self, table: &Node, template: fn(&str) -> Template) -> Result<()> {
        let argument = |node: &Node| match node.text()? {
            text if text.contains('\0') => {
                Err(node.must_be("free of NUL, which only input and files can hold"))
            }
            text => Ok(template(text)),
        };
        for node in table.entries()? {
            match node.key.as_str() {
                "argv0" => self.argv0 = argument(node)?,
                "args" => self.args = node.list_of(argument)?,
                "stdin" => self.stdin = template(node.text()?),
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
                        let contents = entry.text().map_err(|_| {
                            entry.must_be(
                                "text; quote a name with a dot, as in \"in.txt\" = \"...\"",
                            )
                        })?;
                        self.files.insert(inner_path(entry, &entry.key)?, template(contents));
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

    /// The variables that the templates use.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let tables = [&self.env, &self.define, &self.files].into_iter().flat_map(BTreeMap::values);
        [&self.argv0, &self.stdin]
            .into_iter()
            .chain(&self.args)
            .chain(tables)
            .flat_map(Template::names)
    }

    pub fn fill(&self, variables: &Variables) -> Invocation {
        Invocation {
            argv0: self.argv0.fill(variables),
            args: self.args.iter().flat_map(|arg| arg.fill_arguments(variables)).collect(),
            env: fill_all(&self.env, variables),
            is_usual: self.is_usual,
            pass_env: self.pass_env.clone(),
            executables: Vec::new(),
            define: fill_all(&self.define, variables),
            input: self.stdin.fill(variables).into(),
            delivery: self.delivery.clone(),
            files: (self.files.iter())
                .map(|(name, text)| (name.clone(), text.fill(variables).into()))
                .collect(),
            outputs: self.outputs.clone(),
            limits: self.limits,
        }
    }
}

pub fn fill_all(templates: &Templates, variables: &Variables) -> Pairs {
    templates.iter().map(|(name, template)| (name.clone(), template.fill(variables))).collect()
}

fn inner_path(node: &Node, name: &str) -> Result<String> {
    if name.is_empty()
        || !Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
    {
        return Err(node.place.error(format!(
            "`{name}` must be a plain path inside the working directory, such as data/in.txt"
        )));
    }
    Ok(name.into())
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
