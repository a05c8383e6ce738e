//! From a language, a `#!` line or a tool's name to what knows about it.

use super::language::LanguageRecipe;
use super::{c, java, javascript, python, rust};
use crate::build::names::file_name;
use crate::build::tools::{Quirks, shebang_words};
use crate::model::Language;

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

pub fn of_shebang(line: &str) -> Option<Language> {
    match family(file_name(shebang_words(line)[0])) {
        "python" | "pypy" => Some(Language::Python),
        "node" | "nodejs" => Some(Language::JavaScript),
        _ => None,
    }
}

pub fn quirks(tool: &str) -> Option<Quirks> {
    match family(tool) {
        "python" => Some(python::QUIRKS),
        "node" | "nodejs" => Some(javascript::QUIRKS),
        "java" => Some(java::JAVA),
        "javac" => Some(java::JAVAC),
        "rustc" => Some(rust::RUSTC),
        "cargo" => Some(rust::CARGO),
        _ => None,
    }
}

/// A tool's name without its version.
fn family(tool: &str) -> &str {
    tool.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.')
}
