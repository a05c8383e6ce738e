//! Sakai's download. Each student's folder, `Surname, Name(id)`, holds a folder of their work
//! beside one of staff's attachments, so only the first may be opened.

use super::download::DownloadItem;
use crate::error::{Error, Result};
use crate::text;
use std::collections::BTreeSet;

pub const WORK: &str = "Submission attachment(s)";
pub const FEEDBACK: &str = "Feedback Attachment(s)";

/// A folder's student, and their id unless marking is anonymous.
pub fn student(folder: &str) -> (&str, Option<&str>) {
    match folder.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) {
        Some((name, id)) if !name.is_empty() => (name.trim_end_matches([',', ' ']), Some(id)),
        _ => (folder, None),
    }
}

/// Whether this could be a student's folder in a download that is known to be Sakai's.
pub fn is_students(entry: &DownloadItem) -> bool {
    entry.is_folder && (student(&entry.name).1.is_some() || is_surely_students(entry))
}

/// `timestamp.txt` has that name in every language.
fn is_surely_students(folder: &DownloadItem) -> bool {
    // A folder that cannot be listed is reported when it is opened, as one submission's trouble.
    let inside = folder.entries().unwrap_or_default();
    let has = |name: &str| inside.iter().any(|entry| entry.name.eq_ignore_ascii_case(name));
    let has_folders = inside.iter().any(|entry| entry.is_folder);
    has(WORK)
        || has(FEEDBACK)
        || (has("timestamp.txt") && has_folders && student(&folder.name).1.is_some())
}

pub fn is_download(entries: &[DownloadItem]) -> bool {
    let folders = Vec::from_iter(entries.iter().filter(|entry| entry.is_folder));
    folders.iter().any(|folder| is_surely_students(folder))
        && 2 * folders.iter().filter(|folder| is_students(folder)).count() > folders.len()
}

/// What this download calls the folders of students' work. Sakai names them in its user's language.
pub fn name_of_work(entries: &[DownloadItem]) -> Result<String> {
    let mut names = BTreeSet::new();
    for folder in entries.iter().filter(|entry| is_students(entry)) {
        let inside = folder.entries()?.into_iter().filter(|entry| entry.is_folder);
        names.extend(inside.map(|entry| entry.name));
    }
    if names.iter().any(|name| name.eq_ignore_ascii_case(WORK)) {
        return Ok(WORK.into());
    }
    let names = Vec::from_iter(names);
    match &names[..] {
        [only] if !only.eq_ignore_ascii_case(FEEDBACK) => Ok(only.clone()),
        _ => Err(Error::Usage(format!(
            "this download from Sakai has no `{WORK}` folders, so the students' work cannot be told from staff's among: {}; download it again with only the students' attachments",
            text::shorten(&text::visible(names.join(", ")), 200)
        ))),
    }
}
