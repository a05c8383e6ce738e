//! The loose files of a flat export, which renames any that is sent again.

use super::choose;
use super::names::{self, is_archive, is_litter};
use super::program::Program;
use super::sources::is_work;
use super::tree::{self, Tree};
use crate::files;
use crate::model::{Language, Recipe, Remark};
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

    let is_packed = |stem: &str| {
        let mut archives = loose
            .iter()
            .filter(|file| is_archive(&file.name))
            .map(|file| names::original(&file.name));
        archives
            .any(|name| name.split('.').next().is_some_and(|own| own.eq_ignore_ascii_case(stem)))
    };
    let texts = loose.iter().filter(|file| is_work(&file.name) && !file.path.is_symlink());
    let texts = Vec::from_iter(
        texts.map(|file| (&file.name, files::read(&file.path, files::MIB).unwrap_or_default())),
    );
    let is_mentioned = |name: &String, own: &String| {
        let (start, mut others) = (format!("{}.", names::stem(name)), texts.iter());
        others.any(|(other, text)| *other != own && text.contains_str(&start))
    };
    let mut by_first_name: BTreeMap<String, Vec<(String, &Loose)>> = BTreeMap::new();
    for file in loose.iter().filter(|file| !is_litter(&file.name)) {
        // The suite's own hw-1.c is no copy of a hw.c, and nor is a base-10.h that is included.
        let first = names::earlier_names(&file.name).find(is_known);
        let first = first.or_else(|| {
            names::earlier_names(&file.name).find(|name| is_mentioned(name, &file.name))
        });
        let first = first.unwrap_or_else(|| names::original(&file.name));
        // The same work may come again packed, or packed in another way.
        let stem = first.split('.').next().unwrap_or_default();
        let is_whole_work = is_archive(&first)
            || (is_known(&first) && Language::of(&first).is_some() && is_packed(stem));
        let key = if is_whole_work && file.order.is_some() { stem } else { &first };
        by_first_name.entry(key.to_lowercase()).or_default().push((first, file));
    }
    let mut remarks = Vec::new();
    for mut copies in by_first_name.into_values() {
        copies.sort_by_key(|(_, file)| file.order);
        let [earlier @ .., (first, latest)] = &copies[..] else { continue };
        // part-1.c and part-2.c may well be two files, unless something says that they are not.
        let are_copies = is_known(first)
            || is_archive(first)
            || copies.iter().any(|(_, one)| {
                copies.iter().all(|(_, other)| {
                    names::earlier_names(&other.name).any(|name| name == one.name)
                })
            })
            || copies.iter().any(|(first, file)| *first == file.name);
        let mut add = |name: &String, file: &Loose| {
            let is_link = file.path.is_symlink();
            let path = if is_link {
                Err(tree::fault_of_link(&file.path, name))
            } else {
                Ok(file.path.clone())
            };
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

/// A source or an archive that came after all that the program was made from may be meant to
/// replace it, or may be a test of the student's own.
pub fn unused_later<'a>(
    loose: impl Iterator<Item = &'a Loose>,
    program: &Program,
) -> Option<Remark> {
    let last = loose.filter(|file| is_archive(&file.name) || Language::of(&file.name).is_some());
    let last = last.filter(|file| file.order.is_some()).max_by_key(|file| file.order)?;
    let is_used = |name: String| {
        let is_it =
            |own: &String| own.eq_ignore_ascii_case(&name) || own.starts_with(&format!("{name}/"));
        program.sources().is_none_or(|sources| sources.files.keys().any(is_it))
            || program
                .remarks
                .iter()
                .any(|remark| matches!(remark, Remark::SoleSource { file, .. } if is_it(file)))
    };
    let is_opened = is_archive(&last.name) && program.was_packed;
    (!is_opened && !names::earlier_names(&last.name).any(is_used))
        .then(|| Remark::LaterUnused { file: last.name.clone() })
}
