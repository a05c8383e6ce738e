//! Why a run could not be made. A test that fails is not an error: see `results`.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A request that cannot be met. The text says how to mend it.
    #[error("{0}")]
    Usage(String),
    #[error("{file}:{line}: {message}")]
    Input { file: String, line: usize, message: String },
    #[error("{}: {source}", path.display())]
    File { path: PathBuf, source: io::Error },
    /// The program under test is missing, unreadable or impossible to start.
    #[error("{0}")]
    Program(String),
    #[error("the process that supervises tests failed: {0}")]
    Supervisor(io::Error),
    #[error("standard output was closed")]
    ClosedPipe,
}

impl Error {
    pub fn input(file: impl Display, line: usize, message: impl Into<String>) -> Self {
        Self::Input { file: file.to_string(), line, message: message.into() }
    }
}

pub trait AtPath<T> {
    /// Names the file that an operation failed on.
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> AtPath<T> for std::result::Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|source| Error::File { path: path.into(), source: source.into() })
    }
}
