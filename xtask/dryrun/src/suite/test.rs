//! A test, and reading a `[[test]]`.

use super::keys::settings::{self, Settings};
use super::keys::variables;
use super::syntax::content::Content;
use super::syntax::document::{self, Node};
use super::syntax::template::{Reading, Template, Variables};
use crate::error::Result;
use crate::model::{Dialect, Identity};
use crate::{files, text};
use std::path::PathBuf;
use std::sync::Arc;

const KEYS: [&str; 8] = ["id", "name", "topic", "tags", "weight", "hidden", "screen", "hint"];

const LONGEST_LABEL: usize = 30;
/// A golden bears the name, and most file systems take 255 bytes.
const LONGEST_NAME: usize = 120;

/// A corpus may make a million of these, so its tests hold only what their variables are made from.
pub trait MakesVariables: Send + Sync {
    fn variables(&self) -> Variables;

    /// Those that its corpus uses, in settings and labels alike.
    fn names(&self) -> &[String];

    /// Its JSONPath, if it is a record.
    fn record(&self) -> Option<&str>;

    fn has_unused_neighbours(&self) -> bool;
}

pub(super) enum Values {
    Given(Variables),
    Made(Box<dyn MakesVariables>),
}

pub struct Test {
    pub identity: Identity,
    /// Its input is a pasted screen, which is also what it expects.
    pub is_screen: bool,
    pub(super) values: Values,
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
        let mut named = Vec::new();
        if self.settings.names_files_or_status() {
            named = self.settings.check(&self.variables_over(defaults))?;
        }
        named.extend(self.identity.is_from_corpus.then(|| self.identity.file.to_path_buf()));
        if self.settings.dialect == Some(Dialect::Markdown) {
            named.extend(
                Some(self.identity.file.with_extension("out")).filter(|path| path.is_dir()),
            );
        }
        named.extend(self.settings.rules.judges().map(|checker| checker.program.clone()));
        Ok(named.iter().map(|path| files::tidy(path)).collect())
    }

    pub(super) fn variables_over(&self, defaults: &Variables) -> Variables {
        let mut variables = defaults.clone();
        variables.extend(self.variables());
        variables
    }

    /// Whether it is a cram file, whose commands can read what lies beside it.
    pub fn is_cram(&self) -> bool {
        self.settings.dialect == Some(Dialect::Cram)
    }

    pub fn record(&self) -> Option<&str> {
        if let Values::Made(maker) = &self.values { maker.record() } else { None }
    }

    /// Whether its file holds other records, which its corpus leaves out.
    pub fn has_unused_neighbours(&self) -> bool {
        matches!(&self.values, Values::Made(maker) if maker.has_unused_neighbours())
    }

    /// The variables that anything about it is made from.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let of_corpus = if let Values::Made(maker) = &self.values { maker.names() } else { &[] };
        self.settings.names().chain(of_corpus.iter().map(String::as_str))
    }

    /// Without the suite's defaults.
    pub fn variables(&self) -> Variables {
        match &self.values {
            Values::Given(variables) => variables.clone(),
            Values::Made(maker) => maker.variables(),
        }
    }
}

pub fn read(table: &Node, suite: &Arc<Settings>, defaults: &Variables) -> Result<Test> {
    let of_suite = Vec::from_iter(suite.names());
    let key = |name: &str| variables::get(table, name, &of_suite);
    let is_setting = |entry: &&Node| {
        settings::KEYS.contains(&&*entry.key) && !variables::is_variable(entry, &of_suite)
    };
    let mut settings = suite.clone();
    let mut own_settings = table.entries()?.iter().filter(is_setting).peekable();
    if own_settings.peek().is_some() {
        Arc::make_mut(&mut settings).apply(own_settings, Reading::LITERAL)?;
    }
    if let Some(screen) = key("screen") {
        let paste = files::read_text(&screen.path()?).map_err(|error| screen.place.error(error))?;
        if paste.trim().is_empty() || key("stdin").is_some() || key("expect").is_some() {
            return Err(screen
                .must_be("a file that is not empty, in a test that has no `stdin` or `expect`"));
        }
        let own = Arc::make_mut(&mut settings);
        (own.stdin, own.expect) = (Content::Text(Template::literal(&paste)), None);
    }
    let own = (!Arc::ptr_eq(&settings, suite)).then(|| Vec::from_iter(settings.names()));
    let (used, mut variables) = (own.as_ref().unwrap_or(&of_suite), Variables::new());
    for entry in table.entries()? {
        if is_setting(&entry) {
            continue;
        }
        if used.contains(&entry.key.as_str()) {
            variables.insert(entry.key.clone(), entry.value()?);
        } else if of_suite.contains(&entry.key.as_str()) {
            return Err(entry.place.error(format!(
                "`{}` is unused, as this test replaces the template that uses it; remove it",
                entry.key
            )));
        } else if !KEYS.contains(&entry.key.as_str()) {
            return Err(entry
                .unknown(&settings.names().chain(KEYS).chain(settings::KEYS).collect::<Vec<_>>()));
        }
    }
    let id: Option<u32> =
        table.optional("id", |id| id.parse("a whole number from 0 to 4294967295"))?;
    let file_stem = table.place.file.file_stem().unwrap_or_default().to_string_lossy();
    // Like the id, it only labels the test, so it can be a variable as well.
    let name = table.optional("name", Node::text)?.unwrap_or(&file_stem);
    if id.is_none() && !(1..=LONGEST_NAME).contains(&name.trim().len()) {
        return Err(table.place.error(format!(
            "a test with no `id` goes by its `name`, which must have 1 to {LONGEST_NAME} bytes"
        )));
    }
    if let Some(lacking) =
        used.iter().find(|&&name| !variables.contains_key(name) && !defaults.contains_key(name))
    {
        let test = id.map_or(format!("`{name}`"), |id| id.to_string());
        return Err(table.place.error(format!(
            "test {test} has no `{lacking}`; give it one, or add one to [defaults] in suite.toml"
        )));
    }
    // A file that bears its test's name says nothing of a topic.
    let usual_topic = || {
        if id.is_none() && name == file_stem {
            "tests".into()
        } else {
            Identity::topic_of(&table.place.file).into()
        }
    };
    let hidden = key("hidden").map_or(Ok(false), Node::truth)?;
    let is_input = |entry: &&Node| {
        ["args", "stdin", "screen", "keys", "shell", "call"].contains(&&*entry.key)
            || settings.names_of_input().any(|name| name == entry.key)
    };
    let input =
        Vec::from_iter(table.entries()?.iter().filter(is_input).flat_map(first_words)).join(" ");
    let is_labelled = id.is_some() && !hidden && table.get("name").is_none() && !input.is_empty();
    Ok(Test {
        identity: Identity {
            id: id.unwrap_or(0),
            has_id: id.is_some(),
            name: name.into(),
            label: is_labelled
                .then(|| format!("input {}", text::shorten(&input, LONGEST_LABEL)).into()),
            hint: key("hint").map(Node::text).transpose()?.map(Arc::from),
            is_from_corpus: false,
            topic: key("topic").map(Node::text).transpose()?.map_or_else(usual_topic, Arc::from),
            tags: key("tags").map(Node::texts).transpose()?.unwrap_or_default(),
            file: table.place.file.clone(),
            line: table.place.line,
            weight: key("weight").map_or(Ok(1.0), Node::amount)?,
            hidden,
        },
        is_screen: key("screen").is_some(),
        values: Values::Given(variables),
        settings,
    })
}

fn first_words(node: &Node) -> Vec<&str> {
    match &node.content {
        document::Content::Text(text) | document::Content::Bare(text) => {
            text.split_whitespace().take(LONGEST_LABEL).collect()
        }
        document::Content::List(inner) | document::Content::Table(inner) => {
            inner.iter().take(LONGEST_LABEL).flat_map(first_words).collect()
        }
    }
}
