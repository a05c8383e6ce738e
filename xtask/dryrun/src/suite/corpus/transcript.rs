//! A test that is a file of commands and their output.

use super::{cram, markdown};
use crate::error::{AtPath, Result};
use crate::model::{Case, CaseKind, Dialect, Expectation, IN_HOME, PROGRAM_PATH, Script};
use crate::suite::syntax::content::Tree;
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
    let lines = typed.lines_with_terminator().map(|line| line.strip_suffix(b"\n").unwrap_or(line));
    let lines = Vec::from_iter(lines);
    let (invocation, program) = (&mut case.invocation, files::name(program.as_ref()));
    let is_passed = invocation.pass_env.iter().any(|name| name == "PATH");
    let passed = std::env::var("PATH").ok().filter(|_| is_passed);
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
        let scripts = invocation.files.iter().filter(|(_, text)| text.starts_with(b"#!"));
        invocation.executables = scripts.map(|(name, _)| name.clone()).collect();
        let mut written = tree(&path.with_extension("out"))?;
        written.retain(|(name, _)| !name.ends_with('/'));
        invocation.outputs = written.iter().map(|(name, _)| name.clone()).collect();
        expected.files = Some(written);
    }
    let (damage, commands) = (parsed.as_ref().err().cloned(), parsed.unwrap_or_default());
    // A blank line between two commands may be there only for the eye. Lines count from 1, so
    // `last.line` is the position of the next.
    let mut last_lines = commands.iter().filter_map(|command| command.output.last());
    let spells_last_newline = last_lines.any(|last| {
        last.text.is_empty() && lines.get(last.line).is_none_or(|next| next.starts_with(b"```"))
    });
    let root = suite.ancestors().nth(2).unwrap_or(suite);
    let script = Script {
        dialect,
        path: path.into(),
        label: path.strip_prefix(root).unwrap_or(path).display().to_string(),
        source,
        program,
        closed_endings: closed_endings(path, suite),
        spells_last_newline,
        commands,
        damage,
    };
    invocation.is_usual = true;
    if let Some(folder) = script.own_folder() {
        let below = |name: &String| {
            if name.starts_with(IN_HOME) { name.clone() } else { format!("{folder}/{name}") }
        };
        invocation.files.insert(String::new(), Vec::new());
        invocation.files =
            invocation.files.iter().map(|(name, text)| (below(name), text.clone())).collect();
        invocation.executables = invocation.executables.iter().map(below).collect();
    }
    invocation.kind = CaseKind::Script(Arc::new(script));
    (case.stated, case.steps) = (Some(expected), None);
    Ok(())
}

/// The files beside a cram file, and below those, that it may read.
pub fn open_to_cram(path: &Path, suite: &Path) -> Vec<PathBuf> {
    let closed = closed_endings(path, suite);
    let walk = walkdir::WalkDir::new(path.with_file_name("")).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(|entry| {
        !entry.path().ends_with(".git") && !entry.path().join("CACHEDIR.TAG").exists()
    });
    let is_open = |path: &PathBuf| {
        path.is_file() && !closed.iter().any(|ending| files::name(path).ends_with(ending))
    };
    walk.flatten().map(walkdir::DirEntry::into_path).filter(is_open).collect()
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

fn tree(top: &Path) -> Result<Tree> {
    let mut tree = Tree::new();
    let walk = walkdir::WalkDir::new(top).min_depth(1).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().take_while(|_| top.is_dir()) {
        let entry = entry.at(top)?;
        let (name, path) = (entry.relative_path().display().to_string(), entry.path());
        if entry.file_type().is_dir() {
            tree.push((name + "/", Vec::new()));
        } else if !path.ends_with(".keep") {
            // A `.keep` is there only to hold an empty folder in git.
            tree.push((name, files::read(path, files::MAX_TEXT).at(path)?));
        }
    }
    Ok(tree)
}
