//! Opening the program to test.

use super::interpreter::{is_executable, shebang};
use super::source::Source;
use crate::error::{self, AtPath, Error, Result};
use crate::model::{BuildFault, Recipe};
use crate::{files, text};
use std::path::{Path, PathBuf};

pub(super) const CPP_EXTENSIONS: [&str; 3] = ["cpp", "cc", "cxx"];

pub type Opened = std::result::Result<Program, BuildFault>;

pub struct Program {
    pub path: PathBuf,
    /// What messages call it.
    pub label: String,
    /// `None` for an executable or a script.
    pub(super) source: Option<Source>,
}

impl Program {
    /// The file names that the suite's program may have, best first. The source comes before the
    /// executable, which may be stale and cannot take other `define`s.
    pub fn file_names(recipe: &Recipe) -> Vec<String> {
        let extensions = ["c"].into_iter().chain(CPP_EXTENSIONS);
        let sources = extensions.map(|extension| format!("{}.{extension}", recipe.program));
        let has_extension = Path::new(&recipe.program).extension().is_some();
        sources.filter(|_| !has_extension).chain([recipe.program.clone()]).collect()
    }

    /// A source file may include the headers that lie beside it, unless they are in `fixtures`.
    pub fn open(path: &Path, recipe: &Recipe, fixtures: Option<&Path>) -> Result<Opened> {
        let label = text::visible(files::shown(path));
        let path = std::path::absolute(path).ok().filter(|path| path.is_file());
        let path = path.ok_or_else(|| {
            Error::Usage(format!(
                "{label} is not a file; give the path of an executable or a source file"
            ))
        })?;
        let real = |folder: &Path| folder.canonicalize().unwrap_or(folder.into());
        let folder = real(&path.with_file_name(""));
        let closed = fixtures.map(real).filter(|fixtures| !folder.starts_with(fixtures));
        // Headers are read outside the sandbox, so neither a link nor a path may lead into a suite.
        let beside = |name: &str| {
            let header = folder.join(name);
            let is_closed = closed.as_ref().is_some_and(|closed| header.starts_with(closed));
            (header.is_file() && real(&header) == header && !is_closed).then_some(header)
        };
        Self::open_as(&path, &files::name(&path), label, beside, recipe)
    }

    /// Opens a file that goes by another `name`, as submissions in an export do.
    pub fn open_as(
        path: &Path,
        name: &str,
        label: String,
        header: impl Fn(&str) -> Option<PathBuf>,
        recipe: &Recipe,
    ) -> Result<Opened> {
        let source = if !is_c(name) && (is_executable(path) || shebang(path).is_some()) {
            None
        } else if !Self::is_built_from(name, recipe) {
            return Ok(Err(BuildFault::UnknownLanguage { file: label }));
        } else {
            match Source::read(path, name, header) {
                Err(error) if error::is_about_the_file(&error) => {
                    return Ok(Err(BuildFault::Unreadable { file: label, why: error.to_string() }));
                }
                read => Some(read.at(path)?),
            }
        };
        Ok(Ok(Self { path: path.into(), label, source }))
    }

    /// Whether the suite can compile a file of this name.
    pub fn is_built_from(name: &str, recipe: &Recipe) -> bool {
        is_c(name) || recipe.compiler.is_some()
    }

    pub fn is_source(&self) -> bool {
        self.source.is_some()
    }
}

pub(super) fn is_c(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, extension)| extension == "c" || CPP_EXTENSIONS.contains(&extension))
}
