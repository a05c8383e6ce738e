//! A file for each finished submission, which is what makes marking resumable.

use crate::digest::Digest;
use crate::error::{AtPath, Result};
use crate::files;
use crate::report::json::StoredSuite;
use crate::results::SuiteResult;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

pub struct Cache {
    pub folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    fingerprint: String,
    #[serde(default)]
    note: String,
    result: StoredSuite,
}

pub struct Marked {
    /// Of all that the result depends on.
    pub fingerprint: String,
    pub note: String,
    pub result: SuiteResult,
}

impl Cache {
    pub fn get(&self, submission: &str) -> Result<Marked> {
        let path = self.path(submission);
        let Entry { fingerprint, note, result } =
            serde_json::from_slice(&files::read(&path, u64::MAX).at(&path)?).at(&path)?;
        Ok(Marked { fingerprint, note, result: result.into() })
    }

    pub fn put(&self, submission: &str, marked: &Marked) -> Result<()> {
        let Marked { fingerprint, note, result } = marked;
        let entry = Entry {
            fingerprint: fingerprint.clone(),
            note: note.clone(),
            result: result.clone().into(),
        };
        let path = self.path(submission);
        files::write_with(&path, |output| serde_json::to_writer(output, &entry).at(&path))
    }

    fn path(&self, submission: &str) -> PathBuf {
        self.folder.join(Digest::default().add(submission).finish() + ".json")
    }
}
