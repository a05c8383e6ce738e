//! Whose marks have changed since the last marking.

use crate::error::{AtPath, Result};
use crate::files;
use crate::guard::{self, Holds};
use crate::results::Class;
use std::collections::BTreeMap;
use std::path::Path;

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
    let is_first = last.is_none();
    let (mut marks, mut changes) = (last.unwrap_or_default(), Vec::new());
    let change = |old: Option<f64>, new: Option<f64>| (old != new).then_some([old, new]);
    for row in &class.rows {
        // The first roster gives every row a total, which is no change if it equals the automarks.
        let total = if class.has_totals() { row.total } else { row.automarks() };
        let before = marks.insert(row.submission.clone(), [row.automarks(), total]);
        let Some([old_automarks, old_total]) = before else { continue };
        let (automarks, total) = (change(old_automarks, row.automarks()), change(old_total, total));
        let total = total.filter(|_| class.has_totals() || total != automarks);
        if automarks.is_some() || total.is_some() {
            changes.push(Change { submission: row.submission.clone(), automarks, total });
        }
    }
    if !marks.is_empty() {
        guard::write(&path, Holds::Own, serde_json::to_vec(&marks).at(&path)?)?;
    }
    Ok((!is_first).then_some(changes))
}
