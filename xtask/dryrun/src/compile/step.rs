//! One command of a build, run in the sandbox on a copy of the files.

use crate::error::{AtPath, Error, Result};
use crate::exec::{BUILT, Executor, Mode, WORK};
use crate::files::{self, MIB};
use crate::guard::{self, Holds};
use crate::model::{Command, Ending, Finished, Invocation, Limits, PROGRAM_PATH, Recipe, Seen};
use crate::text;
use bstr::ByteSlice;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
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

/// By name.
pub type Files = BTreeMap<String, Vec<u8>>;

pub struct Step {
    command: Command,
    pub args: Vec<String>,
    /// Beside the submission's, or in their place.
    pub more_files: Files,
    /// The one file or folder that it must make, which is all that is kept. Without, all is kept.
    pub product: Option<&'static str>,
    /// Whether the sandbox sees every file that it names.
    pub is_watched: bool,
    /// If it succeeds, this is shown its folder and the files that it was given.
    pub inspect: Option<fn(&Path, &Files) -> Option<String>>,
}

#[derive(Default)]
pub struct StepResult {
    pub messages: Vec<u8>,
    pub succeeded: bool,
    /// An earlier way of building had failed.
    pub is_a_later_attempt: bool,
    /// It crashed, or reached a limit.
    pub overran: bool,
    pub seen: Seen,
    /// What the step's `inspect` found.
    pub finding: Option<String>,
}

impl Step {
    pub fn new(mut command: Command, args: Vec<String>) -> Self {
        for name in INHERITED {
            command.env.extend(std::env::var(name).map(|value| (name.into(), value)));
        }
        command.env.extend(
            [("TMPDIR", "."), ("CCACHE_DISABLE", "1")]
                .map(|(name, value)| (name.into(), value.into())),
        );
        Self {
            command: Command { is_interpreter: true, ..command },
            args,
            more_files: BTreeMap::new(),
            product: None,
            is_watched: false,
            inspect: None,
        }
    }

    pub fn making(self, product: &'static str) -> Self {
        Self { product: Some(product), ..self }
    }

    pub fn search_first(&mut self, folders: Vec<PathBuf>) {
        let path = self.command.env.entry("PATH".into()).or_insert(PROGRAM_PATH.into());
        folders.iter().rev().for_each(|folder| *path = format!("{}:{path}", folder.display()));
    }

    /// If it succeeds, what is kept is moved to `destination`.
    pub fn run(
        &self,
        files: &Files,
        recipe: &Recipe,
        executor: &Executor,
        destination: &Path,
    ) -> Result<StepResult> {
        let mut files = files.clone();
        files.extend(self.more_files.clone());
        let invocation = Invocation {
            args: self.args.clone(),
            pass_env: recipe.pass_env.clone(),
            executables: files
                .iter()
                .filter(|(_, text)| text.starts_with(b"#!"))
                .map(|(name, _)| name.clone())
                .collect(),
            files,
            limits: LIMITS,
            ..Invocation::default()
        };
        let mut command = self.command.clone();
        command.readable.extend(recipe.readable.iter().cloned());
        let (mut is_made, mut finding) = (self.product.is_none(), None);
        let mode = if self.is_watched { Mode::Watched } else { Mode::Plain };
        let finished = executor.run((&command, &invocation), mode, |finished, folder| {
            if finished.transcript.ending == Ending::Exit(0) {
                finding = self.inspect.and_then(|inspect| inspect(folder, &invocation.files));
                is_made = self.keep(folder, destination)?;
            }
            Ok(())
        })?;
        let Finished { transcript: said, seen, .. } = finished.map_err(|_| {
            Error::machine(format!("{} is no program for this system", command.words()))
        })?;
        // That is where make shows the commands that it runs.
        said.stdout
            .lines_with_terminator()
            .for_each(|line| tracing::debug!("  {}", text::visible(line.trim_ascii())));
        Ok(StepResult {
            is_a_later_attempt: false,
            succeeded: said.ending == Ending::Exit(0) && is_made,
            overran: said.ending.is_abnormal(),
            seen,
            finding,
            messages: [said.stdout, said.stderr].concat(),
        })
    }

    /// Says whether the product was there.
    fn keep(&self, folder: &Path, destination: &Path) -> Result<bool> {
        for entry in std::fs::read_dir(folder).at(folder)? {
            let (path, name) = entry.map(|entry| (entry.path(), entry.file_name())).at(folder)?;
            if self.product.is_none_or(|product| name == product && !path.is_symlink()) {
                std::fs::rename(&path, destination.join(&name)).at(&path)?;
            }
        }
        let Some(product) = self.product.map(|name| destination.join(name)) else {
            follow_the_move(folder, destination)?;
            return Ok(true);
        };
        if product.is_file() {
            // Where the sandbox refuses chmod, a linker cannot do it.
            files::make_executable(&product)?;
        }
        Ok(product.exists())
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
