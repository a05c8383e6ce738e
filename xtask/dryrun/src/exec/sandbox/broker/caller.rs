//! The thread whose call is held: its memory and its open files, through /proc.

use super::calls::Name;
use crate::exec::sys::listener::{Held, Listener};
use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, Result, pread, pwrite};
use std::ffi::OsStr;
use std::fs::File;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub struct Caller<'a> {
    listener: &'a Listener,
    call: &'a Held,
    /// Its folder in /proc.
    folder: PathBuf,
    memory: OwnedFd,
}

impl<'a> Caller<'a> {
    pub fn of(listener: &'a Listener, call: &'a Held, proc: &File) -> Option<Self> {
        let folder = PathBuf::from(format!("/proc/{}", call.pid));
        let flags = OFlags::RDWR | OFlags::CLOEXEC;
        let memory =
            rustix::fs::openat(proc, format!("{}/mem", call.pid), flags, Mode::empty()).ok()?;
        listener.still_holds(call).then_some(Self { listener, call, folder, memory })
    }

    /// Fewer bytes, if its memory ends sooner.
    pub fn read(&self, place: u64, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        let count = pread(&self.memory, &mut bytes[..], place).map_err(|_| Errno::FAULT)?;
        bytes.truncate(count);
        Ok(bytes)
    }

    pub fn write(&self, place: u64, bytes: &[u8]) -> Result<i64> {
        pwrite(&self.memory, bytes, place).map(|count| count as i64).map_err(|_| Errno::FAULT)
    }

    pub fn text(&self, place: u64) -> Result<PathBuf> {
        let bytes = self.read(place, libc::PATH_MAX as usize)?;
        let end = memchr::memchr(0, &bytes).ok_or(Errno::NAMETOOLONG)?;
        Ok(OsStr::from_bytes(&bytes[..end]).into())
    }

    /// A path by which we can reach the file.
    pub fn path(&self, name: Name) -> Result<PathBuf> {
        let text = if name.text == 0 { PathBuf::new() } else { self.text(name.text)? };
        if text.as_os_str().is_empty() {
            return Ok(self.folder.join(format!("fd/{}", name.folder)));
        }
        self.path_from(name.folder, &text)
    }

    pub fn path_from(&self, folder: i32, text: &Path) -> Result<PathBuf> {
        if let Ok(own) = text.strip_prefix("/proc/self") {
            return Ok(self.folder.join(own));
        }
        if text.is_absolute() {
            return Ok(text.into());
        }
        let link = if folder == libc::AT_FDCWD { "cwd".into() } else { format!("fd/{folder}") };
        Ok(self.folder.join(link).read_link().map_err(|_| Errno::BADF)?.join(text))
    }

    pub fn is_java(&self) -> bool {
        self.folder.join("exe").read_link().is_ok_and(|program| {
            ["java", "javac", "jar"].iter().any(|name| program.ends_with(name))
        })
    }

    /// A file that is made for it must get the mode that it would have given the file itself.
    pub fn with_its_umask<T>(&self, make: impl FnOnce() -> Result<T>) -> Result<T> {
        let facts = std::fs::read_to_string(self.folder.join("status")).map_err(|_| Errno::SRCH)?;
        let theirs = Mode::from_raw_mode(octal(&facts, "Umask:").ok_or(Errno::SRCH)?);
        let ours = rustix::process::umask(theirs);
        let made = make();
        rustix::process::umask(ours);
        made
    }

    /// Those of one of its open files.
    pub fn flags(&self, file: i32) -> Result<OFlags> {
        let facts = std::fs::read_to_string(self.folder.join(format!("fdinfo/{file}")));
        let facts = facts.map_err(|_| Errno::BADF)?;
        octal(&facts, "flags:").map(OFlags::from_bits_retain).ok_or(Errno::BADF)
    }

    /// Gives it the file with these flags, under the number `at` or else a free one.
    pub fn give(&self, file: &OwnedFd, at: Option<i32>, flags: OFlags) -> Result<i64> {
        rustix::fs::fcntl_setfl(file, flags & (OFlags::APPEND | OFlags::NONBLOCK))?;
        let closes_on_exec = flags.contains(OFlags::CLOEXEC);
        self.listener.hand_over(self.call, file.as_fd(), at, closes_on_exec).map(i64::from)
    }
}

/// One field of a file in /proc.
fn octal(facts: &str, label: &str) -> Option<u32> {
    let digits = facts.lines().find_map(|line| line.strip_prefix(label))?;
    u32::from_str_radix(digits.trim(), 8).ok()
}
