//! A view of the machine that is the supervisor's own: its processes, its network and its files.

use crate::exec::layout::{DISPLACED, PRIVATE, TOP, WRITABLE, displaced};
use crate::exec::sys;
use rustix::io::Errno;
use rustix::mount::{
    MountFlags, MountPropagationFlags, mount, mount_bind, mount_bind_recursive, mount_change,
    mount_remount,
};
use rustix::process::{getegid, geteuid};
use std::io::ErrorKind::{NotFound, PermissionDenied};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Returns as process 1 of the new namespace. The program must not be that process itself, which
/// is immune to its own signals and so would survive an `abort`.
pub fn enter(is_root: bool, covered: &[PathBuf]) -> io::Result<()> {
    if !is_root {
        let (user, group) = (geteuid().as_raw(), getegid().as_raw());
        sys::unshare(libc::CLONE_NEWUSER)?;
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    sys::unshare(libc::CLONE_NEWNS | libc::CLONE_NEWPID)?;
    sys::continue_in_child()?;
    rustix::process::setsid()?;
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    // Sanitizers look themselves up in /proc, so it has to match the new process ids.
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    mount("proc", "/proc", "proc", flags, None)?;
    covered.iter().try_for_each(|path| cover(path))
}

/// For after [`enter`].
pub fn own_network() -> io::Result<()> {
    sys::unshare(libc::CLONE_NEWNET).and_then(|()| sys::raise_loopback())
}

/// A file that has gone since it was listed needs no cover.
fn cover(path: &Path) -> io::Result<()> {
    let covered = if path.is_dir() {
        mount("tmpfs", path, "tmpfs", MountFlags::RDONLY, None)
    } else {
        // A device on a mount that allows none cannot be opened.
        let flags = MountFlags::BIND | MountFlags::NODEV | MountFlags::NOSUID | MountFlags::NOEXEC;
        mount_bind("/dev/null", path).and_then(|()| mount_remount(path, flags, ""))
    };
    // Removing a file also unmounts its cover, which makes the second call's argument invalid.
    covered.or_else(|error| match error {
        Errno::NOENT | Errno::INVAL => Ok(()),
        _ => Err(error.into()),
    })
}

/// For after [`enter`]. The new root has the machine's files, read-only, beside the paths of `layout`.
pub fn own_root(top: &Path) -> io::Result<()> {
    let root = top.join("root");
    fs::create_dir(&root)?;
    mount("tmpfs", &root, "tmpfs", MountFlags::empty(), c"mode=755")?;
    // It lies inside a folder that is about to be mounted inside it.
    mount_change(&root, MountPropagationFlags::UNBINDABLE)?;
    let inside = |path: &Path| root.join(path.strip_prefix("/").unwrap_or(path));
    for entry in fs::read_dir("/")? {
        let path = entry?.path();
        if !["/tmp", TOP, DISPLACED].iter().any(|ours| path == Path::new(ours)) {
            match graft(&path, &inside(&path)) {
                Err(error) if matches!(error.kind(), NotFound | PermissionDenied) => {}
                grafted => grafted?,
            }
        }
    }
    graft(top, &inside(TOP.as_ref()))?;
    let mut writable: Vec<(&str, PathBuf)> =
        WRITABLE.map(|name| (name, inside(TOP.as_ref()).join(name))).into();
    for (system, name) in PRIVATE.into_iter().filter(|(system, _)| Path::new(system).is_dir()) {
        graft(&fs::canonicalize(system)?, &inside(&displaced(system.as_ref())))?;
        writable.push((name, inside(system.as_ref())));
    }
    for (name, place) in &writable {
        fs::create_dir_all(place)?;
        mount_bind(top.join(name), place)?;
    }
    // Landlock does not cover a file's mode, owner or times. A read-only mount does.
    sys::set_read_only(&root, true)?;
    for (_, place) in &writable {
        sys::set_read_only(place, false)?;
    }
    rustix::process::chroot(&root)?;
    std::env::set_current_dir("/")
}

fn graft(source: &Path, place: &Path) -> io::Result<()> {
    let kind = source.symlink_metadata()?.file_type();
    if kind.is_symlink() {
        return std::os::unix::fs::symlink(fs::read_link(source)?, place);
    }
    if kind.is_dir() {
        fs::create_dir_all(place)?
    } else {
        fs::write(place, "")?
    }
    Ok(mount_bind_recursive(source, place)?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_that_has_vanished_is_no_obstacle() {
        let folder = tempfile::tempdir().unwrap();
        assert!(super::cover(&folder.path().join("gone")).is_ok());
    }
}
