//! The loose files of a flat export, which renames any that is sent again.

use super::archive::is_archive;
use super::choose;
use super::names::{self, is_dropping};
use super::tree::Tree;
use crate::model::{Language, Recipe, Remark};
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

/// Adds the latest copy of each file to the tree, under its first name.
pub fn lay_into(tree: &mut Tree, loose: &[Loose], recipe: &Recipe) -> Vec<Remark> {
    let mut known = choose::file_names(recipe, &Language::ALL);
    known.extend(choose::file_names(
        &Recipe { program: "main".into(), ..Recipe::default() },
        &Language::ALL,
    ));
    let words = recipe.files.iter().chain(&recipe.command).chain(&recipe.run);
    known.extend(words.map(|word| names::file_name(word).into()));
    let is_known = |name: &String| known.iter().any(|one| one.eq_ignore_ascii_case(name));

    let mut by_first_name: BTreeMap<String, Vec<(String, &Loose)>> = BTreeMap::new();
    for file in loose.iter().filter(|file| !is_dropping(&file.name)) {
        // The suite's own hw-1.c is no copy of a hw.c.
        let first = names::earlier_names(&file.name).find(is_known);
        let first = first.unwrap_or_else(|| names::original(&file.name));
        by_first_name.entry(first.to_lowercase()).or_default().push((first, file));
    }
    let mut remarks = Vec::new();
    for mut copies in by_first_name.into_values() {
        copies.sort_by_key(|(_, file)| file.order);
        let [earlier @ .., (first, latest)] = &copies[..] else { continue };
        // part-1.c and part-2.c may well be two files, unless something says that they are not.
        let are_copies = is_known(first)
            || is_archive(first)
            || copies.iter().any(|(first, file)| *first == file.name);
        let mut add = |name: &String, file: &Loose| {
            let path = Some(file.path.clone()).filter(|path| !path.is_symlink());
            tree.files.insert(name.clone(), path);
        };
        if earlier.is_empty()
            || (are_copies && earlier.iter().all(|(_, file)| file.order < latest.order))
        {
            add(first, latest);
            let attempts = copies.len();
            remarks.extend(
                (attempts > 1).then(|| Remark::Latest { file: latest.name.clone(), attempts }),
            );
        } else {
            copies.iter().for_each(|(_, file)| add(&file.name, file));
            let renamed = copies.iter().filter(|(first, file)| *first != file.name);
            tree.sent_again.extend(renamed.map(|(first, file)| (first.clone(), file.name.clone())));
        }
    }
    remarks
}
