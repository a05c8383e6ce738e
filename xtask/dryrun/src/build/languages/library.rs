//! The fork server, and the part of the C library that nearly every program needs, as one object.
//! Making it takes longer than a student's compile, so it is kept in the cache.

use super::language::Job;
use crate::build::step::Step;
use crate::exec::Executor;
use crate::model::Command;
use crate::{cache, files};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub const LIBRARY: &str = "library.o";

const SERVER: &str = include_str!("server.c");

/// Whatever else a program calls still comes from the archive. The last name is the start-up
/// file's to define, so the archive's own must not be drawn in.
const WANTED: &str = "\
.globl __libc_start_main, exit, malloc, printf, fprintf, sprintf, snprintf, puts, fputs, putchar
.globl getchar, fgets, __isoc99_scanf, __isoc23_scanf
.weak _dl_relocate_static_pie
.set _dl_relocate_static_pie, 0
.section .note.GNU-stack,\"\",%progbits
";

/// What gold makes of this links, but crashes. A protector's canary is random, and would stay on
/// the stack that the server's code clears.
const ARGUMENTS: &str =
    "-fuse-ld=bfd -r -static -nostdlib -pipe -O1 -fno-stack-protector server.c wanted.s -lc -o";

pub fn make(compiler: &Command, job: &Job<'_>, executor: &Executor, folder: &Path) -> Option<()> {
    let files =
        BTreeMap::from([("server.c".into(), SERVER.into()), ("wanted.s".into(), WANTED.into())]);
    let args = ARGUMENTS.split(' ').chain([LIBRARY]).map(String::from).collect();
    let step = Step::new(compiler.clone(), args).making(LIBRARY);
    step.run(&files, job.recipe, executor, folder).ok()?.succeeded.then_some(())
}

/// Where it is kept for this runner, this compiler and the archives that a linker's arguments lead to.
pub fn place_in_cache(compiler: &Command, linkers_arguments: &[String]) -> Option<PathBuf> {
    let folders = linkers_arguments.iter().filter_map(|word| word.strip_prefix("-L"));
    let archives = folders.map(|folder| Path::new(folder).join("libc.a"));
    let mut sources = Vec::from_iter(archives.filter(|path| path.is_absolute() && path.exists()));
    if sources.is_empty() {
        return None;
    }
    sources.extend([compiler.path.clone(), std::env::current_exe().ok()?]);
    Some(cache::entry("libraries", &sources)?.join(LIBRARY))
}

/// Whole or not at all, since another command may be reading.
pub fn copy(from: &Path, to: &Path) -> Option<()> {
    files::write(to, files::read(from, 16 * files::MIB).ok()?).ok()
}
