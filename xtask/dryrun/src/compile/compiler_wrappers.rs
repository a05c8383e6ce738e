//! Gets our flags to the compilers that a suite's own `command` calls. A Makefile may name its
//! compiler and ignore CFLAGS, so each compiler is wrapped in a script on PATH.

use super::job::Job;
use super::step::Step;
use super::tools;
use crate::error::Result;
use crate::exec::WORK;
use crate::model::Variant;
use crate::submission::names::{file_name, is_c, is_makefile};
use crate::text;
use std::collections::BTreeSet;

const FOLDER: &str = ".dryrun-bin";

pub fn add_flags(step: &mut Step, job: &Job<'_>) -> Result<()> {
    if !job.files.keys().any(|name| is_c(name)) {
        return Ok(());
    }
    let last = job.traits.last_flags();
    let (toolchain, words) = (job.toolchain, &job.recipe().command);
    if is_compiler(&words[0]) {
        let fill = job.fill_flags(&toolchain.tools.find(&words[0])?)?;
        step.args.splice(..0, fill.iter().map(|&flag| flag.into()));
        step.args.extend(last.into_iter().map(String::from));
        return Ok(());
    }
    let mut names =
        BTreeSet::from_iter(words.iter().flat_map(|word| compilers_in(word.as_bytes())));
    for word in &mut step.args {
        *word = String::from_utf8_lossy(&with_wrappers(word.as_bytes())).into();
    }
    for (file, text) in &job.files {
        if is_makefile(file) {
            step.files.insert(file.clone(), with_wrappers(text));
        }
        if is_makefile(file) || text.starts_with(b"#!") {
            names.extend(compilers_in(text));
        }
    }
    for name in &names | &BTreeSet::from(tools::C_COMPILERS) {
        let (Some(real), Ok(compiler)) = (tools::on_path(name), toolchain.tools.find(name)) else {
            continue;
        };
        let (real, fill) = (text::quote(&real.to_string_lossy()), job.fill_flags(&compiler)?);
        if fill.is_empty() && job.variant == Variant::Judged && names.contains(name) {
            (toolchain.on_unfilled)(&compiler.words());
        }
        // ccache looks for the real compiler on PATH, where it must not find this script.
        let script = format!(
            "#!/bin/sh\nPATH=${{PATH#*/{FOLDER}:}}\nexec {real} {} \"$@\" {}\n",
            fill.join(" "),
            last.join(" ")
        );
        tracing::debug!("`{name}` stands for {}", script.lines().last().unwrap_or_default());
        step.files.insert(format!("{FOLDER}/{}", wrapper_name(name)), script.into());
    }
    step.search_first(vec![format!("{WORK}/{FOLDER}").into()]);
    Ok(())
}

/// Such as `gcc`, `clang++-17`, `x86_64-linux-gnu-g++` or `/usr/bin/c99`.
fn is_compiler(word: &str) -> bool {
    let is_version = |part: &&str| part.starts_with(|first: char| first.is_ascii_digit());
    let name = file_name(word).rsplit('-').find(|part| !is_version(part)).unwrap_or_default();
    (tools::C_COMPILERS.contains(&name) || ["c89", "c99", "tcc"].contains(&name))
        && (word.starts_with('/') || !word.contains('/'))
        && tools::on_path(word).is_some()
}

fn is_separator(byte: &u8) -> bool {
    !byte.is_ascii_alphanumeric() && !b"+-_./".contains(byte)
}

fn compilers_in(text: &[u8]) -> impl Iterator<Item = &str> {
    text.split(is_separator).filter_map(as_compiler)
}

fn as_compiler(word: &[u8]) -> Option<&str> {
    std::str::from_utf8(word).ok().filter(|word| is_compiler(word))
}

fn wrapper_name(compiler: &str) -> String {
    compiler.replace('/', "_")
}

/// A compiler that is called by its whole path is not looked for on PATH, so the call is changed.
fn with_wrappers(text: &[u8]) -> Vec<u8> {
    let pieces = text.chunk_by(|a, b| is_separator(a) == is_separator(b));
    let changed = |piece: &[u8]| match as_compiler(piece) {
        Some(compiler) => wrapper_name(compiler).into_bytes(),
        None => piece.to_vec(),
    };
    pieces.flat_map(changed).collect()
}
