//! What each language must say about itself.

use crate::build::offer::Offer;
use crate::build::sources::{Gathered, Sources};
use crate::build::step::Step;
use crate::build::tools::Tools;
use crate::error::Result;
use crate::exec::BUILT;
use crate::model::{Command, Recipe};
use std::path::{Path, PathBuf};

/// What a compiler is told to call its output.
pub const OUTPUT: &str = ".dryrun-program";

pub struct Job<'a> {
    pub sources: &'a Sources,
    pub recipe: &'a Recipe,
    pub tools: &'a Tools,
    /// The suite's `flags`, if they are meant for this language.
    pub flags: &'a [String],
}

pub trait LanguageRecipe: Sync {
    /// The folder from which a lone file's companions are named.
    fn top_folder(&self, file: &Path) -> PathBuf {
        file.with_file_name("")
    }

    /// The files that the program in `entry` needs.
    fn gather(&self, offer: &Offer, entry: &str, recipe: &Recipe) -> Gathered<Sources>;

    /// The compiler or interpreter.
    fn tool(&self, job: &Job<'_>) -> Result<Command>;

    /// Ways to build it. The next is tried if one fails and [`Self::may_need_more`].
    fn attempts(&self, job: &Job<'_>) -> Result<Vec<Step>>;

    fn may_need_more(&self, _messages: &str) -> bool {
        false
    }

    fn command(&self, _job: &Job<'_>) -> Result<Command> {
        Ok(Command { path: format!("{BUILT}/{OUTPUT}").into(), ..Command::default() })
    }

    /// A file's name and text: a program that any working installation builds and runs.
    fn control(&self) -> (&'static str, &'static str);
}

/// A name that starts with - or @ would be read as options.
pub fn as_argument(name: &str) -> String {
    if name.starts_with(['-', '@']) { format!("./{name}") } else { name.into() }
}
