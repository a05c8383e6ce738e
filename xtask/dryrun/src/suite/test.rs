//! A test, and reading a `[[test]]`.

use super::corpus::origin::Origin;
use super::keys::settings::{self, Settings};
use super::keys::variables;
use super::syntax::content::{Content, Kind};
use super::syntax::document::{Node, Place, Toml};
use super::syntax::template::{Braces, Template, Variables};
use crate::error::Result;
use crate::model::{Dialect, Identity};
use crate::{files, text};
use std::path::PathBuf;
use std::sync::Arc;

const KEYS: [&str; 8] = ["id", "name", "topic", "tags", "weight", "hidden", "screen", "hint"];

const LONGEST_LABEL: usize = 30;
/// A golden bears the name, and most file systems take 255 bytes.
const LONGEST_NAME: usize = 120;

pub struct Test {
    pub identity: Identity,
    /// Its input is a pasted screen, which is also what it expects.
    pub is_screen: bool,
    /// The variables of a `[[test]]`.
    pub(super) given: Variables,
    /// A corpus may make a million tests, so those hold only what their variables are made from.
    pub(super) origin: Option<Box<Origin>>,
    /// Shared with the suite, unless the test or its corpus overrides some.
    pub(super) settings: Arc<Settings>,
}

impl Test {
    pub fn has_golden(&self) -> bool {
        !self.is_screen
            && self.settings.expect.is_none()
            && !self.is_script()
            && self.settings.rules.interactor.is_none()
    }

    /// Whether it is a shell transcript.
    pub fn is_script(&self) -> bool {
        self.settings.dialect.is_some()
    }

    /// The files and folders that it is made from or judged with, each of which must be there.
    pub(super) fn named_files(&self, defaults: &Variables) -> Result<Vec<PathBuf>> {
        let (settings, mut named) = (&self.settings, Vec::new());
        // A test that has nothing to check is spared the making of its variables.
        if settings.expect.is_some() || settings.contents().any(|one| one.kind != Kind::Text) {
            let variables = self.variables_over(defaults);
            if let Some(expect) = &settings.expect {
                expect.ending(&variables, &settings.rules)?;
            }
            for content in settings.contents() {
                named.extend(content.paths(&variables)?);
            }
        }
        let file = &self.identity.file;
        named.extend(self.identity.is_from_corpus.then(|| file.to_path_buf()));
        if settings.dialect == Some(Dialect::Markdown) {
            named.extend(Some(file.with_extension("out")).filter(|path| path.is_dir()));
        }
        named.extend(settings.rules.judges().map(|checker| checker.program.clone()));
        Ok(named.iter().map(|path| files::tidy(path)).collect())
    }

    pub(super) fn variables_over(&self, defaults: &Variables) -> Variables {
        let mut variables = defaults.clone();
        variables.extend(self.given.clone());
        variables.extend(self.origin.iter().flat_map(|origin| origin.variables()));
        variables
    }

    pub(super) fn place(&self) -> Place {
        Place { file: self.identity.file.clone(), line: self.identity.line }
    }

    /// Whether it is a cram file, whose commands can read what lies beside it.
    pub fn is_cram(&self) -> bool {
        self.settings.dialect == Some(Dialect::Cram)
    }

    /// Its JSONPath, if it is a record.
    pub fn record(&self) -> Option<&str> {
        self.origin.as_ref()?.record.as_deref()
    }

    /// Whether its file holds other records, which its corpus leaves out.
    pub fn has_unused_neighbours(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.has_unused_neighbours)
    }

    /// The variables that anything about it is made from.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let of_corpus = self.origin.iter().flat_map(|origin| &origin.shared.names);
        self.settings.names().chain(of_corpus.map(String::as_str))
    }
}

pub fn read(table: &Node, suite: &Arc<Settings>, defaults: &Variables) -> Result<Test> {
    let of_suite = Vec::from_iter(suite.names());
    let key = |name: &str| variables::get(table, name, &of_suite);
    let is_setting = |entry: &&Node| variables::is_setting(entry, &of_suite);
    let mut settings = suite.clone();
    let own_settings = table.entries()?.iter().filter(is_setting);
    if own_settings.clone().next().is_some() {
        Arc::make_mut(&mut settings).apply(own_settings, Braces::TEXT)?;
    }
    if let Some(screen) = key("screen") {
        let paste = files::read_text(&screen.path()?).map_err(|error| screen.error(error))?;
        if paste.trim().is_empty() || key("stdin").is_some() || key("expect").is_some() {
            let wanted = "a file that is not empty, in a test that has no `stdin` or `expect`";
            return Err(screen.must_be(wanted));
        }
        let (template, place) = (Template::literal(&paste), screen.place.clone());
        let own = Arc::make_mut(&mut settings);
        (own.stdin, own.expect) = (Some(Content { template, kind: Kind::Text, place }), None);
    }
    let own = (!Arc::ptr_eq(&settings, suite)).then(|| Vec::from_iter(settings.names()));
    let (used, mut given) = (own.as_ref().unwrap_or(&of_suite), Variables::new());
    for entry in table.entries()?.iter().filter(|entry| !is_setting(entry)) {
        let name = entry.key.as_str();
        if used.contains(&name) {
            given.insert(name.into(), entry.value()?);
        } else if of_suite.contains(&name) {
            return Err(entry.error(format!(
                "`{name}` is unused, as this test replaces the template that uses it; remove it"
            )));
        } else if !KEYS.contains(&name) {
            return Err(entry.unknown(&[&used[..], &KEYS, &settings::KEYS].concat()));
        }
    }
    let id = table.optional("id", |id| id.parse::<u32>("a whole number from 0 to 4294967295"))?;
    let file_stem = table.place.file.file_stem().unwrap_or_default().to_string_lossy();
    // Like the id, it only labels the test, so it can be a variable as well.
    let name = table.optional("name", Node::text)?.unwrap_or(&file_stem);
    if id.is_none() && !(1..=LONGEST_NAME).contains(&name.trim().len()) {
        return Err(table.error(format!(
            "a test with no `id` goes by its `name`, which must have 1 to {LONGEST_NAME} bytes"
        )));
    }
    let has_value = |name: &str| given.contains_key(name) || defaults.contains_key(name);
    if let Some(lacking) = used.iter().find(|name| !has_value(name)) {
        let test = id.map_or(format!("`{name}`"), |id| id.to_string());
        return Err(table.error(format!(
            "test {test} has no `{lacking}`; give it one, or add one to [defaults] in suite.toml"
        )));
    }
    let topic = match key("topic") {
        Some(topic) => topic.text()?.into(),
        // A file that bears its test's name says nothing of a topic.
        None if id.is_none() && name == file_stem => "tests".into(),
        None => Identity::topic_of(&table.place.file).into(),
    };
    let hidden = key("hidden").map_or(Ok(false), Node::truth)?;
    let is_input = |entry: &&Node| {
        ["args", "stdin", "screen", "keys", "shell", "call"].contains(&&*entry.key)
            || settings.names_of_input().any(|name| name == entry.key)
    };
    let input =
        Vec::from_iter(table.entries()?.iter().filter(is_input).flat_map(first_words)).join(" ");
    let is_labelled = id.is_some() && !hidden && table.get("name").is_none() && !input.is_empty();
    let label = || format!("input {}", text::shorten(&input, LONGEST_LABEL)).into();
    let identity = Identity {
        id: id.unwrap_or(0),
        has_id: id.is_some(),
        name: name.into(),
        label: is_labelled.then(label),
        hint: key("hint").map(Node::text).transpose()?.map(Arc::from),
        is_from_corpus: false,
        topic,
        tags: key("tags").map(Node::texts).transpose()?.unwrap_or_default(),
        file: table.place.file.clone(),
        line: table.place.line,
        weight: key("weight").map_or(Ok(1.0), Node::amount)?,
        hidden,
    };
    Ok(Test { identity, is_screen: key("screen").is_some(), given, origin: None, settings })
}

fn first_words(node: &Node) -> Vec<&str> {
    match &node.toml {
        Toml::Text(text) | Toml::Bare(text) => {
            text.split_whitespace().take(LONGEST_LABEL).collect()
        }
        Toml::List(inner) | Toml::Table(inner) => {
            inner.iter().take(LONGEST_LABEL).flat_map(first_words).collect()
        }
    }
}
