//! A root folder of our own: the machine's files, read-only, beside the fixed paths of `layout`.

use crate::exec::layout::{DISPLACED, PRIVATE, TOP, WRITABLE, displaced};
use crate::exec::sys;
use rustix::mount::{
    MountFlags, MountPropagationFlags, mount, mount_bind, mount_bind_recursive, mount_change,
};
use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Must be called in a new mount namespace.
pub fn enter(top: &Path) -> io::Result<()> {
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
                Err(error)
                    if matches!(
                        error.kind(),
                        io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied
                    ) => {}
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
    let c_path = |path: &Path| CString::new(path.as_os_str().as_bytes());
    sys::set_read_only(&c_path(&root)?, true)?;
    for (_, place) in &writable {
        sys::set_read_only(&c_path(place)?, false)?;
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
