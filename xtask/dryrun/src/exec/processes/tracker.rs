//! One way of following a program's processes for Linux, and one for any other system.

use super::procfs;
use super::usage::{Usage, Waiting};
use crate::exec::sys::{self, Children};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use std::fs::Metadata;
use std::process::{Command, Stdio};
use std::time::Duration;

/// Follows one running program.
#[derive(Clone, Copy)]
pub struct Tracker {
    pub pid: i32,
    /// On Linux orphans come to us, so the program is exactly our descendants. Elsewhere it is its
    /// process group, as `ps` reports it.
    pub is_linux: bool,
}

impl Tracker {
    /// How often the program can be measured at little cost.
    pub fn interval(self) -> Duration {
        Duration::from_millis(if self.is_linux { 10 } else { 100 })
    }

    pub fn usage(self, memory_limit: u64, others: &[i32]) -> Usage {
        if self.is_linux {
            procfs::usage(self.pid, memory_limit, others)
        } else {
            usage_by_ps(self.pid)
        }
    }

    pub fn own_peak_memory(self) -> u64 {
        let peak = || procfs::kibibytes("/proc/self/status", "VmHWM:").unwrap_or(0);
        if self.is_linux { peak() } else { 0 }
    }

    /// `input` is the terminal or the pipe that the program reads.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub fn waiting(self, input: &Metadata) -> Waiting {
        #[cfg(target_os = "linux")]
        if self.is_linux {
            return super::waiting::look(input);
        }
        // `ps` cannot tell a read from any other sleep.
        if usage_by_ps(self.pid).is_runnable { Waiting::default() } else { Waiting::perhaps() }
    }

    /// Ends and reaps whatever is left, and returns how many processes that was, beside the first.
    /// `make_room` is for systems on which a process cannot end until its terminal has been read.
    pub fn kill_all(self, mut make_room: impl FnMut()) -> u64 {
        let first = Pid::from_raw(self.pid);
        let kill_group = || first.map(|group| kill_process_group(group, Signal::KILL));
        if !self.is_linux {
            kill_group();
        }
        let (mut survivors, mut has_just_killed) = (0, false);
        loop {
            match sys::reap(std::mem::take(&mut has_just_killed)) {
                Children::None => return survivors,
                Children::Ended(reaped) => survivors += u64::from(reaped.pid != self.pid),
                Children::Running if self.is_linux => {
                    kill_group();
                    procfs::kill_descendants();
                    has_just_killed = true;
                }
                Children::Running => {
                    kill_group();
                    // Our only child is the program, which may have left its group.
                    _ = first.map(|program| kill_process(program, Signal::KILL));
                    make_room();
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
        }
    }
}

/// Measures a process group with `ps`, where there is no /proc.
/// Without `ps` the program counts as asleep, so the time limit is by the clock.
fn usage_by_ps(group: i32) -> Usage {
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
