//! What the process must not leave behind, even after Ctrl-C: supervisors and temporary files.

use super::{folders, sys};
use crate::error::{AtPath, Error, Result};
use crate::parallel::lock;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::net::Shutdown;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32};
use std::time::{Duration, Instant};
use tempfile::TempDir;

const PREFIX: &str = "dryrun-";
/// Marks a folder as scratch. Its owner holds a lock on it for as long as it lives.
const MARKER: &str = "scratch-in-use";

/// By the folder that each lies in.
static FOLDERS: Mutex<BTreeMap<PathBuf, (PathBuf, File)>> = Mutex::new(BTreeMap::new());
static UNINTERRUPTED: Mutex<()> = Mutex::new(());
static SUPERVISORS: Mutex<Vec<(u32, UnixStream)>> = Mutex::new(Vec::new());
static SIGNAL: AtomicI32 = AtomicI32::new(0);

static HAS_LAST_WORDS: AtomicBool = AtomicBool::new(false);
/// How long Ctrl-C waits for last words, which a full pipe may hold up for ever.
const LAST_WORDS: Duration = Duration::from_secs(2);

pub(super) fn root() -> Result<PathBuf> {
    root_in(std::env::temp_dir())
}

/// On the file system of shared memory, if there is one to write to.
pub(super) fn memory_root() -> Option<PathBuf> {
    root_in("/dev/shm".into()).ok()
}

fn root_in(parent: PathBuf) -> Result<PathBuf> {
    let mut folders = lock(&FOLDERS);
    refuse_if_interrupted().map_err(|error| Error::machine(error.to_string()))?;
    if let Some((folder, _)) = folders.get(&parent) {
        return Ok(folder.clone());
    }
    remove_abandoned(&parent);
    let made = create(&parent).map_err(|error| {
        let parent = parent.display();
        Error::machine(format!("cannot work in {parent}: {error}; set TMPDIR to another folder"))
    })?;
    Ok(folders.entry(parent).or_insert(made).0.clone())
}

fn create(parent: &Path) -> io::Result<(PathBuf, File)> {
    let private = fs::Permissions::from_mode(0o700);
    let folder = tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(parent)?;
    // Locked before it has its name, so that no other run can take the folder for abandoned.
    let marker = tempfile::NamedTempFile::new_in(&folder)?;
    let _ = marker.as_file().lock();
    let marker = marker.persist(folder.path().join(MARKER))?;
    Ok((folder.keep().canonicalize()?, marker))
}

/// What runs left that were killed too hard to clean up.
fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.metadata().is_ok_and(|found| {
                found.is_dir() && found.uid() == rustix::process::geteuid().as_raw()
            });
        if is_ours
            && let Ok(marker) = File::options().write(true).open(entry.path().join(MARKER))
            && marker.try_lock().is_ok()
        {
            remove(&entry.path());
        }
    }
}

fn remove(folder: &Path) {
    let _ = folders::empty(folder).and_then(|()| fs::remove_dir(folder));
}

pub fn new_folder() -> Result<TempDir> {
    new_folder_in(&root()?)
}

pub(super) fn new_folder_in(root: &Path) -> Result<TempDir> {
    tempfile::Builder::new().prefix("").tempdir_in(root).at(root)
}

pub fn remove_scratch() {
    for (folder, _marker) in std::mem::take(&mut *lock(&FOLDERS)).into_values() {
        // After a signal, other threads still write. A file in the folder's place keeps them from making it again.
        let aside = folder.with_extension("gone");
        let is_aside = fs::rename(&folder, &aside).is_ok();
        if is_aside && File::create_new(&folder).is_err() {
            remove(&folder);
        }
        remove(if is_aside { &aside } else { &folder });
        let _ = fs::remove_file(&folder);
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

/// For writes that belong together: Ctrl-C waits until `write` is done. It must start no program.
pub fn without_interruption<T>(write: impl FnOnce() -> T) -> T {
    let _held = lock(&UNINTERRUPTED);
    write()
}

/// After Ctrl-C no program starts, but the process lives until `work` has said what it knows.
pub fn with_last_words<T>(work: impl FnOnce() -> T) -> T {
    HAS_LAST_WORDS.store(true, SeqCst);
    let result = work();
    HAS_LAST_WORDS.store(false, SeqCst);
    result
}

/// On a thread of its own, because the main one may be waiting at a prompt or on a full pipe.
/// If there can be no such thread, a signal simply kills us, and the next run cleans up.
pub fn leave_cleanly_on_signals() {
    let (ready, wait) = std::sync::mpsc::channel::<()>();
    let _ = std::thread::Builder::new().spawn(move || await_signal(ready));
    let _ = wait.recv();
}

fn await_signal(ready: std::sync::mpsc::Sender<()>) {
    // Once this is caught, a write past `ulimit -f` is an error to report, and not our sudden end.
    let _ = signal_hook::flag::register(libc::SIGXFSZ, std::sync::Arc::default());
    // Under nohup a hang-up is meant to be ignored.
    let wanted = [SIGINT, SIGTERM, SIGHUP]
        .into_iter()
        .filter(|&signal| signal != SIGHUP || !sys::is_ignored(signal));
    let Ok(mut signals) = signal_hook::iterator::Signals::new(wanted) else { return };
    drop(ready);
    let Some(signal) = signals.forever().next() else { return };
    let _held = lock(&UNINTERRUPTED);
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
    drop(supervisors);
    let deadline = Instant::now() + LAST_WORDS;
    while HAS_LAST_WORDS.load(SeqCst) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(5));
    }
    remove_scratch();
    std::process::exit(128 + signal);
}
