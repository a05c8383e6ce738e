//! Whether a program waits for its terminal, told from the system call that it is blocked in.

use super::procfs;
use std::fs::{self, File};
use std::os::unix::fs::{FileExt, MetadataExt};

/// The device number of /dev/tty, a process's name for its own terminal.
const OWN_TERMINAL: u64 = 5 << 8;
const MOST_DESCRIPTORS: u64 = 1024;

/// True if a thread is blocked on the terminal, and no other is busy and so may yet print.
pub fn for_terminal(device: u64) -> bool {
    let threads: Vec<_> = procfs::descendants().into_iter().flat_map(procfs::threads).collect();
    if threads.iter().any(|(_, state)| matches!(state, 'R' | 'D')) {
        return false;
    }
    threads.iter().filter(|(_, state)| *state == 'S').any(|(folder, _)| {
        let is_terminal = |fd: u64| {
            fs::metadata(format!("{folder}/fd/{fd}"))
                .is_ok_and(|file| [device, OWN_TERMINAL].contains(&file.rdev()))
        };
        match fs::read_to_string(format!("{folder}/syscall")) {
            Ok(call) => awaited(folder, &call).is_some_and(|fds| fds.into_iter().any(is_terminal)),
            // Where the kernel will not say, any sleep has to count. A thread that is gone does not.
            Err(_) => {
                fs::read(format!("{folder}/cmdline")).is_ok_and(|command| !command.is_empty())
            }
        }
    })
}

/// The descriptors that a call, given as its number and hexadecimal arguments, waits to read.
fn awaited(folder: &str, call: &str) -> Option<Vec<u64>> {
    let mut words = call.split_whitespace();
    let number: libc::c_long = words.next()?.parse().ok()?;
    let mut argument = || u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok();
    let (first, second) = (argument()?, argument()?);
    match number {
        libc::SYS_read | libc::SYS_readv | libc::SYS_splice => Some(vec![first]),
        libc::SYS_sendfile => Some(vec![second]),
        libc::SYS_ppoll => polled(folder, first, second),
        libc::SYS_pselect6 => selected(folder, first, second),
        libc::SYS_epoll_pwait | libc::SYS_epoll_pwait2 => registered(folder, first),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll => polled(folder, first, second),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_select => selected(folder, first, second),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait => registered(folder, first),
        _ => None,
    }
}

fn memory(folder: &str, address: u64, length: u64) -> Option<Vec<u8>> {
    let mut bytes = vec![0; length as usize];
    File::open(format!("{folder}/mem")).ok()?.read_exact_at(&mut bytes, address).ok()?;
    Some(bytes)
}

fn polled(folder: &str, address: u64, count: u64) -> Option<Vec<u64>> {
    let bytes = memory(folder, address, 8 * count.min(MOST_DESCRIPTORS))?;
    // struct pollfd: a 32-bit descriptor, then 16 bits of events.
    let readers = bytes
        .chunks(8)
        .filter(|entry| i16::from_ne_bytes([entry[4], entry[5]]) & libc::POLLIN != 0);
    Some(
        readers
            .map(|entry| u32::from_ne_bytes([entry[0], entry[1], entry[2], entry[3]]).into())
            .collect(),
    )
}

fn selected(folder: &str, count: u64, address: u64) -> Option<Vec<u64>> {
    let count = count.min(MOST_DESCRIPTORS);
    let bits = memory(folder, address, count.div_ceil(8))?;
    Some((0..count).filter(|fd| bits[*fd as usize / 8] >> (fd % 8) & 1 == 1).collect())
}

fn registered(folder: &str, epoll: u64) -> Option<Vec<u64>> {
    let info = fs::read_to_string(format!("{folder}/fdinfo/{epoll}")).ok()?;
    Some(
        info.lines()
            .filter_map(|line| line.strip_prefix("tfd:")?.split_whitespace().next()?.parse().ok())
            .collect(),
    )
}
