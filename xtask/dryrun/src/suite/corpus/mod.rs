//! `[[corpus]]`: tests that already lie in files.

mod cram;
mod declaration;
mod extract;
mod glob;
mod markdown;
pub mod transcript;

pub use declaration::read;
