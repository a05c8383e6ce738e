//! Finding compilers and interpreters, and what each needs to read in order to start.

use super::quirks::{self, Quirks};
use crate::error::{Error, Result};
use crate::files;
use crate::model::{Command, PROGRAM_PATH};
use crate::parallel::lock;
use crate::submission::kinds::{is_binary, is_executable, shebang, shebang_words};
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// Links, and scripts that name one another as interpreters, may run in a circle.
const MOST_LINKS: usize = 16;

pub const C_COMPILERS: [&str; 6] = ["cc", "gcc", "clang", "c++", "g++", "clang++"];

pub struct Tools {
    secrets: Vec<PathBuf>,
    found: Mutex<HashMap<String, Result<Command>>>,
}

/// For tools only. The program under test is never looked for on PATH.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let search = std::env::var_os("PATH").unwrap_or(PROGRAM_PATH.into());
    which::which_in(name, Some(search), std::env::current_dir().unwrap_or_default()).ok()
}

impl Tools {
    pub fn new(secrets: Vec<PathBuf>) -> Self {
        Self { secrets, found: Mutex::default() }
    }

    pub fn find(&self, name: &str) -> Result<Command> {
        self.find_within(name, MOST_LINKS)
    }

    /// A script at `path` under the interpreter that its `#!` line names, or an executable.
    pub fn for_script(&self, shebang: Option<&str>, path: PathBuf) -> Result<Command> {
        self.script_within(shebang, path, MOST_LINKS)
    }

    /// For a build that may call any toolchain: the folders of those that PATH finds outside the
    /// system's, and what they read.
    pub fn in_home_folders(&self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let is_system = |path: &Path| {
            std::env::split_paths(PROGRAM_PATH).any(|folder| path.starts_with(folder))
        };
        let names = ["python3", "node", "rustc", "javac"].into_iter().chain(C_COMPILERS);
        let away = names
            .filter(|name| on_path(name).is_some_and(|path| !is_system(&path)))
            .flat_map(|name| self.find(name));
        let (folders, readable): (Vec<_>, Vec<_>) =
            away.map(|tool| (tool.path.with_file_name(""), tool.readable)).unzip();
        (folders, readable.concat())
    }

    fn find_within(&self, name: &str, hops: usize) -> Result<Command> {
        if let Some(known) = lock(&self.found).get(name) {
            return known.clone();
        }
        let found = self.look_for(name, hops);
        lock(&self.found).insert(name.into(), found.clone());
        found
    }

    fn look_for(&self, name: &str, hops: usize) -> Result<Command> {
        let Some(listed) = on_path(name).filter(|_| hops > 0) else {
            return Err(Error::machine(format!("`{name}` is not installed")));
        };
        let quirks = quirks::of(&files::name(&listed));
        // A script chooses its own interpreter, and nothing that it names may run outside the sandbox.
        let path = match &quirks {
            Some(quirks) if !name.contains('/') => behind_shim(&listed, quirks).unwrap_or(listed),
            _ => listed,
        };
        let mut command = self.script_within(shebang(&path).as_deref(), path.clone(), hops - 1)?;
        command.readable.extend(installation(&path, &self.secrets));
        if let Some(quirks) = quirks {
            (command.sized_by, command.on_full_heap) = (quirks.sized_by, quirks.on_full_heap);
            command.env.extend(quirks.env.iter().map(|&(name, value)| (name.into(), value.into())));
        }
        Ok(Command { is_interpreter: true, ..command })
    }

    fn script_within(&self, shebang: Option<&str>, path: PathBuf, hops: usize) -> Result<Command> {
        let Some(words) = shebang.map(shebang_words) else {
            return Ok(Command { path, ..Command::default() });
        };
        let mut command = self.find_within(words[0], hops)?;
        command.args.extend(words[1..].iter().map(OsString::from).chain([path.into()]));
        Ok(command)
    }
}

/// rustup, pyenv and their like put a shim on PATH, which needs the user's home to choose a
/// version. So it is asked once, outside the sandbox, for the program that it stands for.
fn behind_shim(listed: &Path, quirks: &Quirks) -> Option<PathBuf> {
    let (name, real) = (files::name(listed), listed.canonicalize().ok()?);
    let is_itself = is_binary(&real)
        && files::name(&real).starts_with(&name)
        && !listed.with_file_name("rustup").exists();
    if is_itself && cfg!(target_os = "linux") {
        return None;
    }
    (quirks.locate)(&quirks::ask(listed, quirks.ask)?, &name).filter(|path| is_executable(path))
}

/// The paths that a tool needs, following links from a virtual environment to the real one.
/// A script chooses its own interpreter, so none of them may lie inside a secret.
fn installation(tool: &Path, secrets: &[PathBuf]) -> Vec<PathBuf> {
    let follow = |link: &PathBuf| Some(link.with_file_name("").join(fs::read_link(link).ok()?));
    let mut paths = vec![tool.to_path_buf()];
    for hop in std::iter::successors(Some(tool.to_path_buf()), follow).take(MOST_LINKS) {
        let Some(prefix) = hop.parent().and_then(prefix_of) else { continue };
        let config = fs::read_to_string(prefix.join("pyvenv.cfg")).unwrap_or_default();
        let base =
            config.lines().find_map(|line| prefix_of(Path::new(line.strip_prefix("home = ")?)));
        for prefix in [prefix].into_iter().chain(base) {
            if holds_other_things(&prefix) {
                let parts = ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"];
                paths.extend(parts.map(|part| prefix.join(part)));
            } else {
                paths.push(prefix);
            }
        }
    }
    let mut paths = Vec::from_iter(paths.iter().flat_map(fs::canonicalize));
    paths.retain(|path| !secrets.iter().any(|secret| path.starts_with(secret)));
    paths.dedup();
    // A link in /tmp is there for a build only if it is asked for by that name.
    if tool.is_symlink() && tool.canonicalize().is_ok_and(|real| paths.contains(&real)) {
        paths.push(tool.into());
    }
    paths
}

fn prefix_of(folder: &Path) -> Option<PathBuf> {
    let folder = folder.canonicalize().ok()?;
    let holds_programs = ["bin", "sbin", "shims"].iter().any(|name| folder.ends_with(name));
    folder.parent().filter(|_| holds_programs).map(Path::to_path_buf)
}

/// A home folder or a project has a bin/ too, but is no installation.
fn holds_other_things(prefix: &Path) -> bool {
    let personal = [files::home(), std::env::current_dir().ok(), Some(std::env::temp_dir())];
    personal.into_iter().flatten().any(|folder| folder.starts_with(prefix))
        || prefix.parent().is_some_and(|parent| parent == Path::new("/home"))
        || [".local", ".cargo"].iter().any(|name| prefix.ends_with(name))
}
