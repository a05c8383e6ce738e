//! The limits that the kernel itself keeps a supervisor and its programs to.

use super::capacity::OPEN_FILES;
use crate::model::Limits;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::io;

pub fn lift_own() {
    // What the user's shell happens to allow must not decide a verdict.
    for resource in [Resource::As, Resource::Data, Resource::Nproc, Resource::Nofile] {
        let maximum = getrlimit(resource).maximum;
        let _ = setrlimit(resource, Rlimit { current: maximum, maximum });
    }
}

pub fn set_for_all_programs() -> io::Result<()> {
    // One byte, not none: only this value also stops a dump that is piped to a crash reporter.
    for (resource, limit) in [rlimit(Resource::Core, 1), rlimit(Resource::Nofile, OPEN_FILES)] {
        setrlimit(resource, limit)?;
    }
    Ok(())
}

/// These only back the watchdog up, so each leaves it room to see the overrun and name it.
pub fn for_program(limits: Limits, spare_processes: Option<u64>) -> Vec<(Resource, Rlimit)> {
    let (_, stack) = rlimit(Resource::Stack, limits.stack);
    let mut rlimits = vec![
        rlimit(Resource::Fsize, limits.file_size + 1),
        rlimit(Resource::Cpu, limits.milliseconds / 1000 + 5),
        // A program may still raise this one, as it can on a desktop.
        (Resource::Stack, Rlimit { maximum: getrlimit(Resource::Stack).maximum, ..stack }),
    ];
    rlimits.extend(spare_processes.map(|spare| rlimit(Resource::Nproc, spare + limits.processes)));
    rlimits
}

/// A limit that the program cannot raise, and that is never above our own.
fn rlimit(resource: Resource, wanted: u64) -> (Resource, Rlimit) {
    let value = Some(getrlimit(resource).maximum.map_or(wanted, |ours| ours.min(wanted)));
    (resource, Rlimit { current: value, maximum: value })
}
