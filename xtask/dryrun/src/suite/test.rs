//! Reading the files that hold tests.

use super::bulk;
use super::document::{self, Node, Place};
use super::settings::{self, Settings};
use super::template::{Template, Variables};
use crate::error::Result;
use crate::files;
use crate::model::Identity;
use std::path::PathBuf;

const KEYS: [&str; 5] = ["id", "name", "weight", "hidden", "screen"];

pub struct Test {
    pub identity: Identity,
    /// Its input is a pasted screen, which is also what it expects.
    pub is_screen: bool,
    pub variables: Variables,
    /// Present only if the test overrides some of the suite's.
    pub(super) settings: Option<Box<Settings>>,
}

impl Test {
    pub fn has_golden(&self) -> bool {
        !self.is_screen
    }
}

pub fn read_all(folders: &[PathBuf], suite: &Settings, defaults: &Variables) -> Result<Vec<Test>> {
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
            let Some(list) = file.get("test") else { continue };
            for table in
                list.items().map_err(|_| list.must_be("written [[test]], with two brackets"))?
            {
                if tests.len() == bulk::MOST_TESTS {
                    return Err(table.place.error(bulk::too_many_tests()));
                }
                tests.push(read(table, suite, defaults)?);
            }
        }
    }
    tests.sort_by_key(|test| test.identity.id);
    let identities = || tests.iter().map(|test| &test.identity);
    if let Some((first, second)) =
        identities().zip(identities().skip(1)).find(|(a, b)| a.id == b.id)
    {
        let free = u64::from(tests[tests.len() - 1].identity.id) + 1;
        let other = format!("{}:{}", files::shown(&first.file), first.line);
        return Err(Place { file: second.file.clone(), line: second.line }
            .error(format!("id {} is already taken at {other}; use {free}", first.id)));
    }
    Ok(tests)
}

fn read(table: &Node, suite: &Settings, defaults: &Variables) -> Result<Test> {
    let is_variable = |key: &str| suite.names().any(|name| name == key);
    let is_setting = |entry: &Node| settings::KEYS.contains(&entry.key.as_str());
    let mut own: Option<Box<Settings>> = None;
    if table.entries()?.iter().any(is_setting) {
        own.insert(suite.clone().into()).apply(table, Template::literal)?;
    }
    if let Some(screen) = table.get("screen") {
        let paste = files::read_text(&screen.path()?).map_err(|error| screen.place.error(error))?;
        if paste.trim().is_empty() || table.get("stdin").is_some() {
            return Err(screen.must_be("a file that is not empty, in a test that has no `stdin`"));
        }
        own.get_or_insert_with(|| suite.clone().into()).stdin = Template::literal(&paste);
    }
    let settings = own.as_deref().unwrap_or(suite);
    let mut variables = Variables::new();
    for entry in table.entries()? {
        if settings.names().any(|name| name == entry.key) {
            variables.insert(entry.key.clone(), entry.value()?);
        } else if is_variable(&entry.key) {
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
    if let Some(name) =
        settings.names().find(|&name| !variables.contains_key(name) && !defaults.contains_key(name))
    {
        return Err(table.place.error(format!(
            "test {id} has no `{name}`; give it one, or add one to [defaults] in suite.toml"
        )));
    }
    // A parcel's weight is input, and must not also weigh the test.
    let weight = table.get("weight").filter(|_| !is_variable("weight"));
    let file_stem = || table.place.file.file_stem().unwrap_or_default().to_string_lossy().into();
    Ok(Test {
        identity: Identity {
            id,
            name: table.optional("name", Node::text)?.map_or_else(file_stem, String::from),
            file: table.place.file.clone(),
            line: table.place.line,
            weight: weight.map_or(Ok(1.0), Node::amount)?,
            hidden: table.optional("hidden", Node::truth)?.unwrap_or(false),
        },
        is_screen: table.get("screen").is_some(),
        variables,
        settings: own,
    })
}
