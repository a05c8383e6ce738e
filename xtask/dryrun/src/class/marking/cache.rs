//! What one marking keeps for the next: a file for each finished submission, which makes marking
//! resumable, and the marks that were given.

use crate::digest::Digest;
use crate::error::{AtPath, Result};
use crate::files;
use crate::guard::{self, Holds};
use crate::report::json::StoredSuite;
use crate::results::{Blank, Class};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub struct Cache {
    pub folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Marked {
    /// Of all that the result depends on.
    pub fingerprint: String,
    /// When the marking began, in nanoseconds since 1970.
    #[serde(default)]
    pub began: i64,
    #[serde(default)]
    pub note: String,
    pub blank: Option<Blank>,
    pub result: StoredSuite,
}

impl Cache {
    pub fn get(&self, submission: &str) -> Result<Marked> {
        let path = self.path(submission);
        serde_json::from_slice(&files::read(&path, u64::MAX).at(&path)?).at(&path)
    }

    pub fn put(&self, submission: &str, marked: &Marked) -> Result<()> {
        let path = self.path(submission);
        guard::write_with(&path, Holds::Own, |output| {
            serde_json::to_writer(output, marked).at(&path)
        })
    }

    fn path(&self, submission: &str) -> PathBuf {
        self.folder.join(Digest::default().add(submission).finish() + ".json")
    }
}

pub struct Change {
    pub submission: String,
    /// Before and after, for each that changed. A blank is `None`.
    pub automarks: Option<[Option<f64>; 2]>,
    pub total: Option<[Option<f64>; 2]>,
}

/// Also keeps this marking's marks, in `folder`, for the next. `None` if there was no last one.
pub fn since_last_time(folder: &Path, class: &Class) -> Result<Option<Vec<Change>>> {
    let path = folder.join("last-marks");
    let saved = files::read(&path, files::MAX_TEXT).unwrap_or_default();
    let last: Option<BTreeMap<String, [Option<f64>; 2]>> = serde_json::from_slice(&saved).ok();
    let (is_first, mut marks, mut changes) = (last.is_none(), last.unwrap_or_default(), Vec::new());
    for row in &class.rows {
        // The first roster gives every row a total, which is no change if it equals the automarks.
        let now = [row.automarks(), if class.has_totals() { row.total } else { row.automarks() }];
        let Some(before) = marks.insert(row.submission.clone(), now) else { continue };
        let [automarks, total] =
            [0, 1].map(|kind| Some([before[kind], now[kind]]).filter(|[old, new]| old != new));
        let total = total.filter(|_| class.has_totals() || total != automarks);
        if automarks.or(total).is_some() {
            changes.push(Change { submission: row.submission.clone(), automarks, total });
        }
    }
    if !marks.is_empty() {
        guard::write_with(&path, Holds::Own, |output| {
            serde_json::to_writer(output, &marks).at(&path)
        })?;
    }
    Ok((!is_first).then_some(changes))
}
