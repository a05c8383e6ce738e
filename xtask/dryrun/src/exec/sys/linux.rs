//! Starting a program quickly, and making namespaces.

use super::children::{Children, Launch, detach_and_limit, reap};
use rustix::process::{Signal, chdir, set_parent_process_death_signal};
use std::convert::Infallible;
use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

fn check(result: impl Into<i64>) -> io::Result<()> {
    if result.into() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Like `posix_spawn`, which has no way to set limits or enter Landlock. `pre_exec` has, but
/// its `fork` copies page tables and is a third slower.
pub fn spawn(launch: &Launch<'_>) -> io::Result<i32> {
    let job = launch.job;
    let path = CString::new(job.executable.0.clone())?;
    let workdir = CString::new(launch.workdir.as_os_str().as_bytes())?;
    let argv = job.argv.iter().map(|arg| CString::new(arg.0.clone()));
    let argv = argv.collect::<Result<Vec<_>, _>>()?;
    let env = job.env.iter().map(|(name, value)| [name.as_bytes(), b"=", &value.0].concat());
    let env = env.map(CString::new).collect::<Result<Vec<_>, _>>()?;
    let pointers = |strings: &[CString]| -> Vec<*const c_char> {
        strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
    };
    let (argv, env) = (pointers(&argv), pointers(&env));
    let become_program = || -> io::Result<Infallible> {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        chdir(workdir.as_c_str())?;
        detach_and_limit(launch.is_terminal.then_some(launch.stdio[0]), &launch.rlimits)?;
        // SAFETY: the descriptors are open, and the strings and their null-terminated lists
        // outlive the call.
        unsafe {
            for (target, source) in (0..).zip(launch.stdio) {
                check(libc::dup2(source.as_raw_fd(), target))?;
            }
            if job.needs_fixed_addresses {
                // A container may refuse, and then there is nothing else to try.
                libc::personality(libc::ADDR_NO_RANDOMIZE as libc::c_ulong);
            }
            if let Some(ruleset) = &launch.landlock {
                check(libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0))?;
            }
            libc::execve(path.as_ptr(), argv.as_ptr(), env.as_ptr());
        }
        Err(io::Error::last_os_error())
    };
    let mut failure = None;
    let mut child: &mut dyn FnMut() = &mut || failure = become_program().err();
    extern "C" fn enter(child: *mut c_void) -> c_int {
        // SAFETY: the argument is the `child` below, whose owner is suspended.
        unsafe { (*child.cast::<&mut dyn FnMut()>())() };
        127
    }
    let mut stack = [MaybeUninit::<u128>::uninit(); 4096];
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: CLONE_VFORK suspends this thread until the child has called `execve` or ended, so
    // it has all that it borrows to itself, and it allocates nothing. It runs on its own aligned stack.
    let pid = unsafe {
        libc::clone(enter, stack.as_mut_ptr_range().end.cast(), flags, (&raw mut child).cast())
    };
    check(pid)?;
    failure.map_or(Ok(pid), Err)
}

pub fn unshare(namespaces: c_int) -> io::Result<()> {
    // SAFETY: callers name only namespaces; unsharing the descriptor table is what could harm.
    check(unsafe { libc::unshare(namespaces) })
}

/// Switches on the only interface that a new network namespace has.
pub fn raise_loopback() -> io::Result<()> {
    use rustix::net::{AddressFamily, SocketType, socket};
    let socket = socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    // SAFETY: `ifreq` is plain bytes, and the kernel only reads this live one.
    unsafe {
        let mut request = std::mem::zeroed::<libc::ifreq>();
        request.ifr_name[..2].copy_from_slice(&b"lo".map(|letter| letter as c_char));
        request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
        check(libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request))
    }
}

/// Returns in the child only. The parent waits for it and exits.
pub fn continue_in_child() -> io::Result<()> {
    // SAFETY: the broker's thread has not been started, so the child may do whatever the parent could.
    let pid = unsafe { libc::fork() };
    check(pid)?;
    if pid > 0 {
        while !matches!(reap(true), Children::None) {}
        std::process::exit(0);
    }
    Ok(())
}

/// Makes the mount at `path`, and all below it, read-only or writable.
pub fn set_read_only(path: &Path, read_only: bool) -> io::Result<()> {
    use libc::{AT_FDCWD, AT_RECURSIVE, SYS_mount_setattr, syscall};
    const READ_ONLY: u64 = 1;
    let path = CString::new(path.as_os_str().as_bytes())?;
    // struct mount_attr: flags to set, flags to clear, propagation, user namespace.
    let attributes: [u64; 4] = if read_only { [READ_ONLY, 0, 0, 0] } else { [0, READ_ONLY, 0, 0] };
    let (pointer, size) = (attributes.as_ptr(), size_of_val(&attributes));
    // SAFETY: the kernel only reads the path and the attributes, which are live.
    check(unsafe {
        syscall(SYS_mount_setattr, AT_FDCWD, path.as_ptr(), AT_RECURSIVE, pointer, size)
    })
}
