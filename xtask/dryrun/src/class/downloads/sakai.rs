//! Sakai's download. Each student's folder, `Surname, Name(id)`, holds a folder of their work
//! beside one of staff's attachments, so only the first may be opened.

use super::download::DownloadItem;
use crate::error::{Error, Result};
use crate::text;
use std::collections::BTreeSet;

const WORK: &str = "Submission attachment(s)";
const FEEDBACK: &str = "Feedback Attachment(s)";

/// How the names end of what Sakai itself writes for each student, in a download without folders.
const OWN_FILES: [&str; 4] =
    ["_comments.txt", "_timestamp.txt", "_feedbackText.html", "_submissionText.html"];
/// Takes the place of a `/` in a group's title.
const SLASH: char = '∕';
const MOST_SLASHES: usize = 3;

/// Sakai leaves a `/` in a group's title as it is, which makes a folder of what stands before it.
pub fn rejoined(entries: Vec<DownloadItem>) -> Vec<DownloadItem> {
    // A lone folder is the one around the whole download.
    if entries.len() == 1 {
        return entries;
    }
    entries
        .into_iter()
        .flat_map(|entry| groups_in(&entry, MOST_SLASHES).unwrap_or(vec![entry]))
        .collect()
}

/// `None` unless the folder holds nothing else.
fn groups_in(folder: &DownloadItem, slashes: usize) -> Option<Vec<DownloadItem>> {
    let inside = (folder.is_folder && slashes > 0).then(|| folder.entries().ok())??;
    let mut all = Vec::new();
    for mut entry in inside {
        let is_a_groups = if entry.is_folder {
            student(&entry.name).1.is_some() && is_surely_students(&entry)
        } else {
            owner_and_file(&entry.name).is_some()
        };
        entry.name = format!("{}{SLASH}{}", folder.name, entry.name);
        all.extend(if is_a_groups { vec![entry] } else { groups_in(&entry, slashes - 1)? });
    }
    (!all.is_empty()).then_some(all)
}

/// Downloaded without folders: `Surname, Name(id)_Submission attachment(s)_file`. Staff's attachments and
/// Sakai's own files are given no file, and so are left out.
pub fn owner_and_file(name: &str) -> Option<(&str, &str)> {
    let of_staff = || Some(name.split_once(&format!("_{FEEDBACK}"))?.0);
    let of_sakai = || {
        OWN_FILES
            .iter()
            .find_map(|file| name.strip_suffix(file))
            .filter(|owner| student(owner).1.is_some())
    };
    name.split_once(&format!("_{WORK}_")).or_else(|| Some((of_staff().or_else(of_sakai)?, "")))
}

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
            text::visible_start(names.join(", "), 200)
        ))),
    }
}
