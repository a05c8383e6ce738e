//! For outputs that people go on to edit, such as a sheet of marks: what dryrun last put in each.

use super::writing::{Stamp, has_nothing_to_lose, is_stream};
use crate::error::{AtPath, Error, Result};
use crate::parallel::lock;
use crate::{files, text};
use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// Its file has a line for each write, with the hash and then the path. The last one counts.
pub struct Ledger {
    file: PathBuf,
    /// Paths are kept from here, so that the folder can be moved.
    base: PathBuf,
    hashes: Mutex<HashMap<String, String>>,
    /// What to do instead of editing such a file.
    advice: &'static str,
}

impl Ledger {
    pub fn open(file: PathBuf, base: &Path, advice: &'static str) -> Self {
        let saved = files::read(&file, u64::MAX).unwrap_or_default();
        let saved = String::from_utf8_lossy(&saved);
        let entries = saved.lines().filter_map(|line| line.split_once(' '));
        let hashes = HashMap::from_iter(entries.map(|(hash, path)| (path.into(), hash.into())));
        Self { file, base: whole(base), hashes: hashes.into(), advice }
    }

    pub fn lists(&self, path: &Path) -> bool {
        lock(&self.hashes).contains_key(&self.key(path))
    }

    /// Refuses a file that someone has changed since dryrun wrote it, or may have.
    pub fn check(&self, path: &Path) -> Result<()> {
        let problem = match lock(&self.hashes).get(&self.key(path)).cloned() {
            _ if has_nothing_to_lose(path) => return Ok(()),
            Some(hash) if hash == Stamp::of_file(path).0 => return Ok(()),
            Some(_) => "was changed after dryrun wrote it",
            None => "already exists, and may have been edited",
        };
        Err(Error::Guarded(format!(
            "{} {problem}, so it is left alone; move it away, or delete it{}",
            files::shown(path),
            self.advice
        )))
    }

    /// Lets `write` replace or remove the file, unless [`Self::check`] refuses it.
    pub fn replace<T>(&self, path: &Path, write: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check(path)?;
        self.note(path, write)
    }

    /// As [`Self::replace`], for a file of which the caller knows that nothing would be lost.
    pub fn note<T>(&self, path: &Path, write: impl FnOnce() -> Result<T>) -> Result<T> {
        let done = write()?;
        if is_stream(path) {
            return Ok(done);
        }
        let (key, Stamp(hash)) = (self.key(path), Stamp::of_file(path));
        let mut hashes = lock(&self.hashes);
        if hashes.insert(key.clone(), hash.clone()).as_ref() != Some(&hash) {
            std::fs::create_dir_all(self.file.with_file_name("")).at(&self.file)?;
            let file = std::fs::File::options().create(true).append(true).open(&self.file);
            file.and_then(|mut file| file.write_all(format!("{hash} {key}\n").as_bytes()))
                .at(&self.file)?;
        }
        Ok(done)
    }

    fn key(&self, path: &Path) -> String {
        let path = whole(path);
        text::visible(path.strip_prefix(&self.base).unwrap_or(&path).as_os_str().as_encoded_bytes())
    }
}

fn whole(path: &Path) -> PathBuf {
    files::tidy(&std::path::absolute(Path::new(".").join(path)).unwrap_or_default())
}
