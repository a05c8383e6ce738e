//! One build of one program.

use super::fill::Flags;
use super::step::Step;
use super::toolchain::Toolchain;
use super::variants::Traits;
use crate::error::Result;
use crate::exec::Executor;
use crate::model::{Command, Language, Recipe, Variant};
use crate::submission::{Files, Sources};

pub struct Job<'a> {
    pub toolchain: &'a Toolchain,
    pub executor: &'a Executor,
    /// `None` if the suite's own words build it.
    pub language: Option<Language>,
    pub sources: &'a Sources,
    /// Those of the sources, with the test's `define` in place.
    pub files: Files,
    pub variant: Variant,
    pub traits: Traits,
}

impl Job<'_> {
    pub fn recipe(&self) -> &Recipe {
        self.toolchain.recipe()
    }

    pub fn step(&self, tool: &Command, args: &[impl AsRef<str>]) -> Step {
        Step::new(tool.clone(), args, self.files.clone())
    }

    /// The suite's `flags` are for one compiler: C's, unless the suite is wholly in Java or in Rust.
    pub fn suites_flags(&self) -> &[String] {
        let sole = match self.recipe().languages[..] {
            [] => self.toolchain.opener.reference_language(),
            [sole] => Some(sole),
            _ => None,
        };
        let takes_them = match sole {
            Some(Language::Java | Language::Rust) => sole == self.language,
            _ => self.language.is_some_and(Language::is_c),
        };
        if takes_them { &self.recipe().flags } else { &[] }
    }

    pub fn fill_flags(&self, compiler: &Command) -> Result<Flags> {
        match self.traits.fill {
            Some(fill) => self.toolchain.fill_flags(fill, compiler, self.executor),
            None => Ok(&[]),
        }
    }
}

/// A name that starts with - or @ would be read as options.
pub fn as_argument(name: impl AsRef<str>) -> String {
    let name = name.as_ref();
    if name.starts_with(['-', '@']) { format!("./{name}") } else { name.into() }
}
