//! Acting on a test's own files for its program.
//!
//! Landlock does not bind the broker, and the program may swap a folder for a link at any moment.
//! So a file is first opened, then checked by where it really lies, and then used only through
//! that descriptor.

use super::caller::Caller;
use super::calls::{Action, WRITING};
use crate::exec::sys::listener::{status_bytes, system_status_bytes};
use rustix::fs::{self, AtFlags, Gid, Mode, OFlags, RenameFlags, Timespec, Timestamps, Uid};
use rustix::io::{Errno, Result};
use std::ffi::OsString;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

/// What any path outside the test's own folders gives.
pub const NOT_OWN: Errno = Errno::PERM;

pub struct TestFolders {
    /// The supervisor's folder. All of it may be read.
    pub top: PathBuf,
    pub writable: Vec<PathBuf>,
}

impl TestFolders {
    pub fn act(
        &self,
        caller: &Caller<'_>,
        path: &Path,
        follows_link: bool,
        action: Action,
    ) -> Result<i64> {
        let changed = || self.existing(path, follows_link);
        let read = || checked(path, follows_link, std::slice::from_ref(&self.top));
        let done = match action {
            Action::Open { flags, mode } => {
                let file = caller.with_its_umask(|| {
                    self.open(path, follows_link, flags, Mode::from_raw_mode(mode))
                })?;
                return caller.give(&file, None, flags);
            }
            Action::MakeFolder { mode } => {
                let (folder, name) = self.entry(path)?;
                caller.with_its_umask(|| fs::mkdirat(folder, name, Mode::from_raw_mode(mode)))
            }
            Action::MakeLink { target } => {
                let (folder, name) = self.entry(path)?;
                fs::symlinkat(caller.text(target)?, folder, name)
            }
            Action::Remove { is_folder } => {
                let (folder, name) = self.entry(path)?;
                let flags = if is_folder { AtFlags::REMOVEDIR } else { AtFlags::empty() };
                fs::unlinkat(folder, name, flags)
            }
            Action::SetMode(mode) => fs::chmod(through(&changed()?), Mode::from_raw_mode(mode)),
            Action::SetOwner(user, group) => {
                let user = (user != u32::MAX).then(|| Uid::from_raw(user));
                let group = (group != u32::MAX).then(|| Gid::from_raw(group));
                fs::chownat(changed()?, "", user, group, AtFlags::EMPTY_PATH)
            }
            Action::SetTimes(place) => {
                let times = times(caller, place)?;
                fs::utimensat(fs::CWD, through(&changed()?), &times, AtFlags::empty())
            }
            Action::Truncate(length) => {
                fs::ftruncate(self.open(path, true, OFlags::WRONLY, Mode::empty())?, length)
            }
            Action::Status { into, mask } => {
                let bytes = status_bytes(read()?.as_fd(), mask)?;
                caller.write(into, &bytes).map(drop)
            }
            Action::SystemStatus { into } => {
                caller.write(into, &system_status_bytes(read()?.as_fd())?).map(drop)
            }
            Action::ListAttributes => read().map(drop),
            Action::Access(wanted) => {
                fs::access(through(&read()?), fs::Access::from_bits_truncate(wanted as _))
            }
            Action::ReadLink { into, room } => {
                let target = fs::readlinkat(read()?, "", []).map_err(|_| Errno::INVAL)?;
                return caller.write(into, &target.as_bytes()[..room.min(target.count_bytes())]);
            }
            // Only the program itself could do these.
            Action::Enter | Action::Start => read().and(Err(NOT_OWN)),
            Action::MakeNode => Err(NOT_OWN),
        };
        done.map(|()| 0)
    }

    pub fn rename(&self, from: &Path, to: &Path, flags: u32) -> Result<()> {
        let (from, to) = (self.entry(from)?, self.entry(to)?);
        fs::renameat_with(from.0, from.1, to.0, to.1, RenameFlags::from_bits_retain(flags))
    }

    pub fn link(&self, from: &Path, to: &Path) -> Result<()> {
        let (from, to) = (self.entry(from)?, self.entry(to)?);
        fs::linkat(from.0, from.1, to.0, to.1, AtFlags::empty())
    }

    /// A handle on a file that the program may change.
    pub fn existing(&self, path: &Path, follows_link: bool) -> Result<OwnedFd> {
        checked(path, follows_link, &self.writable)
    }

    /// The folder of a file that need not exist, and its name there.
    pub fn entry(&self, path: &Path) -> Result<(OwnedFd, OsString)> {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(NOT_OWN)?;
        Ok((self.existing(folder, true)?, name.into()))
    }

    fn open(&self, path: &Path, follows_link: bool, flags: OFlags, mode: Mode) -> Result<OwnedFd> {
        // A named pipe must not hold the broker up, and a mere path cannot be handed over.
        let flags = (flags - OFlags::PATH) | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let writes = flags.intersects(WRITING | OFlags::TRUNC);
        let within = if writes { &self.writable[..] } else { std::slice::from_ref(&self.top) };
        match checked(path, follows_link, within) {
            Ok(file) => fs::open(through(&file), flags - OFlags::NOFOLLOW, mode),
            Err(Errno::NOENT) if flags.contains(OFlags::CREATE) => {
                let (folder, name) = self.entry(path)?;
                fs::openat(folder, name, flags | OFlags::NOFOLLOW, mode)
            }
            Err(error) => Err(error),
        }
    }
}

/// A path that leads to this very file, whatever has become of its name.
pub fn through(file: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

fn checked(path: &Path, follows_link: bool, within: &[PathBuf]) -> Result<OwnedFd> {
    let link = if follows_link { OFlags::empty() } else { OFlags::NOFOLLOW };
    let file = fs::open(path, OFlags::PATH | OFlags::CLOEXEC | link, Mode::empty())?;
    let real = through(&file).read_link().map_err(|_| NOT_OWN)?;
    if within.iter().any(|folder| real.starts_with(folder)) { Ok(file) } else { Err(NOT_OWN) }
}

/// The two `timespec`s of `utimensat`, or the present if there are none.
fn times(caller: &Caller<'_>, place: u64) -> Result<Timestamps> {
    let now = Timespec { tv_sec: 0, tv_nsec: fs::UTIME_NOW };
    if place == 0 {
        return Ok(Timestamps { last_access: now, last_modification: now });
    }
    let bytes = caller.read(place, 32)?;
    let ([accessed, a_part, modified, m_part], _) = bytes.as_chunks::<8>() else {
        return Err(Errno::FAULT);
    };
    let time = |seconds: &[u8; 8], part: &[u8; 8]| Timespec {
        tv_sec: i64::from_ne_bytes(*seconds),
        tv_nsec: i64::from_ne_bytes(*part),
    };
    let (last_access, last_modification) = (time(accessed, a_part), time(modified, m_part));
    Ok(Timestamps { last_access, last_modification })
}
