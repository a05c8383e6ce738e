//! The kernel's own limits: those that are set for a supervisor and its programs, and whether the machine
//! can give a program all that its limits allow.

use crate::error::MachineError;
use crate::files::MIB;
use crate::model::Limits;
use crate::text;
use rustix::process::{Resource, Rlimit, geteuid, getrlimit, setrlimit};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::OnceLock;

/// How many files a program may have open.
pub const OPEN_FILES: u64 = 1024;
/// A suite may allow terabytes to mean "no limit", so no more than this has to be free.
const ENOUGH_SPACE: u64 = 16 * MIB;

/// What the machine lacks. A program that passes all the same has passed, but one that fails may
/// have failed for want of it.
pub fn shortfall(limits: &Limits) -> Option<MachineError> {
    let needs = [
        (Resource::As, "-v", limits.memory, 1024),
        (Resource::Data, "-d", limits.memory, 1024),
        (Resource::Stack, "-s", limits.stack, 1024),
        (Resource::Fsize, "-f", limits.file_size, 1024),
        (Resource::Cpu, "-t", limits.milliseconds.div_ceil(1000), 1),
        (Resource::Nofile, "-n", OPEN_FILES, 1),
        (Resource::Nproc, "-u", limits.processes + own_tasks(), 1),
    ];
    let lacking = needs.into_iter().find_map(|(resource, flag, needed, unit)| {
        let allowed = getrlimit(resource).maximum.filter(|&allowed| allowed < needed)?;
        Some(MachineError(format!(
            "`ulimit {flag}` is {} here, but the limits of a test or a build call for {}; raise it",
            allowed / unit,
            needed.div_ceil(unit)
        )))
    });
    lacking.or_else(|| lacks_space(&std::env::temp_dir(), limits.file_size.min(ENOUGH_SPACE)))
}

/// A shell's `ulimit -s` lowers the hard limit too, which only root can undo.
pub fn lift_stack_limit() {
    let current = getrlimit(Resource::Stack).current;
    let _ = setrlimit(Resource::Stack, Rlimit { current, maximum: None });
}

pub fn lacks_space(folder: &Path, needed: u64) -> Option<MachineError> {
    let found = rustix::fs::statvfs(folder).ok()?;
    // A file system that does not count its blocks or its files reports a total of none.
    let is_full = (found.f_blocks > 0 && found.f_bavail.saturating_mul(found.f_frsize) < needed)
        || (found.f_files > 0 && found.f_favail < 16);
    is_full.then(|| {
        MachineError(format!(
            "{} is full: it has no inodes, or less than {}, free; make room, or set TMPDIR to another folder",
            std::env::temp_dir().display(),
            text::size(needed)
        ))
    })
}

/// The kernel counts all of a user's threads against the limit, not only the program's.
fn own_tasks() -> u64 {
    static COUNT: OnceLock<u64> = OnceLock::new();
    *COUNT.get_or_init(|| {
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let tasks = entries.flat_map(|entry| entry.path().join("task").metadata());
        let own = tasks.filter(|found| found.uid() == geteuid().as_raw());
        own.map(|found| found.nlink().saturating_sub(2)).sum()
    })
}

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
