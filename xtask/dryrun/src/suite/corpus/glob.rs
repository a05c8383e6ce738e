//! The files that a corpus's `glob` matches and its `exclude` does not, and what its wildcards matched.

use crate::error::{AtPath, Result};
use crate::files;
use crate::suite::syntax::document::{Node, Toml};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::bytes::Regex;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const MOST_ENTRIES: usize = 3_000_000;
/// Keys in whose text a number in braces can mean nothing else.
const NAMING: [&str; 7] = ["file", "glob", "name", "topic", "tags", "shell", "call"];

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
    let folder = files::tidy(&node.place.beside(prefix));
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
    // A link that leads nowhere, or round in a circle, matters only if it was to be a test.
    let is_stray_link = |path: &Path| {
        path.is_symlink() && !wanted.is_match(path.strip_prefix(&folder).unwrap_or(path))
    };
    let ours = [node.place.file.to_path_buf(), node.place.beside("suite.toml")];
    for (count, entry) in kept.enumerate().take_while(|_| folder.is_dir()) {
        if count == MOST_ENTRIES {
            let wanted = format!("narrower: it has more than {MOST_ENTRIES} files to look through");
            return Err(node.must_be(&wanted));
        }
        let entry = match entry {
            Err(error) if error.path().is_some_and(is_stray_link) => continue,
            entry => entry.at(&folder)?,
        };
        let (path, name) = (entry.path(), entry.relative_path());
        if entry.file_type().is_file()
            && wanted.is_match(name)
            && !ours.iter().any(|own| own == path)
        {
            let no_text =
                || node.error(format!("the name of {} is not UTF-8; rename it", path.display()));
            names.push(name.to_str().ok_or_else(no_text)?.to_owned());
        }
    }
    if names.is_empty() {
        let but = if used.is_empty() { "" } else { " that `exclude` leaves" };
        return Err(node.error(format!(
            "`{pattern}` matches no file{but}; it is relative to this file, so dryrun looked in {}",
            files::shown(&folder)
        )));
    }
    names.sort_by_cached_key(|name| (natural_order(name), name.clone()));
    let unused = exclusions.iter().enumerate().filter(|(at, _)| !used.contains(at));
    let notes = unused.map(|(_, (node, _))| {
        let (place, spelled) = (&node.place, node.text().unwrap_or_default());
        format!("{place}: `{spelled}` in `exclude` matches nothing that `glob` finds; mend it or remove it")
    });
    let notes = notes.collect();
    Ok(Matches { prefix: prefix.into(), pattern: rest.into(), folder, names, notes })
}

/// A pattern may be spelled as the glob is, from the glob's fixed folders, or as a bare name.
fn exclusions<'a>(table: &'a Node, prefix: &str) -> Result<Vec<(&'a Node, &'a str)>> {
    let nodes = table.get("exclude").map_or(&[][..], Node::one_or_more);
    let patterns = nodes.iter().map(|node| {
        let pattern = node.text()?;
        Ok((node, pattern.strip_prefix(prefix).unwrap_or(pattern).trim_end_matches('/')))
    });
    patterns.collect()
}

fn compile(patterns: &[(&Node, &str)]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    let wrong = |node: &Node, error| node.place.no_glob(node.text().unwrap_or_default(), &error);
    for (node, pattern) in patterns {
        let glob = GlobBuilder::new(pattern).literal_separator(true).build();
        set.add(glob.map_err(|error| wrong(node, error))?);
    }
    set.build().map_err(|error| wrong(patterns[0].0, error))
}

/// Each run of digits is led by its length.
fn natural_order(name: &str) -> Vec<u8> {
    let mut key = Vec::new();
    for mut run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            run = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            key.extend([b'0', run.len().min(255) as u8]);
        }
        key.extend(run);
    }
    key
}

/// For `{1}` and `{2}`: has a group for each wildcard, and matches the same names as the glob.
pub fn capturing(mut glob: &str) -> Option<Regex> {
    let mut pattern = String::from("(?s-u)^");
    while !glob.is_empty() {
        let through = |end: char, from: usize| Some(from + glob.get(from..)?.find(end)? + 1);
        let (length, piece) = match glob.as_bytes() {
            [b'*', b'*', b'/', ..] => (3, "(?:(.*)/)?".into()),
            [b'*', b'*', ..] => (2, "(.*)".into()),
            [b'*', ..] => (1, "([^/]*)".into()),
            [b'?', ..] => (1, "([^/])".into()),
            [sign @ (b'[' | b'{'), ..] => {
                let length = if *sign == b'[' { through(']', 2)? } else { through('}', 1)? };
                (length, format!("({})", as_regex(&glob[..length])?))
            }
            [b'\\', ..] => {
                let length = 1 + glob[1..].chars().next()?.len_utf8();
                (length, as_regex(&glob[..length])?)
            }
            _ => {
                let length = glob.find(['*', '?', '[', '{', '\\']).unwrap_or(glob.len());
                (length, as_regex(&glob[..length])?)
            }
        };
        (pattern, glob) = (pattern + &piece, &glob[length..]);
    }
    Regex::new(&(pattern + "$")).ok()
}

fn as_regex(glob: &str) -> Option<String> {
    let glob = GlobBuilder::new(glob).literal_separator(true).build().ok()?;
    Some(glob.regex().strip_prefix("(?-u)^")?.strip_suffix('$')?.into())
}

/// Whether a corpus means wildcards by its numbers in braces. A `{2}` among its `args` alone is more
/// likely to be part of a regular expression.
pub fn uses_wildcards(node: &Node) -> bool {
    match &node.toml {
        Toml::Text(text) => {
            let last = if NAMING.contains(&&*node.key) { 9 } else { 1 };
            !["each", "matches"].contains(&&*node.key)
                && (1..=last).any(|number| text.contains(&format!("{{{number}}}")))
        }
        Toml::Bare(_) => false,
        Toml::List(inner) | Toml::Table(inner) => inner.iter().any(uses_wildcards),
    }
}
