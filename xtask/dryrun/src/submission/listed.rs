//! The files of a submission that the suite lists in `files` or `data`.

use super::names::{depth, file_name, is_named};
use super::tree::Tree;
use crate::files;
use crate::model::{BuildFault, Recipe};
use globset::{GlobBuilder, GlobMatcher};
use std::collections::BTreeSet;

/// Each try reads every name, so a tree of very many folders has only its nearest tried.
const MOST_FOLDERS_TRIED: usize = 200;

/// A glob without a `/` matches at any depth, and a plain name must be there.
pub struct List<'a> {
    globs: Vec<GlobMatcher>,
    names: Vec<&'a str>,
}

impl<'a> List<'a> {
    pub fn new(patterns: &'a [String]) -> Self {
        let is_glob = |pattern: &&str| pattern.contains(['*', '?', '[', '{']);
        let (globs, names): (Vec<_>, _) = patterns.iter().map(String::as_str).partition(is_glob);
        // Loading the suite has checked them.
        let globs =
            globs.iter().flat_map(|glob| GlobBuilder::new(glob).literal_separator(true).build());
        Self { globs: globs.map(|glob| glob.compile_matcher()).collect(), names }
    }

    pub fn of_data(recipe: &'a Recipe) -> Self {
        Self::new(recipe.data.as_deref().unwrap_or_default())
    }

    pub fn matches(&self, name: &str) -> bool {
        let is_match = |glob: &GlobMatcher| {
            glob.is_match(if glob.glob().glob().contains('/') { name } else { file_name(name) })
        };
        self.names.iter().any(|listed| is_or_holds(listed, name)) || self.globs.iter().any(is_match)
    }
}

/// If the suite has `files`, drops all that neither it nor `data` lists.
pub fn drop_unlisted(tree: &mut Tree, recipe: &Recipe) {
    if !recipe.files.is_empty() {
        let (files, data) = (List::new(&recipe.files), List::of_data(recipe));
        tree.retain(|name| {
            files.matches(name) || data.matches(name) || data.matches(file_name(name))
        });
    }
}

/// The tree from the nearest folder that holds the suite's `files`, and with nothing unlisted in it.
pub fn listed_part(tree: &Tree, recipe: &Recipe) -> Result<Tree, BuildFault> {
    let Some(first) = recipe.files.first() else { return Ok(tree.clone()) };
    let list = List::new(&recipe.files);
    let is_provided = |name: &str| recipe.provided.iter().any(|path| files::name(path) == name);
    let lacks = |folder: &str| {
        let inside = || tree.names().filter_map(|name| name.strip_prefix(folder));
        let mut missing = list.names.clone();
        missing.retain(|one| !is_provided(one) && !inside().any(|name| is_or_holds(one, name)));
        if missing.is_empty() && !inside().any(|name| list.matches(name)) {
            missing.push(first);
        }
        missing
    };
    let above =
        tree.names().flat_map(|name| name.match_indices('/').map(move |(at, _)| &name[..=at]));
    let folders = BTreeSet::from_iter(above.chain([""]).map(|folder| (depth(folder), folder)));
    let tried = folders.into_iter().take(MOST_FOLDERS_TRIED).map(|(_, one)| (lacks(one), one));
    let (missing, folder) = tried.min_by_key(|(missing, _)| missing.len()).unwrap_or_default();
    if !missing.is_empty() {
        let found = tree.names().map(String::from).collect();
        return Err(BuildFault::Missing { wanted: missing.join(", "), found });
    }
    let mut kept = tree.within(folder);
    drop_unlisted(&mut kept, recipe);
    for name in &list.names {
        if !kept.files.contains_key(*name) {
            kept.mend_name(name);
        }
    }
    Ok(kept)
}

/// A plain name may also be a folder's.
fn is_or_holds(listed: &str, name: &str) -> bool {
    let below = name.strip_prefix(listed.trim_end_matches('/'));
    is_named(name, listed) || below.is_some_and(|rest| rest.starts_with('/'))
}
