//! One `[[corpus]]` table, read and checked.

use super::declared::Declaration;
use super::entry::{Given, Shared};
use super::extract::Extractor;
use super::labels::Labels;
use super::records::Query;
use super::when::When;
use super::{glob, making, wildcards};
use crate::error::Result;
use crate::model::Dialect;
use crate::suite::keys::settings::{self, Settings};
use crate::suite::keys::variables;
use crate::suite::syntax::document::{Content, Node};
use crate::suite::syntax::template::{Reading, Template, Variables};
use crate::suite::test::Test;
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

/// The tests have no numbers yet. `made` is how many the suite has already. `notes` gets what looks
/// like a mistake, but may be meant.
pub fn read(
    table: &Node,
    inherited: Inherited<'_>,
    made: usize,
    notes: &mut Vec<String>,
) -> Result<Vec<Test>> {
    let has_fields =
        variables::get(table, "records", &Vec::from_iter(inherited.settings.names())).is_some();
    let (mut settings, defaults) = match has_fields {
        true => (inherited.for_records)()?,
        false => (inherited.settings.clone(), inherited.defaults.clone()),
    };
    let (own_keys, _) = keys_and_variables(table, &settings, Reading::LITERAL)?;
    let matches = glob::find(&own_keys)?;
    let wildcards =
        wildcards::are_meant(table).then(|| wildcards::capturing(&matches.pattern)).flatten();
    let count = wildcards.as_ref().map_or(0, |regex| regex.captures_len() - 1);
    let reading = Reading { wildcards: count, has_fields, is_literal: false };
    let (table, given) = keys_and_variables(table, &settings, reading)?;
    let table = &table;
    if let Some(dialect) = dialect(table)? {
        Arc::make_mut(&mut settings).become_transcript(dialect);
    }
    Arc::make_mut(&mut settings).apply(table.entries()?.iter(), reading)?;
    if let (Some(each), true) = (table.get("each"), has_fields) {
        return Err(each.place.error("`each` and `records` both say what a test is; remove one"));
    }
    let (whens, labels) =
        (When::read_all(table, &settings, reading)?, Labels::read(table, reading)?);
    let in_given = given.iter().flat_map(|(_, templates, _)| templates).flat_map(Template::names);
    let in_whens = whens.iter().flat_map(|when| when.settings.names());
    let names =
        BTreeSet::from_iter(settings.names().chain(labels.names()).chain(in_given).chain(in_whens));
    let names = names.into_iter().map(String::from).collect();
    let declaration = Declaration {
        table,
        extractor: Extractor::read(table)?,
        records: table.optional("records", Query::read)?,
        shared: Arc::new(Shared { prefix: matches.prefix.clone(), wildcards, names, given }),
        matches,
        settings,
        whens,
        labels,
        defaults,
    };
    if !has_fields {
        declaration.check_names()?;
    }
    making::tests(&declaration, made, notes)
}

fn dialect(table: &Node) -> Result<Option<Dialect>> {
    let Some(format) = table.get("format") else {
        return Ok(None);
    };
    let own = [
        "each", "collect", "replace", "args", "argv0", "stdin", "expect", "outputs", "terminal",
        "exit", "shell", "call", "records", "when",
    ];
    let compared = table
        .get("compare")
        .into_iter()
        .flat_map(|compare| ["as", "tolerance", "checker"].map(|key| compare.get(key)));
    if let Some(stray) = own.map(|key| table.get(key)).into_iter().chain(compared).flatten().next()
    {
        return Err(stray.place.error(format!(
            "`{}` does not go with `format`, as the file itself says that; remove it",
            stray.key
        )));
    }
    format.choice(&[("cram", Dialect::Cram), ("markdown", Dialect::Markdown)]).map(Some)
}

/// The table with only its keys, and the variables that it gives.
fn keys_and_variables(
    table: &Node,
    suite: &Settings,
    reading: Reading,
) -> Result<(Node, Vec<Given>)> {
    let (variables, mut own_keys, mut given) =
        (Vec::from_iter(suite.names()), table.clone(), Vec::new());
    for entry in table.entries()? {
        let key = entry.key.as_str();
        // These two say which tests there are, as `id` and `name` do for a written one.
        if variables::is_variable(entry, &variables) && !["glob", "name"].contains(&key) {
            own_keys.take(key);
            let is_list = matches!(entry.content, Content::List(_));
            let texts = if is_list { entry.texts()? } else { vec![entry.text()?.into()] };
            given.push((
                key.into(),
                texts.iter().map(|text| reading.template(text)).collect(),
                is_list,
            ));
        } else if !KEYS.contains(&key) && !settings::KEYS.contains(&key) {
            if variables::OF_A_SUITE.contains(&key) {
                return Err(entry.place.error(format!(
            "`{key}` is for the whole suite; move it to the top of suite.toml, above any [table]"
        )));
            }
            return Err(
                entry.unknown(&suite.names().chain(KEYS).chain(settings::KEYS).collect::<Vec<_>>())
            );
        }
    }
    Ok((own_keys, given))
}
