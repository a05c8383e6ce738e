//! From a language or a tool's name to what knows about it.

use super::language::LanguageRecipe;
use super::{c, java, javascript, python, rust};
use crate::compile::tools::Quirks;
use crate::model::{Language, Recipe};
use crate::submission::Opener;
use crate::submission::kinds::family;
use std::path::PathBuf;

/// One that knows which files each language needs. No submission may bring any of the `secrets`.
pub fn opener(recipe: Recipe, secrets: &[PathBuf]) -> Opener {
    Opener::new(recipe, secrets, |language| recipe_for(language))
}

pub fn recipe_for(language: Language) -> &'static dyn LanguageRecipe {
    match language {
        Language::C => &c::C,
        Language::Cpp => &c::CPP,
        Language::Python => &python::Python,
        Language::Java => &java::Java,
        Language::Rust => &rust::Rust,
        Language::JavaScript => &javascript::JavaScript,
    }
}

pub fn quirks(tool: &str) -> Option<Quirks> {
    match family(tool) {
        "python" | "pypy" => Some(python::QUIRKS),
        "node" | "nodejs" => Some(javascript::QUIRKS),
        "java" => Some(java::JAVA),
        "javac" => Some(java::JAVAC),
        "rustc" => Some(rust::RUSTC),
        "cargo" => Some(rust::CARGO),
        _ => None,
    }
}
