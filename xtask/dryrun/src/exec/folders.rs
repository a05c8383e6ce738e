//! Filling, reading, measuring and emptying a folder that a program may have done anything to.

use crate::error::{self, AtPath, Result};
use crate::files;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::Path;
use walkdir::WalkDir;

/// What each entry counts for at least, so that endless empty files also reach the limit.
pub const ENTRY_BYTES: u64 = 1024;

pub fn place(folder: &Path, name: &str, contents: &[u8], is_executable: bool) -> Result<()> {
    let path = folder.join(name);
    if name.ends_with('/') {
        fs::create_dir_all(&path).at(&path)?;
    } else {
        fs::create_dir_all(path.parent().unwrap_or(folder)).at(&path)?;
        fs::write(&path, contents).at(&path)?;
    }
    if is_executable {
        set_mode(&path, 0o755).at(&path)?;
    }
    // Under root the folder belongs to the sandbox's own user, and so should what it holds.
    let owner = fs::metadata(folder).at(folder)?;
    for made in path.ancestors().take_while(|&made| made != folder) {
        let _ = chown(made, Some(owner.uid()), Some(owner.gid()));
    }
    Ok(())
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// What the program wrote of one of its outputs. A folder stands for its whole tree.
pub fn collect(folder: &Path, output: &str, limit: u64) -> Result<Vec<(String, Vec<u8>)>> {
    let (top, mut written) = (folder.join(output), Vec::new());
    if !top.symlink_metadata().is_ok_and(|found| found.is_dir()) || !is_inside(&top, folder) {
        let contents = read_inside(&top, folder, limit)?;
        return Ok(Vec::from_iter(contents.map(|bytes| (output.into(), bytes))));
    }
    for entry in WalkDir::new(&top).sort_by_file_name() {
        let Some(entry) = unless_spoilt(entry.map_err(io::Error::from), &top)? else { continue };
        let path: std::path::PathBuf = entry.path().components().collect();
        let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy();
        if entry.file_type().is_dir() {
            written.push((format!("{name}/"), Vec::new()));
        } else {
            written.extend(read_inside(&path, folder, limit)?.map(|bytes| (name.into(), bytes)));
        }
    }
    Ok(written)
}

/// A link out of the folder, say to the golden, does not count.
fn is_inside(path: &Path, folder: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real.starts_with(folder))
}

pub fn read_inside(path: &Path, folder: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    if is_inside(path, folder) { unless_spoilt(files::read(path, limit), path) } else { Ok(None) }
}

/// What the program made unreadable counts as not written. Any other error is the machine's.
fn unless_spoilt<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>> {
    let is_the_programs_doing = |error: &io::Error| {
        error::is_about_the_file(error)
            || matches!(error.raw_os_error(), Some(libc::EACCES | libc::ENXIO))
    };
    match result {
        Err(error) if is_the_programs_doing(&error) => Ok(None),
        result => result.map(Some).at(path),
    }
}

/// Whether they hold more than this between them.
pub fn hold_more_than(folders: &[impl AsRef<Path>], limit: u64) -> bool {
    let mut total: u64 = 0;
    let entries = folders.iter().flat_map(|folder| WalkDir::new(folder).min_depth(1));
    entries.flatten().any(|entry| {
        let file = entry.metadata().ok().filter(|metadata| metadata.is_file());
        total = total.saturating_add(file.map_or(0, |file| file.len()).max(ENTRY_BYTES));
        total > limit
    })
}

/// The extended attributes that a program can set, and so pass on to the next test.
pub fn attributes(folder: &Path) -> Vec<Vec<u8>> {
    let mut names = vec![0; 1 << 16];
    let length = rustix::fs::listxattr(folder, &mut names[..]).unwrap_or(0);
    let is_settable =
        |name: &&[u8]| name.starts_with(b"user.") || name.starts_with(b"system.posix_acl");
    names[..length].split(|&byte| byte == 0).filter(is_settable).map(Vec::from).collect()
}

/// Unlike `remove_dir_all`, copes with folders made unreadable or nested without end: it opens
/// each one up, and hoists subfolders to the top instead of descending.
pub fn empty(top: &Path) -> io::Result<()> {
    let open_up = |folder: &Path| set_mode(folder, 0o700);
    open_up(top)?;
    attributes(top).iter().try_for_each(|name| rustix::fs::removexattr(top, &name[..]))?;
    let mut pending = vec![top.to_path_buf()];
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            let mut path = entry.path();
            if !entry.file_type()?.is_dir() {
                fs::remove_file(path)?;
                continue;
            }
            open_up(&path)?;
            if folder != top {
                let hoisted = tempfile::tempdir_in(top)?.keep();
                fs::rename(path, &hoisted)?;
                path = hoisted;
            }
            pending.push(path);
        }
        if folder != top {
            fs::remove_dir(folder)?;
        }
    }
    Ok(())
}
