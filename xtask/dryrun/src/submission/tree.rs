//! The files that a submission offers, by name. None is read yet.

use super::names::is_litter;
use crate::error::{AtPath, Result};
use crate::model::BuildFault;
use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

const DEEPEST: usize = 16;
const MOST_ENTRIES: usize = 10_000;

#[derive(Default, Clone)]
pub struct Tree {
    /// With links resolved; `None` if that leads outside the submission.
    pub files: BTreeMap<String, Option<PathBuf>>,
    /// Each ends in `/`. A Makefile may count on one that holds nothing worth bringing.
    pub folders: Vec<String>,
    /// Files that a flat export has twice, and the name of the later copy.
    pub sent_again: Vec<(String, String)>,
    /// For a lone file, whose folder is not all listed: that folder, and what to keep out of.
    open: Option<(PathBuf, Vec<PathBuf>)>,
}

impl Tree {
    /// A submission that is these folders laid over each other. What lies in a `secret` is left
    /// out, unless the folder itself does.
    pub fn of(
        folders: &[PathBuf],
        secrets: &[PathBuf],
    ) -> Result<std::result::Result<Self, BuildFault>> {
        let mut tree = Self::default();
        for folder in folders {
            if !tree.list(&folder.canonicalize().at(folder)?, DEEPEST, secrets, true)? {
                return Ok(Err(BuildFault::TooManyFiles { most: MOST_ENTRIES }));
            }
        }
        Ok(Ok(tree))
    }

    /// What lies around a lone file. That may be a whole home folder, so only the nearest files are
    /// listed, and what cannot be read is passed over.
    pub fn around(folder: &Path, is_shallow: bool, secrets: &[PathBuf]) -> Result<Self> {
        let folder = folder.canonicalize().at(folder)?;
        let mut tree = Self::default();
        tree.list(&folder, if is_shallow { 1 } else { DEEPEST }, secrets, false)?;
        let closed = closed_to(&folder, secrets);
        Ok(Self { open: Some((folder, closed)), ..tree })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        let unlisted = || {
            let (folder, closed) = self.open.as_ref()?;
            inside(&folder.join(name), folder, closed).filter(|path| path.is_file())
        };
        self.files.get(name).map_or_else(unlisted, Clone::clone)
    }

    /// Only what lies in `folder`, by its name from there.
    pub fn within(&self, folder: &str) -> Self {
        let files = self
            .files
            .iter()
            .filter_map(|(name, path)| Some((name.strip_prefix(folder)?.into(), path.clone())));
        let below = self.folders.iter().filter_map(|name| name.strip_prefix(folder));
        Self {
            files: files.collect(),
            folders: below.filter(|name| !name.is_empty()).map(String::from).collect(),
            sent_again: self.sent_again.clone(),
            open: self.open.clone().filter(|_| folder.is_empty()),
        }
    }

    /// `top` and the folders below it in which work could lie.
    pub fn folders_in(top: &Path) -> Result<Vec<PathBuf>> {
        let below = Self::around(top, false, &[])?.folders;
        Ok([top.into()].into_iter().chain(below.iter().map(|name| top.join(name))).collect())
    }

    /// Whether everything lies in one folder.
    pub fn is_wrapped(&self) -> bool {
        let mut tops = self.names().map(|name| name.split_once('/').map(|(top, _)| top));
        tops.next().is_some_and(|first| first.is_some() && tops.all(|top| top == first))
    }

    pub fn retain(&mut self, keeps: impl Fn(&str) -> bool) {
        self.files.retain(|name, _| keeps(name));
        self.open = None;
    }

    /// Puts another tree, as a folder, in the place of a file.
    pub fn graft(&mut self, file: &str, other: Self) {
        self.files.remove(file);
        self.files
            .extend(other.files.into_iter().map(|(name, path)| (format!("{file}/{name}"), path)));
        self.folders.extend(other.folders.iter().map(|name| format!("{file}/{name}")));
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        if let Some(path) = self.files.remove(old) {
            self.files.insert(new.into(), path);
        }
    }

    /// Nearest first. Says whether all was listed.
    fn list(
        &mut self,
        top: &Path,
        deepest: usize,
        secrets: &[PathBuf],
        is_strict: bool,
    ) -> Result<bool> {
        let closed = closed_to(top, secrets);
        let (mut pending, mut count) = (VecDeque::from([(String::new(), 1)]), 0);
        while let Some((folder, depth)) = pending.pop_front() {
            let path = top.join(&folder);
            let entries = match std::fs::read_dir(&path) {
                Err(_) if !is_strict => continue,
                entries => entries.at(&path)?,
            };
            for entry in entries {
                let (entry, kind) = entry
                    .and_then(|entry| entry.file_type().map(|kind| (entry, kind)))
                    .at(&path)?;
                count += 1;
                if count > MOST_ENTRIES {
                    return Ok(false);
                }
                let (Ok(own), path) = (entry.file_name().into_string(), entry.path()) else {
                    continue;
                };
                if is_litter(&own) || closed.contains(&path) {
                    continue;
                }
                if !kind.is_dir() {
                    let real =
                        if kind.is_symlink() { inside(&path, top, &closed) } else { Some(path) };
                    self.files.insert(format!("{folder}{own}"), real);
                } else if depth < deepest && !is_made_by_a_tool(&path) {
                    self.folders.push(format!("{folder}{own}/"));
                    pending.push_back((format!("{folder}{own}/"), depth + 1));
                }
            }
        }
        Ok(true)
    }
}

fn closed_to(top: &Path, secrets: &[PathBuf]) -> Vec<PathBuf> {
    secrets.iter().filter(|secret| !top.starts_with(secret)).cloned().collect()
}

/// Files are read outside the sandbox, so a link may lead neither out nor into a secret.
fn inside(path: &Path, top: &Path, closed: &[PathBuf]) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|real| {
        real.starts_with(top) && !closed.iter().any(|secret| real.starts_with(secret))
    })
}

/// A virtual environment, or Cargo's or CMake's output.
fn is_made_by_a_tool(folder: &Path) -> bool {
    ["pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt"]
        .iter()
        .any(|marker| folder.join(marker).exists())
}
