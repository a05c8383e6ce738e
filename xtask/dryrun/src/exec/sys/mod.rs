//! All of the project's `unsafe`: the system calls for which no crate has a safe form.
//!
//! Apart from [`is_ignored`], these run only in a supervisor.
#![allow(unsafe_code)]

mod children;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
pub mod listener;

use children::detach_and_limit;
pub use children::{Children, Launch, Reaped, reap};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

pub fn spawn_portably(launch: &Launch<'_>) -> io::Result<i32> {
    let job = launch.job;
    let mut command = Command::new(job.executable.path());
    command.arg0(job.argv[0].path()).args(job.argv[1..].iter().map(|arg| arg.path()));
    command
        .env_clear()
        .envs(job.env.iter().map(|(name, value)| (name, value.path())))
        .current_dir(launch.workdir);
    let [stdin, stdout, stderr] = launch.stdio.map(|fd| fd.try_clone_to_owned());
    command.stdin(stdin?).stdout(stdout?).stderr(stderr?);
    let terminal = launch.is_terminal.then(|| launch.stdio[0].try_clone_to_owned()).transpose()?;
    let rlimits = launch.rlimits.clone();
    // SAFETY: the closure only makes system calls.
    unsafe {
        command.pre_exec(move || detach_and_limit(terminal.as_ref().map(AsFd::as_fd), &rlimits))
    };
    Ok(command.spawn()?.id() as i32)
}

pub fn is_ignored(signal: i32) -> bool {
    // SAFETY: with no new action, `sigaction` only fills in the live local.
    unsafe {
        let mut action = std::mem::zeroed::<libc::sigaction>();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Drops the ignored signals, blocked signals and open files that the runner's own parent passed
/// down, since programs would inherit them in turn. Must come before any file is opened.
pub fn forget_inheritance() {
    let listed = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> =
        listed.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    // SAFETY: nothing in this process owns a descriptor above 2 yet, and default dispositions run
    // none of our code.
    unsafe {
        for fd in open.into_iter().filter(|&fd| fd > 2) {
            libc::close(fd);
        }
        for signal in (1..32).filter(|&signal| is_ignored(signal)) {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
    }
}

#[cfg(target_os = "linux")]
pub use linux::*;
