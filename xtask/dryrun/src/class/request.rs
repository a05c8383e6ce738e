//! What `dryrun mark` is given, and the files that it writes.

use crate::error::{Error, Result};
use crate::files;
use crate::model::Shard;
use std::path::{Path, PathBuf};

pub struct Request<'a> {
    pub suite: &'a str,
    /// A folder or a zip.
    pub download: &'a Path,
    pub csv: &'a Path,
    pub roster: Option<&'a Path>,
    pub gradebook: Option<&'a Path>,
    pub column: Option<&'a str>,
    pub upload: Option<&'a Path>,
    pub feedback: Option<&'a Path>,
    pub html: Option<&'a Path>,
    pub json: Option<&'a Path>,
    pub sanitize: bool,
    pub shard: Shard,
}

impl Request<'_> {
    pub(super) fn feedback_path(&self) -> PathBuf {
        self.feedback.map_or_else(|| self.beside_csv("", "feedback"), PathBuf::from)
    }

    pub(super) fn progress_path(&self) -> PathBuf {
        self.beside_csv(".", "progress")
    }

    /// All that it reads or writes but the download. No file may be overwritten by another.
    pub(super) fn own_files(&self) -> Result<Vec<PathBuf>> {
        let feedback = self.feedback_path();
        let read = [
            ("the download", Some(self.download)),
            ("the roster", self.roster),
            ("--gradebook", self.gradebook),
        ];
        let written = [
            ("--csv", Some(self.csv)),
            ("--upload", self.upload),
            ("--feedback", Some(&*feedback)),
            ("--html", self.html),
            ("--json", self.json),
        ];
        let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let mut taken =
            Vec::from_iter(read.iter().filter_map(|(name, path)| Some((name, real((*path)?)?))));
        for (flag, path) in &written {
            let Some(path) = path.and_then(real).filter(|path| path.is_file() || !path.exists())
            else {
                continue;
            };
            if let Some((other, _)) = taken.iter().find(|(_, other)| *other == path) {
                let path = files::shown(&path);
                return Err(Error::Usage(format!(
                    "{flag} would overwrite {other}, {path}; give it another name"
                )));
            }
            taken.push((flag, path));
        }
        let all = read[1..].iter().chain(&written).filter_map(|(_, path)| path.map(PathBuf::from));
        Ok(all.chain([self.progress_path()]).collect())
    }

    fn beside_csv(&self, before: &str, after: &str) -> PathBuf {
        let stem = self.csv.file_stem().unwrap_or_default().to_string_lossy();
        self.csv.with_file_name(format!("{before}{stem}-{after}"))
    }
}
