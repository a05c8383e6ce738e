//! `[project]`: its author's own program, started where it lies by the suite's words.

use super::kinds;
use crate::files;
use crate::model::Language;
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct InProject {
    pub top: PathBuf,
    /// Those that name a path in the project are absolute, since a test starts in a folder of its own.
    pub words: Vec<String>,
}

impl InProject {
    pub fn new(top: &Path, run: &[String]) -> Self {
        let absolute = |(at, word): (usize, &String)| {
            let path = files::tidy(&top.join(word));
            // In `python -m todo`, the word is a module, although a folder or a file has its name too.
            let is_module = at > 0 && run[at - 1] == "-m";
            let is_path = match word.contains('/') || word == "." {
                true => at == 0 || path.exists(),
                false => path.is_file() && !is_module,
            };
            if is_path { path.display().to_string() } else { word.clone() }
        };
        Self { top: top.into(), words: run.iter().enumerate().map(absolute).collect() }
    }

    /// The files that the words name.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.words.iter().map(Path::new).filter(|path| path.is_absolute())
    }

    /// By its first word: an interpreter, or a script with a `#!` line.
    pub fn language(&self) -> Option<Language> {
        let first = &self.words[0];
        let shebang = || kinds::shebang(&which::which(first).unwrap_or(first.into()));
        kinds::language_of_shebang(files::name(first.as_ref()).as_str())
            .or_else(|| kinds::language_of_shebang(&shebang()?))
    }
}
