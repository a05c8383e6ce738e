//! Reading suite.toml.

use super::definition::Suite;
use super::document::Place;
use super::document::{self, Node};
use super::gather::{Gathered, Gatherer};
use super::root::Root;
use super::settings::{self, Settings};
use super::steps::StepSettings;
use super::template::{Template, Variables};
use super::{generators, recipe, scheme};
use crate::error::Result;
use crate::model::Ignore;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

/// Words that mean something else where a suite's name stands on the command line.
pub const SUBCOMMANDS: [&str; 10] =
    ["run", "list", "record", "review", "hunt", "mark", "report", "init", "completions", "help"];

pub(super) const KEYS: [&str; 16] = [
    "topics",
    "corpus",
    "environment",
    "pass_env",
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

pub fn load(root: &Root, name: &str) -> Result<Suite> {
    if SUBCOMMANDS.contains(&name) {
        return Err(Place { file: root.suite_file(name).into(), line: 1 }.error(format!(
            "a suite may not be named `{name}`, like a subcommand; rename its folder"
        )));
    }
    let mut lineage = vec![name.to_owned()];
    let mut folders = Vec::new();
    let table = read_with_ancestors(root, &mut lineage, &mut folders)?;
    if let Some(test) = table.get("test") {
        return Err(test
            .place
            .error("[[test]] belongs in another .toml file of this folder, such as tests.toml"));
    }
    table.allow_only(&[&KEYS[..], &settings::KEYS].concat())?;
    let mut recipe = recipe::read(&table)?;
    let mut settings = Settings::default();
    settings.argv0 = Template::literal(&format!("./{}", recipe.program));
    settings.apply(&table, Template::parse, |_| false)?;
    settings.rules.ignore = table.optional("ignore", ignore)?.unwrap_or_default();
    let environments = [("bare", false), ("usual", true)];
    settings.is_usual =
        table.optional("environment", |node| node.choice(&environments))?.unwrap_or(false);
    settings.pass_env = recipe.pass_env.clone();
    if let Some(define) = table.get("build").and_then(|build| build.get("define")) {
        for entry in define.entries()? {
            settings.define.insert(entry.key.clone(), Template::parse(entry.text()?));
        }
    }
    let defaults = table
        .optional("defaults", |defaults| read_defaults(defaults, &settings))?
        .unwrap_or_default();
    recipe.usual_define = settings::fill_all(&settings.define, &defaults);
    let skipped: HashSet<u32> = table
        .optional("skip", |ids| ids.list_of(|id| id.parse("a list of test ids")))?
        .map(HashSet::from_iter)
        .unwrap_or_default();
    let settings = Arc::new(settings);
    let named =
        recipe.provided.iter().chain(&recipe.sources).chain(&recipe.reference).cloned().collect();
    let Gathered { mut tests, data } =
        Gatherer { settings: &settings, defaults: &defaults, named }.gather(&folders)?;
    tests.retain(|test| test.identity.is_from_corpus || !skipped.contains(&test.identity.id));
    Ok(Suite {
        name: name.into(),
        folder: root.fixtures().join(name),
        recipe,
        steps: table.optional("steps", |steps| StepSettings::read(steps, &settings.stdin))?,
        scheme: table.optional("marks", scheme::read)?.unwrap_or_default(),
        generators: table.optional("generate", generators::read)?.unwrap_or_default(),
        ancestors: lineage[1..].into(),
        topic_order: table.optional("topics", Node::texts)?.unwrap_or_default(),
        tests,
        data,
        settings,
        defaults,
    })
}

/// The suite that says `default = true`.
pub fn declared_default(root: &Root) -> Result<Option<String>> {
    for name in root.suite_names()? {
        if document::read(&root.suite_file(&name))?.optional("default", Node::truth)? == Some(true)
        {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

/// The suites that this one extends, and those that extend it. Only their suite.toml is read.
pub fn relatives(root: &Root, suite: &Suite) -> Result<Vec<String>> {
    let extends_it = |name: &String| {
        let mut lineage = vec![name.clone()];
        read_with_ancestors(root, &mut lineage, &mut Vec::new()).is_ok()
            && lineage[1..].contains(&suite.name)
    };
    let descendants = root.suite_names()?.into_iter().filter(extends_it);
    Ok(suite.ancestors.iter().cloned().chain(descendants).collect())
}

/// Reads the last suite of `lineage`, laid over those that it extends, whose names it adds.
/// `folders` gets each one's folder and corpora, the furthest first: those add up, and do not merge.
fn read_with_ancestors(
    root: &Root,
    lineage: &mut Vec<String>,
    folders: &mut Vec<(PathBuf, Option<Node>)>,
) -> Result<Node> {
    let name = &lineage[lineage.len() - 1];
    let mut table = document::read(&root.suite_file(name))?;
    folders.insert(0, (root.fixtures().join(name), table.take("corpus")));
    let Some(extends) = table.get("extends") else { return Ok(table) };
    let parent = extends.text()?.to_owned();
    if lineage.contains(&parent) || !root.suite_names()?.contains(&parent) {
        return Err(
            extends.must_be("the name of another suite, which does not itself extend this one")
        );
    }
    lineage.push(parent);
    let mut merged = read_with_ancestors(root, lineage, folders)?;
    merged.overlay(table, 2);
    Ok(merged)
}

fn read_defaults(table: &Node, settings: &Settings) -> Result<Variables> {
    table.allow_only(&settings.names().collect::<Vec<_>>())?;
    table.entries()?.iter().map(|entry| Ok((entry.key.clone(), entry.value()?))).collect()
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
