//! A value that is either text or the exact bytes of a file.

use super::document::{self, Node, Place};
use super::template::{Reading, Template, Variables};
use crate::error::{self, AtPath, Result};
use crate::files::{self, MIB};
use std::path::{Path, PathBuf};

pub const MAX_FILE: u64 = 256 * MIB;
pub const MOST_IN_A_TREE: usize = 10_000;

#[derive(Debug, Clone)]
pub enum Content {
    Text(Template),
    File { name: Template, place: Place, is_optional: bool },
}

impl Default for Content {
    fn default() -> Self {
        Self::Text(Template::default())
    }
}

impl Content {
    pub fn read(node: &Node, reading: Reading) -> Result<Self> {
        match (&node.content, node.get("file")) {
            (document::Content::Table(_), Some(file)) => {
                node.allow_only(&["file", "optional"])?;
                let is_optional = node.optional("optional", Node::truth)?.unwrap_or(false);
                Ok(Self::File {
                    name: reading.template(file.text()?),
                    place: file.place.clone(),
                    is_optional,
                })
            }
            (document::Content::Table(_), None) => Err(node.must_be(
                "text or { file = \"PATH\" }; quote a name with a dot, as in \"in.txt\" = \"...\"",
            )),
            _ => Ok(Self::Text(reading.template(node.text()?))),
        }
    }

    /// Where it is written, if it names a file that need not be there.
    pub fn optional_place(&self) -> Option<&Place> {
        if let Self::File { place, is_optional: true, .. } = self { Some(place) } else { None }
    }

    /// `None` for an optional file that is not there.
    pub fn if_present(&self, variables: &Variables) -> Result<Option<&Self>> {
        let is_absent = self.optional_place().is_some() && self.path(variables)?.is_none();
        Ok((!is_absent).then_some(self))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let (Self::Text(template) | Self::File { name: template, .. }) = self;
        template.names()
    }

    pub fn text(&self) -> Option<&Template> {
        if let Self::Text(template) = self { Some(template) } else { None }
    }

    /// The file or folder that it names, which must be there unless it is optional.
    pub fn path(&self, variables: &Variables) -> Result<Option<PathBuf>> {
        let Self::File { name, place, is_optional } = self else { return Ok(None) };
        let path = place.file.with_file_name("").join(name.fill(variables));
        if !path.try_exists().at(&path)? {
            if *is_optional {
                return Ok(None);
            }
            return Err(place.error(format!(
                "there is no file {}; add it, say `optional = true`, or leave its test out with `exclude`",
                files::shown(&files::tidy(&path))
            )));
        }
        Ok(Some(path))
    }

    pub fn bytes(&self, variables: &Variables) -> Result<Vec<u8>> {
        match self {
            Self::Text(template) => Ok(template.fill_bytes(variables)),
            Self::File { .. } if self.if_present(variables)?.is_none() => Ok(Vec::new()),
            Self::File { name, place, .. } => {
                read(&place.file.with_file_name("").join(name.fill(variables)), place)
            }
        }
    }

    /// The files that it puts at `name`. A folder is its whole tree, with names that end in `/` for
    /// the folders.
    pub fn tree(&self, name: &str, variables: &Variables) -> Result<Vec<(String, Vec<u8>)>> {
        if self.if_present(variables)?.is_none() {
            return Ok(Vec::new());
        }
        let (Self::File { place, .. }, Some(top)) =
            (self, self.path(variables)?.filter(|path| path.is_dir()))
        else {
            return Ok(vec![(name.into(), self.bytes(variables)?)]);
        };
        let (mut tree, mut bytes) = (Vec::new(), 0);
        for entry in walkdir::WalkDir::new(&top).follow_links(true).sort_by_file_name() {
            let entry = entry.at(&top)?;
            let inner: PathBuf = Path::new(name).join(entry.relative_path()).components().collect();
            let (slash, contents) = if entry.file_type().is_dir() {
                ("/", Vec::new())
            } else {
                ("", read(entry.path(), place)?)
            };
            bytes += contents.len() as u64;
            if tree.len() == MOST_IN_A_TREE || bytes > MAX_FILE {
                return Err(place.error(format!(
                    "{} may hold {MOST_IN_A_TREE} files and 256 MiB at most",
                    files::shown(&top)
                )));
            }
            tree.push((format!("{}{slash}", inner.display()), contents));
        }
        Ok(tree)
    }
}

pub fn read(path: &Path, place: &Place) -> Result<Vec<u8>> {
    match files::read(path, MAX_FILE) {
        Err(error) if error::is_about_the_file(&error) => {
            Err(place.error(format!("{}: {error}", files::shown(&files::tidy(path)))))
        }
        read => read.at(path),
    }
}
