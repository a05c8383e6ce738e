//! The loose files of a flat export, which renames any that is sent again.

use super::locate::Locator;
use super::names::{self, earlier_names, is_archive, is_litter, is_work};
use super::program::Program;
use super::sources::OrObstacle;
use super::tree::{self, Tree};
use super::{choose, packed};
use crate::files;
use crate::model::{BuildFault, Language, Recipe, Remark};
use bstr::ByteSlice;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Debug, Clone)]
pub struct Loose {
    /// As the student gave it, or as the export changed it.
    pub name: String,
    pub path: PathBuf,
    /// Higher for a later upload, where the export tells.
    pub order: Option<u64>,
}

/// The program in the tree, once the latest copy of each loose file is in it under its first name.
pub fn program(locator: &Locator<'_>, mut tree: Tree, loose: &[Loose]) -> OrObstacle<Program> {
    let mut add = |name: &String, file: &Loose| {
        let fault = file.path.is_symlink().then(|| tree::fault_of_link(&file.path, name));
        tree.files.insert(name.clone(), fault.map_or(Ok(file.path.clone()), Err));
    };
    let (known, mut remarks, mut unclear) = (known_names(locator.recipe), Vec::new(), Vec::new());
    let is_known = |name: &String| known.iter().any(|one| one.eq_ignore_ascii_case(name));
    for mut copies in by_first_name(loose, is_known).into_values() {
        copies.sort_by_key(|(_, file)| file.order);
        let [earlier @ .., (first, latest)] = &copies[..] else { continue };
        let is_original = |one: &Loose| {
            copies.iter().all(|(_, other)| earlier_names(&other.name).any(|name| name == one.name))
        };
        // part-1.c and part-2.c may well be two files, unless something says that they are not.
        let are_copies = is_known(first)
            || is_archive(first)
            || copies.iter().any(|(first, file)| *first == file.name || is_original(file));
        if earlier.is_empty() {
            add(first, latest);
        } else if are_copies && earlier.iter().all(|(_, file)| file.order < latest.order) {
            add(first, latest);
            remarks.push(Remark::Latest { file: latest.name.clone(), attempts: copies.len() });
        } else {
            copies.iter().for_each(|(_, file)| add(&file.name, file));
            unclear.extend(copies.into_iter().filter(|(first, file)| *first != file.name));
        }
    }
    let mut program = packed::program(locator, &tree)?;
    // An import takes the file of the first name, and would pass over a later copy in silence.
    let is_module = |name: &String| {
        let is_used = program
            .sources()
            .is_some_and(|all| all.files.contains_key(name) && !all.staff.contains(name));
        is_used && Language::of(name).is_some_and(|language| !language.is_c())
    };
    if let Some((first, file)) = unclear.into_iter().find(|(first, _)| is_module(first)) {
        return Err(BuildFault::SeveralCandidates(vec![first, file.name.clone()]).into());
    }
    program.remarks.splice(..0, remarks);
    program.remarks.extend(unused_later(loose, &program, locator.recipe));
    Ok(program)
}

/// The names of files that the suite looks for.
fn known_names(recipe: &Recipe) -> Vec<String> {
    let mut known = choose::file_names(recipe, &Language::ALL);
    known.extend(choose::with_endings("main", &Language::ALL));
    let words = recipe.files.iter().chain(&recipe.command).chain(&recipe.run);
    known.extend(words.map(|word| names::file_name(word)).chain(["main"]).map(String::from));
    known
}

/// Groups the files that may be copies of one, each with the name that it seems to have had at first.
fn by_first_name(
    loose: &[Loose],
    is_known: impl Fn(&String) -> bool,
) -> BTreeMap<String, Vec<(String, &Loose)>> {
    let before_endings = |name: &str| name.split('.').next().unwrap_or_default().to_owned();
    let is_packed = |stem: &str| {
        let mut archives = loose.iter().filter(|file| is_archive(&file.name));
        archives.any(|file| before_endings(&names::original(&file.name)).eq_ignore_ascii_case(stem))
    };
    let texts = loose.iter().filter(|file| is_work(&file.name) && !file.path.is_symlink());
    let texts = Vec::from_iter(
        texts.map(|file| (&file.name, files::read(&file.path, files::MIB).unwrap_or_default())),
    );
    let mut groups: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for file in loose.iter().filter(|file| !is_litter(&file.name)) {
        let is_mentioned = |name: &String| {
            let start = format!("{}.", names::stem(name));
            texts.iter().any(|(other, text)| **other != file.name && text.contains_str(&start))
        };
        // The suite's own hw-1.c is no copy of a hw.c, and nor is a base-10.h that is included.
        let first = earlier_names(&file.name).find(&is_known);
        let first = first.or_else(|| earlier_names(&file.name).find(is_mentioned));
        let first = first.unwrap_or_else(|| names::original(&file.name));
        // The same work may come again packed, or packed in another way.
        let stem = before_endings(&first);
        let is_whole_work = is_archive(&first)
            || (is_known(&first) && Language::of(&first).is_some() && is_packed(&stem));
        let key = if is_whole_work && file.order.is_some() { &stem } else { &first };
        groups.entry(key.to_lowercase()).or_default().push((first, file));
    }
    groups
}

/// A source or an archive that came after all that the program was made from may be meant to
/// replace it, or may be a test of the student's own.
fn unused_later(loose: &[Loose], program: &Program, recipe: &Recipe) -> Option<Remark> {
    let own = loose.iter().filter(|file| !names::is_of_another_part(&file.name, recipe));
    let last = own.filter(|file| is_archive(&file.name) || Language::of(&file.name).is_some());
    let last = last.filter(|file| file.order.is_some()).max_by_key(|file| file.order)?;
    let used = Vec::from_iter(program.sources()?.files.keys().chain(program.misnamed()));
    let is_used = |name: String| {
        used.iter()
            .any(|own| own.eq_ignore_ascii_case(&name) || own.starts_with(&format!("{name}/")))
    };
    let is_opened = is_archive(&last.name) && program.was_packed;
    (!is_opened && !earlier_names(&last.name).any(is_used))
        .then(|| Remark::LaterUnused { file: last.name.clone() })
}
