//! Whose files are whose, in a folder per student or a Moodle or Canvas export.

use crate::error::{Error, Result};
use crate::{files, text};
use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

#[derive(Debug, Default)]
pub struct Submission {
    /// Unique in the class.
    pub name: String,
    /// The name and the number that the export gives.
    pub student: String,
    pub id: Option<String>,
    /// Canvas says so in the file's name.
    pub is_late: bool,
    pub folders: Vec<PathBuf>,
    /// From a flat export, each with the name that the student gave it.
    pub files: Vec<(String, PathBuf)>,
}

#[derive(Debug, PartialEq)]
struct Owner<'a> {
    student: String,
    id: Option<&'a str>,
    is_late: bool,
    file: &'a str,
}

/// The submissions in order of name, and warnings about what belongs to none. Paths in `ours`
/// are this command's own input and output.
pub fn discover(folder: &Path, ours: &[PathBuf]) -> Result<(Vec<Submission>, Vec<String>)> {
    let mut found: BTreeMap<(String, Option<String>), Submission> = BTreeMap::new();
    let mut warnings = Vec::new();
    let ours: Vec<PathBuf> = ours.iter().flat_map(|path| path.canonicalize()).collect();
    for path in files::list(&folder.canonicalize().unwrap_or(folder.into()))? {
        let name = text::visible(path.file_name().unwrap_or_default().as_bytes());
        if name == "__MACOSX" || ours.contains(&path) {
            continue;
        }
        let is_folder = path.is_dir();
        let whole_name = Owner { student: name.clone(), id: None, is_late: false, file: "" };
        let Some(owner) =
            moodle(&name).or_else(|| if is_folder { Some(whole_name) } else { canvas(&name) })
        else {
            warnings.push(format!("{name} belongs to no submission; give each student a folder"));
            continue;
        };
        let id = owner.id.map(String::from);
        let submission = found.entry((owner.student.clone(), id.clone())).or_default();
        (submission.student, submission.id) = (owner.student, id);
        submission.is_late |= owner.is_late;
        if is_folder {
            submission.folders.push(path);
        } else {
            submission.files.push((owner.file.into(), path));
        }
    }
    if found.is_empty() {
        let shown = folder.display();
        return Err(Error::Usage(format!(
            "{shown} holds no submissions; it needs a folder per student, or an unpacked Moodle or Canvas export"
        )));
    }
    let mut submissions: Vec<Submission> = found.into_values().collect();
    let mut taken: std::collections::HashSet<String> =
        submissions.iter().map(|one| one.student.clone()).collect();
    for namesakes in submissions.chunk_by_mut(|a, b| a.student == b.student) {
        let is_shared = namesakes.len() > 1;
        for submission in namesakes {
            submission.name = submission.student.clone();
            while let Some(id) = submission
                .id
                .as_ref()
                .filter(|_| is_shared && !taken.insert(submission.name.clone()))
            {
                submission.name += &format!(" ({id})");
            }
        }
    }
    submissions.sort_by(|a, b| a.name.cmp(&b.name));
    Ok((submissions, warnings))
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `Full Name_123_assignsubmission_file`, then `_` and the file's name if the export is flat.
fn moodle(name: &str) -> Option<Owner<'_>> {
    let (owner, rest) = name.split_once("_assignsubmission_")?;
    let (student, id) = owner.rsplit_once('_').filter(|(_, id)| is_number(id))?;
    Some(Owner {
        student: student.into(),
        id: Some(id),
        is_late: false,
        file: rest.split_once('_').map_or("", |(_, file)| file),
    })
}

/// `name[_LATE]_USERID_ATTACHMENTID_file`.
fn canvas(name: &str) -> Option<Owner<'_>> {
    let parts: Vec<&str> = name.split('_').collect();
    let at = (1..parts.len().saturating_sub(2))
        .find(|&at| is_number(parts[at]) && is_number(parts[at + 1]))?;
    let is_late = at > 1 && parts[at - 1].eq_ignore_ascii_case("late");
    let file = name.splitn(at + 3, '_').last()?;
    Some(Owner {
        student: parts[..at - usize::from(is_late)].join("_"),
        id: Some(parts[at]),
        is_late,
        file,
    })
}
