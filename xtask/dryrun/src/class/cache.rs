//! A file for each finished submission, which is what makes marking resumable.

use crate::digest::Digest;
use crate::error::{AtPath, Result};
use crate::files;
use crate::report::json::StoredSuite;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

pub struct Cache {
    pub folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Marked {
    /// Of all that the result depends on.
    pub fingerprint: String,
    #[serde(default)]
    pub note: String,
    pub result: StoredSuite,
}

impl Cache {
    pub fn get(&self, submission: &str) -> Result<Marked> {
        let path = self.path(submission);
        serde_json::from_slice(&files::read(&path, u64::MAX).at(&path)?).at(&path)
    }

    pub fn put(&self, submission: &str, marked: &Marked) -> Result<()> {
        let path = self.path(submission);
        files::write_with(&path, |output| serde_json::to_writer(output, marked).at(&path))
    }

    fn path(&self, submission: &str) -> PathBuf {
        self.folder.join(Digest::default().add(submission).finish() + ".json")
    }
}
