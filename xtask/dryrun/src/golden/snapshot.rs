//! insta's file format. Its macros rescan the folder and panic, so only its parser is used.

use std::error::Error;
use std::io::Write;
use std::path::Path;

pub fn with_header(fixture: &str, name: &str, body: &str) -> String {
    // A JSON string is also a YAML one.
    let quoted = |text: &str| serde_json::Value::from(crate::text::visible(text));
    format!("---\nsource: {}\nexpression: {}\n---\n{body}", quoted(fixture), quoted(name))
}

/// `saved` is the file's text without an editor's marks; `is_verbatim`, whether it had none.
pub fn body(path: &Path, saved: &str, is_verbatim: bool) -> Result<String, String> {
    let clean = saved.trim_start();
    // insta would take anything else for its legacy format, and say so on stderr.
    if clean.lines().next().map(str::trim_end) != Some("---") {
        return Err("it does not start like a snapshot".into());
    }
    let load = || -> Result<insta::Snapshot, Box<dyn Error>> {
        if is_verbatim && clean.len() == saved.len() {
            return insta::Snapshot::from_file(path);
        }
        let mut copy = tempfile::NamedTempFile::with_suffix(".snap")?;
        copy.write_all(clean.as_bytes())?;
        insta::Snapshot::from_file(copy.path())
    };
    let snapshot = load().map_err(|_| "its header cannot be read")?;
    Ok(snapshot.as_text().ok_or("it is not a text snapshot")?.to_string())
}
