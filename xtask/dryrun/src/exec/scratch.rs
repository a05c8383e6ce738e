//! What the process must not leave behind, even after Ctrl-C: supervisors and temporary files.

use super::workdir;
use crate::error::{AtPath, Error, Result};
use crate::parallel::lock;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use std::io;
use std::net::Shutdown;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::time::Duration;
use tempfile::TempDir;

static FOLDER: Mutex<Option<PathBuf>> = Mutex::new(None);
static SUPERVISORS: Mutex<Vec<(u32, UnixStream)>> = Mutex::new(Vec::new());
static SIGNAL: AtomicI32 = AtomicI32::new(0);

pub(super) fn root() -> Result<PathBuf> {
    let mut folder = lock(&FOLDER);
    refuse_if_interrupted().map_err(Error::Supervisor)?;
    if let Some(folder) = &*folder {
        return Ok(folder.clone());
    }
    let parent = std::env::temp_dir();
    let private = std::fs::Permissions::from_mode(0o700);
    let made = tempfile::Builder::new()
        .prefix("dryrun-")
        .permissions(private)
        .tempdir_in(&parent)
        .at(&parent)?;
    Ok(folder.insert(made.keep().canonicalize().at(&parent)?).clone())
}

pub fn new_folder() -> Result<TempDir> {
    let root = root()?;
    tempfile::Builder::new().prefix("").tempdir_in(&root).at(&root)
}

pub fn remove_scratch() {
    if let Some(folder) = lock(&FOLDER).take() {
        let _ = workdir::empty(&folder);
        let _ = std::fs::remove_dir(folder);
    }
}

pub(super) fn register(pid: u32, socket: &UnixStream) -> io::Result<()> {
    let mut supervisors = lock(&SUPERVISORS);
    refuse_if_interrupted()?;
    supervisors.push((pid, socket.try_clone()?));
    Ok(())
}

pub(super) fn unregister(pid: u32) {
    lock(&SUPERVISORS).retain(|(registered, _)| *registered != pid);
}

/// The exit status to use, once a signal has asked the runner to stop.
pub fn interrupted() -> Option<u8> {
    Some(SIGNAL.load(SeqCst)).filter(|&signal| signal != 0).map(|signal| 128 + signal as u8)
}

fn refuse_if_interrupted() -> io::Result<()> {
    interrupted().map_or(Ok(()), |_| Err(io::ErrorKind::Interrupted.into()))
}

/// On a thread of its own, because the main one may be waiting at a prompt or on a full pipe.
pub fn leave_cleanly_on_signals() -> io::Result<()> {
    // Under nohup a hang-up is meant to be ignored.
    let wanted = [SIGINT, SIGTERM, SIGHUP]
        .into_iter()
        .filter(|&signal| signal != SIGHUP || !super::sys::is_ignored(signal));
    let mut signals = signal_hook::iterator::Signals::new(wanted)?;
    std::thread::Builder::new().spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        SIGNAL.store(signal, SeqCst);
        let supervisors = lock(&SUPERVISORS);
        for (_, socket) in supervisors.iter() {
            let _ = socket.shutdown(Shutdown::Write);
        }
        // A supervisor closes its end only after its last child is gone.
        for (_, socket) in supervisors.iter() {
            let _ = socket.set_read_timeout(Some(Duration::from_secs(5)));
            let _ = io::copy(&mut &*socket, &mut io::sink());
        }
        remove_scratch();
        std::process::exit(128 + signal);
    })?;
    Ok(())
}
