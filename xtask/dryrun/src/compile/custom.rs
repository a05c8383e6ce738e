//! A submission that the suite's own `command` builds and its `run` starts.

use super::compiler_wrappers;
use super::languages::BuildJob;
use super::step::Step;
use super::tools::{self, Tools};
use crate::error::Result;
use crate::exec::{BUILT, WORK};
use crate::model::{BuildFault, Command, Recipe};
use crate::submission::sources::is_makefile;
use crate::submission::{Sources, kinds, names};
use crate::{files, text};
use std::collections::BTreeSet;
use std::path::Path;

/// `None` if the suite has only `run`.
pub fn step(job: &BuildJob<'_>) -> Result<Option<Step>> {
    let BuildJob { sources, recipe, tools, .. } = *job;
    let Some((first, args)) = recipe.command.split_first() else { return Ok(None) };
    let own = if first.contains('/') { names::join("", first) } else { None };
    let mut command = match own.and_then(|name| sources.files.get_key_value(&name)) {
        Some((name, text)) => {
            tools.for_script(kinds::shebang_in(text).as_deref(), format!("{WORK}/{name}").into())?
        }
        None => tools.find(first)?,
    };
    let (folders, readable) = tools.in_home_folders();
    command.readable.extend(readable);
    let mut step = Step::new(command, args.to_vec());
    step.search_first(folders);
    compiler_wrappers::add_flags(&mut step, job)?;
    Ok(Some(step))
}

/// A command that the build names and looked for, and that this machine lacks.
pub fn absent_command<'a>(
    looked_for: &'a BTreeSet<String>,
    sources: &Sources,
    recipe: &Recipe,
) -> Option<&'a String> {
    let scripts =
        sources.files.iter().filter(|(name, text)| is_makefile(name) || text.starts_with(b"#!"));
    let texts = Vec::from_iter(
        scripts.map(|(_, text)| &text[..]).chain(recipe.command.iter().map(String::as_bytes)),
    );
    let is_called = |name: &str| texts.iter().any(|text| text::has_word(text, name));
    looked_for.iter().find(|name| is_called(name) && tools::on_path(name).is_none())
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
            tools.for_script(kinds::shebang(&built.join(&name)).as_deref(), seen(name).into())?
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
        entries.filter(|entry| entry.file_type().is_file() && kinds::is_binary(entry.path()));
    let names = programs.map(|entry| entry.relative_path().display().to_string());
    names
        .filter(|name| {
            !sources.files.contains_key(name) && !names::is_litter(names::file_name(name))
        })
        .collect()
}
