//! The compiler flags that dryrun adds to a suite's own.

use super::step::Step;
use super::tools::{self, Tools};
use crate::exec::WORK;
use crate::model::{Aid, Recipe, Sanitize};
use crate::text;

const SANITIZERS: [&str; 5] = [
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
    "-fno-omit-frame-pointer",
    "-g",
    // Without it, GNU's `vector` lets an index past its size through, if there is room.
    "-D_GLIBCXX_SANITIZE_VECTOR",
];
const WRAPPERS: &str = ".dryrun-bin";

pub fn added(recipe: &Recipe) -> Vec<&'static str> {
    let aid: &[&str] = match recipe.aid {
        None => &[],
        Some(Aid::Warnings) => &["-Wall", "-Wno-error"],
        Some(Aid::Debugging) => &["-g", "-O0"],
    };
    let sanitizers = SANITIZERS.iter().filter(|_| recipe.sanitize != Sanitize::Off);
    sanitizers.chain(aid).copied().collect()
}

/// A Makefile may name its compiler and ignore CFLAGS, so each usual name gets a stand-in on PATH.
pub fn wrap_compilers(step: &mut Step, recipe: &Recipe, tools: &Tools) {
    let flags = added(recipe).join(" ");
    if flags.is_empty() {
        return;
    }
    for name in tools::C_COMPILERS {
        if let Some(real) = tools::on_path(name).filter(|_| tools.find(name).is_ok()) {
            let real = text::quote(&real.to_string_lossy());
            let script = format!("#!/bin/sh\nexec {real} \"$@\" {flags}\n");
            step.more_files.insert(format!("{WRAPPERS}/{name}"), script.into());
        }
    }
    step.search_first(vec![format!("{WORK}/{WRAPPERS}").into()]);
}
