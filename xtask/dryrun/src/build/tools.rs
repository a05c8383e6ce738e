//! Finding compilers and interpreters, and what each needs to read in order to start.

use crate::error::{Error, Result};

use crate::files;
use crate::model::{Command, Limits, PROGRAM_PATH};
use crate::parallel::lock;
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

const MOST_LINKS: usize = 16;

/// What a language knows of one of its own programs.
pub struct Quirks {
    /// Arguments that make it print where it really lies, and the path from that to the program.
    pub ask: &'static [&'static str],
    pub locate: fn(answer: &str, name: &str) -> Option<PathBuf>,
    pub sized_by: Option<fn(&Limits) -> Vec<String>>,
    pub env: &'static [(&'static str, &'static str)],
}

pub struct Tools {
    secrets: Vec<PathBuf>,
    quirks: fn(&str) -> Option<Quirks>,
    found: Mutex<HashMap<String, Result<Command>>>,
}

fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    // Without O_NONBLOCK, opening a named pipe would wait for ever.
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path);
    let _ = file.and_then(|file| file.take(512).read_to_end(&mut start));
    start
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

/// Machine code, for Linux or for macOS.
pub fn is_binary(path: &Path) -> bool {
    matches!(start_of(path).first_chunk(), Some(b"\x7fELF" | b"\xcf\xfa\xed\xfe"))
}

pub const C_COMPILERS: [&str; 6] = ["cc", "gcc", "clang", "c++", "g++", "clang++"];

/// What follows `#!` on the first line. One that names a path on Windows means nothing here.
pub fn shebang(path: &Path) -> Option<String> {
    shebang_in(&start_of(path)).filter(|line| line.get(1..2) != Some(":"))
}

pub fn shebang_in(text: &[u8]) -> Option<String> {
    let start = String::from_utf8_lossy(&text[..text.len().min(512)]);
    Some(start.trim_start_matches('\u{feff}').strip_prefix("#!")?.lines().next()?.trim().into())
}

/// The interpreter and its options.
pub fn shebang_words(line: &str) -> Vec<&str> {
    let (first, rest) =
        line.split_once([' ', '\t']).map_or((line, ""), |(first, rest)| (first, rest.trim()));
    // `env` would search the program's clean PATH, which lacks the user's virtual environment.
    let command: Vec<&str> = rest.strip_prefix("-S").unwrap_or(rest).split_whitespace().collect();
    let is_plain =
        command.first().is_some_and(|name| !name.starts_with('-') && !name.contains('='));
    if first.ends_with("/env") && is_plain {
        command
    } else {
        [first].into_iter().chain(Some(rest).filter(|rest| !rest.is_empty())).collect()
    }
}

/// For tools only. The program under test is never looked for on PATH.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let search = std::env::var_os("PATH").unwrap_or(PROGRAM_PATH.into());
    which::which_in(name, Some(search), std::env::current_dir().unwrap_or_default()).ok()
}

impl Tools {
    pub fn new(secrets: Vec<PathBuf>, quirks: fn(&str) -> Option<Quirks>) -> Self {
        Self { secrets, quirks, found: Mutex::default() }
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
        let names = ["python3", "node", "rustc", "javac", "cc", "c++"].into_iter();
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
        let listed = on_path(name)
            .filter(|_| hops > 0)
            .ok_or_else(|| Error::machine(format!("`{name}` is not installed")))?;
        let quirks = (self.quirks)(&files::name(&listed));
        // A script chooses its own interpreter, and nothing that it names may run outside the sandbox.
        let real = quirks
            .as_ref()
            .filter(|_| !name.contains('/'))
            .and_then(|quirks| behind_shim(&listed, quirks));
        let path = real.unwrap_or(listed);
        let mut command = self.script_within(shebang(&path).as_deref(), path.clone(), hops - 1)?;
        command.readable.extend(installation(&path, &self.secrets));
        if let Some(quirks) = quirks {
            command.sized_by = quirks.sized_by;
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

/// rustup, pyenv and their like put a stand-in on PATH, which needs the user's home to choose a
/// version. So it is asked once, outside the sandbox, for the program that it stands for.
fn behind_shim(listed: &Path, quirks: &Quirks) -> Option<PathBuf> {
    let (name, real) = (files::name(listed), listed.canonicalize().ok()?);
    let is_itself = is_binary(&real)
        && files::name(&real).starts_with(&name)
        && !listed.with_file_name("rustup").exists();
    if is_itself && cfg!(target_os = "linux") {
        return None;
    }
    let output = std::process::Command::new(listed)
        .args(quirks.ask)
        .stdin(std::process::Stdio::null())
        .output()
        .ok()?;
    let answer = String::from_utf8_lossy(if output.stdout.is_empty() {
        &output.stderr
    } else {
        &output.stdout
    })
    .into_owned();
    (quirks.locate)(answer.trim(), &name).filter(|path| is_executable(path))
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
                paths.extend(
                    ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"]
                        .map(|part| prefix.join(part)),
                );
            } else {
                paths.push(prefix);
            }
        }
    }
    let mut paths: Vec<PathBuf> = paths
        .iter()
        .flat_map(fs::canonicalize)
        .filter(|path| !secrets.iter().any(|secret| path.starts_with(secret)))
        .collect();
    paths.dedup();
    paths
}

fn prefix_of(folder: &Path) -> Option<PathBuf> {
    let folder = folder.canonicalize().ok()?;
    ["bin", "sbin", "shims"]
        .contains(&files::name(&folder).as_str())
        .then(|| folder.parent().map(Path::to_path_buf))?
}

/// A home folder or a project has a bin/ too, but is no installation.
fn holds_other_things(prefix: &Path) -> bool {
    let personal = [std::env::home_dir(), std::env::current_dir().ok(), Some(std::env::temp_dir())];
    personal.into_iter().flatten().any(|folder| folder.starts_with(prefix))
        || prefix.parent().is_some_and(|parent| parent == Path::new("/home"))
        || [".local", ".cargo"].iter().any(|name| prefix.ends_with(name))
}
