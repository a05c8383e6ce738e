//! A submission's files that are not code: which lie beside the program, and which go in a test's
//! working folder. Only those that the suite declares go there.

use super::kinds;
use super::listed::List;
use super::names::{self, file_name, folder, is_work};
use super::overlay::Overlay;
use super::sources::{Sources, settle};
use crate::error::Result;
use crate::files::MIB;
use crate::model::{BuildFault, Language, Recipe};
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;

const QUOTES: [char; 3] = ['"', '\'', '`'];
const LONGEST_PATH: usize = 200;
/// How many files that a script does not name are put beside it, and how large they may be together.
const MOST_UNNAMED: (usize, u64) = (100, 4 * MIB);

pub fn gather(overlay: &Overlay, sources: &mut Sources) -> Result<()> {
    let Overlay { ref tree, recipe, home, .. } = *overlay;
    let start = sources.start.clone();
    let is_source = |name: &str| is_work(name) || name == start || is_like_a_script(name, recipe);
    let texts = sources.files.iter().filter(|(name, _)| is_source(name));
    let text = String::from_iter(texts.map(|(_, text)| String::from_utf8_lossy(text)));
    let quoted = Quoted::in_source(&text);
    let others = Vec::from_iter(tree.names().filter(|name| !is_source(name)));
    let mut named = quoted.files(overlay);
    named.retain(|name| !is_source(name));

    let (files, data) = (List::new(&recipe.files), List::of_data(recipe));
    let is_listed = |name: &str| {
        let is_in_files =
            files.matches(name) && !is_source(name) && !overlay.provided.contains(name);
        // A checker is the suite's own, and so is what it names.
        is_in_files || (recipe.is_judge && named.contains(name))
    };
    let mut wanted = Vec::from_iter(tree.names().chain(named.iter().map(String::as_str)));
    // Of two files that would get one name, the one nearer to the program wins.
    wanted.sort_by_key(|name| Reverse(name.len() - nearest_name(name, home).len()));
    for name in wanted {
        let as_data = names_from_above(name, home).filter(|own| data.matches(own));
        let declared = as_data.last().or(is_listed(name).then(|| nearest_name(name, home)));
        let is_folder = || tree.path(name).is_some_and(|path| path.is_dir());
        if (declared.is_some() || named.contains(name))
            && !is_folder()
            && overlay.bring_if_fit(name, sources)?
        {
            sources.resources.entry(nearest_name(name, home).into()).or_insert(name.into());
            if let Some(own) = declared {
                sources.data.entry(own.into()).or_insert(name.into());
            }
        }
    }
    // A program may count on a folder to write in, which holds no file to bring it along.
    let is_empty = |folder: &&String| {
        let mut after = tree.files.range::<String, _>(*folder..);
        after.next().is_none_or(|(name, _)| !name.starts_with(*folder))
    };
    for folder in tree.folders.iter().filter(is_empty).map(|name| nearest_name(name, home)) {
        if data.matches(folder) {
            sources.data.insert(folder.into(), folder.into());
        } else if recipe.data.is_none() && !recipe.is_handed_out {
            sources.undeclared.insert(folder.trim_end_matches('/').into(), false);
        }
    }
    if recipe.is_handed_out {
        return Ok(());
    }
    for name in others.iter().copied().chain(named.iter().map(String::as_str)) {
        let is_quoted = recipe.data.is_none()
            && named.contains(name)
            && !tree.path(name).is_some_and(|path| kinds::is_binary(&path));
        let nearest = nearest_name(name, home);
        let is_missed = is_quoted && !sources.data.contains_key(nearest);
        for own in names_from_above(name, home).filter(|own| !sources.data.contains_key(*own)) {
            sources.undeclared.insert(own.into(), is_missed && own == nearest);
        }
    }
    note_litter(overlay, &quoted, sources);
    if matches!(Language::of(&start), Some(Language::Python | Language::JavaScript)) {
        bring_unnamed(overlay, others, sources)?;
    }
    Ok(())
}

/// What a program's source has in quotes.
struct Quoted<'a> {
    texts: HashSet<&'a str>,
    /// Of those texts, taken as paths.
    parts: HashSet<&'a str>,
}

impl<'a> Quoted<'a> {
    fn in_source(source: &'a str) -> Self {
        let texts = HashSet::from_iter(source.split(QUOTES).filter(|one| one.len() < LONGEST_PATH));
        let parts = texts.iter().flat_map(|one: &&str| one.split(['/', '\\', '{', '}'])).collect();
        Self { texts, parts }
    }

    /// Those that are named, by themselves or by their folder.
    fn files(&self, overlay: &Overlay) -> BTreeSet<String> {
        let Overlay { ref tree, recipe, home, .. } = *overlay;
        let is_named = |name: &&str| {
            let own = nearest_name(name, home);
            let (has_name, mut folders) =
                (self.parts.contains(file_name(own)), folder(own).split_terminator('/'));
            if recipe.is_handed_out {
                return has_name && folders.all(|one| self.parts.contains(one));
            }
            has_name || folders.next_back().is_some_and(|one| self.parts.contains(one))
        };
        // Only the files right beside a lone source are listed.
        let paths = self.texts.iter().filter(|one| one.contains('/') && !one.contains('\n'));
        let unlisted = paths
            .filter_map(|path| names::join(home, path))
            .filter(|name| tree.path(name).is_some());
        tree.names().filter(is_named).map(String::from).chain(unlisted).collect()
    }
}

/// A script may look beside itself for a name that it puts together at run time.
fn bring_unnamed(overlay: &Overlay, mut others: Vec<&str>, sources: &mut Sources) -> Result<()> {
    others.retain(|name| !names::is_archive(name) && !sources.files.contains_key(*name));
    others.sort_by_key(|name| (!name.starts_with(overlay.home), names::depth(name)));
    let (most, mut room) = MOST_UNNAMED;
    for name in others.into_iter().take(most) {
        let path = overlay.tree.path(name).filter(|path| !kinds::is_binary(path));
        let size = path.and_then(|path| path.metadata().ok()).map(|found| found.len());
        let Some(left) = size.and_then(|size| room.checked_sub(size)) else { continue };
        if settle(overlay.bring(name, sources))?.is_ok() {
            sources.guessed.insert(name.into());
            room = left;
        }
    }
    Ok(())
}

/// Notes what the program names and was submitted, but is of a kind that is never given to one.
fn note_litter(overlay: &Overlay, quoted: &Quoted<'_>, sources: &mut Sources) {
    let is_node = Language::of(&sources.start) == Some(Language::JavaScript);
    let is_wanted =
        |name: &&String| quoted.parts.contains(&***name) || is_node && *name == "node_modules";
    let why = "dot files, backups and what tools make are never handed to a program; rename it, or do without it";
    for name in overlay.tree.litter.iter().filter(is_wanted) {
        sources.left_out.push(BuildFault::Unreadable { file: name.clone(), why: why.into() });
    }
}

/// In a language that only the suite's `run` knows.
fn is_like_a_script(name: &str, recipe: &Recipe) -> bool {
    let script = recipe.run.iter().find_map(|word| Path::new(word).extension());
    script.is_some() && script == Path::new(name).extension()
}

/// The file's name from each folder that holds both it and `home`, the topmost first.
fn names_from_above<'a>(name: &'a str, home: &'a str) -> impl Iterator<Item = &'a str> {
    let ends = [0].into_iter().chain(home.match_indices('/').map(|(at, _)| at + 1));
    ends.filter_map(|end| name.strip_prefix(&home[..end]))
}

fn nearest_name<'a>(name: &'a str, home: &'a str) -> &'a str {
    names_from_above(name, home).last().unwrap_or(name)
}
