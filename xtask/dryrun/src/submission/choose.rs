//! Which file of a submission is the program. Where that is unclear, nothing is guessed.

use super::names::{bears_name, depth, file_name, folder, is_in_fixtures, is_named};
use super::overlay::provided_files;
use super::sources::OrObstacle;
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

pub fn with_endings(stem: &str, languages: &[Language]) -> Vec<String> {
    let endings = languages.iter().flat_map(|language| language.endings());
    endings.map(|ending| format!("{stem}.{ending}")).collect()
}

/// The names that the suite's program may have, in these languages.
pub fn file_names(recipe: &Recipe, languages: &[Language]) -> Vec<String> {
    let has_ending = std::path::Path::new(&recipe.program).extension().is_some();
    let mut names = with_endings(&recipe.program, if has_ending { &[] } else { languages });
    names.push(recipe.program.clone());
    names
}

/// The likeliest of the `languages` come first.
pub fn choose(
    tree: &Tree,
    recipe: &Recipe,
    languages: &[Language],
    audience: Audience,
) -> OrObstacle<Chosen> {
    let mut names = file_names(recipe, languages);
    // Where a suite builds its programs, something already built is no answer to it.
    if audience == Audience::Marker && recipe.is_declared && names.len() > 1 {
        names.retain(|name| *name != recipe.program);
    }
    let mut mains = with_endings("main", languages);
    mains.extend(languages.contains(&Language::Python).then(|| "__main__.py".into()));
    let provided = provided_files(recipe)?;
    let is_own = |name: &str| !provided.contains_key(file_name(name));
    // With `files`, or with a main from staff, no file need bear the program's name.
    let takes_any =
        !recipe.files.is_empty() || provided.keys().any(|name| Language::of(name).is_some());
    let is_source = |name: &&str| {
        takes_any && is_own(name) && Language::of(name).is_some_and(|one| languages.contains(&one))
    };
    let sources = tree.names().filter(is_source).collect();

    let mut steps = [named(tree, &names), named(tree, &mains), starts(tree, sources)];
    // In a lab, only a name says which part a file is for.
    let needs_name = recipe.other_parts.is_some() && recipe.files.is_empty();
    for step in &mut steps {
        step.retain(|one| {
            is_own(&one.name) && (!needs_name || bears_name(&one.found, &recipe.program))
        });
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
    let Some(mut candidates) = steps.into_iter().find(|step| !step.is_empty()) else {
        let found = rivals::unclaimed(tree, recipe);
        return Err(BuildFault::Missing { wanted: names[0].clone(), found }.into());
    };
    // A run takes any language, but the suite's own come first, as they do for `mark`.
    let is_the_suites = |language: Language| recipe.languages.contains(&language);
    if candidates.iter().any(|one| Language::of(&one.name).is_some_and(is_the_suites)) {
        candidates.retain(|one| Language::of(&one.name).is_none_or(is_the_suites));
    }
    // Two names for one file, as through a link, are one candidate.
    candidates.sort_by_key(|one| tree.path(&one.found));
    candidates.dedup_by_key(|one| tree.path(&one.found));
    if let [only] = &candidates[..] {
        return Ok(only.clone());
    }
    let mut several = Vec::from_iter(candidates.into_iter().map(|one| one.found));
    several.sort();
    Err(BuildFault::SeveralCandidates(several).into())
}

fn named(tree: &Tree, wanted: &[String]) -> Vec<Chosen> {
    let renamed = |found: &str| {
        let name = wanted.iter().find(|name| is_named(file_name(found), name))?;
        Some(Chosen { found: found.into(), name: format!("{}{name}", folder(found)) })
    };
    tree.names().filter_map(renamed).collect()
}

/// Those of the sources that seem to have a `main`, or else the nearest.
fn starts(tree: &Tree, mut sources: Vec<&str>) -> Vec<Chosen> {
    sources.sort_by_key(|name| depth(name));
    let has_main = |name: &&&str| tree.path(name).is_some_and(|path| looks_like_a_main(&path));
    let mut starts = Vec::from_iter(sources.iter().filter(has_main));
    if starts.is_empty() {
        starts.extend(sources.first());
    }
    let starts = starts.into_iter().map(|&name| Chosen { found: name.into(), name: name.into() });
    rivals::likeliest(tree, starts.collect())
}

/// The sources that could be the missing file under another name, each with the name it would get.
pub fn misnamed(
    tree: &Tree,
    wanted: &str,
    recipe: &Recipe,
    languages: &[Language],
) -> Result<Vec<Chosen>> {
    let Some(likeliest) = Language::of(wanted).filter(|_| !wanted.contains(", ")) else {
        return Ok(Vec::new());
    };
    let (provided, names) = (provided_files(recipe)?, file_names(recipe, languages));
    let written_in = |languages: &[Language]| -> Vec<Chosen> {
        let is_own = |name: &&str| {
            // In a lab, only a name says which part a file is for.
            let may_be_it = recipe.other_parts.is_none() || bears_name(name, &recipe.program);
            may_be_it && !provided.contains_key(file_name(name)) && !is_in_fixtures(name)
        };
        let renamed = |found: &str| {
            let language = Language::of(found.to_lowercase().trim_end_matches(".txt"))
                .filter(|one| languages.contains(one))?;
            let mut known = [wanted].into_iter().chain(names.iter().map(String::as_str));
            let name = known.find(|name| Language::of(name) == Some(language))?;
            Some(Chosen { found: found.into(), name: format!("{}{name}", folder(found)) })
        };
        tree.names().filter(is_own).filter_map(renamed).collect()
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
