//! Something that can be started.

use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Debug, Clone)]
pub struct Command {
    pub path: PathBuf,
    /// For a script: the arguments that the interpreter at `path` takes before the test's.
    pub script: Vec<OsString>,
    /// The paths beyond the system's that it needs to read.
    pub readable: Vec<PathBuf>,
}

impl Command {
    pub fn executable(path: PathBuf) -> Self {
        Self { readable: vec![path.clone()], path, script: Vec::new() }
    }
}
