//! A program's working directory: filled before a test, read and emptied after it.

use crate::error::{AtPath, Result};
use crate::files;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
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

/// Tells whether a folder is still as a program must find it, which it nearly always is.
#[derive(Default)]
pub struct Inspector {
    /// The folder's change time when it was last found empty.
    empty_at: Option<SystemTime>,
}

impl Inspector {
    pub fn is_pristine(&mut self, folder: &Path) -> bool {
        let Ok(found) = fs::metadata(folder) else { return false };
        let changed =
            UNIX_EPOCH + Duration::new(found.ctime().unsigned_abs(), found.ctime_nsec() as u32);
        if self.empty_at == Some(changed) {
            return true;
        }
        let is_pristine = found.mode() & 0o7777 == 0o700
            && attributes(folder).is_empty()
            && fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
        // No program can set a change time. But its clock moves in ticks, of whole seconds on some
        // file systems, so it vouches for the folder only once its tick is surely over.
        let is_settled = found.ctime_nsec() != 0
            && changed.elapsed().is_ok_and(|age| age > Duration::from_millis(50));
        self.empty_at = (is_pristine && is_settled).then_some(changed);
        is_pristine
    }
}

/// The extended attributes that a program can set, and so pass on to the next test.
fn attributes(folder: &Path) -> Vec<Vec<u8>> {
    let mut names = vec![0; 1 << 16];
    let length = rustix::fs::listxattr(folder, &mut names[..]).unwrap_or(0);
    let is_settable =
        |name: &&[u8]| name.starts_with(b"user.") || name.starts_with(b"system.posix_acl");
    names[..length].split(|&byte| byte == 0).filter(is_settable).map(Vec::from).collect()
}

/// Unlike `remove_dir_all`, copes with folders made unreadable or nested without end: it opens
/// each one up, and hoists subfolders to the top instead of descending.
pub fn empty(top: &Path) -> io::Result<()> {
    let open_up = |folder: &Path| fs::set_permissions(folder, Permissions::from_mode(0o700));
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
