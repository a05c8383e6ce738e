//! Fork servers: programs that stay started, and copy themselves for each case of a search.
//!
//! A server is confined like any program, and each copy is the supervisor's own child. So a copy is
//! watched and ended as usual, and all that is saved is loading it. `search/shortcut.rs` decides
//! when one is used.

use crate::exec::layout::SERVER;
use crate::exec::pipes::Outputs;
use crate::exec::protocol::{Bytes, Job, send_files};
use crate::files::MIB;
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::net::{self, AddressFamily, SendFlags, SocketFlags, SocketType};
use rustix::process::{Pid, WaitId, WaitIdOptions};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::time::Duration;

/// These must agree with search/server.c and search/server.py.
const LONGEST_REQUEST: usize = 65536;
const MOST_WORDS: usize = 1024;

/// They count towards the kernel's limit on processes, within the room that it has to spare.
const MOST_SERVERS: usize = 14;
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Servers {
    /// Lists the supervisor's children. Without it, what a copy left running could not be told from
    /// the servers.
    children: Option<File>,
    running: Vec<Server>,
    /// The keys of those that did not answer, such as a static program, which loads no library.
    failed: Vec<String>,
}

pub struct Server {
    key: String,
    pid: i32,
    socket: OwnedFd,
    /// The pipes that its copies print to.
    pub outputs: Outputs,
}

impl Servers {
    pub fn new(is_linux: bool) -> Self {
        let children = if is_linux { File::open("/proc/thread-self/children").ok() } else { None };
        Self { children, running: Vec::new(), failed: Vec::new() }
    }

    pub fn pids(&self) -> Vec<i32> {
        self.running.iter().map(|server| server.pid).collect()
    }

    pub fn find(&self, key: &str) -> Option<&Server> {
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

    /// Waits for its greeting. One that gives none is listed too, so that it gets killed.
    pub fn add(&mut self, server: Server) -> io::Result<()> {
        let greeting = server.answer().inspect_err(|_| self.failed.push(server.key.clone()));
        self.running.push(server);
        greeting.map(drop)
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
    /// A server for jobs like this one. `spawn` starts the job that it is given, with the socket as stdin.
    pub fn start(
        key: &str,
        job: &Job,
        outputs: Outputs,
        spawn: impl FnOnce(&Job, BorrowedFd<'_>) -> io::Result<i32>,
    ) -> io::Result<Self> {
        let (socket, theirs) = net::socketpair(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            SocketFlags::empty(),
            None,
        )?;
        fcntl_setfd(&socket, FdFlags::CLOEXEC)?;
        fcntl_setfd(&theirs, FdFlags::CLOEXEC)?;
        net::sockopt::set_socket_timeout(&socket, net::sockopt::Timeout::Recv, Some(PATIENCE))?;
        let mut job = job.clone();
        if let Some(script) = &job.server_script {
            job.argv.splice(1..1, [Bytes::of("-c"), script.clone()]);
        } else {
            let own = [("LD_PRELOAD", &*format!("../{SERVER}")), ("LD_BIND_NOW", "1")];
            job.env = own.map(|(name, value)| (name.into(), Bytes::of(value))).into();
            job.argv.truncate(1);
        }
        // Files that later jobs bring raise their limit, by less than this.
        job.limits.file_size |= MIB - 1;
        Ok(Self { key: key.into(), pid: spawn(&job, theirs.as_fd())?, socket, outputs })
    }

    /// Returns the copy's process id.
    pub fn fork(&self, job: &Job, stdin: BorrowedFd<'_>) -> io::Result<i32> {
        let mut request = (job.argv.len() as i32).to_ne_bytes().to_vec();
        for word in &job.argv {
            request.extend([&word.0[..], b"\0"].concat());
        }
        for (name, value) in &job.env {
            request.extend([name.as_bytes(), b"=", &value.0, b"\0"].concat());
        }
        let words = job.argv.len() + job.env.len();
        let has_stray_nul = memchr::memchr_iter(0, &request[4..]).count() != words;
        if request.len() > LONGEST_REQUEST || words > MOST_WORDS || has_stray_nul {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        send_files(&self.socket, &request, &[stdin], SendFlags::DONTWAIT)?;
        // The number is the program's word, and we go on to signal it. So it must be our own child's.
        let pid = self.answer()?;
        let child = Pid::from_raw(pid.max(0)).ok_or(io::ErrorKind::InvalidData)?;
        let only_look = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        rustix::process::waitid(WaitId::Pid(child), only_look)?;
        Ok(pid)
    }

    fn answer(&self) -> io::Result<i32> {
        let mut answer = [0; 4];
        match rustix::io::retry_on_intr(|| rustix::io::read(&self.socket, &mut answer))? {
            4 => Ok(i32::from_ne_bytes(answer)),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
}
