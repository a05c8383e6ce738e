//! Commands that a user can paste.

use crate::text;

#[derive(Clone)]
pub struct Commands {
    /// How the runner was started: `dryrun` or `cargo xtask dryrun`.
    pub runner: String,
    /// The flags that every command needs in order to mean the same, each with a space before it.
    pub shared_flags: String,
    pub program: Option<String>,
}

impl Commands {
    pub fn repeat(&self, suite: &str, id: u32) -> String {
        let program = self
            .program
            .as_ref()
            .map_or(String::new(), |path| format!(" --program {}", text::quote(path)));
        text::visible(format!(
            "{} {} {id}{program}{}",
            self.runner,
            text::quote(suite),
            self.shared_flags
        ))
    }

    pub fn subcommand(&self, name: &str, suite: &str, rest: &str) -> String {
        text::visible(format!(
            "{} {name} {}{rest}{}",
            self.runner,
            text::quote(suite),
            self.shared_flags
        ))
    }
}
