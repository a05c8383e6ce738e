//! Reading suite.toml.

use super::document::{self, Node};
use super::settings::{self, Settings};
use super::{Ignore, Recipe, Root, Scheme, Steps, Suite, generators, test};
use crate::error::{Error, Result};
use crate::template::{Template, Variables};
use std::path::PathBuf;

/// Words that mean something else where a suite's name stands on the command line.
pub const SUBCOMMANDS: [&str; 10] =
    ["run", "list", "record", "review", "hunt", "mark", "report", "init", "completions", "help"];

const KEYS: [&str; 12] = [
    "program",
    "reference",
    "default",
    "extends",
    "skip",
    "defaults",
    "build",
    "readable",
    "ignore",
    "steps",
    "marks",
    "generate",
];

impl Root {
    pub fn load(&self, name: &str) -> Result<Suite> {
        if SUBCOMMANDS.contains(&name) {
            let file = crate::files::shown(&self.suite_file(name));
            return Err(Error::input(
                file,
                1,
                format!("a suite may not be named `{name}`, like a subcommand; rename its folder"),
            ));
        }
        let mut lineage = vec![name.to_owned()];
        let table = self.read_with_ancestors(&mut lineage)?;
        table.allow_only(&[&KEYS[..], &settings::KEYS].concat())?;
        let program = table.require("program", "\"sort\"")?;
        if program.text()?.is_empty() {
            return Err(program.must_be("the program's name"));
        }
        let mut settings = Settings::default();
        settings.argv0 = Template::literal(&format!("./{}", program.text()?));
        settings.apply(&table, Template::parse)?;
        let recipe = table.optional("build", |build| recipe(build, &mut settings))?;
        let defaults = table
            .optional("defaults", |defaults| read_defaults(defaults, &settings))?
            .unwrap_or_default();
        let mut suite = Suite {
            name: name.into(),
            folder: self.fixtures().join(name),
            program: program.text()?.into(),
            reference: table.optional("reference", Node::path)?,
            recipe,
            readable: table
                .optional("readable", |paths| paths.list_of(readable_path))?
                .unwrap_or_default(),
            ignore: table.optional("ignore", ignore)?.unwrap_or_default(),
            steps: table.optional("steps", |steps| Steps::read(steps, &settings.stdin))?,
            scheme: table.optional("marks", Scheme::read)?.unwrap_or_default(),
            generators: table.optional("generate", generators::read)?.unwrap_or_default(),
            ancestors: lineage[1..].into(),
            tests: Vec::new(),
            settings,
            defaults,
        };
        let skipped: Vec<u32> = table
            .optional("skip", |ids| ids.list_of(|id| id.parse("a list of test ids")))?
            .unwrap_or_default();
        let folders: Vec<PathBuf> =
            lineage.iter().rev().map(|name| self.fixtures().join(name)).collect();
        suite.tests = test::read_all(&folders, &suite)?;
        suite.tests.retain(|test| !skipped.contains(&test.id));
        Ok(suite)
    }

    /// The suite that says `default = true`.
    pub fn declared_default(&self) -> Result<Option<String>> {
        for name in self.suite_names()? {
            if document::read(&self.suite_file(&name))?.optional("default", Node::truth)?
                == Some(true)
            {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    /// Reads the last suite of `lineage`, laid over those that it extends, whose names it adds.
    fn read_with_ancestors(&self, lineage: &mut Vec<String>) -> Result<Node> {
        let table = document::read(&self.suite_file(&lineage[lineage.len() - 1]))?;
        let Some(extends) = table.get("extends") else { return Ok(table) };
        let parent = extends.text()?.to_owned();
        if lineage.contains(&parent) || !self.suite_names()?.contains(&parent) {
            return Err(
                extends.must_be("the name of another suite, which does not itself extend this one")
            );
        }
        lineage.push(parent);
        let mut merged = self.read_with_ancestors(lineage)?;
        merged.overlay(table, 2);
        Ok(merged)
    }
}

fn recipe(table: &Node, settings: &mut Settings) -> Result<Recipe> {
    table.allow_only(&["compiler", "flags", "sources", "define"])?;
    for entry in table.optional("define", Node::entries)?.unwrap_or_default() {
        settings.define.insert(entry.key.clone(), Template::parse(entry.text()?));
    }
    let source = |node: &Node| {
        Some(node.path()?)
            .filter(|path| path.is_file())
            .ok_or_else(|| node.must_be("files that exist, relative to this one"))
    };
    Ok(Recipe {
        compiler: table.optional("compiler", Node::text)?.map(String::from),
        flags: table.optional("flags", Node::texts)?.unwrap_or_default(),
        sources: table.optional("sources", |paths| paths.list_of(source))?.unwrap_or_default(),
    })
}

fn read_defaults(table: &Node, settings: &Settings) -> Result<Variables> {
    table.allow_only(&settings.names().collect::<Vec<_>>())?;
    table.entries()?.iter().map(|entry| Ok((entry.key.clone(), entry.value()?))).collect()
}

fn readable_path(node: &Node) -> Result<PathBuf> {
    match (node.text()?.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => Ok(home.join(rest)),
        _ => node.path(),
    }
}

fn ignore(list: &Node) -> Result<Ignore> {
    let chosen = list
        .list_of(|item| item.choice(&[("trailing-space", 0), ("blank-lines", 1), ("case", 2)]))?;
    Ok(Ignore {
        trailing_space: chosen.contains(&0),
        blank_lines: chosen.contains(&1),
        case: chosen.contains(&2),
    })
}
