//! Rust, by rustc alone. A project with dependencies needs its own `command`.

use super::language::{BuildJob, LanguageRecipe, OUTPUT, as_argument};
use super::mentioned::Modules;
use crate::compile::step::Step;
use crate::compile::tools::{self, Quirks, Tools};
use crate::error::Result;
use crate::model::{Command, Language, Recipe, Variant};
use crate::submission::sources::{Gathered, Sources};
use crate::submission::{Needs, Overlay};
use std::path::Path;

pub const RUSTC: Quirks = Quirks {
    ask: &["--print", "sysroot"],
    locate: |sysroot, name| Some(Path::new(sysroot).join("bin").join(name)),
    sized_by: None,
    on_full_heap: None,
    env: &[],
};

/// Cargo has no way to print its own path, but lies beside the rustc that it would use.
pub const CARGO: Quirks = Quirks {
    ask: &["--version"],
    locate: |_, name| (RUSTC.locate)(&tools::ask("rustc".as_ref(), RUSTC.ask)?, name),
    sized_by: None,
    on_full_heap: None,
    env: &[("CARGO_HOME", ".dryrun-cargo"), ("CARGO_NET_OFFLINE", "true")],
};

const MODULES: Modules = Modules {
    language: Language::Rust,
    index: "mod",
    data: &[".txt"],
    import: r"(?m)^[\w() \t]*\bmod\s+\w+",
};

pub struct Rust;

impl Needs for Rust {
    fn gather(&self, overlay: &Overlay, entry: &str, recipe: &Recipe) -> Gathered<Sources> {
        MODULES.gather(overlay, entry, recipe)
    }
}

impl LanguageRecipe for Rust {
    fn tool(&self, _: &Sources, _: &Recipe, tools: &Tools) -> Result<Command> {
        tools.find("rustc")
    }

    fn attempts(&self, job: &BuildJob<'_>) -> Result<Vec<Step>> {
        let tool = job.tool(self)?;
        // The checks stay on, as in the `cargo run` that students try their work with.
        let fixed =
            ["--crate-name=program", "-Copt-level=1", "-Cdebug-assertions=on", "-o", OUTPUT];
        let for_debugging: &[&str] =
            if job.variant == Variant::Debugging { &["-g", "-Copt-level=0"] } else { &[] };
        let has_edition = job.flags.iter().any(|flag| flag.starts_with("--edition"));
        let attempt = |edition: &str| {
            let edition = (!has_edition).then(|| format!("--edition={edition}"));
            let args = fixed
                .map(String::from)
                .into_iter()
                .chain(edition)
                .chain(for_debugging.iter().map(|&flag| flag.into()))
                .chain([as_argument(&job.sources.start)]);
            Step::new(tool.clone(), args.chain(job.flags.iter().cloned()).collect()).making(OUTPUT)
        };
        Ok(["2021", "2024"]
            .into_iter()
            .take(if has_edition { 1 } else { 2 })
            .map(attempt)
            .collect())
    }

    fn points_to_the_next_attempt(&self, messages: &str) -> bool {
        messages.contains("2024 or later")
    }

    fn empty_program(&self) -> (&'static str, &'static str) {
        ("control.rs", "fn main() {}\n")
    }
}
