//! `limits`, and times and sizes as people write them.

use crate::error::Result;
use crate::files::MIB;
use crate::model::{Language, Limits};
use crate::suite::syntax::document::Node;
use std::collections::BTreeMap;
use std::time::Duration;

type ByLanguage = BTreeMap<Language, u64>;

pub fn apply(limits: &mut Limits, by_language: &mut ByLanguage, table: &Node) -> Result<()> {
    table.allow_only(&["time", "memory", "output", "file_size", "processes", "stack"])?;
    for node in table.entries()? {
        let size = |most: u64| {
            let bytes = node.text().ok().and_then(|text| bytes(text, most));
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
            _ => limits.processes = node.within(1..=65535, "a whole number from 1 to 65535")?,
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

const DURATION: &str = "a time such as \"500ms\", \"2s\" or \"1m\", up to 24h";

fn milliseconds(text: &str) -> Option<u64> {
    quantity(text, &[("ms", 1), ("s", 1000), ("m", 60_000), ("h", 3_600_000)], 86_400_000)
}

/// For the command line.
pub fn duration(text: &str) -> std::result::Result<Duration, String> {
    milliseconds(text).map(Duration::from_millis).ok_or(format!("it must be {DURATION}"))
}

fn bytes(text: &str, most: u64) -> Option<u64> {
    let binary = [("KiB", 1 << 10), ("MiB", 1 << 20), ("GiB", 1 << 30)];
    let decimal = [("B", 1), ("KB", 1000), ("MB", 1_000_000), ("GB", 1_000_000_000)];
    quantity(text, &[&binary[..], &decimal].concat(), most)
}

fn quantity(text: &str, units: &[(&str, u64)], most: u64) -> Option<u64> {
    let (number, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic())?);
    let (_, scale) = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    let amount = (number.trim().parse::<f64>().ok()? * *scale as f64).round() as u64;
    (1..=most).contains(&amount).then_some(amount)
}
