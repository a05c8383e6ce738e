//! What `dryrun mark` is given, and the files that it writes.

use crate::class::downloads::submissions::Submission;
use crate::class::uploads::feedback;
use crate::error::{Error, Result};
use crate::files;
use crate::guard::{self, Holds, Ledger, Output};
use crate::model::Shard;
use crate::report::gradebook::feedback_name;
use crate::report::{Outputs, kinds};
use crate::suite::Assignment;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Request {
    /// The suite
    pub suite: String,
    /// A download from Moodle, Canvas, Blackboard, Brightspace or Sakai, or a folder with one for each student
    #[arg(value_name = "FOLDER_OR_ZIP")]
    pub download: PathBuf,
    /// The table of marks to write
    #[arg(long, value_name = "FILE")]
    pub csv: PathBuf,
    /// A CSV of other marks, extensions and lateness, to be joined into a total
    #[arg(long, value_name = "FILE")]
    pub roster: Option<PathBuf>,
    /// Moodle's grading worksheet or Canvas's gradebook, as downloaded
    #[arg(long, value_name = "FILE")]
    pub gradebook: Option<PathBuf>,
    /// Write that sheet with its grades filled in
    #[arg(long, value_name = "FILE", requires = "gradebook")]
    pub upload: Option<PathBuf>,
    /// The column to fill, whole or by its start [default: the only one for grades]
    #[arg(long, value_name = "NAME", requires = "upload")]
    pub column: Option<String>,
    /// Where each student's feedback goes; a .zip is for Moodle [default: marks-feedback, for marks.csv]
    #[arg(long, value_name = "DIR_OR_ZIP")]
    pub feedback: Option<PathBuf>,
    /// Write the source files that were marked, in a folder for each student
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub sources: Option<PathBuf>,
    /// Write one self-contained web page about the class
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write the results as JSON, which `report` can merge
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Fail C and C++ on memory errors and undefined behaviour
    #[arg(long)]
    pub sanitize: bool,
    /// Mark one part of the class, such as 2/8
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    pub shard: Shard,
}

impl Request {
    pub fn feedback_path(&self) -> PathBuf {
        self.feedback.clone().unwrap_or_else(|| beside(&self.csv, "", "feedback"))
    }

    pub fn progress_path(&self) -> PathBuf {
        beside(&self.csv, ".", "progress")
    }

    /// All that it reads or writes but the download.
    pub fn own_files(&self) -> Vec<PathBuf> {
        let named =
            [&self.roster, &self.gradebook, &self.upload, &self.html, &self.json, &self.sources];
        let always = [self.csv.clone(), self.feedback_path(), self.progress_path()];
        named.into_iter().flatten().cloned().chain(always).collect()
    }

    pub fn reports(&self) -> Outputs {
        let (html, json) = (self.html.clone(), self.json.clone());
        Outputs { csv: Some(self.csv.clone()), html, json, ..Outputs::default() }
    }

    /// Refuses, before anything is marked, any output that would take the place of something else.
    /// Gives the paths of those that staff may go on to edit.
    pub fn check_outputs(
        &self,
        assignment: &Assignment,
        submissions: &[Submission],
    ) -> Result<Vec<PathBuf>> {
        let (feedback, reports) = (self.feedback_path(), self.reports());
        let (mut outputs, mut texts) = (reports.of_class(), Vec::new());
        if feedback::is_zip(&feedback) || feedback.is_file() {
            outputs.push(Output { flag: "--feedback", path: &feedback, holds: feedback::ZIP });
        } else {
            texts.extend(submissions.iter().map(|one| feedback.join(feedback_name(&one.name))));
        }
        // What it may hold is known only once the gradebook has been read.
        outputs.extend(self.upload.iter().map(|path| Output {
            flag: "--upload",
            path,
            holds: Holds::Own,
        }));
        outputs.extend(texts.iter().map(|path| Output {
            flag: "--feedback",
            path,
            holds: kinds::FEEDBACK,
        }));
        let inputs = [
            ("the download", Some(&*self.download)),
            ("the roster", self.roster.as_deref()),
            ("--gradebook", self.gradebook.as_deref()),
        ];
        let inputs =
            Vec::from_iter(inputs.into_iter().filter_map(|(name, path)| Some((name, path?))));
        guard::check_outputs(&outputs, &inputs, |path| assignment.is_made_from(path))?;
        if let Some(folder) = self.sources.as_ref().filter(|folder| {
            folder.canonicalize().is_ok_and(|real| {
                self.download.canonicalize().is_ok_and(|download| download.starts_with(real))
            })
        }) {
            return Err(Error::Guarded(format!(
                "--sources would write among the submissions, in {}; give it a folder of its own",
                files::shown(folder)
            )));
        }
        let folders = submissions.iter().flat_map(|one| &one.pieces);
        let folders = HashSet::<&Path>::from_iter(folders.filter_map(|piece| piece.entry.path()));
        let in_sources = self.sources.as_ref().map(|folder| folder.join("student"));
        let written = outputs.iter().map(|output| (output.flag, output.path));
        for (flag, path) in written.chain(in_sources.as_deref().map(|path| ("--sources", path))) {
            let above = path
                .ancestors()
                .skip(1)
                .find_map(|one| Path::new(".").join(one).canonicalize().ok());
            if above.is_some_and(|above| above.ancestors().any(|one| folders.contains(one))) {
                return Err(Error::Guarded(format!(
                    "{flag} would write {} inside a submission; give it another place",
                    files::shown(path)
                )));
            }
        }
        let is_edited = |output: &&Output<'_>| ["--csv", "--feedback"].contains(&output.flag);
        Ok(outputs.iter().filter(is_edited).map(|output| output.path.into()).collect())
    }
}

/// Staff fill in blanks and add to feedback, and marking or merging again must not undo that.
pub fn ledger_for(csv: &Path) -> Ledger {
    let advice =
        ". To change a mark or add a comment for good, use `override` and `feedback` in a --roster";
    Ledger::open(beside(csv, ".", "progress").join("written"), &csv.with_file_name(""), advice)
}

fn beside(csv: &Path, before: &str, after: &str) -> PathBuf {
    let stem = csv.file_stem().unwrap_or_default().to_string_lossy();
    csv.with_file_name(format!("{before}{stem}-{after}"))
}
