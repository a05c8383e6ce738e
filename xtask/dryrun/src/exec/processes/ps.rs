//! Measuring a process group with `ps`, where there is no /proc.

use super::usage::Usage;
use std::process::{Command, Stdio};
use std::time::Duration;

/// Without `ps` the program counts as asleep, so the time limit is by the clock.
pub fn usage(group: i32) -> Usage {
    let columns =
        ["pid=", "pgid=", "rss=", "time=", "stat="].into_iter().flat_map(|column| ["-o", column]);
    let output = Command::new("ps").arg("-A").args(columns).stdin(Stdio::null()).output();
    let listing = output.map(|output| output.stdout).unwrap_or_default();
    let mut usage = Usage::default();
    for line in String::from_utf8_lossy(&listing).lines() {
        if let [pid, pgid, resident, time, state] = line.split_whitespace().collect::<Vec<_>>()[..]
            && pgid.parse() == Ok(group)
        {
            let seconds =
                time.split(':').fold(0.0, |total, part| total * 60.0 + part.parse().unwrap_or(0.0));
            usage.tasks += 1;
            usage.memory += resident.parse().unwrap_or(0) * 1024;
            usage.cpu += Duration::try_from_secs_f64(seconds).unwrap_or_default();
            // A leader that has just ended must not be taken for one that waits.
            usage.is_runnable |=
                state.starts_with(['R', 'D', 'U']) || (state.starts_with('Z') && pid == pgid);
        }
    }
    usage
}
