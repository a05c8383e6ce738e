//! Which file of a submission is the program. Where that is unclear, nothing is guessed.

use super::names::{bears_name, file_name, folder, is_named};
use super::overlay::provided_files;
use super::tree::{Chosen, Tree};
use super::{kinds, rivals};
use crate::error::Result;
use crate::model::{BuildFault, Language, Recipe};
use bstr::ByteSlice;

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// Someone testing their own program, which may be a port in any language.
    Author,
    /// Staff, who take only what the assignment allows.
    Marker,
}

/// The languages to look for, likeliest first.
pub fn languages(
    recipe: &Recipe,
    of_reference: Option<Language>,
    audience: Audience,
) -> Vec<Language> {
    let mut wanted = recipe.languages.clone();
    if wanted.is_empty() {
        wanted.extend(of_reference.into_iter().chain([Language::C, Language::Cpp]));
    }
    if audience == Audience::Author || (recipe.languages.is_empty() && of_reference.is_none()) {
        wanted.extend(Language::ALL);
    }
    let mut seen = std::collections::HashSet::new();
    wanted.retain(|&language| seen.insert(language));
    wanted
}

fn with_endings(stem: &str, languages: impl IntoIterator<Item = Language>) -> Vec<String> {
    languages
        .into_iter()
        .flat_map(Language::endings)
        .map(|ending| format!("{stem}.{ending}"))
        .collect()
}

/// The names that the suite's program may have, in these languages.
pub fn file_names(recipe: &Recipe, languages: &[Language]) -> Vec<String> {
    let has_ending = std::path::Path::new(&recipe.program).extension().is_some();
    let sources = with_endings(&recipe.program, languages.iter().copied().filter(|_| !has_ending));
    sources.into_iter().chain([recipe.program.clone()]).collect()
}

/// `languages` are as [`languages`] gives them.
pub fn choose(
    tree: &Tree,
    recipe: &Recipe,
    languages: &[Language],
    audience: Audience,
) -> Result<std::result::Result<Chosen, BuildFault>> {
    let names = file_names(recipe, languages);
    let named = |wanted: &[String]| -> Vec<Chosen> {
        let of = |found: &str| {
            let name = wanted.iter().find(|name| is_named(file_name(found), name))?;
            Some(Chosen { found: found.into(), name: format!("{}{name}", folder(found)) })
        };
        tree.names().filter_map(of).collect()
    };
    let provided = provided_files(recipe)?;
    let is_own = |name: &str| !provided.contains_key(file_name(name));
    // Where a suite builds its programs, something already built is no answer to it.
    let takes_as_it_is = audience == Audience::Author || !recipe.is_declared || names.len() == 1;
    let with_its_name = Vec::from_iter(
        names.iter().filter(|name| takes_as_it_is || **name != recipe.program).cloned(),
    );
    let mut mains = with_endings("main", languages.iter().copied());
    mains.extend(languages.contains(&Language::Python).then(|| "__main__.py".into()));

    let mut sources: Vec<Chosen> = Vec::new();
    // With `files`, or with a main from staff, no file need bear the program's name.
    if !recipe.files.is_empty() || provided.keys().any(|name| Language::of(name).is_some()) {
        let is_source = |name: &&str| {
            is_own(name) && Language::of(name).is_some_and(|one| languages.contains(&one))
        };
        let mut all = Vec::from_iter(tree.names().filter(is_source));
        all.sort_by_key(|name| name.matches('/').count());
        let has_main = |name: &&str| tree.path(name).is_some_and(|path| looks_like_a_main(&path));
        let starts = Vec::from_iter(all.iter().copied().filter(has_main));
        let starts = if starts.is_empty() { &all[..all.len().min(1)] } else { &starts };
        sources.extend(starts.iter().map(|&name| Chosen { found: name.into(), name: name.into() }));
        sources = rivals::likeliest(tree, sources);
    }

    let mut steps = [named(&with_its_name), named(&mains), sources];
    steps.iter_mut().for_each(|step| step.retain(|one| is_own(&one.name)));
    // In a lab, only a name says which part a file is for.
    if recipe.other_parts.is_some() && recipe.files.is_empty() {
        steps
            .iter_mut()
            .for_each(|step| step.retain(|one| bears_name(&one.found, &recipe.program)));
    }
    // An executable beside the sources that it would be compiled from may be stale.
    let is_compiled = |one: &Chosen| {
        matches!(Language::of(&one.name), Some(Language::C | Language::Cpp | Language::Rust))
    };
    let has_its_source = steps[0].iter().any(is_compiled);
    if steps.iter().flatten().any(is_compiled) {
        let is_script = |one: &Chosen| {
            tree.path(&one.found).is_some_and(|path| kinds::shebang(&path).is_some())
        };
        steps[0]
            .retain(|one| Language::of(&one.name).is_some() || (is_script(one) && !has_its_source));
    }
    if let Some(mut candidates) = steps.into_iter().find(|step| !step.is_empty()) {
        // A run takes any language, but the suite's own come first, as they do for `mark`.
        let is_the_suites = |one: &Chosen| {
            Language::of(&one.name).map(|language| recipe.languages.contains(&language))
        };
        if candidates.iter().any(|one| is_the_suites(one) == Some(true)) {
            candidates.retain(|one| is_the_suites(one) != Some(false));
        }
        // Two names for one file, as through a link, are one candidate.
        candidates.sort_by_key(|one| tree.path(&one.found));
        candidates.dedup_by_key(|one| tree.path(&one.found));
        candidates.sort_by(|a, b| a.found.cmp(&b.found));
        return Ok(match &candidates[..] {
            [only] => Ok(only.clone()),
            several => Err(BuildFault::SeveralCandidates(
                several.iter().map(|one| one.found.clone()).collect(),
            )),
        });
    }
    Ok(Err(BuildFault::Missing {
        wanted: names[0].clone(),
        found: rivals::unclaimed(tree, recipe),
    }))
}

/// The sources that could be the missing file under another name, each with the name it would get.
pub fn misnamed(
    tree: &Tree,
    wanted: &str,
    recipe: &Recipe,
    languages: &[Language],
) -> Result<Vec<Chosen>> {
    let Some(likeliest) =
        Language::of(wanted).filter(|_| !wanted.contains(", ") && recipe.other_parts.is_none())
    else {
        return Ok(Vec::new());
    };
    let (provided, names) = (provided_files(recipe)?, file_names(recipe, languages));
    let written_in = |languages: &[Language]| -> Vec<Chosen> {
        // Students send back the suite that they were handed.
        let is_staffs = |name: &str| {
            provided.contains_key(file_name(name)) || name.split('/').any(|part| part == "fixtures")
        };
        let own = tree.names().filter(|name| !is_staffs(name));
        let renamed = |found: &str| {
            let language = Language::of(found.to_lowercase().trim_end_matches(".txt"))
                .filter(|one| languages.contains(one))?;
            let known = [wanted].into_iter().chain(names.iter().map(String::as_str));
            let name = known.into_iter().find(|name| Language::of(name) == Some(language))?;
            Some(Chosen { found: found.into(), name: format!("{}{name}", folder(found)) })
        };
        own.filter_map(renamed).collect()
    };
    let first = written_in(&[likeliest]);
    Ok(if first.is_empty() { written_in(languages) } else { first })
}

/// Good enough in all six languages to choose among files that will all be built.
fn looks_like_a_main(path: &std::path::Path) -> bool {
    let text = crate::files::read(path, crate::files::MIB).unwrap_or_default();
    [" main(", " main (", "\nmain(", "__main__", "process.stdin"]
        .iter()
        .any(|sign| text.contains_str(sign))
}
