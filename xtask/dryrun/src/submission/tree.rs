//! The files that a submission offers, by name. None is read yet.

use super::names::{is_litter, is_made_by_a_tool, is_named, is_work};
use super::sources::OrObstacle;
use crate::error::{AtPath, Result};
use crate::model::BuildFault;
use crate::text;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

const DEEPEST: usize = 16;
/// Past this many entries only sources are listed, and past the second number a tree is refused.
const MOST_LISTED: usize = 10_000;
const MOST_ENTRIES: usize = 200_000;

#[derive(Default, Clone)]
pub struct Tree {
    /// With links resolved. Each fault says why a file cannot be had.
    pub files: BTreeMap<String, std::result::Result<PathBuf, BuildFault>>,
    /// Each ends in `/`. A Makefile may count on one that holds nothing worth bringing.
    pub folders: Vec<String>,
    /// The names, without their folders, of the litter that was passed over.
    pub litter: BTreeSet<String>,
    /// For a lone file, whose folder is not all listed: that folder, and what to keep out of.
    open: Option<(PathBuf, Vec<PathBuf>)>,
}

/// A file of a tree that could be the program.
#[derive(Clone)]
pub struct Chosen {
    pub found: String,
    /// With the name as the suite spells it.
    pub name: String,
}

impl Tree {
    /// A submission that is these folders laid over each other. What lies in a `secret` is left
    /// out, unless the folder itself does.
    pub fn of(folders: &[PathBuf], secrets: &[PathBuf]) -> OrObstacle<Self> {
        let mut tree = Self::default();
        for folder in folders {
            if !tree.list(&folder.canonicalize().at(folder)?, DEEPEST, secrets, true)? {
                return Err(BuildFault::TooManyFiles { most: MOST_ENTRIES }.into());
            }
        }
        Ok(tree)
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
        self.files.get(name).map_or_else(unlisted, |file| file.clone().ok())
    }

    pub fn file(&self, name: &str) -> std::result::Result<PathBuf, BuildFault> {
        match self.files.get(name) {
            Some(file) => file.clone(),
            None => self.path(name).ok_or(BuildFault::LinkLeadsOutside { file: name.into() }),
        }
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
            litter: self.litter.clone(),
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
        self.litter.extend(other.litter);
        self.files
            .extend(other.files.into_iter().map(|(name, path)| (format!("{file}/{name}"), path)));
        self.folders.extend(other.folders.iter().map(|name| format!("{file}/{name}")));
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        if let Some(path) = self.files.remove(old) {
            self.files.insert(new.into(), path);
        }
    }

    /// Gives this name to the first file that has it in another letter case, or with a copy number.
    pub fn mend_name(&mut self, wanted: &str) {
        let found = self.names().find(|name| is_named(name, wanted)).map(String::from);
        if let Some(found) = found {
            self.rename(&found, wanted);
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
        let (mut pending, mut count) = (VecDeque::from([(top.to_owned(), String::new(), 1)]), 0);
        while let Some((path, folder, depth)) = pending.pop_front() {
            let entries = match entries_of(&path) {
                Err(_) if !is_strict => continue,
                entries => entries.at(&path)?,
            };
            if depth > 1
                && is_made_by_a_tool(&Vec::from_iter(entries.iter().map(|(own, ..)| &**own)))
            {
                continue;
            }
            self.folders.extend((depth > 1 && count < MOST_LISTED).then(|| folder.clone()));
            for (own, path, kind) in entries {
                count += 1;
                if count > if is_strict { MOST_ENTRIES } else { MOST_LISTED } {
                    return Ok(false);
                }
                let name = format!("{folder}{own}");
                if is_litter(&own) || closed.contains(&path) {
                    self.litter.extend(is_litter(&own).then_some(own));
                    continue;
                }
                // A script may have any ending, but lies near the top.
                let is_listed = count <= MOST_LISTED || depth <= 2 || is_work(&own);
                if kind.is_dir() && depth < deepest {
                    pending.push_back((path, name + "/", depth + 1));
                } else if kind.is_dir() && is_strict {
                    let why = format!("it lies more than {DEEPEST} folders deep");
                    self.files
                        .insert(name.clone(), Err(BuildFault::Unreadable { file: name, why }));
                } else if !kind.is_dir() && is_listed {
                    let file = if kind.is_symlink() {
                        inside(&path, top, &closed).ok_or_else(|| fault_of_link(&path, &name))
                    } else {
                        Ok(path)
                    };
                    self.files.insert(name, file);
                }
            }
        }
        if count > MOST_LISTED {
            self.files.insert("…".into(), Err(BuildFault::TooManyFiles { most: MOST_LISTED }));
        }
        Ok(true)
    }
}

/// In order of name. A name that is not UTF-8 is read as Windows would have meant it.
fn entries_of(folder: &Path) -> std::io::Result<Vec<(String, PathBuf, std::fs::FileType)>> {
    let mut entries = Vec::new();
    for entry in std::fs::read_dir(folder)?.take(MOST_ENTRIES + 1) {
        let entry = entry?;
        let name = text::decode(entry.file_name().as_encoded_bytes()).into_owned();
        entries.push((name, entry.path(), entry.file_type()?));
    }
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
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

/// A file that was not unpacked leaves a link in its place that starts so, leads nowhere and says why.
/// The submission then still has its name, and whatever turns out to need the file is told the reason.
const NOT_UNPACKED: &str = "/not unpacked: ";

pub fn mark_as_left_out(path: &Path, why: &str) {
    // It fails where no file can have that name, and then nothing can ask for one either.
    let _ = std::fs::remove_file(path);
    let _ = std::os::unix::fs::symlink(format!("{NOT_UNPACKED}{}", text::shorten(why, 150)), path);
}

/// For a link that leads to no file of the submission, in which it is called `name`.
pub fn fault_of_link(link: &Path, name: &str) -> BuildFault {
    let target = link.read_link().unwrap_or_default();
    match target.to_string_lossy().strip_prefix(NOT_UNPACKED) {
        Some(why) => BuildFault::Unreadable { file: name.into(), why: why.into() },
        None => BuildFault::LinkLeadsOutside { file: name.into() },
    }
}
