//! The files that a command was asked to write its results to.

use super::{gradebook, gradescope, html, json, junit, markdown};
use crate::error::Result;
use crate::files;
use crate::results::{Class, ResultOf, Run};
use std::path::Path;

#[derive(Default)]
pub struct Outputs<'a> {
    pub json: Option<&'a Path>,
    pub junit: Option<&'a Path>,
    pub markdown: Option<&'a Path>,
    pub html: Option<&'a Path>,
    pub gradescope: Option<&'a Path>,
    pub csv: Option<&'a Path>,
}

impl Outputs<'_> {
    pub fn any(&self) -> bool {
        self.replaced_by_a_run().chain(self.gradescope).next().is_some()
    }

    /// If a run cannot be made, an earlier one's report must not be taken for it.
    pub fn remove_stale(&self) -> Result<()> {
        self.replaced_by_a_run()
            .filter(|path| path.symlink_metadata().is_ok_and(|found| found.is_file()))
            .try_for_each(files::remove_if_present)
    }

    pub fn write_run(&self, run: &Run) -> Result<()> {
        type Render = fn(&Run) -> String;
        let formats: [(_, Render); 4] = [
            (self.junit, junit::render),
            (self.markdown, |run| markdown::render(run, markdown::MOST_BYTES)),
            (self.html, html::render_run),
            (self.gradescope, gradescope::render),
        ];
        self.json.map(|path| json::write_run(path, run)).transpose()?;
        for (path, render) in formats {
            path.map(|path| files::write(path, render(run))).transpose()?;
        }
        Ok(())
    }

    pub fn write_class(&self, class: &Class, result_of: ResultOf<'_>) -> Result<()> {
        self.csv.map(|path| gradebook::write_csv(path, class)).transpose()?;
        self.html.map(|path| html::write_class(path, class, result_of)).transpose()?;
        self.json.map(|path| json::write_class(path, class, result_of)).transpose().map(drop)
    }

    fn replaced_by_a_run(&self) -> impl Iterator<Item = &Path> {
        [self.json, self.junit, self.markdown, self.html].into_iter().flatten()
    }
}
