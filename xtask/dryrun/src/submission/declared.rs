//! The files of a submission that the suite's own `command` builds, or its `run` starts.

use super::listed::List;
use super::names::{self, file_name, folder, is_makefile, is_work};
use super::overlay::{Overlay, provided_files};
use super::sources::{OrObstacle, Sources, settle};
use super::tree::Tree;
use super::{data, kinds};
use crate::error::Result;
use crate::files;
use crate::model::{BuildFault, Language, Recipe};
use std::path::Path;

/// Whether a lone file stands for its folder. If not, it is a program of another kind, such as a
/// reference that is already built.
pub fn takes(file: &Path, recipe: &Recipe) -> bool {
    let name = files::name(file);
    let is_wanted = if recipe.files.is_empty() {
        is_in_words(&name, recipe) || kinds::shebang(file).is_none()
    } else {
        List::new(&recipe.files).matches(&name)
    };
    is_wanted && !kinds::is_binary(file)
}

pub fn gather(tree: &Tree, recipe: &Recipe) -> OrObstacle<Sources> {
    let mut own = tree.within(&top_folder(tree, recipe)?);
    for word in recipe.command.iter().chain(&recipe.run) {
        if word.contains('.') && own.path(word).is_none() {
            own.mend_name(word);
        }
    }
    let overlay = Overlay::new(own, recipe, "")?;
    let mut sources = bring_all(&overlay)?;
    if let Some(wanted) = missing(&sources, recipe) {
        let found = tree.names().map(String::from).collect();
        return Err(BuildFault::Missing { wanted: wanted.into(), found }.into());
    }
    data::gather(&overlay, &mut sources)?;
    let folders = overlay.tree.folders.iter().filter(|_| !recipe.command.is_empty());
    sources.files.extend(folders.map(|name| (name.clone(), Vec::new())));
    Ok(sources)
}

/// A file that the suite's first command needs, and that is not there.
fn missing<'a>(sources: &Sources, recipe: &'a Recipe) -> Option<&'a str> {
    let words = if recipe.command.is_empty() { &recipe.run } else { &recipe.command };
    let is_source = |word: &&String| {
        let is_script = recipe.command.is_empty() && word.contains('.') && !word.ends_with('.');
        !word.starts_with(['-', '/']) && (Language::of(word).is_some() || is_script)
    };
    let own_command = words.first().filter(|word| word.starts_with("./"));
    for word in own_command.into_iter().chain(words[1..].iter().filter(is_source)) {
        let wanted = word.trim_start_matches("./");
        if !sources.files.keys().any(|name| Path::new(name).starts_with(wanted)) {
            return Some(wanted);
        }
    }
    if *words == ["make"] && !sources.files.keys().any(|name| is_makefile(name)) {
        return Some("Makefile");
    }
    (sources.files.len() == sources.staff.len()).then_some(&recipe.program)
}

fn is_in_words(name: &str, recipe: &Recipe) -> bool {
    recipe.run.iter().chain(&recipe.command).any(|word| file_name(word) == file_name(name))
}

/// The sources come first, and then as many of the other files as there is room for.
fn bring_all(overlay: &Overlay) -> OrObstacle<Sources> {
    let (mut sources, mut extras) = (Sources::default(), Vec::new());
    let words = [&overlay.recipe.command[..], &overlay.recipe.run].concat().join(" ");
    for name in overlay.tree.names() {
        let (path, is_provided) = (overlay.tree.path(name), overlay.provided.contains(name));
        // A program left by the student's own build could pass for up to date.
        if !is_provided && path.as_deref().is_some_and(kinds::is_binary) {
            continue;
        }
        if path.is_some() && (is_provided || is_work(name) || words.contains(name)) {
            overlay.bring(name, &mut sources)?;
        } else {
            extras.push((path.and_then(|path| Some(path.metadata().ok()?.len())), name));
        }
    }
    let text = String::from_iter(sources.files.values().map(|text| String::from_utf8_lossy(text)));
    let is_named = |name: &str| is_work(name) || text.contains(file_name(name));
    extras.sort_by_cached_key(|&(size, name)| (!is_named(name), names::depth(name), size));
    for (_, name) in extras {
        if is_named(name) {
            overlay.bring_if_fit(name, &mut sources)?;
        } else if !sources.is_full() {
            let _ = settle(overlay.bring(name, &mut sources))?;
        }
    }
    Ok(sources)
}

/// Students wrap their work in folders of their own, which the suite's commands know nothing of.
fn top_folder(tree: &Tree, recipe: &Recipe) -> Result<String> {
    let mut known = [&recipe.command[..], &recipe.run, &recipe.files].concat().join(" ");
    for (_, path) in provided_files(recipe)?.iter().filter(|(name, _)| is_makefile(name)) {
        known += &String::from_utf8_lossy(&files::read(path, files::MAX_TEXT).unwrap_or_default());
    }
    let mut work = Vec::from_iter(tree.names());
    work.retain(|name| {
        is_makefile(name) || Language::of(name).is_some() || is_in_words(name, recipe)
    });
    if work.is_empty() {
        work.extend(tree.names());
    }
    let mut top = String::new();
    while let Some((next, _)) =
        work.first().and_then(|name| folder(name)[top.len()..].split_once('/'))
    {
        let deeper = format!("{top}{next}/");
        let mut words = known.split(|one: char| !one.is_alphanumeric() && !"_-.".contains(one));
        // A folder named like the program is how most people wrap it.
        let is_known = words.any(|word| word == next) && next != recipe.program;
        if (is_known && !work.iter().any(|name| is_makefile(name)))
            || !work.iter().all(|name| name.starts_with(&deeper))
        {
            break;
        }
        top = deeper;
    }
    Ok(top)
}
