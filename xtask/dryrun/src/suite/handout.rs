//! A suite's files as they can be handed out.

use super::definition::Suite;
use super::gather::holds_tests;
use super::keys::{defaults, variables};
use super::root::Root;
use super::syntax::document::{self, Content, Node};
use super::syntax::template::{AS_JSON, Template, Variables};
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
        let is_data = |path: &PathBuf| {
            let built_with = self.recipe.provided.iter().chain(&self.recipe.reference);
            self.data.iter().chain(built_with).any(|named| files::tidy(named) == *path)
        };
        let of_tests = files::list(&root.fixtures().join(name))?.into_iter();
        let of_tests = of_tests.filter(|path| holds_tests(path) && !is_data(path));
        let (mut handout, variables) = (Handout::default(), Vec::from_iter(self.variable_names()));
        for path in [root.suite_file(name)].into_iter().chain(of_tests) {
            let mut file = document::read(&path)?;
            file.take("generate");
            file.take("default");
            // Whoever gets the suite lacks the project, but its tests must stay as they are.
            let environment = file
                .take("project")
                .filter(|_| self.is_usual() && file.get("environment").is_none());
            let Content::Table(entries) = &mut file.content else { continue };
            entries.extend(environment.map(|project| Node {
                key: "environment".into(),
                content: Content::Text("usual".into()),
                ..project
            }));
            for Node { key, content, .. } in entries.iter_mut() {
                match (key.as_str(), content) {
                    ("reference", content) => *content = Content::Text(reference.into()),
                    ("defaults", Content::Table(values)) => {
                        values.retain(|value| defaults.contains(&value.key))
                    }
                    ("hints", Content::Table(hints)) if !keeps_hidden => hints.retain(|hint| {
                        let mut shown = self.tests.iter().filter(|test| !test.identity.hidden);
                        shown.any(|test| *test.identity.topic == hint.key)
                    }),
                    ("test" | "corpus", Content::List(tables)) => {
                        let is_hidden = |table: &Node| {
                            variables::get(table, "hidden", &variables)
                                .is_some_and(|node| matches!(node.truth(), Ok(true)))
                        };
                        tables.retain(|table| keeps_hidden || !is_hidden(table));
                        handout.screens.extend(tables.iter().flat_map(|table| {
                            variables::get(table, "screen", &variables)?.path().ok()
                        }));
                    }
                    _ => {}
                }
            }
            let is_default =
                path == root.suite_file(&self.name) && self.recipe.other_parts.is_none();
            let text = if is_default { "default = true\n" } else { "" }.to_owned()
                + &write::document(&file);
            handout.texts.extend((!text.is_empty()).then(|| (path, text + FOOTER)));
        }
        Ok(handout)
    }

    /// The names in `[defaults]` that these tests, or any build, would miss.
    pub fn defaults_for<'a>(&self, tests: impl Iterator<Item = &'a Test>) -> BTreeSet<String> {
        let mut needed = BTreeSet::from_iter(
            self.settings.define.values().flat_map(Template::names).map(String::from),
        );
        for test in tests {
            let own =
                if test.identity.is_from_corpus { Variables::new() } else { test.variables() };
            let lacking = test.names().filter(|name| !own.contains_key(*name));
            needed.extend(
                lacking
                    .flat_map(|name| [name.trim_end_matches(AS_JSON), defaults::key_for(name)])
                    .map(String::from),
            );
        }
        needed
    }

    /// The files and folders that a test is made from or judged with.
    pub fn files_of(&self, test: &Test) -> Result<Vec<PathBuf>> {
        test.named_files(&self.defaults)
    }
}
