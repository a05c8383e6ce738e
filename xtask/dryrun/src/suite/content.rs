//! A value that is either text or the exact bytes of a file.

use super::document::{self, Node, Place};
use super::template::{Template, Variables};
use crate::error::{self, AtPath, Result};
use crate::files::{self, MIB};
use std::path::{Path, PathBuf};

const MAX_FILE: u64 = 256 * MIB;
const MOST_IN_A_TREE: usize = 10_000;

/// How a table's text is read: as a template, or literally.
pub type Reading = fn(&str) -> Template;

#[derive(Debug, Clone)]
pub enum Content {
    Text(Template),
    File { name: Template, place: Place },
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
                node.allow_only(&["file"])?;
                Ok(Self::File { name: reading(file.text()?), place: file.place.clone() })
            }
            (document::Content::Table(_), None) => Err(node.must_be(
                "text or { file = \"PATH\" }; quote a name with a dot, as in \"in.txt\" = \"...\"",
            )),
            _ => Ok(Self::Text(reading(node.text()?))),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let (Self::Text(template) | Self::File { name: template, .. }) = self;
        template.names()
    }

    pub fn text(&self) -> Option<&Template> {
        if let Self::Text(template) = self { Some(template) } else { None }
    }

    /// The file or folder that it names, which must be there.
    pub fn path(&self, variables: &Variables) -> Result<Option<PathBuf>> {
        let Self::File { name, place } = self else { return Ok(None) };
        let path = place.file.with_file_name("").join(name.fill(variables));
        if !path.try_exists().at(&path)? {
            return Err(place.error(format!(
                "there is no file {}; add it, or leave its test out with `exclude`",
                files::shown(&files::tidy(&path))
            )));
        }
        Ok(Some(path))
    }

    pub fn bytes(&self, variables: &Variables) -> Result<Vec<u8>> {
        match self {
            Self::Text(template) => Ok(template.fill_bytes(variables)),
            Self::File { name, place } => {
                read(&place.file.with_file_name("").join(name.fill(variables)), place)
            }
        }
    }

    /// The files that it puts at `name`. A folder is its whole tree, with names that end in `/` for
    /// the folders.
    pub fn tree(&self, name: &str, variables: &Variables) -> Result<Vec<(String, Vec<u8>)>> {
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

fn read(path: &Path, place: &Place) -> Result<Vec<u8>> {
    match files::read(path, MAX_FILE) {
        Err(error) if error::is_about_the_file(&error) => {
            Err(place.error(format!("{}: {error}", files::shown(&files::tidy(path)))))
        }
        read => read.at(path),
    }
}

/// A name in `files`, `outputs` or `expect.files`.
pub fn inner_path(node: &Node, name: &str) -> Result<String> {
    if name.is_empty()
        || !Path::new(name).components().all(|part| matches!(part, std::path::Component::Normal(_)))
    {
        return Err(node.place.error(format!(
            "`{name}` must be a plain path inside the working directory, such as data/in.txt"
        )));
    }
    Ok(name.into())
}
