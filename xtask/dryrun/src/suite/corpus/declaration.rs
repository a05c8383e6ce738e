//! One `[[corpus]]` table, read and checked.

use super::extract::Extractor;
use super::glob::{self, Matches};
use super::labels::Labels;
use super::origin::{BUILT_IN, Given, Shared};
use super::records::Query;
use super::when::When;
use crate::error::Result;
use crate::model::Dialect;
use crate::suite::keys::settings::{self, Settings};
use crate::suite::keys::variables;
use crate::suite::syntax::document::Node;
use crate::suite::syntax::template::{Braces, Template, Variables};
use std::collections::BTreeSet;
use std::sync::Arc;

const KEYS: [&str; 14] = [
    "glob", "exclude", "each", "collect", "replace", "name", "topic", "tags", "weight", "hidden",
    "format", "hint", "records", "when",
];

/// What a corpus takes from its suite.
#[derive(Clone, Copy)]
pub struct Inherited<'a> {
    pub settings: &'a Arc<Settings>,
    pub defaults: &'a Variables,
    /// The same two, read again so that `{input.year}` is a variable.
    pub for_records: &'a dyn Fn() -> Result<(Arc<Settings>, Variables)>,
}

pub struct Declaration {
    /// With only its keys, and not the variables that it gives.
    pub table: Node,
    pub matches: Matches,
    pub extractor: Extractor,
    pub records: Option<Query>,
    pub settings: Arc<Settings>,
    pub whens: Vec<When>,
    pub labels: Labels,
    pub shared: Arc<Shared>,
    pub defaults: Variables,
}

impl Declaration {
    pub fn read(whole: &Node, inherited: Inherited<'_>) -> Result<Self> {
        let of_suite = Vec::from_iter(inherited.settings.names());
        let has_fields = variables::get(whole, "records", &of_suite).is_some();
        let (mut settings, defaults) = if has_fields {
            (inherited.for_records)()?
        } else {
            (inherited.settings.clone(), inherited.defaults.clone())
        };
        let (table, variables) = keys_and_variables(whole, &settings)?;
        let matches = glob::find(&table)?;
        let wildcards =
            glob::uses_wildcards(whole).then(|| glob::capturing(&matches.pattern)).flatten();
        let count = wildcards.as_ref().map_or(0, |regex| regex.captures_len() - 1);
        let braces = Braces { wildcards: count, has_fields, ..Braces::default() };
        let given =
            variables.iter().map(|entry| given(entry, braces)).collect::<Result<Vec<_>>>()?;
        if let Some(dialect) = dialect(&table)? {
            Arc::make_mut(&mut settings).become_script(dialect);
        }
        Arc::make_mut(&mut settings).apply(table.entries()?.iter(), braces)?;
        if has_fields && let Some(each) = table.get("each") {
            return Err(each.error("`each` and `records` both say what a test is; remove one"));
        }
        let whens = When::read_all(&table, &settings, braces)?;
        let labels = Labels::read(&table, braces)?;
        let names = (settings.names().chain(labels.names()).chain(names_in(&given)))
            .chain(whens.iter().flat_map(|when| when.settings.names()));
        let names = BTreeSet::from_iter(names).into_iter().map(String::from).collect();
        Ok(Self {
            extractor: Extractor::read(&table)?,
            records: table.optional("records", Query::read)?,
            shared: Arc::new(Shared { prefix: matches.prefix.clone(), wildcards, names, given }),
            table,
            matches,
            settings,
            whens,
            labels,
            defaults,
        })
    }

    /// Those of the tests that this `when` is laid over, or of the others.
    pub fn settings_under<'a>(&'a self, when: Option<&'a When>) -> &'a Arc<Settings> {
        when.map_or(&self.settings, |when| &when.settings)
    }

    /// The variables that such a test must have a value for, beside what the corpus gives.
    pub fn needed_under<'a>(&'a self, when: Option<&'a When>) -> impl Iterator<Item = &'a str> {
        let given = &self.shared.given;
        let used = self.settings_under(when).names().chain(self.labels.names());
        used.filter(|name| given.iter().all(|own| own.name != *name)).chain(names_in(given))
    }

    /// The variables that patterns take from such a test's text.
    pub fn groups_under<'a>(&'a self, when: Option<&'a When>) -> impl Iterator<Item = &'a str> {
        self.extractor.names().chain(when.into_iter().flat_map(When::names))
    }

    /// Refuses a variable that no test could have. Only for records does that depend on the test.
    pub fn check_names(&self) -> Result<()> {
        for when in [None].into_iter().chain(self.whens.iter().map(Some)) {
            let own = Vec::from_iter(BUILT_IN.into_iter().chain(self.groups_under(when)));
            let is_known = |name: &str| {
                own.contains(&name) || self.defaults.contains_key(name) || is_wildcard(name)
            };
            if let Some(name) = self.needed_under(when).find(|name| !is_known(name)) {
                return Err(when.map_or(&self.table.place, |when| &when.place).error(format!(
                    "this corpus has no value for {{{name}}}; it has {}. For the text itself, write {{{{{name}}}}}",
                    own.join(", ")
                )));
            }
        }
        Ok(())
    }
}

pub fn is_wildcard(name: &str) -> bool {
    name.starts_with(|sign: char| sign.is_ascii_digit())
}

fn given(entry: &Node, braces: Braces) -> Result<Given> {
    let templates = entry.one_or_more().iter().map(|item| Ok(braces.template(item.text()?)));
    let templates = templates.collect::<Result<_>>()?;
    Ok(Given { name: entry.key.clone(), templates, is_list: entry.items().is_ok() })
}

fn names_in(given: &[Given]) -> impl Iterator<Item = &str> {
    given.iter().flat_map(|one| &one.templates).flat_map(Template::names)
}

fn dialect(table: &Node) -> Result<Option<Dialect>> {
    let Some(format) = table.get("format") else { return Ok(None) };
    let own = [
        "each", "collect", "replace", "args", "argv0", "stdin", "expect", "outputs", "terminal",
        "exit", "shell", "call", "records", "when",
    ];
    let compared = ["as", "tolerance", "checker"].map(|key| table.get("compare")?.get(key));
    let mut strays = own.map(|key| table.get(key)).into_iter().chain(compared).flatten();
    if let Some(stray @ Node { key, .. }) = strays.next() {
        return Err(stray.error(format!(
            "`{key}` does not go with `format`, as the file itself says that; remove it"
        )));
    }
    format.choice(&[("cram", Dialect::Cram), ("markdown", Dialect::Markdown)]).map(Some)
}

/// The table with only its keys, and the entries that give variables.
fn keys_and_variables(whole: &Node, suite: &Settings) -> Result<(Node, Vec<Node>)> {
    let of_suite = Vec::from_iter(suite.names());
    let (mut table, mut variables) = (whole.clone(), Vec::new());
    for entry in whole.entries()? {
        let key = entry.key.as_str();
        // These two say which tests there are, as `id` and `name` do for a written one.
        if variables::is_variable(entry, &of_suite) && !["glob", "name"].contains(&key) {
            variables.extend(table.take(key));
        } else if settings::OF_A_SUITE.contains(&key) {
            return Err(entry.error(format!(
                "`{key}` is for the whole suite; move it to the top of suite.toml, above any [table]"
            )));
        } else if !KEYS.contains(&key) && !settings::KEYS.contains(&key) {
            return Err(entry.unknown(&[&of_suite[..], &KEYS, &settings::KEYS].concat()));
        }
    }
    Ok((table, variables))
}
