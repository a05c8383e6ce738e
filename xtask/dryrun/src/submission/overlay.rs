//! A submission's tree with the suite's own files laid over it.

use super::names::{self, file_name, is_header, is_makefile, is_named};
use super::sources::{self, OrObstacle, Origin, Sources, settle};
use super::tree::Tree;
use crate::error::{AtPath, Result};
use crate::files;
use crate::model::Recipe;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub struct Overlay<'a> {
    pub tree: Tree,
    pub recipe: &'a Recipe,
    /// The folder of the file in which the program starts.
    pub home: &'a str,
    /// The names that `provided` brought.
    pub provided: BTreeSet<String>,
}

impl<'a> Overlay<'a> {
    /// Puts the provided files in `home`, and over any file of the same name elsewhere.
    pub fn new(mut tree: Tree, recipe: &'a Recipe, home: &'a str) -> Result<Self> {
        let mut provided = BTreeSet::new();
        for (name, path) in provided_files(recipe)? {
            // make prefers GNUmakefile and makefile to Makefile.
            let is_rival = |other: &str| {
                is_named(file_name(other), &name)
                    || (is_makefile(&name) && is_makefile(other) && names::folder(other) == home)
            };
            let rivals: Vec<String> =
                tree.names().filter(|other| is_rival(other)).map(String::from).collect();
            for rival in rivals {
                tree.files.remove(&rival);
                if names::folder(&rival) != home && is_header(&name) {
                    tree.files.insert(format!("{}{name}", names::folder(&rival)), Ok(path.clone()));
                }
            }
            tree.files.insert(format!("{home}{name}"), Ok(path));
            provided.insert(format!("{home}{name}"));
        }
        Ok(Self { tree, recipe, home, provided })
    }

    pub fn read(&self, name: &str) -> OrObstacle<Vec<u8>> {
        sources::read(name, &self.tree.file(name)?)
    }

    pub fn origin(&self, name: &str) -> OrObstacle<Origin> {
        Ok(Origin { path: self.tree.file(name)?, is_staff: self.provided.contains(name) })
    }

    /// For a file that may well not be needed, and so may be unfit.
    pub fn read_if_fit(&self, name: &str) -> Result<Option<Vec<u8>>> {
        Ok(settle(self.read(name))?.ok())
    }

    pub fn bring(&self, name: &str, sources: &mut Sources) -> OrObstacle<()> {
        if sources.files.contains_key(name) {
            return Ok(());
        }
        sources.add(name, self.read(name)?, self.origin(name)?)
    }

    /// For a file that the program may well do without. Says whether it was brought, and notes why not.
    pub fn bring_if_fit(&self, name: &str, sources: &mut Sources) -> Result<bool> {
        let Err(fault) = settle(self.bring(name, sources))? else { return Ok(true) };
        if !sources.left_out.contains(&fault) {
            sources.left_out.push(fault);
        }
        Ok(false)
    }
}

/// Whether a header below the folder of one of the suite's `sources` lies among the reference's files.
/// A program then gets it only if those sources list it or include it.
pub fn is_kept_back(recipe: &Recipe, source: &Path, header: &Path) -> bool {
    let Some(reference) = recipe.reference.as_deref().map(files::tidy) else { return false };
    let is_c = names::is_c(&files::name(&reference));
    let folder = if reference.is_dir() { reference.clone() } else { reference.with_file_name("") };
    (reference.is_dir() || is_c && reference.exists())
        && folder.starts_with(files::tidy(&source.with_file_name("")))
        && files::tidy(header).starts_with(folder)
}

/// By the names that they get. A folder stands for its whole tree.
pub fn provided_files(recipe: &Recipe) -> Result<BTreeMap<String, PathBuf>> {
    let mut found = BTreeMap::new();
    for top in &recipe.provided {
        for entry in walkdir::WalkDir::new(top).follow_links(true) {
            let entry = entry.at(top)?;
            if entry.file_type().is_file() {
                let below = entry.path().strip_prefix(top).unwrap_or(entry.path());
                let name: PathBuf =
                    PathBuf::from(files::name(top)).join(below).components().collect();
                found.insert(name.display().to_string(), entry.into_path());
            }
        }
    }
    Ok(found)
}
