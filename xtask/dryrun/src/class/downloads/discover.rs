//! Gathers a download's files and folders by student.

use super::download::{Download, DownloadItem};
use super::owners::{Owner, Reader, System};
use super::sakai;
use super::submissions::{Piece, Submission, keep_latest_attempts};
use crate::error::{Error, Result};
use crate::{submission, text};
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

/// What Brightspace and Sakai put beside the submissions.
const LISTINGS: [&str; 4] = ["index.html", "grades.csv", "grades.xls", "grades.xlsx"];

pub struct Found {
    pub download: Download,
    /// In order of name.
    pub submissions: Vec<Submission>,
    /// About what belongs to none of them.
    pub warnings: Vec<String>,
}

pub fn discover(path: &Path, ours: &[PathBuf], program: &str) -> Result<Found> {
    let (download, entries) = Download::open(path, ours)?;
    let entries = unwrapped(sakai::rejoined(entries), download.is_zip())?;
    let names = Vec::from_iter(entries.iter().map(|entry| entry.name.clone()));
    let reader = Reader::new(&Vec::from_iter(names.iter().map(String::as_str)), program);
    // Beside an export's own files, an archive is more likely the download than a student.
    let is_named = entries.iter().any(|entry| reader.owner(&entry.name, entry.is_folder).is_some());
    let mut sakai_work = None;
    if !is_named && sakai::is_download(&entries) {
        sakai_work = Some(sakai::name_of_work(&entries)?);
    }
    let is_export = is_named || sakai_work.is_some();

    let (mut found, mut warnings) = (ByStudent::default(), Vec::new());
    for (entry, name) in entries.into_iter().zip(&names) {
        let is_inside = !name.contains('/');
        if is_inside && let Some(owner) = reader.owner(name, entry.is_folder) {
            let Owner { system, student, id, file, upload, is_late, attempt } = owner;
            let submission = found.submission(Some(system), &student, id);
            submission.is_late |= is_late;
            submission.pieces.push(Piece { entry, file: file.into(), upload, attempt });
        } else if let Some(work) = &sakai_work
            && sakai::is_students(&entry)
        {
            let (student, id) = sakai::student(name);
            let mut own = entry.entries()?;
            own.retain(|inner| inner.is_folder && inner.name.eq_ignore_ascii_case(work));
            let submission = found.submission(Some(System::Sakai), student, id);
            submission.pieces.extend(own.into_iter().map(Piece::whole));
        } else if entry.is_folder {
            found.submission(None, name, None).pieces.push(Piece::whole(entry));
        } else if is_inside && !is_export && submission::is_archive(name) {
            let stem = name.rsplit_once('.').map_or(&name[..], |(stem, _)| stem);
            let submission = found.submission(None, stem.trim_end_matches(".tar"), None);
            submission.pieces.push(Piece::whole(entry));
        } else if !(is_export && LISTINGS.contains(&name.as_str())) {
            warnings.push(text::visible(format!(
                "{name} belongs to no submission; give each student a folder"
            )));
        }
    }
    let mut submissions = Vec::from_iter(found.0.into_values());
    if submissions.is_empty() {
        return Err(Error::Usage(format!(
            "{} holds no submissions; give a download from Moodle, Canvas, Blackboard, Brightspace or Sakai, or a folder with a folder for each student",
            path.display()
        )));
    }
    keep_latest_attempts(&mut submissions);
    for submission in &mut submissions {
        submission.pieces.retain(|piece| piece.entry.is_folder || !piece.file.is_empty());
    }
    name_all(&mut submissions);
    Ok(Found { download, submissions, warnings })
}

#[derive(Default)]
struct ByStudent(BTreeMap<(String, Option<String>), Submission>);

impl ByStudent {
    fn submission(
        &mut self,
        system: Option<System>,
        student: &str,
        id: Option<&str>,
    ) -> &mut Submission {
        let (student, id) = (text::visible(student), id.map(text::visible));
        // Brightspace names a group's upload after whichever member made it.
        let name = if system == Some(System::Brightspace) { "" } else { &student };
        let submission = self.0.entry((name.into(), id.clone())).or_default();
        (submission.student, submission.id) = (student, id);
        submission.system = system.or(submission.system);
        submission
    }
}

/// Whoever packs or unpacks a class often adds a folder around it, and Sakai adds one of its own.
fn unwrapped(entries: Vec<DownloadItem>, is_zip: bool) -> Result<Vec<DownloadItem>> {
    let Some(inner) = inside_lone_folder(&entries)? else { return Ok(entries) };
    if is_export(&inner) {
        return Ok(inner);
    }
    // Any trouble in listing it is that of a lone student, and is reported in their row.
    if let Ok(Some(innermost)) = inside_lone_folder(&inner)
        && sakai::is_download(&innermost)
    {
        return Ok(innermost);
    }
    let is_students = |entry: &DownloadItem| entry.is_folder || submission::is_archive(&entry.name);
    let is_class = is_zip && inner.len() > 1 && are_most(&inner, is_students);
    Ok(if is_class { inner } else { entries })
}

fn inside_lone_folder(entries: &[DownloadItem]) -> Result<Option<Vec<DownloadItem>>> {
    match entries {
        [only] if only.is_folder && !is_export(entries) => {
            only.entries().map(sakai::rejoined).map(Some)
        }
        _ => Ok(None),
    }
}

fn is_export(entries: &[DownloadItem]) -> bool {
    let reader = Reader::new(&Vec::from_iter(entries.iter().map(|entry| entry.name.as_str())), "");
    are_most(entries, |entry| reader.owner(&entry.name, entry.is_folder).is_some())
        || sakai::is_download(entries)
}

fn are_most(entries: &[DownloadItem], is: impl Fn(&DownloadItem) -> bool) -> bool {
    let counted = || entries.iter().filter(|entry| !LISTINGS.contains(&entry.name.as_str()));
    2 * counted().filter(|entry| is(entry)).count() > counted().count()
}

/// Namesakes get their id in brackets.
fn name_all(submissions: &mut [Submission]) {
    submissions.sort_by(|a, b| a.student.cmp(&b.student));
    let mut taken = HashSet::<String>::from_iter(submissions.iter().map(|one| one.student.clone()));
    for namesakes in submissions.chunk_by_mut(|a, b| a.student == b.student) {
        let is_shared = namesakes.len() > 1;
        for submission in namesakes {
            submission.name = submission.student.clone();
            if is_shared && let Some(id) = &submission.id {
                while !taken.insert(submission.name.clone()) {
                    submission.name += &format!(" ({id})");
                }
            }
        }
    }
    submissions.sort_by(|a, b| a.name.cmp(&b.name));
}
