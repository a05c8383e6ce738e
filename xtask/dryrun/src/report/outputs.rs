//! The files that a command was asked to write its results to.

use super::{gradebook, gradescope, html, json, junit, kinds, markdown};
use crate::error::Result;
use crate::guard::{self, Holds, Output};
use crate::results::{Class, ResultOf, Run};
use std::path::PathBuf;

#[derive(Default, Clone, clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct Outputs {
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write Markdown
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Write one self-contained web page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write Gradescope's results.json, even if the run fails
    #[arg(long, value_name = "FILE")]
    pub gradescope: Option<PathBuf>,
    /// Only a class has one.
    #[arg(skip)]
    pub csv: Option<PathBuf>,
}

impl Outputs {
    pub fn of_run(&self) -> Vec<Output<'_>> {
        given([
            ("--json", &self.json, kinds::RUN_JSON),
            ("--junit", &self.junit, kinds::JUNIT),
            ("--markdown", &self.markdown, kinds::MARKDOWN),
            ("--html", &self.html, kinds::RUN_HTML),
            ("--gradescope", &self.gradescope, kinds::GRADESCOPE),
        ])
    }

    pub fn of_class(&self) -> Vec<Output<'_>> {
        given([
            ("--csv", &self.csv, kinds::MARKS),
            ("--html", &self.html, kinds::CLASS_HTML),
            ("--json", &self.json, kinds::CLASS_JSON),
        ])
    }

    /// If a run cannot be made, an earlier one's report must not be taken for it.
    pub fn remove_stale(&self) -> Result<()> {
        for Output { path, holds, .. } in self.of_run() {
            if Some(path) == self.gradescope.as_deref() {
                gradescope::write_unfinished(path)?;
            } else if path.symlink_metadata().is_ok_and(|found| found.is_file()) {
                guard::remove(path, holds)?;
            }
        }
        Ok(())
    }

    pub fn write_run(&self, run: &Run) -> Result<()> {
        let write = |path: &Option<PathBuf>, holds, render: fn(&Run) -> String| {
            path.iter().try_for_each(|path| guard::write(path, holds, render(run)))
        };
        self.json.iter().try_for_each(|path| json::write_run(path, run))?;
        write(&self.junit, kinds::JUNIT, junit::render)?;
        write(&self.markdown, kinds::MARKDOWN, |run| markdown::render(run, markdown::MOST_BYTES))?;
        write(&self.html, kinds::RUN_HTML, html::render_run)?;
        write(&self.gradescope, kinds::GRADESCOPE, gradescope::render)
    }

    pub fn write_class(&self, class: &Class, result_of: ResultOf<'_>) -> Result<()> {
        self.csv.iter().try_for_each(|path| gradebook::write_csv(path, class))?;
        self.html.iter().try_for_each(|path| html::write_class(path, class, result_of))?;
        self.json.iter().try_for_each(|path| json::write_class(path, class, result_of))
    }
}

fn given<'a, const N: usize>(
    all: [(&'a str, &'a Option<PathBuf>, Holds<'a>); N],
) -> Vec<Output<'a>> {
    all.into_iter()
        .filter_map(|(flag, path, holds)| Some(Output { flag, path: path.as_ref()?, holds }))
        .collect()
}
