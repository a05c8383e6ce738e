//! The two ends of a child process: what it needs in order to become the program, and collecting it.

use crate::exec::protocol::Job;
use rustix::process::{Resource, Rlimit, ioctl_tiocsctty, setpgid, setrlimit, setsid};
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::rc::Rc;
use std::time::Duration;

pub struct Launch<'a> {
    pub job: &'a Job,
    pub workdir: &'a Path,
    pub stdio: [BorrowedFd<'a>; 3],
    pub is_terminal: bool,
    pub rlimits: Vec<(Resource, Rlimit)>,
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    pub landlock: Option<Rc<OwnedFd>>,
}

/// Makes only system calls and allocates nothing, as it must between `fork` and `exec`.
pub fn detach_and_limit(
    terminal: Option<BorrowedFd<'_>>,
    rlimits: &[(Resource, Rlimit)],
) -> io::Result<()> {
    match terminal {
        Some(terminal) => setsid().and_then(|_| ioctl_tiocsctty(terminal))?,
        // Cheaper than a session, and enough: the supervisor's has no terminal.
        None => setpgid(None, None)?,
    }
    Ok(rlimits.iter().try_for_each(|&(resource, limit)| setrlimit(resource, limit))?)
}

pub struct Reaped {
    pub pid: i32,
    pub status: ExitStatus,
    pub cpu: Duration,
    pub peak_memory: u64,
}

pub enum Children {
    Ended(Reaped),
    Running,
    None,
}

/// `wait4`, which unlike the safe wrappers also reports what the child used.
pub fn reap(block: bool) -> Children {
    let (mut status, options) = (0, if block { 0 } else { libc::WNOHANG });
    // SAFETY: `rusage` is plain numbers, and both pointers are to live locals.
    let (pid, usage) = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        (libc::wait4(-1, &mut status, options, &mut usage), usage)
    };
    let duration =
        |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    match pid {
        -1 if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted => Children::None,
        -1 | 0 => Children::Running,
        _ => Children::Ended(Reaped {
            pid,
            status: ExitStatus::from_raw(status),
            cpu: duration(usage.ru_utime) + duration(usage.ru_stime),
            peak_memory: usage.ru_maxrss as u64
                * if cfg!(target_vendor = "apple") { 1 } else { 1024 },
        }),
    }
}
