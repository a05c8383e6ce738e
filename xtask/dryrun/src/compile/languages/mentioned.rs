//! Gathers a program's modules without parsing its imports: a file comes along if a file that came
//! already has its name as a word. Other programs in the same folder stay behind.

use crate::model::{Language, Recipe};
use crate::submission::Overlay;
use crate::submission::names::{self, stem};
use crate::submission::sources::{Gathered, Sources};
use std::collections::{BTreeSet, HashMap};

/// `starts` are the files to begin with, and `named` every other with the names that it goes by.
pub fn closure<'a>(
    starts: Vec<&'a str>,
    named: impl Iterator<Item = (&'a str, Vec<String>)>,
    mut bring: impl FnMut(&'a str) -> Gathered<Vec<u8>>,
) -> Gathered<()> {
    let mut by_word: HashMap<String, Vec<&str>> = HashMap::new();
    for (file, words) in named {
        words.into_iter().for_each(|word| by_word.entry(word).or_default().push(file));
    }
    let (mut pending, mut seen) = (starts, BTreeSet::new());
    while let Some(file) = pending.pop() {
        if seen.insert(file) {
            let text = bring(file)?;
            pending.extend(
                words(&String::from_utf8_lossy(&text))
                    .filter_map(|word| by_word.remove(word))
                    .flatten(),
            );
        }
    }
    Ok(())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
}

/// For a language whose modules go by their file's name, or by their folder's if that is `index`.
/// `data` are the endings of other files that a program may load.
pub fn modules(
    overlay: &Overlay,
    entry: &str,
    recipe: &Recipe,
    language: Language,
    index: &str,
    data: &[&str],
) -> Gathered<Sources> {
    let is_module = |name: &&str| Language::of(name) == Some(language);
    // Staff's main, which tests the student's functions, starts in place of the student's own.
    let is_main = |name: &&str| stem(name) == "main" || stem(name) == stem(&recipe.program);
    let provided = || overlay.provided.iter().map(String::as_str);
    let mut sources = Sources::default();
    sources.start = provided().filter(is_module).find(is_main).unwrap_or(entry).into();
    let declared = overlay.tree.names().filter(|_| !recipe.files.is_empty());
    let starts = declared.chain(provided()).chain([entry]).collect();
    let candidates = overlay
        .tree
        .names()
        .filter(|name| is_module(name) || data.iter().any(|ending| name.ends_with(ending)));
    let named = candidates.map(|name| {
        let own = if stem(name) == index {
            names::file_name(names::folder(name).trim_end_matches('/'))
        } else {
            stem(name)
        };
        (name, words(own).take(1).map(String::from).collect())
    });
    closure(starts, named, |name| {
        let text =
            if name == entry { Some(overlay.read(name)?) } else { overlay.read_if_fit(name)? };
        let Some(text) = text else { return Ok(Vec::new()) };
        sources.add(name, text.clone(), overlay.provided.contains(name))?;
        Ok(text)
    })?;
    Ok(sources)
}
