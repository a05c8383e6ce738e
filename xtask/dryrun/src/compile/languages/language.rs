//! What each language must say about itself.

use super::shared_objects::SharedObjects;
use crate::compile::fill::Fills;
use crate::compile::step::{Files, Step};
use crate::compile::tools::Tools;
use crate::compile::variants::Traits;
use crate::error::Result;
use crate::exec::{BUILT, Executor};
use crate::model::{Command, Recipe, Variant};
use crate::submission::{Needs, Sources};

/// What a compiler is told to call its output.
pub const OUTPUT: &str = ".dryrun-program";

/// One build of one program.
pub struct BuildJob<'a> {
    pub sources: &'a Sources,
    /// Those of the sources, with the test's `define` in place.
    pub files: Files,
    pub variant: Variant,
    pub traits: Traits,
    /// The suite's `flags`, if they are meant for this language.
    pub flags: &'a [String],
    pub recipe: &'a Recipe,
    pub tools: &'a Tools,
    pub fills: &'a Fills,
    pub on_unfilled: &'a (dyn Fn(&str) + Sync),
    pub objects: &'a SharedObjects,
    pub executor: &'a Executor,
}

impl BuildJob<'_> {
    pub fn tool(&self, language: &impl LanguageRecipe) -> Result<Command> {
        language.tool(self.sources, self.recipe, self.tools)
    }

    pub fn fill_flags(&self, compiler: &Command) -> Result<&'static [&'static str]> {
        match self.traits.fill {
            Some(fill) => self.fills.flags(fill, compiler, self.recipe, self.executor),
            None => Ok(&[]),
        }
    }
}

pub trait LanguageRecipe: Needs {
    /// The compiler or interpreter.
    fn tool(&self, sources: &Sources, recipe: &Recipe, tools: &Tools) -> Result<Command>;

    /// Ways to build it, the likeliest first.
    fn attempts(&self, job: &BuildJob<'_>) -> Result<Vec<Step>>;

    /// If every attempt fails, this chooses whose messages are shown. It changes no verdict.
    fn points_to_the_next_attempt(&self, _messages: &str) -> bool {
        false
    }

    /// A step that succeeds if the program's own units are right, whether or not they link.
    fn without_linking(&self, _job: &BuildJob<'_>) -> Result<Option<Step>> {
        Ok(None)
    }

    fn command(&self, _job: &BuildJob<'_>) -> Result<Command> {
        Ok(Command { path: format!("{BUILT}/{OUTPUT}").into(), ..Command::default() })
    }

    /// A file's name and text: a program that any working installation builds and runs.
    fn empty_program(&self) -> (&'static str, &'static str);
}

/// A name that starts with - or @ would be read as options.
pub fn as_argument(name: &str) -> String {
    if name.starts_with(['-', '@']) { format!("./{name}") } else { name.into() }
}
