//! Reading within a limit, writing whole or not at all, and taking turns at a folder.

use crate::error::{AtPath, Error, Result};
use crate::text;
use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

pub const MIB: u64 = 1 << 20;
/// The largest suite file, pasted screen or roster.
pub const MAX_TEXT: u64 = 32 * MIB;

pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let unfit = |why: String| io::Error::new(ErrorKind::InvalidInput, why);
    // Without O_NONBLOCK, opening a named pipe would wait for ever.
    let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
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

/// A file's bytes without the marks of the editor that saved it: see [`text::as_typed`].
pub fn read_saved(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    text::as_typed(&read(path, limit)?)
}

/// One of a suite's own files.
pub fn read_text(path: &Path) -> Result<String> {
    String::from_utf8(read_saved(path, MAX_TEXT).at(path)?).map_err(|error| {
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

pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |output| output.write_all(contents.as_ref()).at(path))
}

/// Writes beside `path` and then renames, so that a kill leaves the old file or the new one.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let existing = fs::metadata(path).ok();
    // A rename would replace a device such as /dev/stdout instead of writing to it.
    if existing.as_ref().is_some_and(|found| !found.is_file()) || path.starts_with("/dev/stdout") {
        return fill(&mut File::options().append(true).open(path).at(path)?);
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path)).at(path)?;
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder).at(path)?;
    let mode = existing.map_or(Permissions::from_mode(0o666), |found| found.permissions());
    let mut draft = tempfile::Builder::new()
        .prefix(".dryrun-")
        .permissions(mode)
        .tempfile_in(folder)
        .at(path)?;
    let mut output = BufWriter::new(draft.as_file_mut());
    fill(&mut output)?;
    output.flush().at(path)?;
    drop(output);
    draft.persist(&target).map(drop).at(path)
}

pub fn remove_if_present(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if path.symlink_metadata().is_ok() => Err(error).at(path),
        _ => Ok(()),
    }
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
