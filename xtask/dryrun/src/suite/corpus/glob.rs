//! The files that a corpus's `glob` matches and its `exclude` does not.

use crate::error::{AtPath, Result};
use crate::files;
use crate::suite::syntax::document::{Content, Node};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use std::collections::HashSet;
use std::path::PathBuf;

const MOST_ENTRIES: usize = 3_000_000;

pub struct Matches {
    /// The glob's fixed folders as it spells them: empty, or ending in `/`.
    pub prefix: String,
    /// The rest of the glob.
    pub pattern: String,
    /// Where they really are.
    pub folder: PathBuf,
    /// From that folder, with 2 before 10.
    pub names: Vec<String>,
    /// One for each pattern of `exclude` that left nothing out.
    pub notes: Vec<String>,
}

pub fn find(table: &Node) -> Result<Matches> {
    let node = table.require("glob", "\"data/*.in\"")?;
    let pattern = node.text()?;
    let fixed = &pattern[..pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len())];
    let (prefix, rest) = pattern.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
    let folder = files::tidy(&node.place.file.with_file_name("").join(prefix));
    let exclusions = exclusions(table, prefix)?;
    let (wanted, excluded) = (compile(&[(node, rest)])?, compile(&exclusions)?);
    let depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
    let takes_hidden = rest.starts_with('.') || rest.contains("/.");
    let walk =
        walkdir::WalkDir::new(&folder).min_depth(1).max_depth(depth).follow_links(true).into_iter();
    let (mut names, mut used) = (Vec::new(), HashSet::new());
    let kept = walk.filter_entry(|entry| {
        let name = entry.relative_path();
        let matching = [excluded.matches(name), excluded.matches(entry.file_name())].concat();
        if !matching.is_empty() && (entry.file_type().is_dir() || wanted.is_match(name)) {
            used.extend(matching.iter().copied());
        }
        matching.is_empty() && (takes_hidden || !entry.is_hidden())
    });
    for (count, entry) in kept.enumerate().take_while(|_| folder.is_dir()) {
        if count == MOST_ENTRIES {
            return Err(node.must_be(&format!(
                "narrower: it has more than {MOST_ENTRIES} files to look through"
            )));
        }
        let entry = match entry {
            // A link that leads nowhere, or round in a circle, matters only if it was to be a test.
            Err(error)
                if error.path().is_some_and(|path| {
                    path.is_symlink()
                        && !wanted.is_match(path.strip_prefix(&folder).unwrap_or(path))
                }) =>
            {
                continue;
            }
            entry => entry.at(&folder)?,
        };
        let is_ours = entry.path() == &*node.place.file
            || entry.path() == node.place.file.with_file_name("suite.toml");
        if entry.file_type().is_file() && wanted.is_match(entry.relative_path()) && !is_ours {
            let name = entry.relative_path().to_str().ok_or_else(|| {
                node.place.error(format!(
                    "the name of {} is not UTF-8; rename it",
                    entry.path().display()
                ))
            })?;
            names.push(name.to_owned());
        }
    }
    if names.is_empty() {
        let but = if used.is_empty() { "" } else { " that `exclude` leaves" };
        return Err(node.place.error(format!(
            "`{pattern}` matches no file{but}; it is relative to this file, so dryrun looked in {}",
            files::shown(&folder)
        )));
    }
    names.sort_by_cached_key(|name| (natural_order(name), name.clone()));
    let unused = exclusions.iter().enumerate().filter(|(at, _)| !used.contains(at));
    let notes = unused.map(|(_, (node, _))| {
        let (file, line) = (files::shown(&node.place.file), node.place.line);
        let spelled = node.text().unwrap_or_default();
        format!("{file}:{line}: `{spelled}` in `exclude` matches nothing that `glob` finds; mend it or remove it")
    });
    Ok(Matches {
        prefix: prefix.into(),
        pattern: rest.into(),
        folder,
        names,
        notes: notes.collect(),
    })
}

/// A pattern may be spelled as the glob is, from the glob's fixed folders, or as a bare name.
fn exclusions<'a>(table: &'a Node, prefix: &str) -> Result<Vec<(&'a Node, &'a str)>> {
    let nodes = match table.get("exclude") {
        Some(Node { content: Content::List(items), .. }) => &items[..],
        one => one.map_or(&[][..], std::slice::from_ref),
    };
    let patterns = nodes.iter().map(|node| {
        let pattern = node.text()?;
        Ok((node, pattern.strip_prefix(prefix).unwrap_or(pattern).trim_end_matches('/')))
    });
    patterns.collect()
}

fn compile(patterns: &[(&Node, &str)]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    let wrong = |node: &Node, error: globset::Error| {
        node.place.error(format!(
            "`{}` is no glob: {}",
            node.text().unwrap_or_default(),
            error.kind()
        ))
    };
    for (node, pattern) in patterns {
        set.add(
            GlobBuilder::new(pattern)
                .literal_separator(true)
                .build()
                .map_err(|error| wrong(node, error))?,
        );
    }
    set.build().map_err(|error| wrong(patterns[0].0, error))
}

/// Each run of digits is led by its length.
fn natural_order(name: &str) -> Vec<u8> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    runs.flat_map(|run| {
        let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
        if run[0].is_ascii_digit() {
            [&[b'0', digits.len().min(255) as u8], digits].concat()
        } else {
            run.to_vec()
        }
    })
    .collect()
}
