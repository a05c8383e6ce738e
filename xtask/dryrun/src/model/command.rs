//! Something that can be started.

use super::invocation::{Limits, Pairs};
use std::ffi::OsString;
use std::path::PathBuf;

/// The only variable that a program inherits, and even this is not the user's.
pub const PROGRAM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

#[derive(Debug, Clone, Default)]
pub struct Command {
    pub path: PathBuf,
    /// What comes before the test's own arguments, such as an interpreter's script.
    pub args: Vec<OsString>,
    pub is_interpreter: bool,
    /// It has a sanitizer in it, which may crash at the start if the kernel picks random addresses.
    pub needs_fixed_addresses: bool,
    /// It was built with our sanitizers, which are given a file to report to.
    pub is_sanitized: bool,
    /// It was linked with its spare sources.
    pub has_spares: bool,
    /// One of its functions has so many local variables that none were filled.
    pub is_unfilled: bool,
    /// For a runtime that must be told its limits: the flags that come first of all.
    pub sized_by: Option<fn(&Limits) -> Vec<String>>,
    /// The flags that have such a runtime make the file at a given path when its heap is full.
    pub on_full_heap: Option<fn(&str) -> Vec<String>>,
    pub env: Pairs,
    /// The folder that a build made. The program sees it at a fixed path, which `path` and `args`
    /// use.
    pub built: Option<PathBuf>,
    /// A program that is started where it lies, as `path` or among the `args`.
    pub in_place: Option<PathBuf>,
    /// The top of its author's own project. Such a program may read whatever its user may.
    pub project: Option<PathBuf>,
    /// The other paths beyond the system's that it needs to read.
    pub readable: Vec<PathBuf>,
    /// For a shell line: the library that makes the shell tell of its commands' crashes.
    pub crash_watch: Option<PathBuf>,
}

impl Command {
    /// Its path and arguments, for a message or a key.
    pub fn words(&self) -> String {
        let words = [self.path.as_os_str()].into_iter().chain(self.args.iter().map(|arg| &**arg));
        Vec::from_iter(words.map(|word| word.to_string_lossy())).join(" ")
    }
}
