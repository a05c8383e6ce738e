//! A submission's other sources: whether one of them starts the program, or could be it instead.

use super::names::{
    file_name, folder, is_c, is_in_fixtures, is_makefile, is_of_another_part, stem,
};
use super::sources::Sources;
use super::tree::{Chosen, Tree};
use crate::files::{self, MIB};
use crate::model::{Language, Recipe, Remark};

/// With more candidates than this, none is read in order to choose.
const MOST_COMPARED: usize = 50;

/// Drops the student's own tests, and the modules that another candidate names.
pub fn likeliest(tree: &Tree, mut candidates: Vec<Chosen>) -> Vec<Chosen> {
    if !(2..=MOST_COMPARED).contains(&candidates.len()) {
        return candidates;
    }
    let all = candidates.clone();
    candidates.retain(|one| !is_a_test(&one.found));
    let texts =
        Vec::from_iter(candidates.iter().map(|one| (one.found.clone(), text(tree, &one.found))));
    candidates.retain(|one| {
        !texts.iter().any(|(other, text)| *other != one.found && imports(text, &one.found))
    });
    if candidates.len() == 1 { candidates } else { all }
}

/// The `main` or `index` file that imports a module which has the suite's name, but no start of its own.
pub fn starter(tree: &Tree, module: &str) -> Option<String> {
    let language = Language::of(module)
        .filter(|language| matches!(language, Language::Python | Language::JavaScript))?;
    let is_starter = |name: &&str| {
        *name != module
            && folder(name) == folder(module)
            && Language::of(name) == Some(language)
            && ["main", "__main__", "index"].contains(&stem(name))
            && imports(&text(tree, name), module)
    };
    let starter = tree.names().find(is_starter)?;
    let own = text(tree, module);
    (!own.contains("__main__") && !own.contains("require.main")).then(|| starter.into())
}

/// The files that could be a missing program: in a lab, not those of other parts, or what they import.
pub fn unclaimed(tree: &Tree, recipe: &Recipe) -> Vec<String> {
    let (claimed, rest): (Vec<&str>, Vec<&str>) =
        tree.names().partition(|name| is_of_another_part(name, recipe));
    let sources = claimed.into_iter().filter(|name| Language::of(name).is_some());
    let texts = Vec::from_iter(sources.take(MOST_COMPARED).map(|name| text(tree, name)));
    let is_claimed = |name: &str| {
        let is_staffs = is_in_fixtures(name) && recipe.other_parts.is_some();
        is_staffs || texts.iter().any(|text| imports(text, name))
    };
    rest.into_iter().filter(|name| !is_claimed(name)).map(String::from).collect()
}

/// What was passed over on the way to `sources`, and might have made a program that works.
pub fn doubts(tree: &Tree, sources: &Sources, is_named: bool, recipe: &Recipe) -> Vec<Remark> {
    let is_rival = |name: &&str| {
        // Java's files are renamed after their classes, so the path tells which were taken.
        let is_taken = |path| sources.origins.values().any(|one| *one == path);
        Language::of(name) == Language::of(&sources.start)
            && !(is_a_test(name) || is_of_another_part(name, recipe) || is_in_fixtures(name))
            && !tree.path(name).is_some_and(is_taken)
    };
    let builds = |name: &&str| is_makefile(name) || file_name(name) == "CMakeLists.txt";
    let mut doubts = Vec::new();
    if !is_named && recipe.files.is_empty() && recipe.provided.is_empty() {
        doubts.extend(tree.names().find(is_rival).map(|file| Remark::Rival { file: file.into() }));
    }
    if let Some(file) = tree.names().find(builds).filter(|_| is_c(&sources.start)) {
        doubts.push(Remark::UnusedBuildFile { file: file.into() });
    }
    doubts
}

fn is_a_test(name: &str) -> bool {
    let stem = stem(name);
    stem.ends_with("Test")
        || stem.to_lowercase().split(['_', '.', '-']).any(|part| ["test", "tests"].contains(&part))
}

fn imports(text: &str, module: &str) -> bool {
    let statements = text.lines().filter(|line| {
        ["import", "require", "include", "from "].iter().any(|word| line.contains(word))
    });
    let mut words =
        statements.flat_map(|line| line.split(|one: char| !one.is_alphanumeric() && one != '_'));
    words.any(|word| word == stem(module))
}

fn text(tree: &Tree, name: &str) -> String {
    let bytes = tree.path(name).map(|path| files::start(&path, MIB)).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into()
}
