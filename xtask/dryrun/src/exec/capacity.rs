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
const OPEN_FILES: u64 = 1024;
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

/// The supervisor's own hard limits, above which no program's can lie. They are read only once.
pub struct Ceilings {
    file_size: Option<u64>,
    seconds: Option<u64>,
    stack: Option<u64>,
    processes: Option<u64>,
}

impl Ceilings {
    /// Also sets the limits that are the same for all programs, which inherit them.
    pub fn for_supervisor() -> io::Result<Self> {
        let hard = |resource| getrlimit(resource).maximum;
        // What the user's shell happens to allow must not decide a verdict.
        for resource in [Resource::As, Resource::Data, Resource::Nproc] {
            let maximum = hard(resource);
            let _ = setrlimit(resource, Rlimit { current: maximum, maximum });
        }
        // One byte, not none: only this value also stops a dump that is piped to a crash reporter.
        setrlimit(Resource::Core, fixed(1, hard(Resource::Core)))?;
        setrlimit(Resource::Nofile, fixed(OPEN_FILES, hard(Resource::Nofile)))?;
        let [file_size, seconds, stack, processes] =
            [Resource::Fsize, Resource::Cpu, Resource::Stack, Resource::Nproc].map(hard);
        Ok(Self { file_size, seconds, stack, processes })
    }

    /// These only back the watchdog up, so each leaves it room to see the overrun and name it.
    pub fn for_program(&self, limits: Limits, spare: Option<u64>) -> Vec<(Resource, Rlimit)> {
        let mut rlimits = vec![
            (Resource::Fsize, fixed(limits.file_size + 1, self.file_size)),
            (Resource::Cpu, fixed(limits.milliseconds / 1000 + 5, self.seconds)),
            // A program may still raise this one, as it can on a desktop.
            (Resource::Stack, Rlimit { maximum: self.stack, ..fixed(limits.stack, self.stack) }),
        ];
        if let Some(spare) = spare {
            rlimits.push((Resource::Nproc, fixed(limits.processes + spare, self.processes)));
        }
        rlimits
    }
}

/// A limit that the program cannot raise.
fn fixed(wanted: u64, ceiling: Option<u64>) -> Rlimit {
    let value = Some(ceiling.map_or(wanted, |ceiling| ceiling.min(wanted)));
    Rlimit { current: value, maximum: value }
}
