//! Variables: which entries of a `[[test]]` or a `[[corpus]]` give one, and `[defaults]` for the rest.

use super::settings;
use crate::error::Result;
use crate::suite::syntax::document::Node;
use crate::suite::syntax::template::{AS_JSON, Value, Variables};
use crate::suite::syntax::write::Json;

/// A name that one of the suite's templates uses is that variable, and no key, so a key that a later
/// release adds can change no stored suite. A table is no variable's value, and stays a key's.
pub fn is_variable(entry: &Node, variables: &[&str]) -> bool {
    variables.contains(&entry.key.as_str()) && !entry.is_table()
}

pub fn is_setting(entry: &Node, variables: &[&str]) -> bool {
    settings::KEYS.contains(&&*entry.key) && !is_variable(entry, variables)
}

/// The entry that sets this key, if the table has one.
pub fn get<'a>(table: &'a Node, key: &str, variables: &[&str]) -> Option<&'a Node> {
    table.get(key).filter(|entry| !is_variable(entry, variables))
}

/// `for_records` also gives each as JSON, and a table's values by their dotted names.
pub fn defaults(suite: &Node, for_records: bool) -> Result<Variables> {
    let mut all = Variables::new();
    let entries = suite.optional_entries("defaults")?.iter();
    let mut pending = Vec::from_iter(entries.map(|entry| (entry.key.clone(), entry)));
    while let Some((name, entry)) = pending.pop() {
        if !for_records {
            all.extend(entry.value().ok().map(|value| (name, value)));
            continue;
        }
        let fields = entry.entries().unwrap_or_default().iter();
        pending.extend(fields.map(|field| (format!("{name}.{}", field.key), field)));
        let json = Value::Text(Json::of(entry).text);
        all.insert(format!("{name}{AS_JSON}"), json.clone());
        all.insert(name, entry.value().unwrap_or(json));
    }
    Ok(all)
}

/// The keys of `[defaults]` that may give this variable: `input.year` or `input`.
pub fn keys_for(variable: &str) -> [&str; 2] {
    [variable.trim_end_matches(AS_JSON), variable.split(['.', ':']).next().unwrap_or(variable)]
}
