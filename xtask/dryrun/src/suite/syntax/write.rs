//! TOML, written as itself or as JSON.

use super::document::{Node, Toml};
use super::template::{Value, Variables};
use crate::text;
use serde_json::value::RawValue;
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

/// A whole file. Keys keep their order and numbers their spelling, since both can matter.
pub fn document(file: &Node) -> String {
    let entries = file.entries().unwrap_or_default();
    let has_header = |node: &&Node| match &node.toml {
        Toml::Table(_) => true,
        Toml::List(_) => ["test", "corpus"].contains(&&*node.key),
        _ => false,
    };
    let mut written: String = entries.iter().filter(|node| !has_header(node)).map(line).collect();
    for node in entries.iter().filter(has_header) {
        let name = key(&node.key);
        let header = if node.is_table() { format!("[{name}]") } else { format!("[[{name}]]") };
        for table in node.one_or_more() {
            written += &format!("\n{header}\n");
            written.extend(table.entries().unwrap_or_default().iter().map(line));
        }
    }
    written.trim_start().into()
}

pub fn variables(variables: &Variables) -> String {
    let line = |(name, value): (&String, &Value)| match value {
        Value::Text(text) if text::is_plain_number(text) => format!("{name} = {text}\n"),
        Value::List(items) => format!("{name} = {}\n", list(items)),
        _ => format!("{name} = {}\n", string(&value.text())),
    };
    variables.iter().map(line).collect()
}

pub fn string(text: &str) -> String {
    let ways = TomlStringBuilder::new(text);
    // An editor would trim the white space that ends a line of a string which spans several.
    let spans_lines = text.contains('\n') && !text.contains(" \n") && !text.contains("\t\n");
    if spans_lines { ways.as_ml_basic() } else { ways.as_basic() }.to_toml_value()
}

pub fn line(node: &Node) -> String {
    format!("{} = {}\n", key(&node.key), value(node))
}

pub fn list(words: &[String]) -> String {
    format!("[{}]", Vec::from_iter(words.iter().map(|word| string(word))).join(", "))
}

pub fn key(name: &str) -> String {
    name.to_toml_key()
}

fn value(node: &Node) -> String {
    match &node.toml {
        Toml::Text(text) => string(text),
        Toml::Bare(text) => text.clone(),
        Toml::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(value)).join(", ")),
        Toml::Table(entries) => {
            let entries =
                entries.iter().map(|entry| format!("{} = {}", key(&entry.key), value(entry)));
            format!("{{ {} }}", Vec::from_iter(entries).join(", "))
        }
    }
}

/// TOML as JSON. A date is a string there.
#[derive(Default)]
pub struct Json {
    pub text: String,
    /// Offsets in the text, each with the line of TOML that it stands for from there on.
    pub lines: Vec<(usize, usize)>,
}

impl Json {
    pub fn of(node: &Node) -> Self {
        let mut json = Self::default();
        json.add(node);
        json
    }

    fn add(&mut self, node: &Node) {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        self.lines.push((self.text.len(), node.place.line));
        match &node.toml {
            Toml::Text(text) => self.text += &quoted(text),
            Toml::Bare(bare) => {
                match serde_json::from_str::<&RawValue>(bare.trim_start_matches('+')) {
                    Ok(value) => self.text += value.get(),
                    Err(_) => self.text += &quoted(bare),
                }
            }
            Toml::List(parts) | Toml::Table(parts) => {
                self.text.push(if node.is_table() { '{' } else { '[' });
                for (at, part) in parts.iter().enumerate() {
                    self.text.extend((at > 0).then_some(','));
                    self.text.extend(node.is_table().then(|| quoted(&part.key) + ":"));
                    self.add(part);
                }
                self.text.push(if node.is_table() { '}' } else { ']' });
            }
        }
    }
}
