//! Reading `limits`.

use super::document::Node;
use super::quantity::{self, DURATION, milliseconds};
use crate::error::Result;
use crate::files::MIB;
use crate::model::{Language, Limits};
use std::collections::BTreeMap;

type ByLanguage = BTreeMap<Language, u64>;

pub fn apply(limits: &mut Limits, by_language: &mut ByLanguage, table: &Node) -> Result<()> {
    table.allow_only(&["time", "memory", "output", "file_size", "processes", "stack"])?;
    for node in table.entries()? {
        let size = |most: u64| {
            let bytes = node.text().ok().and_then(|text| quantity::bytes(text, most));
            bytes.ok_or_else(|| {
                node.must_be(&format!("a size such as \"8MiB\", up to {}", crate::text::size(most)))
            })
        };
        match node.key.as_str() {
            "time" => apply_time(&mut limits.milliseconds, by_language, node)?,
            "memory" => limits.memory = size(1 << 40)?,
            "stack" => limits.stack = size(1 << 40)?,
            "output" => limits.output = size(256 * MIB)?,
            "file_size" => limits.file_size = size(1 << 40)?,
            _ => {
                limits.processes = node
                    .parse::<std::num::NonZeroU16>("a whole number from 1 to 65535")?
                    .get()
                    .into()
            }
        }
    }
    Ok(())
}

/// A lone time is for every language. A table changes only those that it names.
fn apply_time(default: &mut u64, by_language: &mut ByLanguage, node: &Node) -> Result<()> {
    let time =
        |node: &Node| node.text().ok().and_then(milliseconds).ok_or_else(|| node.must_be(DURATION));
    let Ok(entries) = node.entries() else {
        *default = time(node)?;
        by_language.clear();
        return Ok(());
    };
    for entry in entries {
        match Language::named(&entry.key) {
            Some(language) => _ = by_language.insert(language, time(entry)?),
            None if entry.key.eq_ignore_ascii_case("default") => *default = time(entry)?,
            None => {
                let known = ["default", "c", "cpp", "python", "java", "rust", "javascript"];
                return Err(entry.unknown(&known));
            }
        }
    }
    Ok(())
}
