//! One recipe for each language that builds with no `[build]`.

mod c;
mod java;
mod javascript;
mod language;
mod library;
mod linker;
mod mentioned;
mod preprocessor;
mod python;
mod rust;
pub mod shortcut;
mod table;

pub use c::{lacks_define, with_defines};
pub use language::Job;
pub use table::{of_shebang, quirks, recipe_for};
