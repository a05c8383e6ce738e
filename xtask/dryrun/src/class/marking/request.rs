//! What `dryrun mark` is given, and where its files go.

use crate::class::uploads::feedback;
use crate::guard::Ledger;
use crate::model::Shard;
use crate::report::Outputs;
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

    /// `None` if the feedback goes in a zip.
    pub fn feedback_folder(&self) -> Option<PathBuf> {
        Some(self.feedback_path()).filter(|path| !feedback::is_zip(path))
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
