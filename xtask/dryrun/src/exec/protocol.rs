//! Messages between the runner and a supervisor. Both are the same executable, so nothing here
//! is versioned.

use super::layout::TOP;
use crate::model::{Feed, Finished, Limits, TerminalSize};
use borsh::{BorshDeserialize, BorshSerialize};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use std::ffi::OsStr;
use std::io::{self, BufReader, BufWriter, IoSlice, IoSliceMut, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::Path;

/// The first argument that makes this executable a supervisor.
pub const SUPERVISE: &str = "--supervise-for-dryrun";

/// A path or an argument, which need not be UTF-8.
#[derive(Clone, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Bytes(pub Vec<u8>);

impl Bytes {
    pub fn of(text: impl AsRef<OsStr>) -> Self {
        Self(text.as_ref().as_bytes().into())
    }

    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.0))
    }
}

/// What a supervisor should try to use of the kernel, and to give its programs.
#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub struct Features {
    /// Everything particular to Linux, such as /proc. Without it the portable code runs.
    pub linux: bool,
    pub sandbox: bool,
    /// They give programs a /tmp of their own, and the fixed paths of `layout`.
    pub namespaces: bool,
    pub landlock: bool,
    pub seccomp: bool,
    pub broker: bool,
    /// Landlock's rule for moving a file between folders.
    pub moves: bool,
    /// Root's programs lose the right to pass file modes, which otherwise Landlock keeps in check.
    pub obeys_modes: bool,
    /// A network of the supervisor's own, which programs may use.
    pub loopback: bool,
    /// The user id gets a name.
    pub names_user: bool,
}

/// How many of a program's system calls wait for the broker. Each takes some microseconds.
#[derive(Clone, Copy, PartialEq, BorshSerialize, BorshDeserialize)]
pub enum Attention {
    /// Only those without which the sandbox would not hold.
    Least,
    /// Also those that show that a run was spoilt.
    Usual,
    /// Every call that names a file.
    Full,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub struct Setup {
    pub features: Features,
    /// The real path of the supervisor's own folder.
    pub top: Bytes,
    /// A folder in memory that takes the place of its `shm`.
    pub shm: Option<Bytes>,
    pub attention: Attention,
    /// As programs would see them.
    pub secrets: Vec<Bytes>,
    /// The system's own files that only root may read.
    pub closed: Vec<Bytes>,
}

impl Setup {
    /// The supervisor's own folder, once it is in the sandbox.
    pub fn seen_top(&self) -> &Path {
        if self.features.namespaces { Path::new(TOP) } else { self.top.path() }
    }
}

/// What the sandbox gives, where the system allows.
#[derive(Debug, Clone, Copy, PartialEq, BorshSerialize, BorshDeserialize)]
pub enum Protection {
    Files,
    Network,
    Broker,
    Moves,
    Signals,
    Namespaces,
    Tracking,
}

impl Protection {
    /// What a program can do without it.
    pub fn consequence(self) -> &'static str {
        match self {
            Self::Files => "can read and change your files (no Landlock)",
            Self::Network => "can use the network (no seccomp)",
            Self::Broker => {
                "cannot use local sockets, and is not told what was refused (seccomp has no listener to spare)"
            }
            Self::Moves => {
                "needs dryrun's help to move a file between folders (Landlock before Linux 5.19)"
            }
            Self::Signals => "can signal your other processes",
            Self::Namespaces => "can list your other processes (no namespaces)",
            Self::Tracking => "can leave a detached child running",
        }
    }
}

/// What a program may read beyond the system.
#[derive(Clone, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Readable {
    pub paths: Vec<Bytes>,
    /// Secrets too.
    pub is_everything: bool,
    /// A cram file's folder, which may be a secret itself, and the endings that stay closed in it.
    pub neighbours: Option<(Bytes, Vec<String>)>,
}

/// A supervisor's answer to its [`Setup`].
#[derive(BorshSerialize, BorshDeserialize)]
pub struct Ready {
    pub missing: Vec<Protection>,
    /// Where modes are obeyed: the position of a secret that they leave open.
    pub exposed: Option<usize>,
}

#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub struct Job {
    /// The same for all jobs that one fork server can take.
    pub server: Option<String>,
    /// What its interpreter runs as that server. Without it, the server is a library.
    pub server_script: Option<Bytes>,
    /// Another program is in its folder, so only a server that is running can take the job.
    pub is_absent: bool,
    pub executable: Bytes,
    pub argv: Vec<Bytes>,
    pub env: Vec<(String, Bytes)>,
    pub readable: Readable,
    pub input: Vec<u8>,
    pub feed: Feed,
    pub terminal_size: TerminalSize,
    pub needs_fixed_addresses: bool,
    pub limits: Limits,
}

/// The answer to a [`Job`].
#[derive(BorshSerialize, BorshDeserialize)]
pub enum Response {
    Finished(Box<Finished>),
    /// Nothing was started. The job is to be sent again, with its program in place.
    NeedsProgram,
    /// The job is one side of a conversation, and its ends are to be sent.
    NeedsEnds,
    Failed {
        errno: Option<i32>,
        message: String,
    },
}

/// One supervisor's ends of what it reads, of what it writes, and of the line to the other side.
pub type Ends = [OwnedFd; 3];

pub struct Link(BufReader<UnixStream>);

impl Link {
    pub fn new(socket: UnixStream) -> Self {
        Self(BufReader::with_capacity(1 << 16, socket))
    }

    pub fn socket(&self) -> &UnixStream {
        self.0.get_ref()
    }

    pub fn send(&self, message: &impl BorshSerialize) -> io::Result<()> {
        let mut output = BufWriter::with_capacity(1 << 16, self.socket());
        message.serialize(&mut output)?;
        output.flush()
    }

    pub fn send_ends(&self, ends: Ends) -> io::Result<()> {
        send_files(self.socket(), &[0], &ends.each_ref().map(AsFd::as_fd), SendFlags::empty())
    }

    /// They are asked for, since a buffered read that came upon them would lose them.
    pub fn ask_for_ends(&self) -> io::Result<Ends> {
        self.send(&Response::NeedsEnds)?;
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
        let mut attached = RecvAncillaryBuffer::new(&mut space);
        let mut byte = [0];
        let mut buffers = [IoSliceMut::new(&mut byte)];
        retry_on_intr(|| recvmsg(self.socket(), &mut buffers, &mut attached, RecvFlags::empty()))?;
        let ends = match attached.drain().next() {
            Some(RecvAncillaryMessage::ScmRights(ends)) => ends.collect(),
            _ => Vec::new(),
        };
        ends.iter().try_for_each(|end| fcntl_setfd(end, FdFlags::CLOEXEC))?;
        ends.try_into().map_err(|_| io::ErrorKind::ConnectionAborted.into())
    }

    pub fn receive<T: BorshDeserialize>(&mut self) -> io::Result<T> {
        if self.0.buffer().is_empty() {
            // A blocked `read` is also woken, for nothing, when the other side reads. `poll` is not.
            let _ = poll(&mut [PollFd::new(self.socket(), PollFlags::IN)], None);
        }
        T::deserialize_reader(&mut self.0).map_err(|_| io::Error::other("it ended unexpectedly"))
    }
}

/// Sends a message with up to three open files attached.
pub fn send_files(
    socket: impl AsFd,
    message: &[u8],
    files: &[BorrowedFd<'_>],
    flags: SendFlags,
) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(3))];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    attached.push(SendAncillaryMessage::ScmRights(files));
    Ok(sendmsg(socket, &[IoSlice::new(message)], &mut attached, flags).map(drop)?)
}
