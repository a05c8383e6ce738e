//! Whether a program waits for its input, told from the system call that it is blocked in.

use super::procfs;
use super::usage::Waiting;
use rustix::time::{ClockId, clock_gettime};
use std::fs::{self, File, Metadata};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::time::Duration;

/// The device number of /dev/tty, a process's name for its own terminal.
const OWN_TERMINAL: u64 = 5 << 8;
/// Stands for a lock or an event that a thread waits for.
const NO_DESCRIPTOR: u64 = u64::MAX;
const MOST_DESCRIPTORS: u64 = 1024;

/// While any thread is busy, and so may yet print, the program waits for nothing.
pub fn look(input: &Metadata) -> Waiting {
    let threads: Vec<_> = procfs::descendants().into_iter().flat_map(procfs::threads).collect();
    let mut waiting = Waiting::default();
    if threads.iter().any(|(_, state)| procfs::is_runnable(*state)) {
        return waiting;
    }
    waiting.is_asleep = true;
    for (folder, _) in threads.iter().filter(|(_, state)| *state == 'S') {
        let is_input = |fd: &u64| {
            fs::metadata(format!("{folder}/fd/{fd}")).is_ok_and(|file| is_same(&file, input))
        };
        let is_there =
            || fs::read(format!("{folder}/cmdline")).is_ok_and(|words| !words.is_empty());
        let call = match fs::read_to_string(format!("{folder}/syscall")) {
            // It has woken since its state was read.
            Ok(line) if line.starts_with("running") => return Waiting::default(),
            Ok(line) => parse_call(&line),
            // Where the kernel will not say, any sleep has to count. A thread that is gone does not.
            Err(_) if is_there() => return Waiting::perhaps(),
            Err(_) => None,
        };
        let Some((number, args)) = call else { continue };
        waiting.to_write |=
            matches!(number, libc::SYS_write | libc::SYS_writev) && is_input(&args[0]);
        match awaited(folder, number, args) {
            Some((fds, timeout)) if fds.iter().any(is_input) => {
                (waiting.for_input, waiting.timeout) = (true, timeout)
            }
            Some((fds, Some(_))) if fds.is_empty() => {
                let naps = procfs::number(&format!("{folder}/status"), "voluntary_ctxt_switches:");
                *waiting.naps.get_or_insert(0) += naps.unwrap_or(0);
            }
            Some((_, Some(timeout))) => waiting.other_timers.push(timeout),
            _ => {}
        }
    }
    // One thread may have handed work to another between our looks at the two.
    let is_busy =
        |(folder, _): &(String, char)| procfs::state(folder).is_some_and(procfs::is_runnable);
    if threads.len() > 1 && threads.iter().any(is_busy) { Waiting::default() } else { waiting }
}

/// The `input` is a terminal or a pipe.
fn is_same(file: &Metadata, input: &Metadata) -> bool {
    if input.file_type().is_char_device() {
        [input.rdev(), OWN_TERMINAL].contains(&file.rdev())
    } else {
        file.dev() == input.dev() && file.ino() == input.ino()
    }
}

/// A call's number, and its first arguments, which /proc gives in hexadecimal.
fn parse_call(line: &str) -> Option<(libc::c_long, [u64; 5])> {
    let mut words = line.split_whitespace();
    let number = words.next()?.parse().ok()?;
    let args = words.map_while(|word| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok());
    Some((number, *Vec::from_iter(args).first_chunk()?))
}

/// The descriptors that a call waits to read, and for how long at most.
fn awaited(
    folder: &str,
    number: libc::c_long,
    args: [u64; 5],
) -> Option<(Vec<u64>, Option<Duration>)> {
    let [first, second, third, fourth, fifth] = args;
    let milliseconds = |count: u64| u64::try_from(count as i32).ok().map(Duration::from_millis);
    // A `timespec` or a `timeval`: seconds, and then parts of this many nanoseconds.
    let stored = |address: u64, unit: u64| {
        let bytes = memory(folder, address, 16)?;
        let ([seconds, parts], _) = bytes.as_chunks::<8>() else { return None };
        let parts = Duration::from_nanos(u64::from_ne_bytes(*parts).saturating_mul(unit));
        Duration::from_secs(u64::from_ne_bytes(*seconds)).checked_add(parts)
    };
    Some(match number {
        libc::SYS_read | libc::SYS_readv | libc::SYS_splice => (vec![first], None),
        libc::SYS_sendfile => (vec![second], None),
        libc::SYS_nanosleep | libc::SYS_clock_nanosleep => (Vec::new(), Some(Duration::ZERO)),
        libc::SYS_futex => {
            let timeout = stored(fourth, 1)?;
            (vec![NO_DESCRIPTOR], Some(timeout.saturating_sub(start_of_futex_clock(second as i32))))
        }
        libc::SYS_ppoll => (polled(folder, first, second)?, stored(third, 1)),
        libc::SYS_pselect6 => (selected(folder, first, second)?, stored(fifth, 1)),
        libc::SYS_epoll_pwait => (registered(folder, first)?, milliseconds(fourth)),
        libc::SYS_epoll_pwait2 => (registered(folder, first)?, stored(fourth, 1)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll => (polled(folder, first, second)?, milliseconds(third)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_select => (selected(folder, first, second)?, stored(fifth, 1000)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait => (registered(folder, first)?, milliseconds(fourth)),
        _ => return None,
    })
}

/// What to take from the time that a futex is given, to get how long its wait has yet to last.
fn start_of_futex_clock(operation: i32) -> Duration {
    if operation & libc::FUTEX_CMD_MASK == libc::FUTEX_WAIT {
        return Duration::ZERO;
    }
    let is_by_the_date = operation & libc::FUTEX_CLOCK_REALTIME != 0;
    let now = clock_gettime(if is_by_the_date { ClockId::Realtime } else { ClockId::Monotonic });
    now.try_into().unwrap_or_default()
}

fn memory(folder: &str, address: u64, length: u64) -> Option<Vec<u8>> {
    let mut bytes = vec![0; length as usize];
    File::open(format!("{folder}/mem")).ok()?.read_exact_at(&mut bytes, address).ok()?;
    Some(bytes)
}

fn polled(folder: &str, address: u64, count: u64) -> Option<Vec<u64>> {
    let bytes = memory(folder, address, 8 * count.min(MOST_DESCRIPTORS))?;
    // struct pollfd: a 32-bit descriptor, then 16 bits of events.
    let reader = |&[a, b, c, d, e, f, ..]: &[u8; 8]| {
        let reads = i16::from_ne_bytes([e, f]) & libc::POLLIN != 0;
        reads.then_some(u64::from(u32::from_ne_bytes([a, b, c, d])))
    };
    Some(bytes.as_chunks().0.iter().filter_map(reader).collect())
}

fn selected(folder: &str, count: u64, address: u64) -> Option<Vec<u64>> {
    let count = count.min(MOST_DESCRIPTORS);
    let bits = memory(folder, address, count.div_ceil(8))?;
    Some((0..count).filter(|fd| bits[*fd as usize / 8] >> (fd % 8) & 1 == 1).collect())
}

fn registered(folder: &str, epoll: u64) -> Option<Vec<u64>> {
    let info = fs::read_to_string(format!("{folder}/fdinfo/{epoll}")).ok()?;
    let fd = |line: &str| line.strip_prefix("tfd:")?.split_whitespace().next()?.parse().ok();
    Some(info.lines().filter_map(fd).collect())
}
