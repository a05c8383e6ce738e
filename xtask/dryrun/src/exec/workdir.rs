//! A program's working directory: filled before a test, read and emptied after it.

use crate::error::{AtPath, Result};
use crate::files;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::Path;
use walkdir::WalkDir;

/// What each entry counts for at least, so that endless empty files also reach the limit.
pub const ENTRY_BYTES: u64 = 1024;

pub fn place(folder: &Path, name: &str, contents: &[u8]) -> Result<()> {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder)).at(&path)?;
    fs::write(&path, contents).at(&path)?;
    // Under root the folder belongs to the sandbox's own user, and so should what it holds.
    let owner = fs::metadata(folder).at(folder)?;
    for made in path.ancestors().take_while(|&made| made != folder) {
        let _ = chown(made, Some(owner.uid()), Some(owner.gid()));
    }
    Ok(())
}

/// A file that the program wrote. A link out of the folder, say to the golden, does not count.
pub fn collect(folder: &Path, name: &str, limit: u64) -> Option<Vec<u8>> {
    let path = folder.join(name).canonicalize().ok().filter(|path| path.starts_with(folder))?;
    files::read(&path, limit).ok()
}

pub fn holds_more_than(folder: &Path, limit: u64) -> bool {
    let mut total: u64 = 0;
    WalkDir::new(folder).min_depth(1).into_iter().flatten().any(|entry| {
        let file = entry.metadata().ok().filter(|metadata| metadata.is_file());
        total = total.saturating_add(file.map_or(0, |file| file.len()).max(ENTRY_BYTES));
        total > limit
    })
}

/// Whether the folder is as a program must find it. This is the usual case, and is cheap.
pub fn is_pristine(folder: &Path) -> bool {
    fs::metadata(folder).is_ok_and(|metadata| metadata.mode() & 0o7777 == 0o700)
        && fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none())
}

/// Unlike `remove_dir_all`, copes with folders made unreadable or nested without end: it opens
/// each one up, and hoists subfolders to the top instead of descending.
pub fn empty(top: &Path) -> io::Result<()> {
    let open_up = |folder: &Path| fs::set_permissions(folder, Permissions::from_mode(0o700));
    open_up(top)?;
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
