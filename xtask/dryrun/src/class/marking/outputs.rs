//! The files that `dryrun mark` writes, none of which may take the place of anything of staff's.

use super::marker::MarkedPart;
use super::request::{Request, ledger_for};
use crate::class::downloads::submissions::Submission;
use crate::class::uploads::feedback;
use crate::class::uploads::upload::{Target, Upload};
use crate::error::{AtPath, Error, Result};
use crate::guard::{self, Holds, Ledger, Output, Stamp};
use crate::report::gradebook::{self, feedback_name};
use crate::report::{Outputs, kinds};
use crate::results::{Class, ClassRow, ResultOf, SuiteResult};
use crate::suite::Assignment;
use crate::{exec, files};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Refuses any output that would take the place of something else. Gives the paths of those that
/// staff may go on to edit.
pub fn check(
    request: &Request,
    assignment: &Assignment,
    submissions: &[Submission],
) -> Result<Vec<PathBuf>> {
    let (feedback, reports) = (request.feedback_path(), request.reports());
    let (mut outputs, mut texts) = (reports.of_class(), Vec::new());
    if feedback::is_zip(&feedback) || feedback.is_file() {
        outputs.push(Output { flag: "--feedback", path: &feedback, holds: feedback::ZIP });
    } else {
        texts.extend(submissions.iter().map(|one| feedback.join(feedback_name(&one.name))));
    }
    if let Some(path) = &request.upload {
        // What it may hold is known only once the gradebook has been read.
        outputs.push(Output { flag: "--upload", path, holds: Holds::Own });
    }
    for path in &texts {
        outputs.push(Output { flag: "--feedback", path, holds: kinds::FEEDBACK });
    }
    let mut inputs = vec![("the download", &*request.download)];
    inputs.extend(request.roster.as_deref().map(|path| ("the roster", path)));
    inputs.extend(request.gradebook.as_deref().map(|path| ("--gradebook", path)));
    guard::check_outputs(&outputs, &inputs, |path| assignment.is_made_from(path))?;

    if let Some(folder) = &request.sources
        && let (Ok(real), Ok(download)) = (folder.canonicalize(), request.download.canonicalize())
        && download.starts_with(real)
    {
        return Err(Error::Guarded(format!(
            "--sources would write among the submissions, in {}; give it a folder of its own",
            files::shown(folder)
        )));
    }
    let pieces = submissions.iter().flat_map(|one| &one.pieces);
    let submitted = HashSet::<&Path>::from_iter(pieces.filter_map(|piece| piece.entry.path()));
    let in_sources = request.sources.as_ref().map(|folder| folder.join("student"));
    let written = outputs.iter().map(|output| (output.flag, output.path));
    for (flag, path) in written.chain(in_sources.as_deref().map(|path| ("--sources", path))) {
        let real = |folder: &Path| Path::new(".").join(folder).canonicalize().ok();
        let nearest = path.ancestors().skip(1).find_map(real);
        if nearest.is_some_and(|folder| folder.ancestors().any(|one| submitted.contains(one))) {
            return Err(Error::Guarded(format!(
                "{flag} would write {} inside a submission; give it another place",
                files::shown(path)
            )));
        }
    }
    let editable = outputs.iter().filter(|output| ["--csv", "--feedback"].contains(&output.flag));
    Ok(editable.map(|output| output.path.into()).collect())
}

pub fn make_folders(request: &Request) -> Result<()> {
    let folders =
        [request.feedback_folder(), request.sources.clone(), Some(request.progress_path())];
    folders.iter().flatten().try_for_each(|folder| std::fs::create_dir_all(folder).at(folder))
}

pub struct Writer<'a> {
    request: &'a Request,
    ledger: Ledger,
}

impl<'a> Writer<'a> {
    /// Refuses to go on if staff have edited the upload, or any of these files.
    pub fn open(request: &'a Request, editable: &[PathBuf]) -> Result<Self> {
        let writer = Self { request, ledger: ledger_for(&request.csv) };
        let upload = request.upload.iter().filter(|path| !writer.is_a_copy_of_the_gradebook(path));
        editable.iter().chain(upload).try_for_each(|path| writer.ledger.check(path))?;
        Ok(writer)
    }

    /// A zip of feedback has to wait for the whole class.
    pub fn write_feedback(
        &self,
        class: &Class,
        row: &ClassRow,
        results: &[SuiteResult],
    ) -> Result<()> {
        let Some(folder) = self.request.feedback_folder() else { return Ok(()) };
        let path = folder.join(feedback_name(&row.submission));
        let text = gradebook::feedback(class, row, results);
        self.replace(&path, || match text {
            Some(text) => guard::write(&path, kinds::FEEDBACK, text),
            // An older text must not be handed back as this marking's.
            None => guard::remove(&path, kinds::FEEDBACK),
        })
    }

    /// What an earlier marking put in the student's folder goes first.
    pub fn write_sources(
        &self,
        assignment: &Assignment,
        submission: &Submission,
        parts: &[MarkedPart],
    ) -> Result<()> {
        let Some(sources) = &self.request.sources else { return Ok(()) };
        let folder = sources.join(&submission.name);
        let found = WalkDir::new(&folder).into_iter().flatten();
        for old in found.filter(|old| self.ledger.lists(old.path())) {
            self.replace(old.path(), || guard::remove(old.path(), Holds::Own))?;
        }
        for (part, suite) in parts.iter().zip(&assignment.suites) {
            // Two parts may each have a main.c.
            let below = if assignment.is_a_lab() { suite.name.as_str() } else { "" };
            for (name, text) in &part.sources {
                let path = folder.join(below).join(name);
                self.replace(&path, || guard::write(&path, Holds::Own, text))?;
            }
        }
        Ok(())
    }

    /// There is a submission for each of the class's rows.
    pub fn write_class(
        &self,
        class: &Class,
        submissions: &[&Submission],
        result_of: ResultOf<'_>,
    ) -> Result<()> {
        let (csv, zip) = (&self.request.csv, &self.request.feedback_path());
        Outputs { csv: None, ..self.request.reports() }.write_class(class, result_of)?;
        self.replace(csv, || gradebook::write_csv(csv, class))?;
        if feedback::is_zip(zip) {
            self.replace(zip, || feedback::write_zip(zip, class, submissions, result_of))?;
        }
        Ok(())
    }

    pub fn write_upload(
        &self,
        class: &Class,
        target: Option<Target<'_>>,
    ) -> Result<Option<Upload>> {
        let (Some(target), Some(path)) = (target, &self.request.upload) else { return Ok(None) };
        let write = || target.write(path, class).map(Some);
        if self.is_a_copy_of_the_gradebook(path) {
            self.ledger.note(path, write)
        } else {
            self.replace(path, write)
        }
    }

    /// Such an upload holds nobody's grades, so nothing is lost with it.
    fn is_a_copy_of_the_gradebook(&self, path: &Path) -> bool {
        let gradebook = self.request.gradebook.as_ref();
        gradebook.is_some_and(|book| Stamp::of_file(path) == Stamp::of_file(book))
    }

    /// Ctrl-C must not come between a file and its entry, or dryrun's own change would pass for an edit.
    fn replace<T>(&self, path: &Path, write: impl FnOnce() -> Result<T>) -> Result<T> {
        exec::without_interruption(|| self.ledger.replace(path, write))
    }
}
