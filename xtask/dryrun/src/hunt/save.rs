//! A finding as a test.

use crate::error::Result;
use crate::template::{Value, Variables};
use crate::{files, text};
use std::path::Path;

/// Adds to the end of the file, so that what it held stays byte for byte. Returns what it held.
pub fn append_test(
    path: &Path,
    id: u32,
    name: &str,
    variables: &Variables,
) -> Result<Option<Vec<u8>>> {
    let before = path.exists().then(|| files::read(path, u64::MAX)).transpose()?;
    let mut contents =
        before.clone().unwrap_or_else(|| b"# Inputs that `dryrun hunt --save` found.\n".into());
    if std::str::from_utf8(&contents).is_err() {
        contents = text::unix_bytes(contents);
    }
    let gap = if contents.ends_with(b"\n") { "\n" } else { "\n\n" };
    let test = format!("{gap}[[test]]\nid = {id}\nname = {}\n{}", string(name), as_toml(variables));
    let is_crlf = contents.windows(2).any(|pair| pair == b"\r\n");
    contents.extend(if is_crlf { test.replace('\n', "\r\n") } else { test }.bytes());
    files::write(path, contents)?;
    Ok(before)
}

pub fn as_toml(variables: &Variables) -> String {
    let line = |(name, value): (&String, &Value)| match value {
        Value::Text(text) if text::is_plain_number(text) => {
            format!("{name} = {text}\n")
        }
        Value::Text(text) => format!("{name} = {}\n", string(text)),
        Value::List(items) => format!(
            "{name} = [{}]\n",
            items.iter().map(|item| string(item)).collect::<Vec<_>>().join(", ")
        ),
    };
    variables.iter().map(line).collect()
}

fn string(text: &str) -> String {
    let escaped = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\n".into(),
        _ if text::is_invisible(character) => format!("\\U{:08X}", u32::from(character)),
        _ => character.into(),
    };
    let body: String = text.chars().map(escaped).collect();
    if text.contains('\n') {
        format!("\"\"\"\n{}\"\"\"", body.replace(" \n", "\\u0020\n"))
    } else {
        format!("\"{body}\"")
    }
}
