//! One file for each group of keys, which reads and checks them.

pub mod compare;
pub mod expect;
pub mod feeding;
pub mod generators;
pub mod limits;
pub mod marks;
pub mod patterns;
pub mod recipe;
pub mod settings;
pub mod steps;
pub mod typing;
pub mod variables;
pub mod way_in;
