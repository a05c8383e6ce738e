//! `[[corpus]]`: tests that already lie in files.

mod declaration;
mod extract;
mod glob;

pub use declaration::read;
