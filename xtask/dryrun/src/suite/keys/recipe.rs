//! Reading `[build]`, and the other keys that say what the program is.

use crate::error::Result;
use crate::files;
use crate::model::{Language, Recipe, Sanitize};
use crate::suite::syntax::document::{Node, Toml};
use crate::suite::syntax::write;
use std::path::PathBuf;

const KEYS: [&str; 11] = [
    "languages",
    "files",
    "data",
    "provided",
    "command",
    "run",
    "compiler",
    "flags",
    "sources",
    "define",
    "sanitize",
];

/// No shell reads a command's words, so these would not do what is meant.
pub const SHELL_SIGNS: [&str; 6] = ["&&", "||", "|", ";", ">", "<"];

pub fn read(suite: &Node) -> Result<Recipe> {
    let program = suite.require("program", "\"sort\"")?;
    let name = program.text()?;
    if name.is_empty() {
        return Err(program.must_be("the program's name"));
    }
    if name.contains('/') {
        let (path, name) = (write::string(name), write::string(&files::name(name.as_ref())));
        let wanted =
            format!("a name, and no path; write program = {name} and project.run = {path}");
        return Err(program.must_be(&wanted));
    }
    let recipe = Recipe {
        in_project: suite.optional("project", project_words)?.unwrap_or_default(),
        program: name.into(),
        reference: suite.optional("reference", Node::path)?,
        readable: suite.optional_list("readable", readable_path)?,
        pass_env: suite.optional_list("pass_env", variable_name)?,
        ..Recipe::default()
    };
    let Some(table) = suite.get("build") else { return Ok(recipe) };
    table.allow_only(&KEYS)?;
    let sanitize =
        [("false", Sanitize::Off), ("true", Sanitize::Errors), ("leaks", Sanitize::ErrorsAndLeaks)];
    Ok(Recipe {
        // Which data a program gets says nothing of how it is built.
        is_declared: table.get("data").is_none() || table.entries()?.len() > 1,
        data: table.optional("data", |globs| globs.list_of(pattern))?,
        languages: table.optional_list("languages", language)?,
        files: table.optional_list("files", pattern)?,
        provided: table.optional_list("provided", |node| existing(node, |path| path.exists()))?,
        command: table.optional("command", words)?.unwrap_or_default(),
        run: table.optional("run", words)?.unwrap_or_default(),
        compiler: table.optional("compiler", compiler)?.unwrap_or_default(),
        flags: table.optional("flags", Node::texts)?.unwrap_or_default(),
        sources: table.optional_list("sources", |node| existing(node, |path| path.is_file()))?,
        sanitize: table.optional("sanitize", |node| node.choice(&sanitize))?.unwrap_or_default(),
        ..recipe
    })
}

fn project_words(table: &Node) -> Result<Vec<String>> {
    table.allow_only(&["run"])?;
    let run = table.require("run", "[\"python\", \"-m\", \"todo\"]")?;
    match run.toml {
        Toml::Text(_) => words(&Node { toml: Toml::List(vec![run.clone()]), ..run.clone() }),
        _ => words(run),
    }
}

/// The files and folders that a recipe names. Such a file holds no tests, though it may end in .toml.
pub fn named_files(recipe: &Recipe) -> Vec<PathBuf> {
    let named = recipe.provided.iter().chain(&recipe.sources).chain(&recipe.reference);
    named.map(|path| files::tidy(path)).collect()
}

fn existing(node: &Node, exists: fn(&PathBuf) -> bool) -> Result<PathBuf> {
    let name = node.text()?;
    Some(node.path()?).filter(exists).ok_or_else(|| {
        node.must_be(&format!("files that exist, relative to this one, but there is no {name}"))
    })
}

fn language(node: &Node) -> Result<Language> {
    Language::named(node.text()?)
        .ok_or_else(|| node.must_be("any of: c, c++, python, java, rust, javascript"))
}

fn pattern(node: &Node) -> Result<String> {
    let text = node.text()?.trim_start_matches("./");
    globset::Glob::new(text).map_err(|error| node.place.no_glob(text, &error))?;
    if text.is_empty() || text.starts_with('/') || text.split('/').any(|part| part == "..") {
        return Err(node.must_be("names or globs among the program's files, such as \"*.c\""));
    }
    Ok(text.into())
}

fn words(node: &Node) -> Result<Vec<String>> {
    const WANTED: &str =
        "a list with each word by itself, such as [\"make\", \"all\"]; no shell reads it";
    let words = node.texts().map_err(|_| node.must_be(WANTED))?;
    let is_plain = |word: &String| !word.contains('\0') && !SHELL_SIGNS.contains(&word.as_str());
    let is_a_program =
        |word: &String| !word.is_empty() && (word.contains('/') || !word.contains(' '));
    if !words.iter().all(is_plain) || !words.first().is_some_and(is_a_program) {
        return Err(node.must_be(WANTED));
    }
    Ok(words)
}

/// A path is relative to the suite's file if it is found there, and else to the current folder.
fn compiler(node: &Node) -> Result<Vec<String>> {
    let mut words = shlex::split(node.text()?).unwrap_or_default();
    if let Some(first) = words.first_mut().filter(|first| first.contains('/')) {
        let beside = node.place.beside(&*first);
        if beside.is_file() {
            *first = beside.display().to_string();
        }
    }
    Ok(words)
}

fn variable_name(node: &Node) -> Result<String> {
    let name = node.text()?;
    if name.is_empty() || name.contains(['=', '\0']) {
        return Err(node.must_be("names of variables, without ="));
    }
    Ok(name.into())
}

fn readable_path(node: &Node) -> Result<PathBuf> {
    match (node.text()?.strip_prefix("~/"), files::home()) {
        (Some(rest), Some(home)) => Ok(home.join(rest)),
        _ => node.path(),
    }
}
