//! Telling cheaply whether a program touched a folder, and putting it back.

use crate::exec::folders::{attributes, empty};
use std::fs::{self, File, FileTimes, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// A folder that one test after another works in, and that must look the same to each.
pub struct ReusedFolder {
    pub path: PathBuf,
    /// Its mode and times when it was last reset, unless it has been found touched since.
    clean: Option<Stamp>,
    /// Whether any change would now alter the stamp.
    is_settled: bool,
}

type Stamp = (u32, [(i64, i64); 3]);

fn stamp(found: &Metadata) -> Stamp {
    let changed = (found.ctime(), found.ctime_nsec());
    let modified = (found.mtime(), found.mtime_nsec());
    (found.mode(), [changed, modified, (found.atime(), found.atime_nsec())])
}

impl ReusedFolder {
    pub fn new(path: PathBuf) -> Self {
        Self { path, clean: None, is_settled: false }
    }

    /// Finds out whether a program has touched it, which nearly none does.
    pub fn inspect(&mut self) {
        if !self.is_as_it_was_left() {
            self.clean = None;
        }
    }

    /// As of the last inspection.
    pub fn is_touched(&self) -> bool {
        self.clean.is_none()
    }

    fn is_as_it_was_left(&mut self) -> bool {
        let Ok(found) = fs::metadata(&self.path) else { return false };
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
        attributes(&self.path).is_empty()
            && fs::read_dir(&self.path).is_ok_and(|mut entries| entries.next().is_none())
    }

    pub fn reset(&mut self) -> io::Result<()> {
        empty(&self.path)?;
        // A time of last access that lies ahead is not moved by a mere listing.
        let now = SystemTime::now();
        let times = FileTimes::new().set_modified(now).set_accessed(now + Duration::from_secs(1));
        let folder = File::open(&self.path)?;
        folder.set_times(times)?;
        (self.clean, self.is_settled) = (Some(stamp(&folder.metadata()?)), false);
        Ok(())
    }
}
