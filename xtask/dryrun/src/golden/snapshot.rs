//! insta's file format. Its macros rescan the folder and panic, so only its parser is used.

use crate::error::{AtPath, Result};
use std::io::Write;
use std::path::Path;

/// `input` is the command and what it was given, as lines that are fit to show.
pub fn with_header(fixture: &str, name: &str, input: &[String], body: &str) -> String {
    // A JSON string is also a YAML one.
    let quoted = |text: &str| serde_json::Value::from(crate::text::visible(text));
    let (source, description, expression) =
        (quoted(fixture), serde_json::Value::from(input.join("\n")), quoted(name));
    format!(
        "---\nsource: {source}\ndescription: {description}\nexpression: {expression}\n---\n{body}"
    )
}

/// `saved` is the file's text without an editor's marks; `is_verbatim`, whether it had none.
pub fn body(
    path: &Path,
    saved: &str,
    is_verbatim: bool,
) -> Result<std::result::Result<String, &'static str>> {
    let clean = saved.trim_start();
    // insta would take anything else for its legacy format, and say so on stderr.
    if clean.lines().next().map(str::trim_end) != Some("---") {
        return Ok(Err("it does not start like a snapshot"));
    }
    let loaded = if is_verbatim && clean.len() == saved.len() {
        insta::Snapshot::from_file(path)
    } else {
        let mut copy = tempfile::NamedTempFile::with_suffix(".snap").at(&std::env::temp_dir())?;
        copy.write_all(clean.as_bytes()).at(copy.path())?;
        insta::Snapshot::from_file(copy.path())
    };
    Ok(match loaded {
        Ok(snapshot) => {
            snapshot.as_text().map(ToString::to_string).ok_or("it is not a text snapshot")
        }
        Err(_) => Err("its header cannot be read"),
    })
}
