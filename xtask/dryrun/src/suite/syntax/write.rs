//! TOML, written.

use super::document::{Content, Node};
use super::template::{Value, Variables};
use crate::text;
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

/// A whole file. Keys keep their order and numbers their spelling, since both can matter.
pub fn document(file: &Node) -> String {
    let entries = file.entries().unwrap_or_default();
    let has_header = |node: &&Node| match &node.content {
        Content::Table(_) => true,
        Content::List(_) => ["test", "corpus"].contains(&&*node.key),
        _ => false,
    };
    let mut written: String = entries.iter().filter(|node| !has_header(node)).map(line).collect();
    for node in entries.iter().filter(has_header) {
        let (header, tables) = match &node.content {
            Content::List(tables) => (format!("[[{}]]", node.key), &tables[..]),
            _ => (format!("[{}]", key(&node.key)), std::slice::from_ref(node)),
        };
        for table in tables {
            written += &format!("\n{header}\n");
            written.extend(table.entries().unwrap_or_default().iter().map(line));
        }
    }
    written.trim_start().into()
}

pub fn variables(variables: &Variables) -> String {
    let line = |(name, value): (&String, &Value)| match value {
        Value::Text(text) if text::is_plain_number(text) => format!("{name} = {text}\n"),
        Value::Text(_) | Value::Bytes(_) | Value::Lines(_) => {
            format!("{name} = {}\n", string(&value.text()))
        }
        Value::List(items) => format!("{name} = {}\n", list(items)),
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
    match &node.content {
        Content::Text(text) => string(text),
        Content::Bare(text) => text.clone(),
        Content::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(value)).join(", ")),
        Content::Table(entries) => {
            let entries =
                entries.iter().map(|entry| format!("{} = {}", key(&entry.key), value(entry)));
            format!("{{ {} }}", Vec::from_iter(entries).join(", "))
        }
    }
}
