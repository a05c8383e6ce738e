//! What every key is written in: TOML with its places, files in place of text, and templates.

pub mod content;
pub mod document;
pub mod template;
pub mod write;
