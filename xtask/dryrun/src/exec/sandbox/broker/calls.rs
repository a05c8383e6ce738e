//! The system calls that the broker may hold, and what their arguments mean.

use Action::*;
use Call::{File, Link, Rename, SetAttribute, Sharing};
use Kind::*;
use libc::{AT_FDCWD, AT_REMOVEDIR, AT_SYMLINK_NOFOLLOW as NOFOLLOW, c_long};
use rustix::fs::OFlags;

pub enum Call {
    File(Name, Action),
    /// With the flags of `renameat2`.
    Rename(Name, Name, u32),
    Link(Name, Name),
    SetAttribute,
    /// Of any kind but a local stream, unless there is a loopback.
    Socket {
        family: i32,
        kind: i32,
    },
    Bind(Address),
    Connect(Address),
    /// System V IPC, a message queue, `memfd`, or a pair of datagram sockets.
    Sharing,
    /// Sending SIGKILL.
    Kill,
}

/// A file as a program names it. Like every `u64` here, `text` is a place in the program's memory.
#[derive(Clone, Copy)]
pub struct Name {
    pub folder: i32,
    /// If 0, or empty, `folder` is the file itself.
    pub text: u64,
    pub follows_link: bool,
}

#[derive(Clone, Copy)]
pub enum Action {
    Open {
        flags: OFlags,
        mode: u32,
    },
    MakeFolder {
        mode: u32,
    },
    MakeLink {
        target: u64,
    },
    MakeNode,
    Remove {
        is_folder: bool,
    },
    SetMode(u32),
    SetOwner(u32, u32),
    SetTimes(u64),
    Truncate(u64),
    /// With a mask, as `statx`.
    Status {
        into: u64,
        mask: Option<u32>,
    },
    Access(u32),
    ReadLink {
        into: u64,
        room: usize,
    },
    /// Of its file system, as `statfs`.
    SystemStatus {
        into: u64,
    },
    /// The test's own files have none, since the broker lets none be set.
    ListAttributes,
    Enter,
    Start,
}

pub struct Address {
    pub socket: i32,
    pub bytes: u64,
    pub length: usize,
}

/// Why a call is held. Each supervisor holds only the kinds that it has to.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Nothing else in the sandbox would stop it.
    Connects,
    /// Without namespaces, nothing else would keep it to the program's own files.
    Describes,
    /// It shows that a SIGKILL was the test's own doing.
    Kills,
    Moves,
    Writes,
    /// It writes or reads, by the flags in this argument.
    Opens(u8),
    Reads,
}

/// A call's number, why it is held, and how to read its arguments.
pub type Holdable = (c_long, Kind, fn([u64; 6]) -> Call);

pub const WRITING: OFlags = OFlags::WRONLY.union(OFlags::RDWR).union(OFlags::CREATE);

pub fn all() -> impl Iterator<Item = &'static Holdable> {
    CALLS.iter().chain(OLDER_CALLS)
}

const CALLS: &[Holdable] = &[
    (libc::SYS_socket, Connects, |a| Call::Socket { family: a[0] as i32, kind: a[1] as i32 }),
    (libc::SYS_bind, Connects, |a| Call::Bind(address(a))),
    (libc::SYS_connect, Connects, |a| Call::Connect(address(a))),
    (libc::SYS_socketpair, Connects, |_| Sharing),
    (libc::SYS_memfd_create, Connects, |_| Sharing),
    (libc::SYS_shmget, Connects, |_| Sharing),
    (libc::SYS_msgget, Connects, |_| Sharing),
    (libc::SYS_semget, Connects, |_| Sharing),
    (libc::SYS_mq_open, Connects, |_| Sharing),
    (libc::SYS_kill, Kills, |_| Call::Kill),
    (libc::SYS_tkill, Kills, |_| Call::Kill),
    (libc::SYS_tgkill, Kills, |_| Call::Kill),
    (libc::SYS_rt_sigqueueinfo, Kills, |_| Call::Kill),
    (libc::SYS_pidfd_send_signal, Kills, |_| Call::Kill),
    (libc::SYS_fchmod, Describes, |a| File(at(a[0], 0, 0), SetMode(a[1] as u32))),
    (libc::SYS_fchmodat, Describes, |a| File(at(a[0], a[1], 0), SetMode(a[2] as u32))),
    (FCHMODAT2, Describes, |a| File(at(a[0], a[1], a[3] as i32), SetMode(a[2] as u32))),
    (libc::SYS_fchown, Describes, |a| File(at(a[0], 0, 0), owner(a[1], a[2]))),
    (libc::SYS_fchownat, Describes, |a| File(at(a[0], a[1], a[4] as i32), owner(a[2], a[3]))),
    (libc::SYS_utimensat, Describes, |a| File(at(a[0], a[1], a[3] as i32), SetTimes(a[2]))),
    (libc::SYS_truncate, Describes, |a| File(here(a[0], 0), Truncate(a[1]))),
    (libc::SYS_setxattr, Describes, |_| SetAttribute),
    (libc::SYS_lsetxattr, Describes, |_| SetAttribute),
    (libc::SYS_fsetxattr, Describes, |_| SetAttribute),
    (SETXATTRAT, Describes, |_| SetAttribute),
    (libc::SYS_removexattr, Describes, |_| SetAttribute),
    (libc::SYS_lremovexattr, Describes, |_| SetAttribute),
    (libc::SYS_fremovexattr, Describes, |_| SetAttribute),
    (REMOVEXATTRAT, Describes, |_| SetAttribute),
    (RENAMEAT, Moves, |a| Rename(entry(a[0], a[1]), entry(a[2], a[3]), 0)),
    (libc::SYS_renameat2, Moves, |a| Rename(entry(a[0], a[1]), entry(a[2], a[3]), a[4] as u32)),
    (libc::SYS_linkat, Moves, |a| Link(entry(a[0], a[1]), entry(a[2], a[3]))),
    (libc::SYS_mkdirat, Writes, |a| File(entry(a[0], a[1]), MakeFolder { mode: a[2] as u32 })),
    (libc::SYS_symlinkat, Writes, |a| File(entry(a[1], a[2]), MakeLink { target: a[0] })),
    (libc::SYS_mknodat, Writes, |a| File(entry(a[0], a[1]), MakeNode)),
    (libc::SYS_unlinkat, Writes, |a| {
        File(entry(a[0], a[1]), Remove { is_folder: a[2] as i32 & AT_REMOVEDIR != 0 })
    }),
    (libc::SYS_openat, Opens(2), |a| open(a[0], a[1], a[2], a[3])),
    (libc::SYS_newfstatat, Reads, |a| File(at(a[0], a[1], a[3] as i32), status(a[2]))),
    (libc::SYS_statx, Reads, |a| {
        File(at(a[0], a[1], a[2] as i32), Status { into: a[4], mask: Some(a[3] as u32) })
    }),
    (libc::SYS_faccessat, Reads, |a| File(at(a[0], a[1], 0), Access(a[2] as u32))),
    (libc::SYS_faccessat2, Reads, |a| File(at(a[0], a[1], a[3] as i32), Access(a[2] as u32))),
    (libc::SYS_readlinkat, Reads, |a| File(entry(a[0], a[1]), read_link(a[2], a[3]))),
    (libc::SYS_statfs, Reads, |a| File(here(a[0], 0), SystemStatus { into: a[1] })),
    (libc::SYS_listxattr, Reads, |a| File(here(a[0], 0), ListAttributes)),
    (libc::SYS_llistxattr, Reads, |a| File(here(a[0], NOFOLLOW), ListAttributes)),
    (libc::SYS_chdir, Reads, |a| File(here(a[0], 0), Enter)),
    (libc::SYS_execve, Reads, |a| File(here(a[0], 0), Start)),
];

/// Forms that newer processors never had.
#[cfg(target_arch = "x86_64")]
const OLDER_CALLS: &[Holdable] = &[
    (libc::SYS_chmod, Describes, |a| File(here(a[0], 0), SetMode(a[1] as u32))),
    (libc::SYS_chown, Describes, |a| File(here(a[0], 0), owner(a[1], a[2]))),
    (libc::SYS_lchown, Describes, |a| File(here(a[0], NOFOLLOW), owner(a[1], a[2]))),
    (libc::SYS_utime, Describes, |_| SetAttribute),
    (libc::SYS_utimes, Describes, |_| SetAttribute),
    (libc::SYS_futimesat, Describes, |_| SetAttribute),
    (libc::SYS_rename, Moves, |a| Rename(entry(CWD, a[0]), entry(CWD, a[1]), 0)),
    (libc::SYS_link, Moves, |a| Link(entry(CWD, a[0]), entry(CWD, a[1]))),
    (libc::SYS_mkdir, Writes, |a| File(entry(CWD, a[0]), MakeFolder { mode: a[1] as u32 })),
    (libc::SYS_symlink, Writes, |a| File(entry(CWD, a[1]), MakeLink { target: a[0] })),
    (libc::SYS_mknod, Writes, |a| File(entry(CWD, a[0]), MakeNode)),
    (libc::SYS_unlink, Writes, |a| File(entry(CWD, a[0]), Remove { is_folder: false })),
    (libc::SYS_rmdir, Writes, |a| File(entry(CWD, a[0]), Remove { is_folder: true })),
    (libc::SYS_creat, Writes, |a| {
        open(CWD, a[0], (libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC) as u64, a[1])
    }),
    (libc::SYS_open, Opens(1), |a| open(CWD, a[0], a[1], a[2])),
    (libc::SYS_stat, Reads, |a| File(here(a[0], 0), status(a[1]))),
    (libc::SYS_lstat, Reads, |a| File(here(a[0], NOFOLLOW), status(a[1]))),
    (libc::SYS_access, Reads, |a| File(here(a[0], 0), Access(a[1] as u32))),
    (libc::SYS_readlink, Reads, |a| File(entry(CWD, a[0]), read_link(a[1], a[2]))),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_CALLS: &[Holdable] = &[];

const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };
const CWD: u64 = AT_FDCWD as u64;

fn at(folder: u64, text: u64, flags: i32) -> Name {
    Name { folder: folder as i32, text, follows_link: flags & NOFOLLOW == 0 }
}

fn here(text: u64, flags: i32) -> Name {
    at(CWD, text, flags)
}

/// A folder's entry, and never what it may link to.
fn entry(folder: u64, text: u64) -> Name {
    at(folder, text, NOFOLLOW)
}

fn open(folder: u64, text: u64, flags: u64, mode: u64) -> Call {
    let flags = OFlags::from_bits_retain(flags as u32);
    let follows_link = !flags.intersects(OFlags::NOFOLLOW | OFlags::EXCL);
    File(Name { follows_link, ..at(folder, text, 0) }, Open { flags, mode: mode as u32 })
}

fn owner(user: u64, group: u64) -> Action {
    SetOwner(user as u32, group as u32)
}

fn status(into: u64) -> Action {
    Status { into, mask: None }
}

fn read_link(into: u64, room: u64) -> Action {
    ReadLink { into, room: room as usize }
}

fn address(args: [u64; 6]) -> Address {
    Address { socket: args[0] as i32, bytes: args[1], length: args[2] as u32 as usize }
}
