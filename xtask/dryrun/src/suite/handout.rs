//! A suite's files as they can be handed out.

use super::definition::Suite;
use super::gather::holds_tests;
use super::keys::{recipe, variables};
use super::root::Root;
use super::syntax::document::{self, Node, Toml};
use super::syntax::template::Template;
use super::syntax::write;
use super::test::Test;
use crate::error::Result;
use crate::files;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Ends each file, as a comment so that any release can read it.
pub(super) const FOOTER: &str = "\n# Written by `dryrun pack`.\n";

/// A copy that was handed out lacks the files that no test needs, such as those that were excluded.
pub fn is_handed_out(root: &Root, name: &str) -> bool {
    files::read_text(&root.suite_file(name)).is_ok_and(|text| text.ends_with(FOOTER))
}

/// The TOML of one suite's folder, and the pasted screens that it names.
#[derive(Default)]
pub struct Handout {
    pub texts: Vec<(PathBuf, String)>,
    pub screens: Vec<PathBuf>,
}

impl Suite {
    /// It is written afresh, since a comment may give a hidden test away. `reference` takes the
    /// place of the real one's name. Only the named `defaults` stay.
    pub fn handout(
        &self,
        root: &Root,
        name: &str,
        reference: &str,
        defaults: &BTreeSet<String>,
        keeps_hidden: bool,
    ) -> Result<Handout> {
        let built_with = recipe::named_files(&self.recipe);
        let is_data = |path: &PathBuf| self.data.contains(path) || built_with.contains(path);
        let of_tests = files::list(&root.fixtures().join(name))?.into_iter();
        let of_tests = of_tests.filter(|path| holds_tests(path) && !is_data(path));
        let (mut handout, variables) = (Handout::default(), Vec::from_iter(self.variable_names()));
        let is_hidden = |table: &Node| {
            variables::get(table, "hidden", &variables)
                .is_some_and(|node| node.truth().unwrap_or(false))
        };
        let screen = |table: &Node| variables::get(table, "screen", &variables)?.path().ok();
        for path in [root.suite_file(name)].into_iter().chain(of_tests) {
            let mut file = document::read(&path)?;
            file.take("generate");
            file.take("default");
            // Whoever gets the suite lacks the project, but its tests must stay as they are.
            let project = file.take("project");
            let is_implied = self.is_usual() && file.get("environment").is_none();
            let Toml::Table(entries) = &mut file.toml else { continue };
            if let Some(Node { place, .. }) = project.filter(|_| is_implied) {
                let toml = Toml::Text("usual".into());
                entries.push(Node { key: "environment".into(), place, toml });
            }
            for Node { key, toml, .. } in entries.iter_mut() {
                match (key.as_str(), toml) {
                    ("reference", toml) => *toml = Toml::Text(reference.into()),
                    ("defaults", Toml::Table(values)) => {
                        values.retain(|value| defaults.contains(&value.key))
                    }
                    ("hints", Toml::Table(hints)) if !keeps_hidden => hints.retain(|hint| {
                        let mut shown = self.tests.iter().filter(|test| !test.identity.hidden);
                        shown.any(|test| *test.identity.topic == hint.key)
                    }),
                    ("test" | "corpus", Toml::List(tables)) => {
                        tables.retain(|table| keeps_hidden || !is_hidden(table));
                        handout.screens.extend(tables.iter().filter_map(screen));
                    }
                    _ => {}
                }
            }
            let is_default =
                path == root.suite_file(&self.name) && self.recipe.other_parts.is_none();
            let start = if is_default { "default = true\n" } else { "" };
            let text = format!("{start}{}", write::document(&file));
            handout.texts.extend((!text.is_empty()).then(|| (path, text + FOOTER)));
        }
        Ok(handout)
    }

    /// The names in `[defaults]` that these tests, or any build, would miss.
    pub fn defaults_for<'a>(&self, tests: impl Iterator<Item = &'a Test>) -> BTreeSet<String> {
        let mut needed =
            BTreeSet::from_iter(self.settings.define.values().flat_map(Template::names));
        for test in tests {
            let lacking = test.names().filter(|name| !test.given.contains_key(*name));
            needed.extend(lacking.flat_map(variables::keys_for));
        }
        needed.into_iter().map(String::from).collect()
    }
}
