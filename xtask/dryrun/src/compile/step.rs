//! One command of a build, run in the sandbox on a copy of the files.

use super::fill;
use crate::error::{AtPath, Error, Result};
use crate::exec::{self, BUILT, Executor, Mode, WORK};
use crate::files::{self, MIB};
use crate::guard::{self, Holds};
use crate::model::{Command, Ending, Finished, Invocation, Limits, PROGRAM_PATH, Recipe, Seen};
use crate::submission::Files;
use crate::text;
use bstr::ByteSlice;
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use walkdir::WalkDir;

pub const LIMITS: Limits = Limits {
    milliseconds: 30_000,
    memory: 2048 * MIB,
    output: 8 * MIB,
    file_size: 512 * MIB,
    processes: 256,
    stack: 8 * MIB,
};
pub const INHERITED: [&str; 8] = [
    "PATH",
    "HOME",
    "SDKROOT",
    "DEVELOPER_DIR",
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
];
/// What a compiler is told to call its output.
pub const OUTPUT: &str = ".dryrun-program";

#[derive(Default)]
pub struct Step {
    command: Command,
    pub args: Vec<String>,
    pub files: Files,
    /// The one file or folder that it must make, which is all that is kept. Without, all is kept.
    product: Option<&'static str>,
    /// Whether the sandbox sees every file that it names.
    pub is_watched: bool,
    /// Whether it fills unset variables, so that the sizes of its frames matter.
    pub is_filled: bool,
}

#[derive(Default)]
pub struct StepResult {
    /// The folder with what was kept, if it succeeded.
    pub made: Option<TempDir>,
    pub messages: Vec<u8>,
    /// An earlier way of building had failed.
    pub is_a_later_attempt: bool,
    /// It crashed, or reached a limit.
    pub overran: bool,
    pub seen: Seen,
    /// A function whose frame is too large to fill.
    pub large_frame: Option<String>,
}

impl Step {
    pub fn new(mut command: Command, args: &[impl AsRef<str>], files: Files) -> Self {
        for name in INHERITED {
            command.env.extend(std::env::var(name).map(|value| (name.into(), value)));
        }
        command.env.insert("TMPDIR".into(), ".".into());
        command.env.insert("CCACHE_DISABLE".into(), "1".into());
        command.is_interpreter = true;
        let args = args.iter().map(|word| word.as_ref().into()).collect();
        Self { command, args, files, ..Self::default() }
    }

    pub fn making(self, product: &'static str) -> Self {
        Self { product: Some(product), ..self }
    }

    pub fn search_first(&mut self, folders: Vec<PathBuf>) {
        let path = self.command.env.entry("PATH".into()).or_insert(PROGRAM_PATH.into());
        folders.iter().rev().for_each(|folder| *path = format!("{}:{path}", folder.display()));
    }

    pub fn run(self, recipe: &Recipe, executor: &Executor) -> Result<StepResult> {
        let Self { mut command, args, files, product, is_watched, is_filled } = self;
        command.readable.extend(recipe.readable.iter().cloned());
        let scripts = files.iter().filter(|(_, text)| text.starts_with(b"#!"));
        let invocation = Invocation {
            args,
            pass_env: recipe.pass_env.clone(),
            executables: scripts.map(|(name, _)| name.clone()).collect(),
            files,
            limits: LIMITS,
            ..Invocation::default()
        };
        let (kept, mut large_frame) = (exec::new_folder()?, None);
        let mode = if is_watched { Mode::Watched } else { Mode::Plain };
        let finished = executor.run((&command, &invocation), mode, |finished, folder| {
            if finished.transcript.ending != Ending::Exit(0) {
                return Ok(());
            }
            if is_filled {
                large_frame = fill::too_large_to_fill(folder, &invocation.files);
            }
            keep(product, folder, kept.path())
        })?;
        let Finished { transcript: said, seen, .. } = finished.map_err(|_| {
            Error::machine(format!("{} is no program for this system", command.words()))
        })?;
        // That is where make shows the commands that it runs.
        for line in said.stdout.lines_with_terminator() {
            tracing::debug!("  {}", text::visible(line.trim_ascii()));
        }
        let has_product = product.is_none_or(|name| kept.path().join(name).exists());
        Ok(StepResult {
            made: (said.ending == Ending::Exit(0) && has_product).then_some(kept),
            is_a_later_attempt: false,
            overran: said.ending.is_abnormal(),
            seen,
            large_frame,
            messages: [said.stdout, said.stderr].concat(),
        })
    }
}

fn keep(product: Option<&str>, folder: &Path, destination: &Path) -> Result<()> {
    for entry in std::fs::read_dir(folder).at(folder)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name())).at(folder)?;
        if product.is_none_or(|product| name == product && !path.is_symlink()) {
            std::fs::rename(&path, destination.join(&name)).at(&path)?;
        }
    }
    match product.map(|name| destination.join(name)) {
        // Where the sandbox refuses chmod, a linker cannot do it.
        Some(product) if product.is_file() => files::make_executable(&product),
        Some(_) => Ok(()),
        None => follow_the_move(folder, destination),
    }
}

/// A script or a link that the build made may name the folder in which it ran, as by `$(CURDIR)`.
fn follow_the_move(folder: &Path, built: &Path) -> Result<()> {
    let old_places = [folder, Path::new(WORK)];
    for entry in WalkDir::new(built).into_iter().flatten() {
        let path = entry.path();
        if let Ok(target) = path.read_link() {
            if let Some(below) = old_places.iter().find_map(|old| target.strip_prefix(old).ok()) {
                let relative = Path::new(&"../".repeat(entry.depth() - 1)).join(below);
                guard::remove(path, Holds::Own)?;
                std::os::unix::fs::symlink(relative, path).at(path)?;
            }
        } else if entry.file_type().is_file() && files::start(path, 2) == b"#!" {
            let Ok(script) = files::read(path, MIB) else { continue };
            let moved = old_places.iter().fold(script.clone(), |script, old| {
                script.replace(old.as_os_str().as_encoded_bytes(), BUILT.as_bytes())
            });
            if moved != script {
                guard::write(path, Holds::Own, moved)?;
            }
        }
    }
    Ok(())
}
