//! What a stream or a file of a test holds: text, or the exact bytes of files of the suite's.

use super::document::{Node, Place};
use super::template::{Braces, Template, Variables};
use crate::error::{AtPath, Result};
use crate::files::{self, MIB};
use globset::Glob;
use std::path::{Component, Path, PathBuf};

pub const MAX_FILE: u64 = 256 * MIB;
const MOST_IN_A_TREE: usize = 10_000;

/// Files by their names. A folder is empty, and its name ends in `/`.
pub type Tree = Vec<(String, Vec<u8>)>;

#[derive(Debug, Clone)]
pub struct Content {
    /// The text itself, or else a path or a glob.
    pub template: Template,
    pub kind: Kind,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    File,
    OptionalFile,
    /// In `files`: those files of one folder whose names match, for a folder that also holds the answers.
    Glob,
}

impl Content {
    pub fn read(node: &Node, braces: Braces) -> Result<Self> {
        if !node.is_table() {
            return Self::of_kind(Kind::Text, node, braces);
        }
        let Some(file) = node.get("file") else {
            return Err(node.must_be(
                "text or { file = \"PATH\" }; quote a name with a dot, as in \"in.txt\" = \"...\"",
            ));
        };
        node.allow_only(&["file", "optional"])?;
        let kind = if node.flag("optional")? { Kind::OptionalFile } else { Kind::File };
        Self::of_kind(kind, file, braces)
    }

    /// An entry of `files`.
    pub fn read_named(entry: &Node, braces: Braces) -> Result<(InnerPath, Self)> {
        let Some(glob) = entry.get("glob") else {
            return Ok((InnerPath::read(entry, &entry.key, braces)?, Self::read(entry, braces)?));
        };
        entry.allow_only(&["glob"])?;
        // Only a glob's name may be `.`, so it is checked when it is filled.
        let name = InnerPath { template: braces.template(&entry.key), place: entry.place.clone() };
        Ok((name, Self::of_kind(Kind::Glob, glob, braces)?))
    }

    fn of_kind(kind: Kind, node: &Node, braces: Braces) -> Result<Self> {
        Ok(Self { template: braces.template(node.text()?), kind, place: node.place.clone() })
    }

    pub fn text(&self) -> Option<&Template> {
        (self.kind == Kind::Text).then_some(&self.template)
    }

    /// Whether it is an optional file that is not there.
    pub fn is_absent(&self, variables: &Variables) -> Result<bool> {
        Ok(self.kind == Kind::OptionalFile && self.paths(variables)?.is_empty())
    }

    fn path(&self, variables: &Variables) -> PathBuf {
        self.place.beside(self.template.fill(variables))
    }

    /// Its file as a message shows it, unless it is text.
    pub fn shown_file(&self, variables: &Variables) -> Option<String> {
        (self.kind != Kind::Text).then(|| files::shown(&files::tidy(&self.path(variables))))
    }

    /// The files or the folder that it is made from, which must be there unless it is optional.
    pub fn paths(&self, variables: &Variables) -> Result<Vec<PathBuf>> {
        let path = match self.kind {
            Kind::Text => return Ok(Vec::new()),
            Kind::Glob => return self.matches(&self.template.fill(variables)),
            Kind::File | Kind::OptionalFile => self.path(variables),
        };
        let exists = path.try_exists().at(&path)?;
        if !exists && self.kind == Kind::File {
            return Err(self.place.error(format!(
                "there is no file {}; add it, say `optional = true`, or leave its test out with `exclude`",
                files::shown(&files::tidy(&path))
            )));
        }
        Ok(Vec::from_iter(exists.then_some(path)))
    }

    fn matches(&self, glob: &str) -> Result<Vec<PathBuf>> {
        let (folder, pattern) = glob.rsplit_once('/').unwrap_or((".", glob));
        let folder = self.place.beside(folder);
        let pattern = Glob::new(pattern).map_err(|error| self.place.no_glob(glob, &error))?;
        if !folder.is_dir() {
            return Err(self.place.error(format!(
                "there is no folder {}; in `files`, only the last part of a glob may have wildcards",
                files::shown(&files::tidy(&folder))
            )));
        }
        let (matcher, mut all) = (pattern.compile_matcher(), files::list(&folder)?);
        all.retain(|path| path.is_file() && matcher.is_match(files::name(path)));
        Ok(all)
    }

    /// `None` for an optional file that is not there.
    pub fn bytes(&self, variables: &Variables) -> Result<Option<Vec<u8>>> {
        match self.text() {
            Some(text) => Ok(Some(text.fill_bytes(variables))),
            None if self.is_absent(variables)? => Ok(None),
            None => self.place.read(&self.path(variables), MAX_FILE).map(Some),
        }
    }

    /// The files that it puts at `name`. A folder means its whole tree.
    pub fn tree(&self, name: &InnerPath, variables: &Variables) -> Result<Tree> {
        if self.kind == Kind::Glob {
            let is_top = name.template.fill(variables) == ".";
            let folder = if is_top { String::new() } else { name.fill(variables)? + "/" };
            let named = |path: PathBuf| Ok((format!("{folder}{}", files::name(&path)), path));
            let paths = self.paths(variables)?;
            return self.read_tree(paths.into_iter().map(named), "this glob may match");
        }
        let name = name.fill(variables)?;
        let Some(top) = self.paths(variables)?.pop().filter(|path| path.is_dir()) else {
            return Ok(Vec::from_iter(self.bytes(variables)?.map(|bytes| (name, bytes))));
        };
        let walk = walkdir::WalkDir::new(&top).follow_links(true).sort_by_file_name();
        let named = walk.into_iter().map(|entry| {
            let entry = entry.at(&top)?;
            let inner = PathBuf::from_iter(Path::new(&name).join(entry.relative_path()).iter());
            let slash = if entry.file_type().is_dir() { "/" } else { "" };
            Ok((format!("{}{slash}", inner.display()), entry.into_path()))
        });
        self.read_tree(named, &format!("{} may hold", files::shown(&top)))
    }

    /// `named` has each file's name in the tree, and its path. `what` starts the message for too much.
    fn read_tree(
        &self,
        named: impl Iterator<Item = Result<(String, PathBuf)>>,
        what: &str,
    ) -> Result<Tree> {
        let (mut tree, mut size) = (Tree::new(), 0);
        for file in named {
            let (name, path) = file?;
            let is_folder = name.ends_with('/');
            let bytes = if is_folder { Vec::new() } else { self.place.read(&path, MAX_FILE)? };
            size += bytes.len() as u64;
            if tree.len() == MOST_IN_A_TREE || size > MAX_FILE {
                let problem = format!("{what} {MOST_IN_A_TREE} files and 256 MiB at most");
                return Err(self.place.error(problem));
            }
            tree.push((name, bytes));
        }
        Ok(tree)
    }
}

/// A name in `files`, `outputs` or `expect.files`.
#[derive(Debug, Clone)]
pub struct InnerPath {
    pub template: Template,
    place: Place,
}

impl InnerPath {
    pub fn read(node: &Node, name: &str, braces: Braces) -> Result<Self> {
        let path = Self { template: braces.template(name), place: node.place.clone() };
        if !path.template.has_variables() {
            path.fill(&Variables::new())?;
        }
        Ok(path)
    }

    pub fn fill(&self, variables: &Variables) -> Result<String> {
        let name = self.template.fill(variables);
        let is_plain = |part: Component<'_>| matches!(part, Component::Normal(_));
        if name.is_empty() || name.contains('\0') || !Path::new(&name).components().all(is_plain) {
            return Err(self.place.error(format!(
                "`{name}` must be a plain path inside the working directory, such as data/in.txt"
            )));
        }
        Ok(name)
    }
}
