//! One file for each group of keys, which reads and checks them.

pub mod compare;
pub mod defaults;
pub mod entry;
pub mod expect;
pub mod feeding;
pub mod generators;
pub mod limits;
pub mod patterns;
pub mod placed;
pub mod recipe;
pub mod settings;
pub mod steps;
pub mod typing;
pub mod variables;
