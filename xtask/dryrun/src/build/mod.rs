//! From a submission, which is a tree of files, to a command that can be started. It knows no test.

mod archive;
mod attempts;
mod builder;
mod choose;
mod custom;
mod flags;
mod languages;
mod names;
mod offer;
mod opener;
mod program;
mod sanitizer;
mod sources;
mod step;
mod tools;
mod tree;
mod warnings;
mod workshop;

pub use archive::{Unpacker, Zip, entry_name, is_archive};
pub use attempts::Loose;
pub use builder::{Builder, Built};
pub use choose::{Audience, file_names};
pub use program::{Opened, Program};
pub use sanitizer::report_in;
pub use sources::{is_header, is_work, settle};
pub use step::LIMITS;
pub use tree::Tree;
pub use workshop::Workshop;
