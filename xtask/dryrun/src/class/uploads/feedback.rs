//! Feedback as the zip that Moodle's upload takes.

use crate::class::downloads::owners::System;
use crate::class::downloads::submissions::Submission;
use crate::class::zipper::{self, Zipper};
use crate::error::Result;
use crate::guard::{self, Holds};
use crate::report::gradebook;
use crate::results::{Class, ResultOf};
use std::path::Path;

pub const ZIP: Holds<'_> = Holds::Earlier("a zip of feedback", &|path| {
    zipper::names_in(path)
        .is_some_and(|names| names.iter().all(|name| name.ends_with("/feedback.txt")))
});

pub fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip")) && !path.is_dir()
}

/// There is a submission for each of the class's rows.
pub fn write_zip(
    path: &Path,
    class: &Class,
    submissions: &[&Submission],
    result_of: ResultOf<'_>,
) -> Result<()> {
    let mut zip = Zipper::new(path);
    for (row, submission) in class.rows.iter().zip(submissions) {
        if let Some(text) = gradebook::feedback(class, row, &result_of(row)?) {
            zip.add(&format!("{}/feedback.txt", folder(submission)), text.as_bytes(), false)?;
        }
    }
    guard::write(path, ZIP, zip.finish()?)
}

/// Moodle knows a student by the name that it gave their folder.
fn folder(submission: &Submission) -> &str {
    let exported = submission.pieces.iter().filter(|_| submission.system == Some(System::Moodle));
    let names = exported
        .map(|piece| piece.entry.name.strip_suffix(&piece.file).unwrap_or(&piece.entry.name));
    names.min_by_key(|name| !name.contains("_assignsubmission_file")).unwrap_or(&submission.name)
}
