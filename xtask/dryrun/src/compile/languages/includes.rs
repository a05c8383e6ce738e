//! The headers that a C or C++ program brings along.

use super::preprocessor;
use crate::model::{Language, Recipe};
use crate::submission::Overlay;
use crate::submission::names::{self, file_name, folder};
use crate::submission::sources::{self, Gathered, Sources, is_header};
use std::path::PathBuf;

/// Keeps the suite's sources from clashing with the user's.
pub const SUITE_FOLDER: &str = ".dryrun-suite/";

pub fn is_c_text(name: &str) -> bool {
    is_header(name) || Language::of(name).is_some_and(Language::is_c)
}

/// Follows `#include` lines, so that a lone file brings its headers and nothing else of its folder.
pub struct Includer<'a> {
    pub overlay: &'a Overlay,
    pub recipe: &'a Recipe,
    /// The folder of the program's own file.
    pub home: &'a str,
}

impl Includer<'_> {
    /// Returns all that was included.
    pub fn bring_all(
        &self,
        mut pending: Vec<String>,
        sources: &mut Sources,
    ) -> Gathered<Vec<String>> {
        let flags = self.recipe.flags.iter().enumerate().filter_map(|(at, flag)| {
            match flag.strip_prefix("-I")? {
                "" => self.recipe.flags.get(at + 1).map(String::as_str),
                searched => Some(searched),
            }
        });
        let searched: Vec<String> = flags
            .filter_map(|searched| names::join("", searched))
            .map(|searched| searched + "/")
            .collect();
        let mut included = Vec::new();
        while let Some(file) = pending.pop() {
            for wanted in preprocessor::includes(&sources.files[&file])
                .iter()
                .filter(|wanted| is_c_text(wanted))
            {
                let folders = [folder(&file)]
                    .into_iter()
                    .chain(searched.iter().map(|folder| folder.trim_start_matches('/')));
                for name in folders.filter_map(|folder| names::join(folder, wanted)) {
                    if !sources.files.contains_key(&name) {
                        let Some((path, is_staff)) = self.find(&name) else { continue };
                        sources.add(&name, sources::read(&name, &path)?, is_staff)?;
                        pending.push(name.clone());
                    }
                    included.push(name);
                    break;
                }
            }
        }
        Ok(included)
    }

    /// A header beside the suite's sources wins over the student's copy of it, and those sources may
    /// in turn include the student's. Also says whether the file is staff's.
    fn find(&self, name: &str) -> Option<(PathBuf, bool)> {
        let from_home = name.strip_prefix(SUITE_FOLDER).or(name.strip_prefix(self.home));
        let own = from_home.map_or(name.into(), |rest| format!("{}{rest}", self.home));
        let is_reference = |path: &PathBuf| {
            self.recipe.reference.as_ref().is_some_and(|reference| path.starts_with(reference))
        };
        let beside = from_home.filter(|name| is_header(name)).into_iter().flat_map(|rest| {
            self.recipe.sources.iter().map(move |source| source.with_file_name(rest))
        });
        let staff = beside
            .filter(|_| !self.overlay.provided.contains(&own))
            .find(|path| path.is_file() && !is_reference(path));
        let tree = &self.overlay.tree;
        let misnamed = || {
            tree.names().find(|other| {
                folder(other) == folder(&own) && names::is_named(file_name(other), file_name(&own))
            })
        };
        // Projects keep their headers in include/, beside src/ or in place of it.
        let included = || {
            let places = ["include", "../include"]
                .map(|place| format!("{place}/{}", from_home.unwrap_or(name)));
            places.iter().find_map(|place| tree.path(&names::join(self.home, place)?))
        };
        let students = || {
            tree.path(&own)
                .or_else(|| tree.path(misnamed()?))
                .or_else(included)
                .map(|path| (path, self.overlay.provided.contains(&own)))
        };
        staff.map(|path| (path, true)).or_else(students)
    }
}
