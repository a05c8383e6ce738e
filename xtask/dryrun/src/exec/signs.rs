//! Files that a runtime, a sanitizer or a watched shell leaves to say what happened to a program.
//!
//! They lie in the test's own `shm` folder, under names that no program uses by accident. So nothing
//! that a program merely prints can be taken for one.

use super::folders;
use super::layout::TOP;
use crate::error::Result;
use crate::files::{self, MIB};
use crate::model::{Ending, Finished, Limit, signal};
use std::path::Path;

/// The sanitizers add the process's id to it.
pub const SANITIZER_LOG: &str = ".dryrun-sanitizer";
pub const FULL_HEAP: &str = ".dryrun-full-heap";
/// compile/crash_watch.c adds the number of each signal that one of a shell's commands dies of.
pub const SIGNAL: &str = ".dryrun-signal-";

/// Where a program sees one.
pub fn path(name: &str) -> String {
    format!("{TOP}/shm/{name}")
}

/// Adds to the run what the signs in `folder` say.
pub fn read(folder: &Path, run: &mut Finished) -> Result<()> {
    let has = |name: &str| folder.join(name).symlink_metadata().is_ok();
    let ending = &mut run.transcript.ending;
    // A script may well end its own server with SIGKILL.
    let kill = (run.seen.sent_kill == Some(false)).then_some(libc::SIGKILL);
    let mut signals = signal::CRASHES.iter().map(|(_, number)| *number).chain(kill);
    // A crash comes even before a limit, since a server's crash is why its client went on waiting.
    if let Some(number) = signals.find(|number| has(&format!("{SIGNAL}{number}"))) {
        *ending = ending_by(number);
    }
    // A runtime that was told the memory limit stops itself before the watchdog has to.
    if matches!(ending, Ending::Exit(1..) | Ending::Signal(_)) && has(FULL_HEAP) {
        *ending = Ending::Stopped(Limit::Memory);
    }
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    for log in paths.filter(|path| files::name(path).starts_with(SANITIZER_LOG)).take(8) {
        run.sanitizer_log.extend(folders::read_inside(&log, folder, MIB)?.unwrap_or_default());
    }
    Ok(())
}

/// The kernel tells of two limits by a signal.
pub fn ending_by(signal: i32) -> Ending {
    match signal {
        libc::SIGXFSZ => Ending::Stopped(Limit::FileSize),
        libc::SIGXCPU => Ending::Stopped(Limit::Time),
        _ => Ending::Signal(signal),
    }
}
