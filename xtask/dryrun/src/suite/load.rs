//! Reading suite.toml.

use super::corpus::Inherited;
use super::definition::Suite;
use super::gather::{self, Folder, Gathered};
use super::handout::is_handed_out;
use super::keys::settings::{self, Settings};
use super::keys::steps::StepSettings;
use super::keys::{generators, marks, recipe, variables};
use super::root::Root;
use super::syntax::document::{self, Node};
use super::syntax::template::{Braces, Template};
use super::test::Test;
use crate::error::Result;
use crate::model::{Key, Recipe, Scheme};
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

pub fn load(root: &Root, name: &str) -> Result<Suite> {
    let mut folders = Vec::new();
    let table = read_with_ancestors(root, name, &mut folders)?;
    if let Some(parts) = table.get("parts") {
        let names = Vec::from_iter(parts.entries()?.iter().map(|part| &*part.key)).join(", ");
        return Err(parts.error(format!(
            "this is a lab, where one suite is needed; name one of its parts: {names}"
        )));
    }
    if let Some(when) = table.get("when") {
        return Err(when.must_be("written [[corpus.when]], below its corpus"));
    }
    if let Some(parts) = table.get("marks").and_then(|marks| marks.get("parts")) {
        return Err(parts.must_be("at the top of suite.toml, above [marks]"));
    }
    table.allow_only(&[&settings::OF_A_SUITE[..], &settings::KEYS, &["parts"]].concat())?;
    let mut recipe = recipe::read(&table)?;
    let read_as = |has_fields: bool| {
        let braces = Braces { has_fields, ..Braces::default() };
        let settings = read_settings(&table, &folders, &recipe, braces)?.into();
        Ok((settings, variables::defaults(&table, has_fields)?))
    };
    let (settings, defaults) = read_as(false)?;
    let inherited =
        Inherited { settings: &settings, defaults: &defaults, for_records: &|| read_as(true) };
    let Gathered { mut tests, data, mut notes, names } =
        gather::all(&folders, inherited, &recipe::named_files(&recipe))?;
    let is_handed_out = is_handed_out(root, name);
    if let Some(own) = table.get("defaults").filter(|_| !is_handed_out) {
        let used = settings.names().chain(names.iter().map(String::as_str));
        // A default that no template uses is refused as an unknown key.
        own.allow_only(&Vec::from_iter(BTreeSet::from_iter(used.flat_map(variables::keys_for))))?;
    }
    recipe.usual_define = settings::fill_all(&settings.define, &defaults);
    for entry in table.optional_entries("hints")? {
        let hint = Arc::<str>::from(entry.text()?);
        let mut of_topic =
            tests.iter_mut().filter(|test| *test.identity.topic == entry.key).peekable();
        if of_topic.peek().is_none() {
            notes.push(format!("[hints] has `{}`, which is no test's topic", entry.key));
        }
        of_topic.for_each(|test| _ = test.identity.hint.get_or_insert(hint.clone()));
    }
    let skip = HashSet::<_>::from_iter(table.optional("skip", Node::texts)?.unwrap_or_default());
    let is_skipped = |test: &mut Test| match test.identity.key() {
        Key::Id(id) => skip.contains(&id.to_string()),
        Key::Name(name) => skip.contains(&name),
        Key::InCorpus(_) => false,
    };
    let skipped = tests.extract_if(.., |test| !skip.is_empty() && is_skipped(test));
    let skipped = skipped.map(|test| test.identity.key()).collect();
    let mut scheme = Scheme::default();
    if let Some(table) = table.get("marks") {
        notes.extend(marks::share_out(table, &mut tests, is_handed_out)?);
        scheme = marks::scheme(table, scheme.out_of)?;
    }
    Ok(Suite {
        name: name.into(),
        folder: root.fixtures().join(name),
        recipe,
        steps: table
            .optional("steps", |steps| StepSettings::read(steps, settings.stdin.as_ref()))?,
        scheme,
        generators: table.optional("generate", generators::read)?.unwrap_or_default(),
        ancestors: folders.into_iter().rev().skip(1).map(|folder| folder.name).collect(),
        topic_order: table.optional("topics", Node::texts)?.unwrap_or_default(),
        tests,
        skipped,
        is_handed_out,
        data,
        of_other_parts: Vec::new(),
        notes: if is_handed_out { Vec::new() } else { notes },
        settings,
        defaults,
    })
}

/// The suite that says `default = true`.
pub fn declared_default(root: &Root) -> Result<Option<String>> {
    for name in root.suite_names()? {
        if document::read(&root.suite_file(&name))?.flag("default")? {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

/// The suites that this one extends, and those that extend it. Only their suite.toml is read.
pub fn relatives(root: &Root, suite: &Suite) -> Vec<String> {
    let extends_it = |name: &String| {
        let mut folders = Vec::new();
        read_with_ancestors(root, name, &mut folders).is_ok()
            && folders.iter().rev().skip(1).any(|folder| folder.name == suite.name)
    };
    let descendants = root.suite_names().into_iter().flatten().filter(extends_it);
    suite.ancestors.iter().cloned().chain(descendants).collect()
}

/// Reads a suite, laid over those that it extends. `folders` gets each one's, the furthest first.
fn read_with_ancestors(root: &Root, name: &str, folders: &mut Vec<Folder>) -> Result<Node> {
    let mut table = document::read(&root.suite_file(name))?;
    let [tests, corpora, limits] = ["test", "corpus", "limits"].map(|key| table.take(key));
    let path = root.fixtures().join(name);
    folders.insert(0, Folder { name: name.into(), path, tests, corpora, limits });
    let Some(extends) = table.get("extends") else { return Ok(table) };
    let parent = extends.text()?.to_owned();
    if folders.iter().any(|folder| folder.name == parent) || !root.suite_names()?.contains(&parent)
    {
        let wanted = "the name of another suite, which does not itself extend this one";
        return Err(extends.must_be(wanted));
    }
    let mut merged = read_with_ancestors(root, &parent, folders)?;
    merged.overlay(table, 2);
    Ok(merged)
}

fn read_settings(
    table: &Node,
    folders: &[Folder],
    recipe: &Recipe,
    braces: Braces,
) -> Result<Settings> {
    let mut settings = Settings::default();
    settings.program = recipe.program.clone();
    settings.argv0 = Template::literal(&format!("./{}", recipe.program));
    settings.apply(table.entries()?.iter(), braces)?;
    settings.apply(folders.iter().flat_map(|folder| &folder.limits), braces)?;
    settings.overriding.clear();
    let environments = [("bare", false), ("usual", true)];
    let is_usual = table.optional("environment", |node| node.choice(&environments))?;
    settings.is_usual = is_usual.unwrap_or(!recipe.in_project.is_empty());
    settings.pass_env = recipe.pass_env.clone();
    if let Some(build) = table.get("build") {
        for entry in build.optional_entries("define")? {
            settings.define.insert(entry.key.clone(), Template::parse(entry.text()?));
        }
    }
    Ok(settings)
}
