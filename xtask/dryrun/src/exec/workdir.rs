//! A program's working directory: filled before a test, read and emptied after it.

use crate::error::{self, AtPath, Result};
use crate::files;
use std::fs::{self, File, FileTimes, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use tempfile::TempDir;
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

/// What the program wrote of `outputs`. A folder stands for its whole tree.
pub fn collect(folder: &Path, outputs: &[String], limit: u64) -> Result<Vec<(String, Vec<u8>)>> {
    let mut written = Vec::new();
    for output in outputs {
        let top = folder.join(output);
        if !top.symlink_metadata().is_ok_and(|found| found.is_dir()) || !is_inside(&top, folder) {
            written.extend(read_inside(&top, folder, limit)?.map(|bytes| (output.clone(), bytes)));
            continue;
        }
        for entry in WalkDir::new(&top).sort_by_file_name() {
            let Some(entry) = unless_spoilt(entry.map_err(io::Error::from), &top)? else {
                continue;
            };
            let path: std::path::PathBuf = entry.path().components().collect();
            let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy();
            if entry.file_type().is_dir() {
                written.push((format!("{name}/"), Vec::new()));
            } else {
                written
                    .extend(read_inside(&path, folder, limit)?.map(|bytes| (name.into(), bytes)));
            }
        }
    }
    Ok(written)
}

/// A link out of the folder, say to the golden, does not count.
fn is_inside(path: &Path, folder: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real.starts_with(folder))
}

fn read_inside(path: &Path, folder: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    if is_inside(path, folder) { unless_spoilt(files::read(path, limit), path) } else { Ok(None) }
}

/// What the program made unreadable counts as not written. Any other error is the machine's.
fn unless_spoilt<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>> {
    match result {
        Err(error)
            if error::is_about_the_file(&error)
                || matches!(error.raw_os_error(), Some(libc::EACCES | libc::ENXIO)) =>
        {
            Ok(None)
        }
        result => result.map(Some).at(path),
    }
}

pub fn holds_more_than(folder: &Path, limit: u64) -> bool {
    let mut total: u64 = 0;
    WalkDir::new(folder).min_depth(1).into_iter().flatten().any(|entry| {
        let file = entry.metadata().ok().filter(|metadata| metadata.is_file());
        total = total.saturating_add(file.map_or(0, |file| file.len()).max(ENTRY_BYTES));
        total > limit
    })
}

/// A folder that one test after another is lent, and that must look the same to each.
pub struct Workdir {
    folder: TempDir,
    /// Its mode and times when it was last reset.
    clean: Option<Stamp>,
    /// Whether any change would now alter the stamp.
    is_settled: bool,
}

type Stamp = (u32, [(i64, i64); 3]);

fn stamp(found: &Metadata) -> Stamp {
    let changed = (found.ctime(), found.ctime_nsec());
    (
        found.mode(),
        [changed, (found.mtime(), found.mtime_nsec()), (found.atime(), found.atime_nsec())],
    )
}

impl Workdir {
    pub fn new(folder: TempDir) -> Self {
        Self { folder, clean: None, is_settled: false }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Whether it is as [`Self::reset`] left it, which it nearly always is.
    pub fn is_untouched(&mut self) -> bool {
        let Ok(found) = fs::metadata(self.path()) else { return false };
        if self.clean != Some(stamp(&found)) {
            return false;
        }
        if self.is_settled {
            return true;
        }
        // No program can set a change time. But its clock moves in ticks, of whole seconds on some
        // file systems, so it vouches for the folder only once its tick is surely over.
        let changed =
            UNIX_EPOCH + Duration::new(found.ctime().unsigned_abs(), found.ctime_nsec() as u32);
        self.is_settled = found.ctime_nsec() != 0
            && changed.elapsed().is_ok_and(|age| age > Duration::from_millis(50));
        attributes(self.path()).is_empty()
            && fs::read_dir(self.path()).is_ok_and(|mut entries| entries.next().is_none())
    }

    pub fn reset(&mut self) -> io::Result<()> {
        empty(self.path())?;
        // A time of last access that lies ahead is not moved by a mere listing.
        let now = SystemTime::now();
        let times = FileTimes::new().set_modified(now).set_accessed(now + Duration::from_secs(1));
        let folder = File::open(self.path())?;
        folder.set_times(times)?;
        (self.clean, self.is_settled) = (Some(stamp(&folder.metadata()?)), false);
        Ok(())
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
