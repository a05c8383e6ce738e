//! Which of a submission's files a program is made of, in each language that needs no `[build]`.

mod c;
mod includes;
pub mod java;
pub mod modules;
pub mod preprocessor;

pub use includes::SUITE_FOLDER;

use super::overlay::Overlay;
use super::sources::{OrObstacle, Sources};
use crate::model::Language;
use std::path::{Path, PathBuf};

/// The files that the program in `entry` needs.
pub(super) fn gather(overlay: &Overlay, language: Language, entry: &str) -> OrObstacle<Sources> {
    match language {
        Language::C | Language::Cpp => c::gather(overlay, language, entry),
        Language::Python => modules::python(overlay, entry),
        Language::Java => java::gather(overlay, entry),
        Language::Rust => modules::RUST.gather(overlay, entry),
        Language::JavaScript => modules::javascript(overlay, entry),
    }
}

/// The folder from which a lone file's companions are named.
pub(super) fn top_folder(language: Language, file: &Path) -> PathBuf {
    let here = file.with_file_name("");
    let levels_up = match language {
        Language::Java => java::package_depth(file),
        Language::Python if file.ends_with(modules::PACKAGE_MAIN) => 1,
        _ => 0,
    };
    here.ancestors().nth(levels_up).unwrap_or(&here).into()
}
