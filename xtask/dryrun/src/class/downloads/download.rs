//! The folder or the zip that holds a class. A zip is unpacked one student at a time, so that the
//! space it takes does not grow with the class.

use crate::error::{AtPath, Error, Result};
use crate::model::{ArchiveProblem, BuildFault};
use crate::parallel::lock;
use crate::submission::{self, Member, Unpacker, Zip};
use crate::{explain, files, text};
use std::collections::BTreeMap;
use std::io::BufReader;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub struct Download {
    path: PathBuf,
    zip: Option<Mutex<Zip>>,
}

/// A file or a folder at the top of a download.
#[derive(Debug)]
pub struct DownloadItem {
    pub name: String,
    pub is_folder: bool,
    place: Place,
}

#[derive(Debug)]
enum Place {
    Disk(PathBuf),
    /// The zip's members, each with its name below the entry.
    Zip(Vec<(usize, String)>),
}

impl Download {
    /// Also returns what it holds. Paths in `ours` are this command's own input and output.
    pub fn open(path: &Path, ours: &[PathBuf]) -> Result<(Self, Vec<DownloadItem>)> {
        if !path.is_file() {
            let folder = path.canonicalize().unwrap_or(path.into());
            let ours = Vec::from_iter(ours.iter().flat_map(|path| path.canonicalize()));
            let mut entries = on_disk(&folder)?;
            entries
                .retain(|entry| !matches!(&entry.place, Place::Disk(path) if ours.contains(path)));
            return Ok((Self { path: path.into(), zip: None }, entries));
        }
        let damaged = |error: zip::result::ZipError| {
            Error::Usage(format!(
                "{} is no whole zip ({error}); download it again, or unpack it and give the folder",
                files::shown(path)
            ))
        };
        let mut zip =
            Zip::new(BufReader::new(std::fs::File::open(path).at(path)?)).map_err(damaged)?;
        let mut members = Vec::new();
        for index in 0..zip.len() {
            members.push((index, submission::zip_member(&mut zip, index).map_err(damaged)?.name));
        }
        Ok((Self { path: path.into(), zip: Some(Mutex::new(zip)) }, in_zip(&members)))
    }

    pub fn is_zip(&self) -> bool {
        self.zip.is_some()
    }

    /// Where each of one student's entries lies, once any that are packed are put in `folder`.
    pub fn fetch<'a>(
        &self,
        entries: impl Iterator<Item = &'a DownloadItem>,
        folder: &Path,
    ) -> Result<std::result::Result<Vec<PathBuf>, BuildFault>> {
        let Some(zip) = &self.zip else {
            return Ok(Ok(entries.filter_map(DownloadItem::path).map(PathBuf::from).collect()));
        };
        let (mut unpacker, mut paths) = (Unpacker::default(), Vec::new());
        for (number, entry) in entries.enumerate() {
            let Place::Zip(packed) = &entry.place else { continue };
            let top = folder.join(number.to_string());
            // A loose file's whole name may be too long for a file, but its ending says what it is.
            let ending = Path::new(&entry.name).extension().unwrap_or_default();
            let lone = Path::new("file").with_extension(ending);
            let mut zip = lock(zip);
            let (mut indices, mut members) = (Vec::new(), Vec::new());
            for (index, name) in packed {
                let name = if entry.is_folder { name.clone() } else { lone.display().to_string() };
                let size = zip.by_index_raw(*index).map_or(0, |member| member.size());
                indices.push(*index);
                members.push(Member { name, size });
            }
            let unpacked = unpacker
                .start("the submission".into(), top.clone())
                .and_then(|()| unpacker.take_from(&mut zip, &indices, &members));
            match submission::settle(unpacked)? {
                Ok(()) => paths.push(if entry.is_folder { top } else { top.join(lone) }),
                // The system made this zip, so the student cannot have damaged it.
                Err(
                    fault @ BuildFault::BadArchive {
                        problem: ArchiveProblem::Damaged { .. }, ..
                    },
                ) => {
                    let (zip, why) = (files::shown(&self.path), explain::build_summary(&fault));
                    return Err(Error::Usage(format!("in {zip}, {why}; download it again")));
                }
                Err(fault) => return Ok(Err(fault)),
            }
        }
        Ok(Ok(paths))
    }
}

impl DownloadItem {
    /// `None` in a zip.
    pub fn path(&self) -> Option<&Path> {
        match &self.place {
            Place::Disk(path) => Some(path),
            Place::Zip(_) => None,
        }
    }

    /// What a folder holds.
    pub fn entries(&self) -> Result<Vec<Self>> {
        match &self.place {
            Place::Disk(path) => on_disk(path),
            Place::Zip(members) => Ok(in_zip(members)),
        }
    }
}

fn is_litter(name: &str) -> bool {
    name == "__MACOSX" || (name.starts_with('.') && name != "..")
}

fn on_disk(folder: &Path) -> Result<Vec<DownloadItem>> {
    let entry = |path: PathBuf| DownloadItem {
        name: text::decode(path.file_name().unwrap_or_default().as_bytes()).into(),
        is_folder: path.is_dir(),
        place: Place::Disk(path),
    };
    let entries = files::list(folder)?.into_iter().map(entry);
    Ok(entries.filter(|entry| !is_litter(&entry.name)).collect())
}

fn in_zip(members: &[(usize, String)]) -> Vec<DownloadItem> {
    let mut tops: BTreeMap<(&str, bool), Vec<(usize, String)>> = BTreeMap::new();
    for (index, name) in members {
        let name = name.trim_start_matches("./");
        // What starts outside the zip is nobody's folder.
        let split = name.split_once('/').filter(|(top, _)| !["", ".."].contains(top));
        let (top, rest) = split.unwrap_or((name, ""));
        tops.entry((top, split.is_some())).or_default().push((*index, rest.into()));
    }
    tops.retain(|(name, _), _| !name.is_empty() && (name.contains('/') || !is_litter(name)));
    let entry = |((name, is_folder), members): ((&str, bool), _)| DownloadItem {
        name: name.into(),
        is_folder,
        place: Place::Zip(members),
    };
    tops.into_iter().map(entry).collect()
}
