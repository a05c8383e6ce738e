//! Links C statically, in less time than the compiler takes to link it dynamically. The usual part of
//! the C library is one object already, and the linker is called directly.

use super::language::{Job, OUTPUT};
use super::library::{self, LIBRARY};
use crate::build::step::{Said, Step};
use crate::error::Result;
use crate::exec::{self, BUILT, Executor};
use crate::model::{Command, Ending, Invocation};
use crate::text;
use elf::endian::AnyEndian;
use elf::{ElfBytes, abi};
use std::collections::BTreeMap;
use std::path::Path;
use tempfile::TempDir;

pub type Files = BTreeMap<String, Vec<u8>>;

/// Stands for the program's objects.
const PLACEHOLDER: &str = "objects.o";
/// A program that was written, not mapped, is in large pages, from which it starts sooner.
const FOR_GOLD: [&str; 2] = ["--no-posix-fallocate", "--no-mmap-output-file"];
/// Gives the linker its heap in large pages too.
const TUNABLES: &str = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=4194304";

pub struct StaticLinker {
    /// With the arguments that go before the objects.
    command: Command,
    after: Vec<String>,
    /// Holds the library.
    folder: TempDir,
}

impl StaticLinker {
    /// `None` unless a program that it links has been seen to work.
    pub fn new(
        compiler: &Command,
        has_gold: bool,
        job: &Job<'_>,
        executor: &Executor,
    ) -> Option<Self> {
        let args = ["-###", "-static", "-o", OUTPUT, PLACEHOLDER].map(String::from);
        let ask = Step::new(compiler.clone(), [&args, job.flags, &["-lm".into()]].concat());
        let files = Files::from([(PLACEHOLDER.into(), Vec::new())]);
        let said = ask
            .making(OUTPUT)
            .run(&files, job.recipe, executor, exec::new_folder().ok()?.path())
            .ok()?;
        let words = linkers_arguments(&String::from_utf8_lossy(&said.messages))?;
        let kept = library::place_in_cache(compiler, &words);
        let mut before = with_archives_found(&words).unwrap_or(words);
        let at = before.iter().position(|word| word == PLACEHOLDER)?;
        let after = before.split_off(at + 1);
        // Every build gets the server, so that a search and a test meet the very same program.
        before.splice(at.., ["--wrap=main".into(), format!("{BUILT}/{LIBRARY}")]);

        let mut command = job.tools.find(if has_gold { "ld.gold" } else { "ld.bfd" }).ok()?;
        command.args.extend(FOR_GOLD.into_iter().filter(|_| has_gold).map(Into::into));
        command.env.insert("GLIBC_TUNABLES".into(), TUNABLES.into());
        command.args.extend(before.into_iter().map(Into::into));
        let with_library = |provide: &dyn Fn(&Path) -> Option<()>| {
            let folder = exec::new_folder().ok()?;
            provide(folder.path())?;
            let command = Command { built: Some(folder.path().into()), ..command.clone() };
            let linker = Self { command, after: after.clone(), folder };
            linker.works(job, executor)?.then_some(linker)
        };
        with_library(&|folder| library::copy(kept.as_ref()?, &folder.join(LIBRARY))).or_else(|| {
            let linker = with_library(&|folder| library::make(compiler, job, executor, folder))?;
            kept.and_then(|kept| library::copy(&linker.folder.path().join(LIBRARY), &kept));
            Some(linker)
        })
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
        // The server's code, which is in the library, is meant to call `main`.
        let traced = defined
            .into_iter()
            .flatten()
            .filter(|&name| name != "main")
            .map(|name| format!("--trace-symbol={name}"));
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

/// From what `cc -###` prints, without what only costs time: the plug-in for `-flto`, and the
/// table of symbols, since a debugger gets a build of its own.
fn linkers_arguments(said: &str) -> Option<Vec<String>> {
    let line = said.lines().rfind(|line| line.starts_with(' ') && line.contains(PLACEHOLDER))?;
    let mut words = shlex::split(line)?.into_iter().skip(1);
    let mut kept = vec!["-nostdlib".to_owned(), "--strip-all".into()];
    while let Some(word) = words.next() {
        match word.as_str() {
            "-plugin" => _ = words.next(),
            // The library's own calls would be wrapped too.
            _ if word.trim_start_matches('-').starts_with("wrap") => return None,
            _ if word.starts_with("-plugin-opt") || word == "--build-id" => {}
            _ if word.starts_with("-l") && kept.last() == Some(&word) => {}
            _ => kept.push(word),
        }
    }
    Some(kept)
}

/// Each `-l` as a path, and no `-L`, since gold would list every such folder for each link. `None`
/// if only the linker can find them.
fn with_archives_found(words: &[String]) -> Option<Vec<String>> {
    let folders = Vec::from_iter(words.iter().filter_map(|word| word.strip_prefix("-L")));
    if !folders.iter().all(|folder| Path::new(folder).is_absolute()) {
        return None;
    }
    let found = |word: &String| {
        let Some(name) = word.strip_prefix("-l") else { return Some(word.clone()) };
        let mut paths = folders.iter().map(|folder| format!("{folder}/lib{name}.a"));
        paths.find(|path| Path::new(path).exists())
    };
    words.iter().filter(|word| !word.starts_with("-L")).map(found).collect()
}

/// `None` if it has a tentative definition or a weak reference, which a shared library might have filled.
fn defined_in(object: &[u8]) -> Option<Vec<&str>> {
    let (symbols, names) =
        ElfBytes::<AnyEndian>::minimal_parse(object).ok()?.symbol_table().ok()??;
    if symbols.iter().any(|one| one.is_undefined() && one.st_bind() == abi::STB_WEAK) {
        return None;
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn archives_are_found_in_the_linkers_order_or_left_to_it() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a/libx.a", "b/libx.a", "b/liby.a"] {
            crate::files::write(&folder.path().join(name), "").unwrap();
        }
        let top = folder.path().display();
        let found = |words: String| {
            with_archives_found(&Vec::from_iter(words.split(' ').map(String::from)))
                .map(|words| words.join(" "))
        };
        assert_eq!(
            found(format!("-L{top}/a p.o -lx -ly -L{top}/b")),
            Some(format!("p.o {top}/a/libx.a {top}/b/liby.a"))
        );
        assert_eq!(found(format!("-L{top}/a -lx -ly")), None);
        assert_eq!(found(format!("-L. -L{top}/a -lx")), None);
    }
}
