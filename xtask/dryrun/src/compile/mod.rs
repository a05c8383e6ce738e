//! From a program's files and a recipe to a command that can be started. It knows no test.

mod builder;
mod calls;
mod compiler_wrappers;
mod compiling;
mod custom;
mod exceptions;
mod fill;
mod hooks;
mod job;
mod languages;
mod own_lines;
mod quirks;
mod rewrite;
mod sanitizer;
mod step;
mod toolchain;
mod tools;
mod tracers;
mod variants;
mod warnings;

pub use builder::Builder;
pub use calls::take_call_report;
pub use exceptions::exception_in;
pub use hooks::UNCAUGHT;
pub use languages::empty_program_like;
pub use rewrite::own_files;
pub use sanitizer::{report_in, take_sanitizer_report};
pub use step::LIMITS;
pub use toolchain::{OnUnfilled, Toolchain};
pub use tracers::{Followed, Mark, MarkKind, take_marks};
