//! A finding as a test.

use crate::error::{AtPath, Result};
use crate::suite::{Variables, write};
use crate::{files, text};
use std::path::Path;

/// The file with the test added at its end, so that what it held stays byte for byte.
pub fn with_test(
    path: &Path,
    id: u32,
    name: &str,
    is_hidden: bool,
    variables: &Variables,
) -> Result<Vec<u8>> {
    let before = path.exists().then(|| files::read(path, files::MAX_TEXT)).transpose().at(path)?;
    let mut contents =
        before.unwrap_or_else(|| b"# Inputs that `dryrun hunt --save` found.\n".into());
    if std::str::from_utf8(&contents).is_err() {
        contents = text::as_typed(&contents).at(path)?;
    }
    let gap = if contents.ends_with(b"\n") { "\n" } else { "\n\n" };
    let hidden = if is_hidden { "hidden = true\n" } else { "" };
    let test = format!(
        "{gap}[[test]]\nid = {id}\nname = {}\n{hidden}{}",
        write::string(name),
        write::variables(variables)
    );
    let is_crlf = contents.windows(2).any(|pair| pair == b"\r\n");
    contents.extend(if is_crlf { test.replace('\n', "\r\n") } else { test }.bytes());
    Ok(contents)
}
