//! Fork servers: programs that stay started, and copy themselves for each case of a search.
//!
//! A server is confined like any program, and each copy is the supervisor's own child. So a copy is
//! watched and ended as usual, and all that is saved is loading it. `search/shortcut.rs` decides
//! when one is used.

use crate::exec::layout::SERVER;
use crate::exec::pipes::Outputs;
use crate::exec::protocol::{Bytes, Job};
use crate::files::MIB;
use crate::model::Limits;
use rustix::net::{
    self, AddressFamily, SendAncillaryBuffer, SendAncillaryMessage, SendFlags, SocketType,
};
use rustix::process::{Pid, WaitId, WaitIdOptions};
use std::fs::File;
use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::Duration;

/// What makes a program a fork server.
#[derive(Clone, PartialEq)]
pub enum ServerCode {
    /// It is loaded into the program.
    Library(PathBuf),
    /// Python runs it in place of the program.
    Script(&'static str),
}

/// These must agree with search/server.c and search/server.py.
const LONGEST_REQUEST: usize = 65536;
const MOST_WORDS: usize = 1024;

/// They count towards the kernel's limit on processes, within the room that it has to spare.
const MOST_SERVERS: usize = 14;
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Servers {
    /// Lists the supervisor's children. Without it, what a copy left running could not be told from
    /// the servers.
    children: Option<File>,
    running: Vec<Server>,
    /// The keys of those that did not answer, such as a static program, which loads no library.
    failed: Vec<String>,
}

struct Server {
    key: String,
    pid: i32,
    socket: OwnedFd,
    outputs: Outputs,
}

impl Servers {
    pub fn new(is_linux: bool) -> Self {
        let children = if is_linux { File::open("/proc/thread-self/children").ok() } else { None };
        Self { children, ..Self::default() }
    }

    pub fn pids(&self) -> Vec<i32> {
        self.running.iter().map(|server| server.pid).collect()
    }

    pub fn has(&self, key: &str) -> bool {
        self.find(key).is_some()
    }

    /// The pipes that its copies print to.
    pub fn outputs(&self, key: &str) -> Option<Outputs> {
        self.find(key).map(|server| server.outputs.clone())
    }

    fn find(&self, key: &str) -> Option<&Server> {
        self.running.iter().find(|server| server.key == key)
    }

    pub fn may_start(&self, key: &str) -> bool {
        self.children.is_some()
            && self.running.len() < MOST_SERVERS
            && !self.failed.iter().any(|failed| failed == key)
    }

    /// For once they have been killed. Returns how many there were.
    pub fn forget(&mut self) -> u64 {
        self.running.drain(..).count() as u64
    }

    /// A server for jobs like this one. `spawn` starts the job that it is given, with the socket as stdin.
    pub fn start(
        &mut self,
        key: &str,
        job: &Job,
        outputs: Outputs,
        spawn: impl FnOnce(&Job, BorrowedFd<'_>) -> io::Result<i32>,
    ) -> io::Result<()> {
        let (socket, theirs) = net::socketpair(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            net::SocketFlags::empty(),
            None,
        )?;
        [&socket, &theirs]
            .into_iter()
            .try_for_each(|end| rustix::io::fcntl_setfd(end, rustix::io::FdFlags::CLOEXEC))?;
        net::sockopt::set_socket_timeout(&socket, net::sockopt::Timeout::Recv, Some(PATIENCE))?;
        let (mut argv, mut env) = (job.argv[..1].to_vec(), job.env.clone());
        if let Some(script) = &job.server_script {
            argv.extend(
                [Bytes::of("-c"), script.clone()].into_iter().chain(job.argv[1..].iter().cloned()),
            );
        } else {
            let own = [("LD_PRELOAD", &*format!("../{SERVER}")), ("LD_BIND_NOW", "1")];
            env = own.map(|(name, value)| (name.into(), Bytes::of(value))).into();
        }
        // Files that later jobs bring raise their limit, by less than this.
        let limits = Limits { file_size: job.limits.file_size | (MIB - 1), ..job.limits };
        let job = Job { env, argv, limits, ..job.clone() };
        let server = Server { key: key.into(), pid: spawn(&job, theirs.as_fd())?, socket, outputs };
        drop(theirs);
        let greeting = server.answer();
        self.running.push(server);
        if greeting.is_err() {
            self.failed.push(key.into());
        }
        greeting.map(drop)
    }

    /// Returns the copy's process id.
    pub fn fork(&self, key: &str, job: &Job, stdin: BorrowedFd<'_>) -> io::Result<i32> {
        let server = self.find(key).ok_or(io::ErrorKind::NotFound)?;
        let mut request = (job.argv.len() as i32).to_ne_bytes().to_vec();
        job.argv.iter().for_each(|word| request.extend([&word.0[..], b"\0"].concat()));
        job.env.iter().for_each(|(name, value)| {
            request.extend([name.as_bytes(), b"=", &value.0, b"\0"].concat())
        });
        let words = job.argv.len() + job.env.len();
        if request.len() > LONGEST_REQUEST
            || words > MOST_WORDS
            || memchr::memchr_iter(0, &request[4..]).count() != words
        {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let streams = [stdin];
        let mut attached = SendAncillaryBuffer::new(&mut space);
        attached.push(SendAncillaryMessage::ScmRights(&streams));
        net::sendmsg(
            &server.socket,
            &[IoSlice::new(&request)],
            &mut attached,
            SendFlags::DONTWAIT,
        )?;
        // The number is the program's word, and we go on to signal it. So it must be our own child's.
        let pid = Some(server.answer()?)
            .filter(|&pid| pid > 0)
            .and_then(Pid::from_raw)
            .ok_or(io::ErrorKind::InvalidData)?;
        rustix::process::waitid(
            WaitId::Pid(pid),
            WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT,
        )?;
        Ok(pid.as_raw_nonzero().get())
    }

    /// Whether there are servers, and the supervisor has no other child.
    pub fn are_alone(&self) -> bool {
        let (Some(children), [_, ..]) = (&self.children, &self.running[..]) else { return false };
        let mut listed = [0; 256];
        let Ok(length) = children.read_at(&mut listed, 0) else { return false };
        let pids = listed[..length].split(|&byte| byte == b' ').filter(|word| !word.is_empty());
        pids.map(|word| String::from_utf8_lossy(word).parse().ok())
            .eq(self.running.iter().map(|server| Some(server.pid)))
    }
}

impl Server {
    fn answer(&self) -> io::Result<i32> {
        let mut answer = [0; 4];
        match rustix::io::retry_on_intr(|| rustix::io::read(&self.socket, &mut answer))? {
            4 => Ok(i32::from_ne_bytes(answer)),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
}
