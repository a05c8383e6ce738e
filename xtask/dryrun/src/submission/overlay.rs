//! A submission's tree with the suite's own files laid over it.

use super::names::{self, file_name, is_named};
use super::sources::{self, Gathered, Origin, Sources, is_makefile, settle};
use super::tree::Tree;
use crate::error::{AtPath, Result};
use crate::files;
use crate::model::{BuildFault, Language, Recipe};
use globset::{GlobBuilder, GlobMatcher};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub struct Overlay {
    pub tree: Tree,
    /// The names that `provided` brought.
    pub provided: BTreeSet<String>,
}

impl Overlay {
    /// Puts the provided files in `folder`, and over any file of the same name elsewhere.
    pub fn new(mut tree: Tree, recipe: &Recipe, folder: &str) -> Result<Self> {
        let mut provided = BTreeSet::new();
        for (name, path) in provided_files(recipe)? {
            // make prefers GNUmakefile and makefile to Makefile.
            let is_rival = |other: &str| {
                is_named(file_name(other), &name)
                    || (is_makefile(&name) && is_makefile(other) && names::folder(other) == folder)
            };
            let rivals: Vec<String> =
                tree.names().filter(|other| is_rival(other)).map(String::from).collect();
            for rival in rivals {
                tree.files.remove(&rival);
                if names::folder(&rival) != folder && sources::is_header(&name) {
                    tree.files.insert(format!("{}{name}", names::folder(&rival)), Ok(path.clone()));
                }
            }
            tree.files.insert(format!("{folder}{name}"), Ok(path));
            provided.insert(format!("{folder}{name}"));
        }
        Ok(Self { tree, provided })
    }

    pub fn read(&self, name: &str) -> Gathered<Vec<u8>> {
        sources::read(name, &self.tree.file(name)?)
    }

    pub fn origin(&self, name: &str) -> Gathered<Origin> {
        Ok(Origin { path: self.tree.file(name)?, is_staff: self.provided.contains(name) })
    }

    /// For a file that may well not be needed, and so may be unfit.
    pub fn read_if_fit(&self, name: &str) -> Result<Option<Vec<u8>>> {
        match self.read(name) {
            Ok(contents) => Ok(Some(contents)),
            Err(sources::Obstacle::Fault(_)) => Ok(None),
            Err(sources::Obstacle::Trouble(error)) => Err(error),
        }
    }

    pub fn bring(&self, name: &str, sources: &mut Sources) -> Gathered<()> {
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
    let is_c = Language::of(&files::name(&reference)).is_some_and(Language::is_c);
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

/// A suite's `files` or `data`. A glob without a `/` matches at any depth, and a plain name must be there.
pub struct Allowed<'a> {
    globs: Vec<(GlobMatcher, bool)>,
    required: Vec<&'a str>,
    patterns: &'a [String],
}

impl<'a> Allowed<'a> {
    pub fn new(patterns: &'a [String]) -> Self {
        let (globs, required): (Vec<&str>, Vec<&str>) = patterns
            .iter()
            .map(String::as_str)
            .partition(|pattern| pattern.contains(['*', '?', '[', '{']));
        // Loading the suite has checked them.
        let compiled = |pattern: &str| {
            Some((
                GlobBuilder::new(pattern).literal_separator(true).build().ok()?.compile_matcher(),
                pattern.contains('/'),
            ))
        };
        Self { globs: globs.into_iter().filter_map(compiled).collect(), required, patterns }
    }

    pub fn matches(&self, name: &str) -> bool {
        self.patterns.is_empty()
            || self.required.iter().any(|required| is_or_holds(required, name))
            || self.globs.iter().any(|(glob, has_folder)| {
                glob.is_match(if *has_folder { name } else { file_name(name) })
            })
    }

    /// The tree from the nearest folder that holds what is asked for, and with nothing else in it.
    /// `is_excused` names what need not be there.
    pub fn apply(
        &self,
        tree: &Tree,
        is_excused: impl Fn(&str) -> bool,
        is_also_kept: impl Fn(&str) -> bool,
    ) -> std::result::Result<Tree, BuildFault> {
        if self.patterns.is_empty() {
            return Ok(tree.clone());
        }
        let required = || self.required.iter().filter(|name| !is_excused(name));
        let lacks = |folder: &str| -> Vec<&str> {
            let inside = || tree.names().filter_map(|name| name.strip_prefix(folder));
            let missing =
                required().filter(|required| !inside().any(|name| is_or_holds(required, name)));
            let mut missing: Vec<&str> = missing.copied().collect();
            if missing.is_empty() && !inside().any(|name| self.matches(name)) {
                missing.push(&self.patterns[0]);
            }
            missing
        };
        let above =
            tree.names().flat_map(|name| name.match_indices('/').map(move |(at, _)| &name[..=at]));
        let folders: BTreeSet<(usize, &str)> =
            above.chain([""]).map(|folder| (folder.matches('/').count(), folder)).collect();
        // Each try reads every name, so a tree of very many folders has only its nearest tried.
        let tried = folders.into_iter().take(200).map(|(_, folder)| (lacks(folder), folder));
        let (missing, folder) = tried.min_by_key(|(missing, _)| missing.len()).unwrap_or_default();
        if !missing.is_empty() {
            return Err(BuildFault::Missing {
                wanted: missing.join(", "),
                found: tree.names().map(String::from).collect(),
            });
        }
        let mut kept = tree.within(folder);
        kept.retain(|name| self.matches(name) || is_also_kept(name));
        for required in &self.required {
            if !kept.files.contains_key(*required)
                && let Some(found) =
                    { kept.names().find(|name| is_named(name, required)).map(String::from) }
            {
                kept.rename(&found, required);
            }
        }
        Ok(kept)
    }
}

/// A plain name may also be a folder's.
fn is_or_holds(required: &str, name: &str) -> bool {
    is_named(name, required)
        || name
            .strip_prefix(required.trim_end_matches('/'))
            .is_some_and(|rest| rest.starts_with('/'))
}
