//! Reading suite.toml.

use super::corpus::Inherited;
use super::definition::Suite;
use super::gather::{Folder, Gathered, Gatherer};
use super::handout::is_handed_out;
use super::keys::settings::{self, Settings};
use super::keys::steps::StepSettings;
use super::keys::{defaults, generators, recipe, variables};
use super::marks::{scheme, shares};
use super::root::Root;
use super::syntax::document::{self, Node};
use super::syntax::template::{Reading, Template, Variables};
use super::test::Test;
use crate::error::Result;
use crate::model::{Key, Recipe, Scheme};
use std::collections::HashSet;
use std::sync::Arc;

pub fn load(root: &Root, name: &str) -> Result<Suite> {
    let (mut lineage, mut folders) = (vec![name.to_owned()], Vec::new());
    let table = read_with_ancestors(root, &mut lineage, &mut folders)?;
    if let Some(parts) = table.get("parts") {
        let names = Vec::from_iter(parts.entries()?.iter().map(|part| &*part.key)).join(", ");
        return Err(parts.place.error(format!(
            "this is a lab, where one suite is needed; name one of its parts: {names}"
        )));
    }
    if let Some(when) = table.get("when") {
        return Err(when.must_be("written [[corpus.when]], below its corpus"));
    }
    table.allow_only(&[&variables::OF_A_SUITE[..], &settings::KEYS].concat())?;
    let mut recipe = recipe::read(&table)?;
    let settings_as = |reading: Reading| read_settings(&table, &folders, &recipe, reading);
    let defaults_as = |for_records: bool| -> Result<Variables> {
        Ok(table.optional("defaults", |own| defaults::read(own, for_records))?.unwrap_or_default())
    };
    let (settings, defaults) = (Arc::new(settings_as(Reading::default())?), defaults_as(false)?);
    let for_records = || {
        let reading = Reading { has_fields: true, ..Reading::default() };
        Ok((Arc::new(settings_as(reading)?), defaults_as(true)?))
    };
    let skipped =
        HashSet::<String>::from_iter(table.optional("skip", Node::texts)?.unwrap_or_default());
    let named =
        recipe.provided.iter().chain(&recipe.sources).chain(&recipe.reference).cloned().collect();
    let inherited =
        Inherited { settings: &settings, defaults: &defaults, for_records: &for_records };
    let Gathered { mut tests, data, mut notes, names } =
        Gatherer { inherited, named }.gather(&folders)?;
    let is_handed_out = is_handed_out(root, name);
    if let Some(own) = table.get("defaults").filter(|_| !is_handed_out) {
        defaults::check_used(own, settings.names().chain(names.iter().map(String::as_str)))?;
    }
    recipe.usual_define = settings::fill_all(&settings.define, &defaults);
    for entry in table.optional("hints", Node::entries)?.unwrap_or_default() {
        let hint = Arc::<str>::from(entry.text()?);
        let mut of_topic =
            tests.iter_mut().filter(|test| *test.identity.topic == entry.key).peekable();
        if of_topic.peek().is_none() {
            notes.push(format!("[hints] has `{}`, which is no test's topic", entry.key));
        }
        of_topic.for_each(|test| _ = test.identity.hint.get_or_insert(hint.clone()));
    }
    let is_skipped = |test: &mut Test| match test.identity.key() {
        Key::Id(id) => skipped.contains(&id.to_string()),
        Key::Name(name) => skipped.contains(&name),
        Key::InCorpus(_) => false,
    };
    let skipped = if skipped.is_empty() {
        Vec::new()
    } else {
        tests.extract_if(.., is_skipped).map(|test| test.identity.key()).collect()
    };
    if let Some(marks) = table.get("marks") {
        notes.extend(shares::apply(marks, &mut tests, is_handed_out)?);
    }
    Ok(Suite {
        name: name.into(),
        folder: root.fixtures().join(name),
        recipe,
        steps: table.optional("steps", |steps| StepSettings::read(steps, &settings.stdin))?,
        scheme: table
            .optional("marks", |marks| scheme::read(marks, Scheme::default().out_of))?
            .unwrap_or_default(),
        generators: table.optional("generate", generators::read)?.unwrap_or_default(),
        ancestors: lineage[1..].into(),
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
        if document::read(&root.suite_file(&name))?.optional("default", Node::truth)? == Some(true)
        {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

/// The suites that this one extends, and those that extend it. Only their suite.toml is read.
pub fn relatives(root: &Root, suite: &Suite) -> Vec<String> {
    let extends_it = |name: &String| {
        let mut lineage = vec![name.clone()];
        read_with_ancestors(root, &mut lineage, &mut Vec::new()).is_ok()
            && lineage[1..].contains(&suite.name)
    };
    let descendants = root.suite_names().into_iter().flatten().filter(extends_it);
    suite.ancestors.iter().cloned().chain(descendants).collect()
}

/// Reads the last suite of `lineage`, laid over those that it extends, whose names it adds.
/// `folders` gets each one's folder, the furthest first.
fn read_with_ancestors(
    root: &Root,
    lineage: &mut Vec<String>,
    folders: &mut Vec<Folder>,
) -> Result<Node> {
    let name = &lineage[lineage.len() - 1];
    let mut table = document::read(&root.suite_file(name))?;
    let [tests, corpora, limits] = ["test", "corpus", "limits"].map(|key| table.take(key));
    folders.insert(0, Folder { path: root.fixtures().join(name), tests, corpora, limits });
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

fn read_settings(
    table: &Node,
    folders: &[Folder],
    recipe: &Recipe,
    reading: Reading,
) -> Result<Settings> {
    let mut settings = Settings::default();
    settings.program = recipe.program.clone();
    settings.argv0 = Template::literal(&format!("./{}", recipe.program));
    settings.apply(table.entries()?.iter(), reading)?;
    settings.apply(folders.iter().flat_map(|folder| &folder.limits), reading)?;
    settings.overriding.clear();
    let environments = [("bare", false), ("usual", true)];
    settings.is_usual = table
        .optional("environment", |node| node.choice(&environments))?
        .unwrap_or(!recipe.in_project.is_empty());
    settings.pass_env = recipe.pass_env.clone();
    if let Some(define) = table.get("build").and_then(|build| build.get("define")) {
        for entry in define.entries()? {
            settings.define.insert(entry.key.clone(), Template::parse(entry.text()?));
        }
    }
    Ok(settings)
}
