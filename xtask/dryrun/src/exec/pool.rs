//! The runner's side: a pool of supervisors, and the files that go to and from a program.

use super::protocol::{Bytes, Features, Finished, Gap, Job, Link, SUPERVISE, Setup};
use super::{PROGRAM_PATH, scratch, workdir};
use crate::error::{AtPath, Error, Result};
use crate::invocation::Invocation;
use crate::parallel::lock;
use crate::transcript::{Ending, Limit};
use crate::{files, text};
use std::ffi::OsString;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use tempfile::TempDir;

/// Something to start, and the paths beyond the system's that it needs to read.
#[derive(Debug, Clone)]
pub struct Executable {
    pub path: PathBuf,
    /// For a script: the arguments that the interpreter at `path` takes before the test's.
    pub script: Vec<OsString>,
    pub readable: Vec<PathBuf>,
}

pub struct Isolation {
    pub sandbox: bool,
    /// Unreadable even where they lie inside a readable folder.
    pub secrets: Vec<PathBuf>,
}

pub struct Executor {
    features: Features,
    secrets: Vec<PathBuf>,
    gaps: Vec<Gap>,
    idle: Mutex<Vec<Supervisor>>,
}

impl Executor {
    /// Starts the first supervisor, to learn what this system can protect.
    pub fn new(isolation: Isolation) -> Result<Self> {
        // The scratch folder holds other programs' builds.
        let secrets =
            isolation.secrets.into_iter().chain([scratch::root()?]).flat_map(std::fs::canonicalize);
        let mut executor = Self {
            features: features(isolation.sandbox)?,
            secrets: secrets.collect(),
            gaps: Vec::new(),
            idle: Mutex::default(),
        };
        // Namespaces can fail half-way and cannot be left again, so the retry is a new process.
        let (first, gaps) = executor.start().or_else(|_| {
            executor.features.namespaces = false;
            executor.start()
        })?;
        executor.gaps = gaps;
        lock(&executor.idle).push(first);
        Ok(executor)
    }

    /// The same sandbox with supervisors of its own, so that nothing one submission did to a
    /// supervisor or its folder can affect another.
    pub fn sibling(&self) -> Self {
        Self {
            features: self.features,
            secrets: self.secrets.clone(),
            gaps: self.gaps.clone(),
            idle: Mutex::default(),
        }
    }

    /// What the sandbox lacks here, or `None` if it is turned off.
    pub fn gaps(&self) -> Option<&[Gap]> {
        self.features.sandbox.then_some(&self.gaps)
    }

    pub fn is_secret(&self, path: &Path) -> bool {
        self.secrets.iter().any(|secret| path.starts_with(secret))
    }

    pub fn run(&self, executable: &Executable, invocation: &Invocation) -> Result<Finished> {
        let inputs: Vec<_> =
            invocation.files.iter().map(|(name, text)| (name.as_str(), text.as_bytes())).collect();
        self.run_with(executable, invocation, &inputs, |_| Ok(()))
    }

    /// `harvest` sees the working directory once the program is gone, if anything is in it.
    pub fn run_with(
        &self,
        executable: &Executable,
        invocation: &Invocation,
        inputs: &[(&str, &[u8])],
        harvest: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<Finished> {
        let idle = lock(&self.idle).pop();
        let mut supervisor = idle.map_or_else(|| self.start().map(|(started, _)| started), Ok)?;
        let folder = supervisor.workdir.path();
        let mut job = job(executable, invocation);
        for (name, contents) in inputs {
            workdir::place(folder, name, contents)?;
            job.limits.file_size += contents.len() as u64 + workdir::ENTRY_BYTES;
        }
        supervisor.link.send(&job).map_err(Error::Supervisor)?;
        let reply: std::result::Result<Finished, String> =
            supervisor.link.receive().map_err(Error::Supervisor)?;
        let mut finished = reply.map_err(|reason| {
            Error::Program(format!(
                "cannot start {}: {reason}",
                text::visible(files::shown(&executable.path))
            ))
        })?;
        if !supervisor.inspector.is_pristine(folder) {
            let (transcript, limit) = (&mut finished.transcript, job.limits.file_size);
            if !matches!(transcript.ending, Ending::Stopped(_))
                && workdir::holds_more_than(folder, limit)
            {
                transcript.ending = Ending::Stopped(Limit::FileSize);
            }
            let written =
                |name: &String| Some((name.clone(), workdir::collect(folder, name, limit)?));
            transcript.files = invocation.outputs.iter().filter_map(written).collect();
            harvest(folder)?;
            if workdir::empty(folder).is_err() {
                // The next test gets a new supervisor, and with it a new folder.
                return Ok(finished);
            }
        }
        lock(&self.idle).push(supervisor);
        Ok(finished)
    }

    fn start(&self) -> Result<(Supervisor, Vec<Gap>)> {
        let workdir = scratch::new_folder()?;
        workdir::empty(workdir.path()).at(workdir.path())?;
        let secrets = self.secrets.iter().map(Bytes::of).collect();
        let setup = Setup { features: self.features, workdir: Bytes::of(workdir.path()), secrets };
        Supervisor::start(workdir, &setup).map_err(Error::Supervisor)
    }
}

fn job(executable: &Executable, invocation: &Invocation) -> Job {
    // An interpreter finds its libraries through argv[0], so it keeps its own.
    let argv0 = if executable.script.is_empty() {
        Bytes::of(&invocation.argv0)
    } else {
        Bytes::of(&executable.path)
    };
    let rest = executable.script.iter().map(Bytes::of).chain(invocation.args.iter().map(Bytes::of));
    let mut env = invocation.env.clone();
    env.entry("PATH".into()).or_insert_with(|| PROGRAM_PATH.into());
    Job {
        executable: Bytes::of(&executable.path),
        argv: [argv0].into_iter().chain(rest).collect(),
        env: env.into_iter().collect(),
        readable: executable.readable.iter().map(Bytes::of).collect(),
        input: invocation.input.clone(),
        delivery: invocation.delivery.clone(),
        limits: invocation.limits,
    }
}

/// `DRYRUN_WITHOUT` imitates a kernel that offers less, so that the fallbacks can be tested.
fn features(sandbox: bool) -> Result<Features> {
    const NAMES: [&str; 4] = ["linux", "namespaces", "landlock", "seccomp"];
    let without = std::env::var("DRYRUN_WITHOUT").unwrap_or_default();
    if let Some(unknown) = without.split_terminator(',').find(|name| !NAMES.contains(name)) {
        return Err(Error::Usage(format!(
            "DRYRUN_WITHOUT names `{unknown}`; {}",
            text::suggest(unknown, &NAMES)
        )));
    }
    let [linux, namespaces, landlock, seccomp] = NAMES.map(|name| !without.contains(name));
    Ok(Features {
        linux: linux && cfg!(target_os = "linux"),
        sandbox,
        namespaces,
        landlock,
        seccomp,
    })
}

struct Supervisor {
    link: Link,
    process: Child,
    workdir: TempDir,
    inspector: workdir::Inspector,
}

impl Supervisor {
    fn start(workdir: TempDir, setup: &Setup) -> std::io::Result<(Self, Vec<Gap>)> {
        let (ours, theirs) = UnixStream::pair()?;
        // The link still leads to this very program after a rebuild has replaced the file.
        let link = Path::new("/proc/self/exe");
        let process =
            Command::new(if link.exists() { link.into() } else { std::env::current_exe()? })
                .arg0("dryrun")
                .arg(SUPERVISE)
                .env_clear()
                .env("PATH", PROGRAM_PATH)
                // Makes glibc return the memory of one flood of output before the next.
                .env("MALLOC_MMAP_THRESHOLD_", "131072")
                .stdin(OwnedFd::from(theirs))
                .stdout(Stdio::null())
                .spawn()?;
        let mut supervisor =
            Self { link: Link::new(ours), process, workdir, inspector: Default::default() };
        scratch::register(supervisor.process.id(), supervisor.link.socket())?;
        supervisor.link.send(setup)?;
        let gaps: std::result::Result<Vec<Gap>, String> = supervisor.link.receive()?;
        Ok((supervisor, gaps.map_err(std::io::Error::other)?))
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        let _ = self.link.socket().shutdown(Shutdown::Write);
        let _ = self.process.wait();
        scratch::unregister(self.process.id());
    }
}
