//! Reading the files that hold tests.

use super::Suite;
use super::document::{self, Node, Place};
use super::settings::{self, Settings};
use crate::error::Result;
use crate::template::{Template, Variables};
use crate::{files, text};
use std::path::PathBuf;

const KEYS: [&str; 5] = ["id", "name", "weight", "hidden", "screen"];

#[derive(Debug)]
pub struct Test {
    pub id: u32,
    pub name: String,
    pub place: Place,
    pub weight: f64,
    pub hidden: bool,
    /// Its input is a pasted screen, which is also what it expects.
    pub is_screen: bool,
    pub variables: Variables,
    /// Present only if the test overrides some of the suite's.
    pub(super) settings: Option<Box<Settings>>,
}

impl Test {
    pub fn title(&self) -> String {
        format!("Test {} ({})", self.id, text::visible(&self.name))
    }

    /// Whether the test is more than values for the suite's templates.
    pub fn has_own_input(&self, suite: &Suite) -> bool {
        self.settings.as_ref().is_some_and(|own| own.names().ne(suite.settings.names()))
    }
}

pub(super) fn read_all(folders: &[PathBuf], suite: &Suite) -> Result<Vec<Test>> {
    let mut tests = Vec::new();
    for folder in folders {
        for path in files::list(folder)? {
            let is_toml =
                path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
            if !is_toml || path.ends_with("suite.toml") {
                continue;
            }
            let file = document::read(&path)?;
            file.allow_only(&["test"])?;
            if let Some(list) = file.get("test") {
                for table in
                    list.items().map_err(|_| list.must_be("written [[test]], with two brackets"))?
                {
                    tests.push(read(table, suite)?);
                }
            }
        }
    }
    tests.sort_by_key(|test| test.id);
    if let Some([first, second]) = tests.windows(2).find(|pair| pair[0].id == pair[1].id) {
        let free = u64::from(tests[tests.len() - 1].id) + 1;
        let other = format!("{}:{}", files::shown(&first.place.file), first.place.line);
        return Err(second
            .place
            .error(format!("id {} is already taken at {other}; use {free}", first.id)));
    }
    Ok(tests)
}

fn read(table: &Node, suite: &Suite) -> Result<Test> {
    let is_setting = |entry: &Node| settings::KEYS.contains(&entry.key.as_str());
    let mut own: Option<Box<Settings>> = None;
    if table.entries()?.iter().any(is_setting) {
        own.insert(suite.settings.clone().into()).apply(table, Template::literal)?;
    }
    if let Some(screen) = table.get("screen") {
        let paste = files::read_text(&screen.path()?)
            .map_err(|error| screen.place.error(error.to_string()))?;
        if paste.trim().is_empty() || table.get("stdin").is_some() {
            return Err(screen.must_be("a file that is not empty, in a test that has no `stdin`"));
        }
        own.get_or_insert_with(|| suite.settings.clone().into()).stdin = Template::literal(&paste);
    }
    let settings = own.as_deref().unwrap_or(&suite.settings);
    let mut variables = Variables::new();
    for entry in table.entries()? {
        if settings.names().any(|name| name == entry.key) {
            variables.insert(entry.key.clone(), entry.value()?);
        } else if suite.settings.names().any(|name| name == entry.key) {
            return Err(entry.place.error(format!(
                "`{}` is unused, as this test replaces the template that uses it; remove it",
                entry.key
            )));
        } else if !is_setting(entry) && !KEYS.contains(&entry.key.as_str()) {
            return Err(entry
                .unknown(&settings.names().chain(KEYS).chain(settings::KEYS).collect::<Vec<_>>()));
        }
    }
    let id = table.require("id", "0")?.parse("a whole number from 0 to 4294967295")?;
    if let Some(name) = settings
        .names()
        .find(|&name| !variables.contains_key(name) && !suite.defaults.contains_key(name))
    {
        return Err(table.place.error(format!(
            "test {id} has no `{name}`; give it one, or add one to [defaults] in suite.toml"
        )));
    }
    let topic = || table.place.file.file_stem().unwrap_or_default().to_string_lossy().into();
    Ok(Test {
        id,
        name: table.optional("name", Node::text)?.map_or_else(topic, String::from),
        place: table.place.clone(),
        weight: table.optional("weight", Node::amount)?.unwrap_or(1.0),
        hidden: table.optional("hidden", Node::truth)?.unwrap_or(false),
        is_screen: table.get("screen").is_some(),
        variables,
        settings: own,
    })
}
