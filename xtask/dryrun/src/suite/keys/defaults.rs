//! `[defaults]`: values for the variables that a test leaves out.

use crate::error::Result;
use crate::suite::corpus::json_of;
use crate::suite::syntax::document::{Content, Node};
use crate::suite::syntax::template::{AS_JSON, Value, Variables};
use std::collections::BTreeSet;

/// `for_records` also gives each as JSON, and a table's values by their dotted names.
pub fn read(table: &Node, for_records: bool) -> Result<Variables> {
    let mut all = Variables::new();
    let mut pending =
        Vec::from_iter(table.entries()?.iter().map(|entry| (entry.key.clone(), entry)));
    while let Some((name, entry)) = pending.pop() {
        if !for_records {
            all.extend(entry.value().ok().map(|value| (name, value)));
            continue;
        }
        if let Content::Table(inner) = &entry.content {
            pending.extend(inner.iter().map(|field| (format!("{name}.{}", field.key), field)));
        }
        let json = Value::Text(json_of(entry).0);
        all.insert(format!("{name}{AS_JSON}"), json.clone());
        all.insert(name, entry.value().unwrap_or(json));
    }
    Ok(all)
}

/// The entry of `[defaults]` that may give this variable.
pub fn key_for(variable: &str) -> &str {
    variable.split(['.', ':']).next().unwrap_or(variable)
}

/// Refuses an entry that no template uses.
pub fn check_used<'a>(table: &Node, used: impl Iterator<Item = &'a str>) -> Result<()> {
    let keys =
        BTreeSet::from_iter(used.flat_map(|name| [name.trim_end_matches(AS_JSON), key_for(name)]));
    table.allow_only(&Vec::from_iter(keys))
}
