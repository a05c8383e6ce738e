//! What every command starts from: the root, its suites, their programs and the sandbox.

mod commands;
mod context;
pub mod secrets;

pub use commands::{Commands, SUBCOMMANDS, Selection, path_flag, run_words};
pub use context::{
    AS_PLAIN_RUNNER, Host, Notice, Notify, Options, Project, Selected, WITHHELD, named_root,
};
