//! The kernel's side of the broker: a seccomp filter that holds a system call until it is answered.

use rustix::io::Errno;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};

pub struct Listener(OwnedFd);

/// A system call that is being held. Its `pid` is that of the calling thread.
pub type Held = libc::seccomp_notif;

impl Listener {
    /// Puts this thread, and whatever it starts, under the filter.
    pub fn install(filter: &[seccompiler::sock_filter]) -> io::Result<Self> {
        let program = libc::sock_fprog {
            len: filter.len() as u16,
            filter: filter.as_ptr().cast_mut().cast(),
        };
        let install = |flags: libc::c_ulong| {
            let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | flags;
            // SAFETY: the kernel only reads the program, which is live. A result that is not negative is
            // a new descriptor, which nothing else owns.
            unsafe {
                let mode = libc::SECCOMP_SET_MODE_FILTER;
                match libc::syscall(libc::SYS_seccomp, mode, flags, &program) {
                    ..0 => Err(io::Error::last_os_error()),
                    fd => Ok(Self(OwnedFd::from_raw_fd(fd as i32))),
                }
            }
        };
        // From Linux 5.19, a signal need not cut a call short that is being answered.
        let listener =
            install(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| install(0))?;
        // From Linux 6.6, the caller hands its processor straight to the broker, which is quicker.
        const SYNC_WAKE_UP: libc::c_ulong = 1;
        // SAFETY: this request takes a number, and no pointer.
        unsafe {
            libc::ioctl(listener.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP)
        };
        Ok(listener)
    }

    pub fn receive(&self) -> Result<Held, Errno> {
        let data = libc::seccomp_data { nr: 0, arch: 0, instruction_pointer: 0, args: [0; 6] };
        let mut call = Held { id: 0, pid: 0, flags: 0, data };
        self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call)?;
        Ok(call)
    }

    /// If not, the caller has died, and its process id may be another's.
    pub fn still_holds(&self, call: &Held) -> bool {
        self.control(libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut { call.id }).is_ok()
    }

    /// Gives the caller a copy of the file, under the number `at` or else a free one.
    pub fn hand_over(
        &self,
        call: &Held,
        file: BorrowedFd<'_>,
        at: Option<i32>,
        closes_on_exec: bool,
    ) -> Result<i32, Errno> {
        let mut request = libc::seccomp_notif_addfd {
            id: call.id,
            flags: if at.is_some() { libc::SECCOMP_ADDFD_FLAG_SETFD as u32 } else { 0 },
            srcfd: file.as_raw_fd() as u32,
            newfd: at.unwrap_or(0) as u32,
            newfd_flags: if closes_on_exec { libc::O_CLOEXEC as u32 } else { 0 },
        };
        self.control(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut request)
    }

    /// With `None` the kernel makes the call after all. A caller that has died needs no answer.
    pub fn answer(&self, call: &Held, result: Result<Option<i64>, Errno>) {
        let goes_on = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
        let (val, error, flags) = match result {
            Ok(None) => (0, 0, goes_on),
            Ok(Some(value)) => (value, 0, 0),
            Err(error) => (0, -error.raw_os_error(), 0),
        };
        let mut response = libc::seccomp_notif_resp { id: call.id, val, error, flags };
        let _ = self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response);
    }

    fn control<T>(&self, request: libc::Ioctl, argument: &mut T) -> Result<i32, Errno> {
        // SAFETY: each caller passes the structure that its request is defined with.
        checked(unsafe { libc::ioctl(self.0.as_raw_fd(), request, std::ptr::from_mut(argument)) })
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// The bytes that `fstat` gives a program, or `statx` with this mask.
pub fn status_bytes(file: BorrowedFd<'_>, mask: Option<u32>) -> Result<Vec<u8>, Errno> {
    const STATX_BYTES: usize = 256;
    let mut bytes = vec![0_u8; mask.map_or(size_of::<libc::stat>(), |_| STATX_BYTES)];
    let (file, into) = (file.as_raw_fd(), bytes.as_mut_ptr());
    // SAFETY: the buffer has the size of the structure that the kernel copies into it.
    let result = unsafe {
        match mask {
            Some(mask) => {
                libc::syscall(libc::SYS_statx, file, c"".as_ptr(), libc::AT_EMPTY_PATH, mask, into)
            }
            None => libc::syscall(libc::SYS_fstat, file, into),
        }
    };
    checked(result as i32).map(|_| bytes)
}

/// The bytes that `statfs` gives a program.
pub fn system_status_bytes(file: BorrowedFd<'_>) -> Result<Vec<u8>, Errno> {
    let mut bytes = vec![0_u8; size_of::<libc::statfs>()];
    // SAFETY: the buffer has the size of the structure that the kernel copies into it.
    let result = unsafe { libc::syscall(libc::SYS_fstatfs, file.as_raw_fd(), bytes.as_mut_ptr()) };
    checked(result as i32).map(|_| bytes)
}

fn checked(result: i32) -> Result<i32, Errno> {
    match result {
        ..0 => Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO)),
        _ => Ok(result),
    }
}
