//! What an executable needs in order to start: for a script, its interpreter's installation.

use crate::error::{Error, Result};
use crate::exec::{self, Executor};
use crate::files;
use crate::model::Command;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

const MOST_LINKS: usize = 16;

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

/// For tools only. The program under test is never looked for on PATH.
pub fn find_tool(name: &str) -> Option<PathBuf> {
    let search = std::env::var_os("PATH").unwrap_or(exec::PROGRAM_PATH.into());
    which::which_in(name, Some(search), std::env::current_dir().unwrap_or_default()).ok()
}

/// What follows `#!` on the first line.
pub fn shebang(path: &Path) -> Option<String> {
    let mut start = Vec::new();
    File::open(path).ok()?.take(512).read_to_end(&mut start).ok()?;
    let text = String::from_utf8_lossy(&start);
    Some(text.trim_start_matches('\u{feff}').strip_prefix("#!")?.lines().next()?.trim().into())
}

pub fn command(path: &Path, executor: &Executor) -> Result<Command> {
    let Some(line) = shebang(path) else { return Ok(Command::executable(path.into())) };
    let (first, rest) =
        line.split_once([' ', '\t']).map_or((&*line, ""), |(first, rest)| (first, rest.trim()));
    let mut words = vec![first, rest];
    // `env` would search the program's clean PATH, which lacks the user's virtual environment.
    let command = rest.strip_prefix("-S").unwrap_or(rest).trim_start();
    if first.ends_with("/env")
        && command
            .split_whitespace()
            .next()
            .is_some_and(|name| !name.starts_with('-') && !name.contains('='))
    {
        words = command.split_whitespace().collect();
    }
    let interpreter = find_tool(words[0]).ok_or_else(|| {
        Error::machine(format!(
            "{} needs `{}`, which is not installed",
            files::shown(path),
            words[0]
        ))
    })?;
    let options = words[1..].iter().filter(|word| !word.is_empty()).map(OsString::from);
    let mut readable = installation(&interpreter, executor);
    readable.push(path.into());
    Ok(Command { path: interpreter, script: options.chain([path.into()]).collect(), readable })
}

/// The paths that a tool needs, following links from a virtual environment to the real one.
/// A script chooses its own interpreter, so none of them may lie inside a secret.
pub fn installation(tool: &Path, executor: &Executor) -> Vec<PathBuf> {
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
    let mut paths: Vec<PathBuf> =
        paths.iter().flat_map(fs::canonicalize).filter(|path| !executor.is_secret(path)).collect();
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
