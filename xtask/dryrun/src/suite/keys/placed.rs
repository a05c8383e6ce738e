//! Files in a test's working directory: their names, and what `files` puts there.

use crate::error::Result;
use crate::files;
use crate::suite::syntax::content::{self, Content, MAX_FILE, MOST_IN_A_TREE};
use crate::suite::syntax::document::{Node, Place};
use crate::suite::syntax::template::{Reading, Template, Variables};
use globset::Glob;
use std::path::{Component, Path, PathBuf};

/// A name in `files`, `outputs` or `expect.files`.
#[derive(Debug, Clone)]
pub struct InnerPath(Template, Place);

impl InnerPath {
    pub fn read(node: &Node, name: &str, reading: Reading) -> Result<Self> {
        let path = Self(reading.template(name), node.place.clone());
        if path.names().next().is_none() {
            path.fill(&Variables::new())?;
        }
        Ok(path)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.names()
    }

    pub fn fill(&self, variables: &Variables) -> Result<String> {
        let name = self.0.fill(variables);
        let is_plain =
            Path::new(&name).components().all(|part| matches!(part, Component::Normal(_)));
        if name.is_empty() || name.contains('\0') || !is_plain {
            return Err(self.1.error(format!(
                "`{name}` must be a plain path inside the working directory, such as data/in.txt"
            )));
        }
        Ok(name)
    }
}

/// An entry of `files`.
#[derive(Debug, Clone)]
pub struct Placed {
    name: InnerPath,
    source: Source,
}

#[derive(Debug, Clone)]
enum Source {
    Whole(Content),
    /// Those files of one folder whose names match, for a folder that also holds the answers.
    Matching(Template, Place),
}

impl Placed {
    pub fn read(entry: &Node, reading: Reading) -> Result<Self> {
        let Some(glob) = entry.get("glob") else {
            let name = InnerPath::read(entry, &entry.key, reading)?;
            return Ok(Self { name, source: Source::Whole(Content::read(entry, reading)?) });
        };
        entry.allow_only(&["glob"])?;
        let name = InnerPath(reading.template(&entry.key), entry.place.clone());
        Ok(Self {
            name,
            source: Source::Matching(reading.template(glob.text()?), glob.place.clone()),
        })
    }

    pub fn content(&self) -> Option<&Content> {
        if let Source::Whole(content) = &self.source { Some(content) } else { None }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let (Source::Matching(template, _)
        | Source::Whole(Content::Text(template) | Content::File { name: template, .. })) =
            &self.source;
        self.name.names().chain(template.names())
    }

    /// The suite's files that it is made from.
    pub fn paths(&self, variables: &Variables) -> Result<Vec<PathBuf>> {
        let (glob, place) = match &self.source {
            Source::Whole(content) => return Ok(Vec::from_iter(content.path(variables)?)),
            Source::Matching(glob, place) => (glob.fill(variables), place),
        };
        let (folder, pattern) = glob.rsplit_once('/').unwrap_or((".", &glob));
        let folder = place.file.with_file_name("").join(folder);
        let matcher = Glob::new(pattern)
            .map_err(|error| place.error(format!("`{glob}` is no glob: {}", error.kind())))?;
        if !folder.is_dir() {
            return Err(place.error(format!(
                "there is no folder {}; in `files`, only the last part of a glob may have wildcards",
                files::shown(&files::tidy(&folder))
            )));
        }
        let (matcher, mut all) = (matcher.compile_matcher(), files::list(&folder)?);
        all.retain(|path| path.is_file() && matcher.is_match(files::name(path)));
        Ok(all)
    }

    pub fn tree(&self, variables: &Variables) -> Result<Vec<(String, Vec<u8>)>> {
        let place = match &self.source {
            Source::Whole(content) => return content.tree(&self.name.fill(variables)?, variables),
            Source::Matching(_, place) => place,
        };
        let is_top = self.name.0.fill(variables) == ".";
        let folder = if is_top { String::new() } else { self.name.fill(variables)? + "/" };
        let (mut tree, mut bytes) = (Vec::new(), 0);
        for path in self.paths(variables)? {
            let contents = content::read(&path, place)?;
            bytes += contents.len() as u64;
            if tree.len() == MOST_IN_A_TREE || bytes > MAX_FILE {
                return Err(place.error(format!(
                    "this glob may match {MOST_IN_A_TREE} files and 256 MiB at most"
                )));
            }
            tree.push((format!("{folder}{}", files::name(&path)), contents));
        }
        Ok(tree)
    }
}
