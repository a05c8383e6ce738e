//! Files and paths: reading within a limit, listing and naming them, and taking turns at a folder.

use crate::error::{AtPath, Error, Result};
use crate::text;
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

pub const MIB: u64 = 1 << 20;
/// The largest suite file, pasted screen or roster.
pub const MAX_TEXT: u64 = 32 * MIB;
/// What editors, `patch` and cram add to a file's name for a copy of it.
pub const BACKUPS: [&str; 10] =
    ["~", "#", ".bak", ".old", ".orig", ".rej", ".save", ".swo", ".swp", ".err"];

/// Without O_NONBLOCK, opening a named pipe would wait for ever.
fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)
}

pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let unfit = |why: String| io::Error::new(ErrorKind::InvalidInput, why);
    let file = open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(unfit("not a regular file".into()));
    }
    if metadata.len() > limit {
        return Err(unfit(format!("larger than the limit of {}", text::size(limit))));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(metadata.len() as usize + 1)?;
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Its first bytes, or none if it cannot be read.
pub fn start(path: &Path, length: u64) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = open(path).and_then(|file| file.take(length).read_to_end(&mut start));
    start
}

/// A file's bytes without the marks of the editor that saved it: see [`text::as_typed`].
pub fn read_saved(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    text::as_typed(&read(path, limit)?)
}

/// One of a suite's own files.
pub fn read_text(path: &Path) -> Result<String> {
    read_text_within(path, MAX_TEXT)
}

pub fn read_text_within(path: &Path, limit: u64) -> Result<String> {
    String::from_utf8(read_saved(path, limit).at(path)?).map_err(|error| {
        let line = text::line_number(error.as_bytes(), error.utf8_error().valid_up_to());
        let file = shown(path);
        Error::suite(format!("{file}:{line}: this line is not UTF-8; save the file as UTF-8"))
    })
}

/// Keeps other dryrun commands from changing a folder until the result is dropped. If one holds it
/// now, calls `before_waiting` and waits. The kernel lets go for a command that is killed.
pub fn lock_folder(folder: &Path, before_waiting: impl FnOnce()) -> Result<File> {
    let handle = File::open(folder).at(folder)?;
    // Any other error is from a file system that has no such locks, where work must still go on.
    if let Err(TryLockError::WouldBlock) = handle.try_lock() {
        before_waiting();
        handle.lock().at(folder)?;
    }
    Ok(handle)
}

/// What a folder holds, in name order, without dot files. A missing folder holds nothing.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let entries = WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.map(walkdir::DirEntry::into_path).at(folder));
    paths.filter(|path| !path.as_ref().is_ok_and(|path| name(path).starts_with('.'))).collect()
}

/// From `HOME` alone. Asking the system would have a static executable load the machine's own libraries.
pub fn home() -> Option<PathBuf> {
    std::env::var_os("HOME").filter(|home| !home.is_empty()).map(PathBuf::from)
}

pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Without `.` and `..`, for showing. It does not look at links.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        if part != std::path::Component::ParentDir || !tidy.pop() {
            tidy.push(part);
        }
    }
    tidy
}

/// A path as the user would type it from the current folder.
pub fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let relative = path.strip_prefix(here).ok().filter(|rest| !rest.as_os_str().is_empty());
    relative.unwrap_or(path).display().to_string()
}

/// A link is left alone, wherever it leads.
pub fn make_executable(path: &Path) -> Result<()> {
    if path.is_symlink() {
        return Ok(());
    }
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).at(path)
}
