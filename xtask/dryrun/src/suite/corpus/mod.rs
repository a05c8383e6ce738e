//! `[[corpus]]`: tests that already lie in files.

mod cram;
mod datum;
mod declaration;
mod extract;
mod glob;
mod labels;
mod making;
mod markdown;
pub mod origin;
mod python_regex;
mod records;
pub mod transcript;
mod when;

pub use declaration::Inherited;
pub use making::tests;
