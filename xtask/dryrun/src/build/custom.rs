//! A submission that the suite's own `command` builds and its `run` starts.

use super::flags;
use super::names::{self, folder};
use super::offer::{Allowed, Offer, provided_files};
use super::sources::{Gathered, Sources, is_makefile};
use super::step::Step;
use super::tools::{self, Tools};
use super::tree::Tree;
use crate::error::Result;
use crate::exec::{BUILT, WORK};
use crate::files;
use crate::model::{BuildFault, Command, Language, Recipe};
use std::path::Path;

/// Whether a lone file stands for its folder. If not, it is a program of another kind, such as a
/// reference that is already built.
pub fn takes(file: &Path, recipe: &Recipe, allowed: &Allowed<'_>) -> bool {
    let name = files::name(file);
    let is_named =
        recipe.run.iter().chain(&recipe.command).any(|word| names::file_name(word) == name);
    !tools::is_binary(file)
        && allowed.matches(&name)
        && (is_named || !recipe.files.is_empty() || tools::shebang(file).is_none())
}

pub fn gather(tree: &Tree, recipe: &Recipe) -> Gathered<Sources> {
    let mut own = tree.within(&top_folder(tree, recipe)?);
    for word in recipe.command.iter().chain(&recipe.run).filter(|word| word.contains('.')) {
        let misnamed = own.names().find(|name| names::is_named(name, word)).map(String::from);
        if let Some(found) = misnamed.filter(|_| own.path(word).is_none()) {
            own.rename(&found, word);
        }
    }
    let offer = Offer::new(own, recipe, "")?;
    let mut sources = Sources::default();
    for name in offer.tree.names() {
        // A program left by the student's own build could pass for up to date.
        let is_stale = |path: &Path| tools::is_binary(path) && !offer.provided.contains(name);
        if offer.tree.path(name).is_some_and(|path| !is_stale(&path)) {
            offer.bring(name, &mut sources)?;
        }
    }
    let has = |wanted: &str| {
        sources
            .files
            .keys()
            .any(|name| Path::new(name).starts_with(wanted.trim_start_matches("./")))
    };
    let first_step = if recipe.command.is_empty() { &recipe.run } else { &recipe.command };
    let is_source = |word: &&String| {
        !word.starts_with(['-', '/'])
            && (Language::of(word).is_some()
                || recipe.command.is_empty() && word.contains('.') && !word.ends_with('.'))
    };
    let needs_makefile = first_step[0] == "make"
        && !first_step.iter().any(|word| word.starts_with("-f") || word == "-C")
        && first_step.len() == 1;
    let missing = (first_step[..1]
        .iter()
        .filter(|word| word.starts_with("./"))
        .chain(first_step[1..].iter().filter(is_source)))
    .find(|word| !has(word))
    .map(|word| word.trim_start_matches("./"))
    .or((needs_makefile && !sources.files.keys().any(|name| is_makefile(name)))
        .then_some("Makefile"))
    .or((sources.files.len() == sources.staff.len()).then_some(&recipe.program));
    if let Some(wanted) = missing {
        let found = tree.names().map(String::from).collect();
        return Err(BuildFault::Missing { wanted: wanted.into(), found }.into());
    }
    let folders = offer.tree.folders.iter().filter(|_| !recipe.command.is_empty());
    sources.files.extend(folders.map(|name| (name.clone(), Vec::new())));
    Ok(sources)
}

/// Students wrap their work in folders of their own, which the suite's commands know nothing of.
fn top_folder(tree: &Tree, recipe: &Recipe) -> Result<String> {
    let mut known = recipe
        .command
        .iter()
        .chain(&recipe.run)
        .chain(&recipe.files)
        .cloned()
        .collect::<Vec<_>>()
        .join(" ");
    for (_, path) in provided_files(recipe)?.iter().filter(|(name, _)| is_makefile(name)) {
        known += &String::from_utf8_lossy(&files::read(path, files::MAX_TEXT).unwrap_or_default());
    }
    let is_named = |name: &str| {
        recipe
            .run
            .iter()
            .chain(&recipe.command)
            .any(|word| names::file_name(word) == names::file_name(name))
    };
    let mut work: Vec<&str> = tree
        .names()
        .filter(|name| is_makefile(name) || Language::of(name).is_some() || is_named(name))
        .collect();
    if work.is_empty() {
        work.extend(tree.names());
    }
    let mut top = String::new();
    while let Some((next, _)) =
        work.first().and_then(|name| folder(name)[top.len()..].split_once('/'))
    {
        let deeper = format!("{top}{next}/");
        let is_known = known
            .split(|character: char| !character.is_alphanumeric() && !"_-.".contains(character))
            .any(|word| word == next);
        // A folder named like the program is how most people wrap it.
        if (is_known && next != recipe.program && !work.iter().any(|name| is_makefile(name)))
            || !work.iter().all(|name| name.starts_with(&deeper))
        {
            break;
        }
        top = deeper;
    }
    Ok(top)
}

/// `None` if the suite has only `run`.
pub fn step(sources: &Sources, recipe: &Recipe, tools: &Tools) -> Result<Option<Step>> {
    let Some((first, args)) = recipe.command.split_first() else { return Ok(None) };
    let own = names::join("", first)
        .filter(|_| first.contains('/'))
        .and_then(|name| Some((sources.files.get(&name)?, name)));
    let mut command = match own {
        Some((text, name)) => {
            tools.for_script(tools::shebang_in(text).as_deref(), format!("{WORK}/{name}").into())?
        }
        None => tools.find(first)?,
    };
    let (folders, readable) = tools.in_home_folders();
    command.readable.extend(readable);
    let mut step = Step::new(command, args.to_vec());
    step.search_first(folders);
    flags::wrap_compilers(&mut step, recipe, tools);
    Ok(Some(step))
}

/// A compiler that a Makefile called by name, and that this machine lacks.
pub fn absent_compiler(messages: &[u8]) -> Option<&'static str> {
    let messages = String::from_utf8_lossy(messages).to_lowercase();
    let was_missed = |name: &&str| {
        // The last is what a search gives if any folder on PATH is closed.
        ["no such file", "not found", "command not found", "permission denied"]
            .iter()
            .any(|words| messages.contains(&format!(" {name}: {words}")))
    };
    tools::C_COMPILERS.into_iter().filter(was_missed).find(|name| tools::on_path(name).is_none())
}

/// Words that name something in the built tree are made to find it from any working directory.
pub fn command(
    built: &Path,
    sources: &Sources,
    recipe: &Recipe,
    tools: &Tools,
) -> Result<std::result::Result<Command, BuildFault>> {
    let usual = [format!("./{}", recipe.program)];
    let words = if recipe.run.is_empty() { &usual[..] } else { &recipe.run };
    let in_tree = |word: &str| {
        names::join("", word).filter(|name| !word.is_empty() && built.join(name).exists())
    };
    let seen = |name: String| format!("{BUILT}/{name}");
    let first = &words[0];
    let is_own = !first.starts_with('/')
        && (first.contains('/') || (tools::on_path(first).is_none() && in_tree(first).is_some()));
    let mut command = match in_tree(first).filter(|name| is_own && built.join(name).is_file()) {
        Some(name) => {
            files::make_executable(&built.join(&name))?;
            tools.for_script(tools::shebang(&built.join(&name)).as_deref(), seen(name).into())?
        }
        None if is_own => {
            return Ok(Err(BuildFault::NotMade {
                wanted: first.clone(),
                made: made(built, sources),
            }));
        }
        None => tools.find(first)?,
    };
    // A class path is several of them.
    let found = |word: &String| {
        word.split(':')
            .map(|part| in_tree(part).map(seen))
            .collect::<Option<Vec<_>>>()
            .map(|parts| parts.join(":"))
    };
    command.args.extend(words[1..].iter().map(|word| found(word).unwrap_or(word.clone()).into()));
    Ok(Ok(command))
}

/// The programs that a build left.
pub fn made(built: &Path, sources: &Sources) -> Vec<String> {
    let entries = walkdir::WalkDir::new(built).sort_by_file_name().into_iter().flatten();
    let programs =
        entries.filter(|entry| entry.file_type().is_file() && tools::is_binary(entry.path()));
    let names = programs.map(|entry| entry.relative_path().display().to_string());
    names
        .filter(|name| {
            !sources.files.contains_key(name) && !names::is_dropping(names::file_name(name))
        })
        .collect()
}
