//! From a submission, which is a tree of files, to a command that can be started. It knows no test.

mod builder;
mod choose;
mod custom;
mod flags;
mod languages;
mod names;
mod offer;
mod program;
mod sanitizer;
mod sources;
mod step;
mod tools;
mod tree;
mod warnings;
mod workshop;

pub use builder::{Builder, Built};
pub use choose::{Audience, file_names};
pub use program::{Opened, Program};
pub use sanitizer::report_in;
pub use sources::is_work;
pub use step::LIMITS;
pub use tree::Tree;
pub use workshop::Workshop;
