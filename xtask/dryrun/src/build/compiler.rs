//! Running the compiler, in the same sandbox as a program.

use super::interpreter;
use super::program::{CPP_EXTENSIONS, Program, is_c};
use crate::digest::Digest;
use crate::error::{AtPath, Error, Result};
use crate::exec::{self, Executor};
use crate::files::{self, MIB};
use crate::model::{Command, Ending, Invocation, Limits, Pairs, Recipe, Transcript};
use crate::text;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

pub const LIMITS: Limits = Limits {
    milliseconds: 30_000,
    memory: 2048 * MIB,
    output: 8 * MIB,
    file_size: 512 * MIB,
    processes: 256,
};
const OUTPUT: &str = ".dryrun-program";
/// Keeps the suite's sources from clashing with the user's.
const SUITE_FOLDER: &str = ".dryrun-suite";

type Files = [(String, Vec<u8>)];

pub struct Compiler<'a> {
    recipe: &'a Recipe,
    executor: &'a Executor,
    command: Command,
    /// The name and first arguments, as `$CC` gives them.
    words: Vec<String>,
    sources: Vec<(String, Vec<u8>)>,
}

pub struct Refusal {
    pub messages: Vec<u8>,
    /// It crashed, or reached a limit.
    pub overran: bool,
}

impl<'a> Compiler<'a> {
    pub fn find(recipe: &'a Recipe, source_name: &str, executor: &'a Executor) -> Result<Self> {
        let (variable, fallback) = if is_cpp(source_name) { ("CXX", "c++") } else { ("CC", "cc") };
        let named = recipe.compiler.clone().or_else(|| std::env::var(variable).ok());
        let words = named.as_deref().and_then(shlex::split).filter(|words| !words.is_empty());
        let words = words.unwrap_or(vec![fallback.into()]);
        let path = interpreter::find_tool(&words[0]).ok_or_else(|| {
            Error::machine(format!("the compiler `{}` is not installed; install it, or name another in {variable} or the suite's [build]", words[0]))
        })?;
        let mut command = interpreter::command(&path, executor)?;
        command.readable.extend(interpreter::installation(&path, executor));
        command.readable.extend(recipe.readable.iter().cloned());
        let read = |path: &Path| {
            let contents = files::read_saved(path, files::MAX_TEXT).at(path)?;
            Ok((format!("{SUITE_FOLDER}/{}", files::name(path)), contents))
        };
        let sources = recipe.sources.iter().map(|path| read(path)).collect::<Result<_>>()?;
        Ok(Self { recipe, executor, command, words, sources })
    }

    /// Changes whenever the same source and recipe might build differently.
    pub fn identity(&self) -> Result<String> {
        let version = self.run(vec!["--version".into()], &[], |_| Ok(()))?;
        let mut digest = Digest::default();
        digest.add(version.stdout).add_fields(&self.words);
        for found in
            self.command.readable.iter().flat_map(std::fs::metadata).filter(|found| found.is_file())
        {
            digest.add_fields(&(found.len(), found.mtime()));
        }
        Ok(digest.finish())
    }

    /// Builds `own`, whose first file is the source, with the suite's sources.
    pub(super) fn compile(
        &self,
        own: &Files,
        destination: &Path,
    ) -> Result<std::result::Result<(), Refusal>> {
        self.link(own, &self.sources, destination)
    }

    /// Builds something that is known to be right, so that no student is blamed for a missing
    /// library or a full disk.
    pub(super) fn check_control(&self, source_name: &str) -> Result<()> {
        let folder = exec::new_folder()?;
        let destination = folder.path().join("control");
        let is_alike =
            |path: &&Path| path.is_file() && path.extension() == Path::new(source_name).extension();
        let reference = self.recipe.reference.as_deref().filter(is_alike);
        let reference = reference.map(|path| Program::open(path, self.recipe, None)).transpose()?;
        let compiled = match reference.and_then(|opened| opened.ok()?.source) {
            Some(source) => {
                self.compile(&source.with_defines(&self.recipe.usual_define), &destination)?
            }
            None if !is_c(source_name) => return Ok(()),
            // The suite's sources stay out, since they may need the student's functions.
            None => {
                let empty = (source_name.to_owned(), b"int main(void) { return 0; }\n".into());
                self.link(&[empty], &[], &destination)?
            }
        };
        compiled.map_err(|refusal| {
            let said = text::visible_lines(&refusal.messages, 20).join("\n");
            Error::machine(format!(
                "`{}` fails here even on a source that should be right; check the machine, the reference and the suite's [build]\n{said}",
                self.words[0]
            ))
        })
    }

    fn link(
        &self,
        own: &Files,
        extra: &Files,
        destination: &Path,
    ) -> Result<std::result::Result<(), Refusal>> {
        // A name that starts with - or @ would be read as options.
        let plain = |name: &String| {
            if name.starts_with(['-', '@']) { format!("./{name}") } else { name.clone() }
        };
        let sources = own[..1].iter().chain(extra.iter().filter(|(name, _)| !name.ends_with(".h")));
        let mut args = vec!["-o".into(), OUTPUT.into()];
        // Flags come last, where the linker wants its libraries.
        args.extend(sources.map(|(name, _)| plain(name)).chain(self.recipe.flags.iter().cloned()));
        let said = self.run(args, &[own, extra].concat(), |folder| {
            let built = folder.join(OUTPUT);
            if !built.symlink_metadata().is_ok_and(|found| found.is_file()) {
                return Ok(());
            }
            // Where the sandbox refuses chmod, the linker could not make its output executable.
            std::fs::set_permissions(&built, PermissionsExt::from_mode(0o755)).at(&built)?;
            std::fs::rename(built, destination).at(destination)
        })?;
        if said.ending == Ending::Exit(0) && destination.is_file() {
            return Ok(Ok(()));
        }
        Ok(Err(Refusal {
            overran: said.ending.is_abnormal(),
            messages: [said.stdout, said.stderr].concat(),
        }))
    }

    fn run(
        &self,
        args: Vec<String>,
        files: &Files,
        harvest: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Transcript> {
        let inherited =
            ["PATH", "HOME", "SDKROOT", "DEVELOPER_DIR", "CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH"];
        let mut env: Pairs = inherited
            .into_iter()
            .filter_map(|name| Some((name.into(), std::env::var(name).ok()?)))
            .collect();
        env.extend(
            [("TMPDIR", "."), ("CCACHE_DISABLE", "1")]
                .map(|(name, value)| (name.into(), value.into())),
        );
        let invocation = Invocation {
            argv0: self.command.path.display().to_string(),
            args: [&self.words[1..], &args].concat(),
            env,
            files: files.iter().cloned().collect(),
            limits: LIMITS,
            ..Invocation::default()
        };
        let finished = self.executor.run(&self.command, &invocation, harvest)?;
        finished.map(|finished| finished.transcript).map_err(|_| {
            Error::machine(format!(
                "the compiler `{}` is no program for this system",
                self.words[0]
            ))
        })
    }
}

fn is_cpp(name: &str) -> bool {
    name.rsplit('.').next().is_some_and(|extension| CPP_EXTENSIONS.contains(&extension))
}
