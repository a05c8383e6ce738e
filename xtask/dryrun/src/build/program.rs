//! Finding the program to test.

use super::interpreter::is_executable;
use super::source::Source;
use crate::error::{Error, Result};
use crate::suite::Suite;
use crate::{files, text};
use std::path::{Path, PathBuf};

pub(super) const CPP_EXTENSIONS: [&str; 3] = ["cpp", "cc", "cxx"];

pub(super) enum Form {
    Source(Source),
    Executable,
}

pub struct Program {
    pub path: PathBuf,
    /// What messages call it.
    pub label: String,
    pub(super) form: Form,
}

impl Program {
    /// The file names that the suite's program may have, best first. The source comes before the
    /// executable, which may be stale and cannot take other `define`s.
    pub fn file_names(suite: &Suite) -> Vec<String> {
        let extensions = ["c"].into_iter().chain(CPP_EXTENSIONS);
        let sources = extensions.map(|extension| format!("{}.{extension}", suite.program));
        let has_extension = Path::new(&suite.program).extension().is_some();
        sources.filter(|_| !has_extension).chain([suite.program.clone()]).collect()
    }

    pub fn find(suite: &Suite, folders: &[PathBuf]) -> Result<Self> {
        let names = Self::file_names(suite);
        let mut candidates =
            folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
        let found = candidates.find(|path| path.is_file()).ok_or_else(|| {
            let places: Vec<String> = folders.iter().map(|folder| folder.display().to_string()).collect();
            Error::Program(format!(
                "no program for suite {}: looked for {} in {}; go to its folder, or name it with --program PATH",
                suite.name,
                names.join(", "),
                places.join(" and ")
            ))
        })?;
        Self::open(&found, suite)
    }

    /// A source file may include the headers that lie beside it.
    pub fn open(path: &Path, suite: &Suite) -> Result<Self> {
        let label = text::visible(files::shown(path));
        let path = std::path::absolute(path).ok().filter(|path| path.is_file());
        let path = path.ok_or_else(|| {
            Error::Program(format!(
                "{label} is not a file; give the path of an executable or a source file"
            ))
        })?;
        let [folder, fixtures] = [path.with_file_name(""), suite.folder.with_file_name("")]
            .map(|folder| folder.canonicalize().unwrap_or(folder));
        // Headers are read outside the sandbox, so neither a link nor a path may lead into a suite.
        let beside = |name: &str| {
            let header = folder
                .join(name)
                .canonicalize()
                .ok()
                .filter(|real| *real == folder.join(name) && real.is_file())?;
            (folder.starts_with(&fixtures) || !header.starts_with(&fixtures)).then_some(header)
        };
        Self::open_as(&path, &files::name(&path), label, beside, suite)
    }

    /// Opens a file that goes by another `name`, as submissions in an export do.
    pub fn open_as(
        path: &Path,
        name: &str,
        label: String,
        header: impl Fn(&str) -> Option<PathBuf>,
        suite: &Suite,
    ) -> Result<Self> {
        let form = if !is_c(name)
            && (is_executable(path) || super::interpreter::shebang(path).is_some())
        {
            Form::Executable
        } else if Self::is_built_from(name, suite) {
            Form::Source(Source::read(path, name, header).map_err(|error| match error {
                Error::File { source, .. } => {
                    Error::Program(format!("{label} cannot be read: {source}"))
                }
                other => other,
            })?)
        } else {
            return Err(Error::Program(format!(
                "{label} is neither executable nor C source; `chmod +x` it, or name its compiler in [build]"
            )));
        };
        Ok(Self { path: path.into(), label, form })
    }

    /// Whether the suite can compile a file of this name.
    pub fn is_built_from(name: &str, suite: &Suite) -> bool {
        is_c(name) || suite.recipe.as_ref().is_some_and(|recipe| recipe.compiler.is_some())
    }

    pub fn is_source(&self) -> bool {
        self.source().is_some()
    }

    pub(super) fn source(&self) -> Option<&Source> {
        match &self.form {
            Form::Source(source) => Some(source),
            Form::Executable => None,
        }
    }
}

fn is_c(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, extension)| extension == "c" || CPP_EXTENSIONS.contains(&extension))
}
