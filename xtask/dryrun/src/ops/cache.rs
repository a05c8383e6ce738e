//! What dryrun keeps in the user's cache folder. Losing any of it costs only time.

use crate::digest::Digest;
use crate::error::Result;
use crate::suite::{Embedded, Root};
use crate::{exec, files};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

/// The copies of this many other binaries are kept, since one of them may be in use.
const MOST_OTHER_COPIES: usize = 3;

pub fn folder(name: &str) -> Option<PathBuf> {
    let named =
        std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(named.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("dryrun").join(name))
}

/// The suites inside this binary, which are unpacked once. Without a cache, it is once a command.
pub fn builtin_root(embedded: Embedded) -> Result<Root> {
    let kept = || {
        let (copies, own) = (folder("suites")?, std::env::current_exe().ok()?.metadata().ok()?);
        let copy = copies.join(
            Digest::default()
                .add_fields(&(own.ino(), own.len(), own.ctime(), own.ctime_nsec()))
                .finish(),
        );
        if !copy.exists() {
            let mut others = files::list(&copies).ok()?;
            others.sort_by_key(|path| {
                std::cmp::Reverse(path.metadata().map(|found| found.mtime()).ok())
            });
            others.iter().skip(MOST_OTHER_COPIES).for_each(|old| _ = std::fs::remove_dir_all(old));
        }
        Root::unpacked(embedded, &copy).ok()
    };
    kept().map_or_else(|| Root::unpacked(embedded, &exec::new_folder()?.keep()), Ok)
}
