//! Links C statically, in less time than the compiler takes to link it dynamically. The part of the
//! C library that nearly every program needs is made into one object beforehand, and the linker is
//! called directly.

use super::language::{Job, OUTPUT};
use crate::build::step::{Said, Step};
use crate::error::Result;
use crate::exec::{self, BUILT, Executor};
use crate::model::{Command, Ending, Invocation};
use crate::text;
use elf::endian::AnyEndian;
use elf::{ElfBytes, abi};
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use tempfile::TempDir;

pub type Files = BTreeMap<String, Vec<u8>>;

const LIBRARY: &str = "library.o";
/// Stands for the program's objects.
const PLACEHOLDER: &str = "objects.o";
/// A program that was written, not mapped, is in large pages, from which it starts sooner.
const FOR_GOLD: [&str; 2] = ["--no-posix-fallocate", "--no-mmap-output-file"];

/// Whatever else a program calls still comes from the archive. The last name is the start-up
/// file's to define, so the archive's own must not be drawn in.
const WANTED: &str = "\
.globl __libc_start_main, exit, malloc, printf, fprintf, sprintf, snprintf, puts, fputs, putchar
.globl getchar, fgets, __isoc99_scanf, __isoc23_scanf
.weak _dl_relocate_static_pie
.set _dl_relocate_static_pie, 0
.section .note.GNU-stack,\"\",%progbits
";

pub struct StaticLinker {
    /// With the arguments that go before the objects.
    command: Command,
    after: Vec<String>,
    _library: TempDir,
}

impl StaticLinker {
    /// `None` unless a program that it links has been seen to work.
    pub fn new(
        compiler: &Command,
        has_gold: bool,
        job: &Job<'_>,
        executor: &Executor,
    ) -> Option<Self> {
        let library = exec::new_folder().ok()?;
        let files = Files::from([("wanted.s".into(), WANTED.into()), (PLACEHOLDER.into(), vec![])]);
        let ask = |args: &str, flags: &[String], product: &'static str| {
            let args = args.split(' ').map(String::from).chain(flags.iter().cloned());
            let step = Step::new(compiler.clone(), args.collect()).making(product);
            step.run(&files, job.recipe, executor, library.path()).ok()
        };
        // What gold makes of this links, but crashes.
        ask(&format!("-fuse-ld=bfd -r -static -nostdlib -o {LIBRARY} wanted.s -lc"), &[], LIBRARY)?;
        let flags = [job.flags, &["-lm".into()]].concat();
        let said = ask(&format!("-### -static -o {OUTPUT} {PLACEHOLDER}"), &flags, OUTPUT)?;
        let mut before = linkers_arguments(&String::from_utf8_lossy(&said.messages))?;
        let at = before.iter().position(|word| word == PLACEHOLDER)?;
        let after = before.split_off(at + 1);
        before[at] = format!("{BUILT}/{LIBRARY}");

        let mut command = job.tools.find(if has_gold { "ld.gold" } else { "ld.bfd" }).ok()?;
        command.args.extend(FOR_GOLD.into_iter().filter(|_| has_gold).map(Into::into));
        command.args.extend(before.into_iter().map(Into::into));
        command.built = Some(library.path().into());
        let linker = Self { command, after, _library: library };
        linker.works(job, executor)?.then_some(linker)
    }

    /// Says whether it made a program that does as a dynamic one would. `objects` name some of `files`.
    pub fn link(
        &self,
        (files, objects): (&Files, &[String]),
        more: &[String],
        job: &Job<'_>,
        executor: &Executor,
        destination: &Path,
    ) -> Result<bool> {
        let defined = objects.iter().map(|object| defined_in(&files[object]));
        let Some(defined) = defined.collect::<Option<Vec<_>>>() else { return Ok(false) };
        let traced = defined.into_iter().flatten().map(|name| format!("--trace-symbol={name}"));
        let args = [more, &Vec::from_iter(traced), objects, &self.after].concat();
        let step = Step::new(self.command.clone(), args).making(OUTPUT);
        Ok(is_sound(&step.run(files, job.recipe, executor, destination)?))
    }

    /// Tries a program whose `main` is `putchar`, and so prints its count of arguments.
    fn works(&self, job: &Job<'_>, executor: &Executor) -> Option<bool> {
        let (folder, main) = (exec::new_folder().ok()?, ["--defsym=main=putchar".into()]);
        self.link((&Files::new(), &[]), &main, job, executor, folder.path()).ok()?;
        let (path, built) = (format!("{BUILT}/{OUTPUT}").into(), Some(folder.path().into()));
        let command = Command { path, built, ..Command::default() };
        let ran = executor.run(&command, &Invocation::default(), |_, _| Ok(())).ok()?.ok()?;
        Some(ran.transcript.stdout == [1] && ran.transcript.ending == Ending::Exit(1))
    }
}

/// From what `cc -###` prints, without what only costs time: the plug-in for `-flto`, and other
/// spellings of a folder, each of which gold would list.
fn linkers_arguments(said: &str) -> Option<Vec<String>> {
    let line = said.lines().rfind(|line| line.starts_with(' ') && line.contains(PLACEHOLDER))?;
    let mut words = shlex::split(line)?.into_iter().skip(1);
    let (mut kept, mut folders) = (vec!["-nostdlib".to_owned()], HashSet::new());
    while let Some(word) = words.next() {
        let folder = word.strip_prefix("-L").map(Path::new).filter(|path| path.is_absolute());
        let is_repeated = folder
            .and_then(|path| path.canonicalize().ok())
            .is_some_and(|real| !folders.insert(real));
        match word.as_str() {
            "-plugin" => _ = words.next(),
            // The library's own calls would be wrapped too.
            _ if word.trim_start_matches('-').starts_with("wrap") => return None,
            _ if is_repeated || word.starts_with("-plugin-opt") || word == "--build-id" => {}
            _ => kept.push(word),
        }
    }
    Some(kept)
}

/// `None` if it has a tentative definition, which a shared library's variable might have filled.
fn defined_in(object: &[u8]) -> Option<Vec<&str>> {
    let (symbols, names) =
        ElfBytes::<AnyEndian>::minimal_parse(object).ok()?.symbol_table().ok()??;
    let shared =
        symbols.iter().filter(|one| !one.is_undefined() && one.st_bind() != abi::STB_LOCAL);
    shared
        .map(|one| names.get(one.st_name as usize).ok().filter(|_| one.st_shndx != abi::SHN_COMMON))
        .collect()
}

/// A static C library would call a student's own `strlen`, where a shared one keeps to its own. So
/// no part of it may mention a name that the program defines. glibc also says which of its
/// functions do not work in a static program.
fn is_sound(said: &Said) -> bool {
    let library = format!("/{LIBRARY}");
    let clashes = |line: &str| {
        let mention = line.split_once(": reference to ").or(line.split_once(": definition of "));
        mention.is_some_and(|(file, _)| file.ends_with(')') || file.ends_with(&library))
    };
    said.succeeded
        && !text::lines(&said.messages)
            .map(String::from_utf8_lossy)
            .any(|line| clashes(&line) || line.contains("statically linked"))
}
