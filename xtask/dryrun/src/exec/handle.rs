//! The runner's hold on one supervisor.

use super::protocol::{Attention, Link, Ready, SUPERVISE, Setup};
use super::scratch;
use super::spawning::spawning;
use super::workplace::Workplace;
use crate::model::PROGRAM_PATH;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

pub struct Handle {
    pub link: Link,
    process: Child,
    pub workplace: Workplace,
    /// Whether it has been asked for a fork server.
    pub has_servers: bool,
    pub attention: Attention,
}

impl Handle {
    pub fn start(workplace: Workplace, setup: &Setup) -> std::io::Result<(Self, Ready)> {
        let _spawning = spawning();
        let (ours, theirs) = UnixStream::pair()?;
        // The link still leads to this very program after a rebuild has replaced the file.
        let link = Path::new("/proc/self/exe");
        let process =
            Command::new(if link.exists() { link.into() } else { std::env::current_exe()? })
                .arg0("dryrun")
                .arg(SUPERVISE)
                .env_clear()
                .env("PATH", PROGRAM_PATH)
                // Makes glibc return the memory of one flood of output before the next.
                .env("MALLOC_MMAP_THRESHOLD_", "131072")
                .stdin(OwnedFd::from(theirs))
                .stdout(Stdio::null())
                .spawn()?;
        let mut supervisor = Self {
            link: Link::new(ours),
            process,
            workplace,
            has_servers: false,
            attention: setup.attention,
        };
        scratch::register(supervisor.process.id(), supervisor.link.socket())?;
        supervisor.link.send(setup)?;
        let ready: Result<Ready, String> = supervisor.link.receive()?;
        Ok((supervisor, ready.map_err(std::io::Error::other)?))
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let _ = self.link.socket().shutdown(Shutdown::Write);
        let _ = self.process.wait();
        scratch::unregister(self.process.id());
    }
}
