//! A download's files and folders, gathered by student.

use super::download::{Download, Entry};
use super::owners::{Reader, System};
use crate::error::{Error, Result};
use crate::submission::{self, Loose, Opened, Opener};
use crate::text;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

#[derive(Debug, Default)]
pub struct Submission {
    /// Unique in the class.
    pub name: String,
    pub system: Option<System>,
    /// The name and the id that the export gives.
    pub student: String,
    pub id: Option<String>,
    /// Canvas says so in the file's name.
    pub is_late: bool,
    /// The times of Blackboard's attempts, as it writes them. The parts are those of the last.
    pub attempts: BTreeSet<String>,
    pub parts: Vec<Part>,
}

#[derive(Debug)]
pub struct Part {
    pub entry: Entry,
    /// For a file, the name that the student gave it.
    pub file: String,
    pub upload: Option<u64>,
    attempt: Option<String>,
}

impl Submission {
    /// Any files that have to be unpacked go in `folder`.
    pub fn open(&self, download: &Download, opener: &Opener, folder: &Path) -> Result<Opened> {
        let entries = Vec::from_iter(self.parts.iter().map(|part| &part.entry));
        let paths = match download.fetch(&entries, folder)? {
            Ok(paths) => paths,
            Err(fault) => return Ok(Err(fault)),
        };
        let (mut folders, mut loose) = (Vec::new(), Vec::new());
        for (part, path) in self.parts.iter().zip(paths) {
            if part.entry.is_folder {
                folders.push(path);
            } else {
                loose.push(Loose { name: part.file.clone(), path, order: part.upload });
            }
        }
        opener.open_submission(&folders, &loose)
    }
}

pub struct Found {
    pub download: Download,
    /// In order of name.
    pub submissions: Vec<Submission>,
    /// About what belongs to none of them.
    pub warnings: Vec<String>,
}

pub fn discover(path: &Path, ours: &[PathBuf], program: &str) -> Result<Found> {
    let (download, entries) = Download::open(path, ours)?;
    let entries = unwrapped(entries, download.is_zip())?;
    let names = Vec::from_iter(entries.iter().map(|entry| entry.name.clone()));
    let reader = Reader::new(&Vec::from_iter(names.iter().map(String::as_str)), program);
    // Beside an export's own files, an archive is more likely the download than a student.
    let is_export =
        entries.iter().any(|entry| reader.owner(&entry.name, entry.is_folder).is_some());
    let mut found: BTreeMap<(String, Option<String>), Submission> = BTreeMap::new();
    let mut warnings = Vec::new();
    for (entry, name) in entries.into_iter().zip(&names) {
        let is_inside = !name.contains('/');
        let owner = reader.owner(name, entry.is_folder).filter(|_| is_inside);
        let student = match &owner {
            Some(owner) => &owner.student,
            None if entry.is_folder => name,
            None if is_inside && !is_export && submission::is_archive(name) => {
                name.rsplit_once('.').map_or(&name[..], |(stem, _)| stem.trim_end_matches(".tar"))
            }
            None => {
                warnings.push(text::visible(format!(
                    "{name} belongs to no submission; give each student a folder"
                )));
                continue;
            }
        };
        let key =
            (text::visible(student), owner.as_ref().and_then(|owner| owner.id.map(text::visible)));
        let submission = found.entry(key.clone()).or_default();
        (submission.student, submission.id) = key;
        let mut part = Part { entry, file: name.clone(), upload: None, attempt: None };
        if let Some(owner) = owner {
            (part.file, part.upload) = (owner.file.into(), owner.upload);
            part.attempt = owner.attempt.map(String::from);
            submission.system = Some(owner.system);
            submission.is_late |= owner.is_late;
            submission.attempts.extend(part.attempt.clone());
        }
        submission.parts.push(part);
    }
    if found.is_empty() {
        return Err(Error::Usage(format!(
            "{} holds no submissions; give a download from Moodle, Canvas or Blackboard, or a folder with a folder for each student",
            path.display()
        )));
    }
    let mut submissions = Vec::from_iter(found.into_values());
    for Submission { parts, attempts, .. } in &mut submissions {
        parts.retain(|part| {
            part.attempt.as_ref() == attempts.last()
                && (part.entry.is_folder || !part.file.is_empty())
        });
    }
    name_all(&mut submissions);
    Ok(Found { download, submissions, warnings })
}

/// Whoever packs or unpacks a class often adds a folder around it.
fn unwrapped(entries: Vec<Entry>, is_zip: bool) -> Result<Vec<Entry>> {
    let reader = Reader::new(&[], "");
    let is_exported = |entry: &Entry| reader.owner(&entry.name, entry.is_folder).is_some();
    let inner = match &entries[..] {
        [only] if only.is_folder && !is_exported(only) => only.entries()?,
        _ => return Ok(entries),
    };
    let most = |is: &dyn Fn(&Entry) -> bool| {
        2 * inner.iter().filter(|entry| is(entry)).count() > inner.len()
    };
    let is_students = |entry: &Entry| entry.is_folder || submission::is_archive(&entry.name);
    let is_class = most(&is_exported) || (is_zip && inner.len() > 1 && most(&is_students));
    Ok(if is_class { inner } else { entries })
}

/// Namesakes get their id in brackets.
fn name_all(submissions: &mut [Submission]) {
    let mut taken = HashSet::<String>::from_iter(submissions.iter().map(|one| one.student.clone()));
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
}
