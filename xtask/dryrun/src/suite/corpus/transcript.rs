//! A test that is a file of commands and their output.

use super::{cram, markdown};
use crate::error::{AtPath, Result};
use crate::model::{Case, CaseKind, Dialect, Expectation, IN_HOME, PROGRAM_PATH, Script};
use crate::{files, text};
use bstr::ByteSlice;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Makes the case run the file. `suite` is the suite's own folder.
pub fn fill(
    case: &mut Case,
    dialect: Dialect,
    path: &Path,
    program: &str,
    suite: &Path,
) -> Result<()> {
    let source = files::read(path, files::MAX_TEXT).at(path)?;
    let typed = text::as_typed(&source).at(path)?;
    let lines = Vec::from_iter(
        typed.lines_with_terminator().map(|line| line.strip_suffix(b"\n").unwrap_or(line)),
    );
    let (invocation, program) = (&mut case.invocation, files::name(program.as_ref()));
    let passed = invocation
        .pass_env
        .iter()
        .find(|name| *name == "PATH")
        .and_then(|name| std::env::var(name).ok());
    let search = invocation.env.get("PATH").cloned().or(passed).unwrap_or(PROGRAM_PATH.into());
    let is_program = |name: &str| {
        name == program
            || name.contains('/')
            || search.split(':').any(|folder| Path::new(folder).join(name).is_file())
    };
    let parsed = match dialect {
        Dialect::Cram => cram::parse(&lines),
        Dialect::Markdown => markdown::parse(&lines, is_program),
    };
    let mut expected = Expectation::default();
    if dialect == Dialect::Markdown {
        invocation.files.extend(tree(&path.with_extension("in"))?);
        let written = Vec::from_iter(
            tree(&path.with_extension("out"))?.into_iter().filter(|(name, _)| !name.ends_with('/')),
        );
        invocation.outputs = written.iter().map(|(name, _)| name.clone()).collect();
        expected.files = Some(written);
        invocation.executables = invocation
            .files
            .iter()
            .filter(|(_, text)| text.starts_with(b"#!"))
            .map(|(name, _)| name.clone())
            .collect();
    }
    let commands = parsed.clone().unwrap_or_default();
    let ends_in_a_blank = |command: &crate::model::ScriptCommand| {
        command.output.last().is_some_and(|last| last.text.is_empty())
    };
    invocation.is_usual = true;
    let script = Script {
        dialect,
        path: path.into(),
        label: path
            .strip_prefix(suite.ancestors().nth(2).unwrap_or(suite))
            .unwrap_or(path)
            .display()
            .to_string(),
        source,
        program,
        closed_endings: closed_endings(path, suite),
        // A blank line between two commands may be there only for the eye.
        spells_last_newline: commands.iter().any(|command| {
            ends_in_a_blank(command)
                && lines
                    .get(command.output[command.output.len() - 1].line)
                    .is_none_or(|next| next.starts_with(b"```"))
        }),
        commands,
        damage: parsed.err(),
    };
    if let Some(folder) = script.own_folder() {
        let below = |name: &String| {
            if name.starts_with(IN_HOME) { name.clone() } else { format!("{folder}/{name}") }
        };
        invocation.files.insert(String::new(), Vec::new());
        invocation.files =
            invocation.files.iter().map(|(name, text)| (below(name), text.clone())).collect();
        invocation.executables = invocation.executables.iter().map(below).collect();
    }
    invocation.kind = CaseKind::Shell(Arc::new(script));
    (case.stated, case.steps) = (Some(expected), None);
    Ok(())
}

/// The files and folders beside it that it may use.
pub fn neighbours(dialect: Dialect, path: &Path, suite: &Path) -> Result<Vec<PathBuf>> {
    if dialect == Dialect::Markdown {
        return Ok(["in", "out"]
            .map(|ending| path.with_extension(ending))
            .into_iter()
            .filter(|path| path.is_dir())
            .collect());
    }
    let closed = closed_endings(path, suite);
    let walk = walkdir::WalkDir::new(path.with_file_name("")).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(|entry| {
        !entry.path().ends_with(".git") && !entry.path().join("CACHEDIR.TAG").exists()
    });
    let is_open = |path: &PathBuf| {
        path.is_file() && !closed.iter().any(|ending| files::name(path).ends_with(ending))
    };
    Ok(walk.flatten().map(walkdir::DirEntry::into_path).filter(is_open).collect())
}

/// Other tests hold what they expect, and so do their backups.
fn closed_endings(path: &Path, suite: &Path) -> Vec<String> {
    let own = path.extension().map(|ending| format!(".{}", ending.to_string_lossy()));
    let is_among_tests = path.parent().and_then(Path::parent) == suite.parent();
    let closed = own.into_iter().chain(is_among_tests.then(|| ".toml".into()));
    let copies = |ending: String| {
        [""].iter().chain(&files::BACKUPS).map(move |more| format!("{ending}{more}"))
    };
    closed.flat_map(copies).collect()
}

fn tree(top: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    let mut tree = Vec::new();
    for entry in walkdir::WalkDir::new(top)
        .min_depth(1)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .take_while(|_| top.is_dir())
    {
        let entry = entry.at(top)?;
        let (name, path) = (entry.relative_path().display().to_string(), entry.path());
        if entry.file_type().is_dir() {
            tree.push((name + "/", Vec::new()));
        // It only holds an empty folder in git.
        } else if !path.ends_with(".keep") {
            tree.push((name, files::read(path, files::MAX_TEXT).at(path)?));
        }
    }
    Ok(tree)
}
