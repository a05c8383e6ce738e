//! One student's part of a download, which is their latest attempt where the export gives times.

use super::download::{Download, DownloadItem};
use super::owners::System;
use crate::class::rosters::times::Time;
use crate::error::Result;
use crate::model::{BuildFault, Language};
use crate::submission::{self, Loose, Opened, Opener};
use crate::{exec, text};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use tempfile::TempDir;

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
    /// Earliest first, where the export gives their times. The pieces are those of the last.
    pub attempts: Vec<Time>,
    /// The times of several attempts, if it cannot be told which is the latest.
    pub unordered: Vec<String>,
    /// Work that only an earlier upload holds. On Brightspace, an upload may add to the last one.
    pub left_behind: Vec<String>,
    pub pieces: Vec<Piece>,
}

#[derive(Debug)]
pub struct Piece {
    pub entry: DownloadItem,
    /// For a file, the name that the student gave it.
    pub file: String,
    pub upload: Option<u64>,
    pub attempt: Option<String>,
}

impl Piece {
    /// An entry whose name no system has changed.
    pub fn whole(entry: DownloadItem) -> Self {
        Self { file: entry.name.clone(), entry, upload: None, attempt: None }
    }
}

impl Submission {
    pub fn fetch(&self, download: &Download) -> Result<Fetched<'_>> {
        let folder = exec::new_folder()?;
        let paths = if self.unordered.is_empty() {
            download.fetch(self.pieces.iter().map(|piece| &piece.entry), folder.path())?
        } else {
            let uploads = self.unordered.iter().map(|time| format!("the upload of {time}"));
            Err(BuildFault::SeveralCandidates(uploads.map(text::visible).collect()))
        };
        Ok(Fetched { pieces: &self.pieces, paths, _folder: folder })
    }
}

/// A submission on the disk.
pub struct Fetched<'a> {
    pieces: &'a [Piece],
    /// Where each of them lies.
    paths: std::result::Result<Vec<PathBuf>, BuildFault>,
    /// Holds what had to be unpacked, until this is dropped.
    _folder: TempDir,
}

impl Fetched<'_> {
    pub fn open(&self, opener: &Opener) -> Result<Opened> {
        let paths = match self.paths.clone() {
            Ok(paths) => paths,
            Err(fault) => return Ok(Err(fault)),
        };
        let (mut folders, mut loose) = (Vec::new(), Vec::new());
        for (piece, path) in self.pieces.iter().zip(paths) {
            if piece.entry.is_folder {
                folders.push(path);
            } else {
                loose.push(Loose { name: piece.file.clone(), path, order: piece.upload });
            }
        }
        opener.open_submission(&folders, &loose)
    }
}

pub fn keep_latest_attempts(submissions: &mut [Submission]) {
    // All the times of a download are written in one way, so they are read as one column.
    let pieces = submissions.iter().flat_map(|submission| &submission.pieces);
    let texts = BTreeSet::from_iter(pieces.filter_map(|piece| piece.attempt.clone()));
    let column = Time::column(texts.iter().map(|text| Some(("the export".into(), text.clone()))));
    let times = BTreeMap::from_iter(texts.into_iter().zip(column.into_iter().flatten()));
    for submission in submissions {
        let own = submission.pieces.iter().filter_map(|piece| piece.attempt.clone());
        let mut own = Vec::from_iter(BTreeSet::from_iter(own));
        let is_brightspace = submission.system == Some(System::Brightspace);
        // Blackboard's times are in order as text.
        if is_brightspace && own.len() > 1 {
            if own.iter().any(|text| times[text].moment().is_none()) {
                submission.unordered = own;
                continue;
            }
            own.sort_by_key(|text| times[text].moment().map(|moment| moment.on_the_clock()));
        }
        let (latest, earlier): (Vec<_>, Vec<_>) =
            submission.pieces.drain(..).partition(|piece| piece.attempt.as_ref() == own.last());
        if is_brightspace && !earlier.is_empty() {
            submission.left_behind =
                work_in(&earlier).difference(&work_in(&latest)).cloned().collect();
        }
        submission.pieces = latest;
        submission.attempts = own.iter().map(|text| times[text].clone()).collect();
    }
}

/// The names of what may be part of a program, unlike a report or a picture.
fn work_in(pieces: &[Piece]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for piece in pieces {
        if !piece.entry.is_folder {
            names.extend(may_be_work(&piece.file).then(|| piece.file.clone()));
            continue;
        }
        let inside = piece.entry.entries().unwrap_or_default().into_iter();
        let work = inside.filter(|entry| entry.is_folder || may_be_work(&entry.name));
        names.extend(work.map(|entry| entry.name));
    }
    names
}

fn may_be_work(name: &str) -> bool {
    let Some((_, ending)) = name.rsplit_once('.') else { return true };
    Language::of(name).is_some()
        || submission::is_archive(name)
        || ["h", "hpp", "sh"].contains(&ending)
}
