//! A test's processes may talk to each other through local sockets, and to nothing else.
//!
//! Landlock does not check `connect`, and an address could be changed after we had read it. So the
//! broker connects a socket of its own, and puts that in the place of the program's.
//!
//! With a loopback, the kernel has to make some of those calls. So that no change of address can
//! then lead out, each local socket that the program holds is already connected or listening.

use super::caller::Caller;
use super::calls::Address;
use super::policy::{Answer, Policy};
use super::test_folders::{NOT_OWN, through};
use crate::digest::Digest;
use crate::model::Denial;
use rustix::fs::OFlags;
use rustix::io::{Errno, Result};
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType, sockopt};
use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::Duration;

/// The C library asks these about users and hosts, and does without.
const OPTIONAL_SERVICES: [&str; 5] = ["nscd", "systemd", "sss", "winbind", "/dev/log"];
const USERS: &str = "/etc/passwd";

/// Where a socket's address leads.
enum Target {
    Loopback,
    File(PathBuf),
    /// Such names are the whole machine's, so a file stands for each.
    Abstract(Vec<u8>),
}

impl Policy {
    pub(super) fn on_socket(&mut self, caller: &Caller<'_>, family: i32, kind: i32) -> Answer {
        match family {
            libc::AF_INET | libc::AF_INET6 if self.has_loopback => return Ok(None),
            libc::AF_UNIX if self.has_loopback && kind & 0xf == libc::SOCK_STREAM => {
                let (local, stream) = (AddressFamily::UNIX, SocketType::STREAM);
                let (dead_end, _) = net::socketpair(local, stream, SocketFlags::CLOEXEC, None)?;
                let flags = OFlags::from_bits_retain(kind as u32);
                return caller.give(&dead_end, None, flags).map(Some);
            }
            // Every JVM that reads a file opens one to see whether there is a network. It gets one
            // that leads nowhere, and is refused only if it goes on to use that.
            libc::AF_INET | libc::AF_INET6 if caller.is_java() => {
                return caller.give(&new_socket()?, None, OFlags::CLOEXEC).map(Some);
            }
            libc::AF_INET | libc::AF_INET6 => self.deny(Denial::Network),
            libc::AF_UNIX => self.deny(Denial::Sharing),
            _ => {}
        }
        Err(Errno::PERM)
    }

    pub(super) fn on_bind(&mut self, caller: &Caller<'_>, address: &Address) -> Answer {
        let in_folder;
        let (real, other_name) = match self.target(caller, address)? {
            Target::Loopback => return Ok(None),
            Target::Abstract(name) => (self.file_for(&name), None),
            Target::File(path) => {
                match self.own_place(&path, false) {
                    Some(own) => {
                        self.note_redirect(&path);
                        (self.file_for(own.as_os_str().as_bytes()), Some(own))
                    }
                    None if self.has_loopback => {
                        in_folder = self.files.entry(&path)?;
                        (through(&in_folder.0).join(&in_folder.1), None)
                    }
                    // Landlock does check this call.
                    None => return Ok(None),
                }
            }
        };
        if other_name.is_some() {
            let _ = std::fs::remove_file(&real);
        }
        let socket = new_socket()?;
        let name = SocketAddrUnix::new(&real).inspect_err(|_| self.deny(Denial::Sharing))?;
        net::bind(&socket, &name)?;
        if self.has_loopback {
            net::listen(&socket, libc::SOMAXCONN)?;
        }
        if let Some(own) = other_name {
            let in_use = |error| if error == Errno::EXIST { Errno::ADDRINUSE } else { error };
            self.files.link(&real, &own).map_err(in_use)?;
        }
        replace(caller, address, &socket)
    }

    pub(super) fn on_connect(&mut self, caller: &Caller<'_>, address: &Address) -> Answer {
        let path = match self.target(caller, address)? {
            Target::Loopback => return Ok(None),
            Target::Abstract(name) => self.file_for(&name),
            Target::File(path) => self.own_place(&path, false).unwrap_or(path),
        };
        let file = self.files.existing(&path, true);
        let shown = path.display().to_string();
        // The C library tries this socket just before it reads the list of users.
        if path.ends_with("nscd/socket") && self.own_place(USERS.as_ref(), true).is_some() {
            self.note_redirect(USERS.as_ref());
        }
        if matches!(file, Err(NOT_OWN)) && !OPTIONAL_SERVICES.iter().any(|one| shown.contains(one))
        {
            self.deny(Denial::Service(shown));
        }
        let (file, socket) = (file?, new_socket()?);
        // A listener that never accepts must not hold the broker up for good.
        let wait = |most: Option<Duration>| {
            sockopt::set_socket_timeout(&socket, sockopt::Timeout::Send, most)
        };
        wait(Some(Duration::from_secs(1)))?;
        net::connect(&socket, &SocketAddrUnix::new(through(&file))?)?;
        wait(None)?;
        replace(caller, address, &socket)
    }

    fn target(&mut self, caller: &Caller<'_>, address: &Address) -> Result<Target> {
        let bytes =
            caller.read(address.bytes, address.length.min(size_of::<libc::sockaddr_un>()))?;
        let (family, name) = bytes.split_first_chunk().ok_or(Errno::INVAL)?;
        if i32::from(u16::from_ne_bytes(*family)) != libc::AF_UNIX {
            if self.has_loopback {
                return Ok(Target::Loopback);
            }
            self.deny(Denial::Network);
            return Err(Errno::PERM);
        }
        Ok(match name.split(|&byte| byte == 0).next() {
            Some(path @ [_, ..]) => {
                Target::File(caller.path_from(libc::AT_FDCWD, OsStr::from_bytes(path).as_ref())?)
            }
            _ => Target::Abstract(name.into()),
        })
    }

    /// It lies right in one of the test's folders, which the program cannot swap for a link.
    fn file_for(&self, name: &[u8]) -> PathBuf {
        self.files.top.join("shm").join(format!(".{}", Digest::default().add(name).finish()))
    }
}

fn new_socket() -> Result<OwnedFd> {
    net::socket_with(AddressFamily::UNIX, SocketType::STREAM, SocketFlags::CLOEXEC, None)
}

fn replace(caller: &Caller<'_>, address: &Address, socket: &OwnedFd) -> Answer {
    caller.give(socket, Some(address.socket), caller.flags(address.socket)?)?;
    Ok(Some(0))
}
