//! One way of following a program's processes for Linux, and one for any other system.

use super::usage::{Source, Usage, Waiting};
use super::{procfs, waiting};
use crate::exec::sys::{self, Children, Launch};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;
#[cfg(target_os = "linux")]
#[derive(Clone, Copy)]
pub enum Tracker {
    /// Orphans come to us, so the program is exactly our descendants.
    #[cfg(target_os = "linux")]
    Linux,
    /// The program is its process group, as `ps` reports it.
    Portable,
}

impl Tracker {
    pub fn new(linux: bool) -> io::Result<Self> {
        match linux {
            #[cfg(target_os = "linux")]
            true => {
                rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
                Ok(Self::Linux)
            }
            _ => Ok(Self::Portable),
        }
    }

    pub fn spawn(self, launch: &Launch<'_>) -> io::Result<i32> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Linux => sys::spawn(launch),
            Self::Portable => sys::spawn_portably(launch),
        }
    }

    /// How often the program can be measured at little cost.
    pub fn interval(self) -> Duration {
        Duration::from_millis(if matches!(self, Self::Portable) { 100 } else { 10 })
    }

    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub fn usage(self, pid: i32, memory_limit: u64, others: &[i32]) -> Usage {
        match self {
            #[cfg(target_os = "linux")]
            Self::Linux => procfs::usage(pid, memory_limit, others),
            Self::Portable => usage_by_ps(pid),
        }
    }

    pub fn own_peak_memory(self) -> u64 {
        match self {
            #[cfg(target_os = "linux")]
            Self::Linux => procfs::kibibytes("/proc/self/status", "VmHWM:").unwrap_or(0),
            Self::Portable => 0,
        }
    }

    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub fn waiting(self, pid: i32, source: Source) -> Waiting {
        match self {
            #[cfg(target_os = "linux")]
            Self::Linux => waiting::look(source),
            Self::Portable if usage_by_ps(pid).is_runnable => Waiting::default(),
            // `ps` cannot tell a read from any other sleep.
            Self::Portable => Waiting::PERHAPS,
        }
    }

    /// Ends and reaps whatever is left, and returns how many processes that was, beside `pid`.
    /// `drain` is for systems on which a process cannot end until its terminal has been read.
    pub fn kill_all(self, pid: i32, mut drain: impl FnMut()) -> u64 {
        let kill_group = || Pid::from_raw(pid).map(|group| kill_process_group(group, Signal::KILL));
        if matches!(self, Self::Portable) {
            kill_group();
        }
        let (mut survivors, mut block) = (0, false);
        loop {
            block = match sys::reap(block) {
                Children::None => return survivors,
                Children::Ended(reaped) => {
                    survivors += u64::from(reaped.pid != pid);
                    false
                }
                Children::Running => {
                    kill_group();
                    match self {
                        #[cfg(target_os = "linux")]
                        Self::Linux => {
                            procfs::kill_descendants();
                            true
                        }
                        Self::Portable => {
                            // Our only child is the program, which may have left its group.
                            _ = Pid::from_raw(pid)
                                .map(|program| kill_process(program, Signal::KILL));
                            drain();
                            std::thread::sleep(Duration::from_millis(1));
                            false
                        }
                    }
                }
            };
        }
    }
}

/// Measures a process group with `ps`, where there is no /proc.
/// Without `ps` the program counts as asleep, so the time limit is by the clock.
pub fn usage_by_ps(group: i32) -> Usage {
    let columns =
        ["pid=", "pgid=", "rss=", "time=", "stat="].into_iter().flat_map(|column| ["-o", column]);
    let output = Command::new("ps").arg("-A").args(columns).stdin(Stdio::null()).output();
    let listing = output.map(|output| output.stdout).unwrap_or_default();
    usage_in(&String::from_utf8_lossy(&listing), group)
}

fn usage_in(listing: &str, group: i32) -> Usage {
    let mut usage = Usage::default();
    for line in listing.lines() {
        if let [pid, pgid, resident, time, state] = line.split_whitespace().collect::<Vec<_>>()[..]
            && pgid.parse() == Ok(group)
        {
            let seconds =
                time.split(':').fold(0.0, |total, part| total * 60.0 + part.parse().unwrap_or(0.0));
            usage.tasks += 1;
            usage.memory += resident.parse().unwrap_or(0) * 1024;
            usage.cpu += Duration::try_from_secs_f64(seconds).unwrap_or_default();
            // A leader that has just ended must not be taken for one that waits. macOS adds `E` while it exits.
            let has_ended = state.starts_with('Z') || state.contains('E');
            usage.is_runnable |= state.starts_with(['R', 'D', 'U']) || (has_ended && pid == pgid);
        }
    }
    usage
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_is_ending_is_not_asleep() {
        for (state, is_runnable) in [("Ss+", false), ("R+", true), ("Z", true), ("?Es", true)] {
            let usage = usage_in(&format!("7 7 12 0:01.50 {state}\n8 8 1 0:00.00 R\n"), 7);
            assert_eq!((usage.is_runnable, usage.cpu.as_millis()), (is_runnable, 1500), "{state}");
        }
    }
}
