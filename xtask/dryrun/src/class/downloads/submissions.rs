//! One student's part of a download.

use super::download::{Download, DownloadItem};
use super::owners::System;
use crate::class::rosters::times::Time;
use crate::error::Result;
use crate::model::BuildFault;
use crate::submission::{Loose, Opened, Opener};
use crate::text;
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
    /// Any files that have to be unpacked go in `folder`.
    pub fn fetch(&self, download: &Download, folder: &Path) -> Result<Fetched> {
        if !self.unordered.is_empty() {
            let uploads = self.unordered.iter().map(|time| format!("the upload of {time}"));
            return Ok(Fetched(Err(BuildFault::SeveralCandidates(
                uploads.map(text::visible).collect(),
            ))));
        }
        let entries = Vec::from_iter(self.pieces.iter().map(|piece| &piece.entry));
        let paths = match download.fetch(&entries, folder)? {
            Ok(paths) => paths,
            Err(fault) => return Ok(Fetched(Err(fault))),
        };
        let (mut folders, mut loose) = (Vec::new(), Vec::new());
        for (piece, path) in self.pieces.iter().zip(paths) {
            if piece.entry.is_folder {
                folders.push(path);
            } else {
                loose.push(Loose { name: piece.file.clone(), path, order: piece.upload });
            }
        }
        Ok(Fetched(Ok((folders, loose))))
    }
}

/// A submission's folders and loose files, on the disk.
pub struct Fetched(std::result::Result<(Vec<PathBuf>, Vec<Loose>), BuildFault>);

impl Fetched {
    pub fn open(&self, opener: &Opener) -> Result<Opened> {
        match &self.0 {
            Ok((folders, loose)) => opener.open_submission(folders, loose),
            Err(fault) => Ok(Err(fault.clone())),
        }
    }
}
