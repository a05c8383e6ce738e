//! A program that the suite's own words build or start: `[build] command` and `run`, or `[project] run`.

use super::compiler_wrappers;
use super::job::Job;
use super::step::Step;
use super::tools::{self, Tools};
use crate::error::{Error, Result};
use crate::exec::{BUILT, WORK};
use crate::model::{BuildFault, Command, PROGRAM_PATH};
use crate::submission::{InProject, OrObstacle, Sources, kinds, names};
use crate::{files, text};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// `None` if the suite has only `run`.
pub fn step(job: &Job<'_>) -> Result<Option<Step>> {
    let tools = &job.toolchain.tools;
    let Some((first, args)) = job.recipe().command.split_first() else { return Ok(None) };
    let own = if first.contains('/') { names::join("", first) } else { None };
    let mut command = match own.and_then(|name| job.sources.files.get_key_value(&name)) {
        Some((name, text)) => {
            tools.for_script(kinds::shebang_in(text).as_deref(), format!("{WORK}/{name}").into())?
        }
        None => tools.find(first)?,
    };
    let (folders, readable) = tools.in_home_folders();
    command.readable.extend(readable);
    let mut step = job.step(&command, args);
    step.search_first(folders);
    compiler_wrappers::add_flags(&mut step, job)?;
    Ok(Some(step))
}

/// A command that the build names and looked for, and that this machine lacks.
pub fn absent_command<'a>(looked_for: &'a BTreeSet<String>, job: &Job<'_>) -> Option<&'a String> {
    let mut texts = Vec::from_iter(job.recipe().command.iter().map(String::as_bytes));
    for (name, text) in &job.sources.files {
        if names::is_makefile(name) || text.starts_with(b"#!") {
            texts.push(text);
        }
    }
    let is_called = |name: &str| texts.iter().any(|text| text::has_word(text, name));
    looked_for.iter().find(|name| is_called(name) && tools::on_path(name).is_none())
}

/// Words that name something in the built tree are made to find it from any working directory.
pub fn command(built: &Path, job: &Job<'_>) -> OrObstacle<Command> {
    let (recipe, tools) = (job.recipe(), &job.toolchain.tools);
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
            let made = made(built, job.sources);
            return Err(BuildFault::NotMade { wanted: first.clone(), made }.into());
        }
        None => tools.find(first)?,
    };
    // A class path is several of them.
    let found = |word: &String| {
        let parts: Option<Vec<_>> = word.split(':').map(|part| in_tree(part).map(seen)).collect();
        parts.map_or(word.clone(), |parts| parts.join(":"))
    };
    command.args.extend(words[1..].iter().map(|word| found(word).into()));
    Ok(command)
}

/// It finds its dependencies as it would when its author starts it, although it has another home.
pub fn in_project(project: &InProject, tools: &Tools) -> Result<Command> {
    let (InProject { top, words }, first) = (project, Path::new(&project.words[0]));
    let (shown, shebang) = (text::visible(files::shown(first)), kinds::shebang(first));
    let mut command = if !first.is_absolute() {
        let advice = "or not on your PATH; is its environment active?";
        tools.find(&words[0]).map_err(|error| error.with(advice))?
    } else if !first.is_file() {
        return Err(Error::Usage(format!(
            "there is no {shown}; build it first, or mend the suite's [project] `run`"
        )));
    } else if shebang.is_none() && project.language().is_some() {
        // An interpreter finds its libraries from its own path, which a test's `argv0` would hide.
        tools.find(&words[0])?
    } else if shebang.is_some() || kinds::is_executable(first) {
        tools.for_script(shebang.as_deref(), first.into())?
    } else {
        return Err(Error::Usage(format!(
            "{shown} is not executable, and has no #! line; put its interpreter before it in the suite's [project] `run`"
        )));
    };
    command.args.extend(words[1..].iter().map(Into::into));
    let search = std::env::var("PATH").unwrap_or(PROGRAM_PATH.into());
    command.readable.extend(
        std::env::split_paths(&search).chain([top.clone()]).chain(project.paths().map(Into::into)),
    );
    command.env.insert("PATH".into(), search);
    if words.iter().any(|word| word == "-m") {
        command.env.insert("PYTHONPATH".into(), top.display().to_string());
    }
    let of_user = std::env::var_os("PYTHONUSERBASE").map(PathBuf::from);
    if let Some(path) = of_user.or(files::home().map(|home| home.join(".local"))) {
        command.env.insert("PYTHONUSERBASE".into(), path.display().to_string());
    }
    Ok(Command { project: Some(top.clone()), ..command })
}

/// The programs that a build left.
fn made(built: &Path, sources: &Sources) -> Vec<String> {
    let entries = walkdir::WalkDir::new(built).sort_by_file_name().into_iter().flatten();
    let programs =
        entries.filter(|entry| entry.file_type().is_file() && kinds::is_binary(entry.path()));
    let names = programs.map(|entry| entry.relative_path().display().to_string());
    let is_new = |name: &String| !sources.files.contains_key(name);
    names.filter(is_new).filter(|name| !names::is_litter(names::file_name(name))).collect()
}
