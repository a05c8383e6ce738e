//! The runner's side: a pool of supervisors, and the files that go to and from a program.

use super::handle::Handle;
use super::protocol::{Bytes, Features, Job, PROGRAM_PATH, Protection, Reply, Setup};
use super::workdir::{self, Workdir};
use super::{capacity, scratch};
use crate::error::{AtPath, Error, Result};
use crate::model::{Command, Ending, Finished, Invocation, Limit};
use crate::parallel::lock;
use crate::{files, text};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// With less than this left when a program ends, some write of its own may have been refused.
const LEAST_SPACE: u64 = 64 << 10;

/// The system does not know the format of the file that was to be started.
pub struct NotAProgram;

pub struct Isolation {
    pub sandbox: bool,
    /// Unreadable even where they lie inside a readable folder.
    pub secrets: Vec<PathBuf>,
}

pub struct Executor {
    features: Features,
    secrets: Vec<PathBuf>,
    missing: Vec<Protection>,
    idle: Mutex<Vec<Handle>>,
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
            missing: Vec::new(),
            idle: Mutex::default(),
        };
        // Namespaces can fail half-way and cannot be left again, so the retry is a new process.
        let (first, missing) = executor.start().or_else(|_| {
            executor.features.namespaces = false;
            executor.start()
        })?;
        executor.missing = missing;
        lock(&executor.idle).push(first);
        Ok(executor)
    }

    /// The same sandbox with supervisors of its own, so that nothing a program did to a supervisor
    /// or its folder can reach those that the sibling runs.
    pub fn sibling(&self) -> Self {
        Self {
            features: self.features,
            secrets: self.secrets.clone(),
            missing: self.missing.clone(),
            idle: Mutex::default(),
        }
    }

    /// What the sandbox lacks here, or `None` if it is turned off.
    pub fn missing(&self) -> Option<&[Protection]> {
        self.features.sandbox.then_some(&self.missing)
    }

    pub fn is_secret(&self, path: &Path) -> bool {
        self.secrets.iter().any(|secret| path.starts_with(secret))
    }

    /// `harvest` sees the working directory once the program is gone, if anything is in it.
    pub fn run(
        &self,
        command: &Command,
        invocation: &Invocation,
        harvest: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<std::result::Result<Finished, NotAProgram>> {
        let idle = lock(&self.idle).pop();
        let mut supervisor = idle.map_or_else(|| self.start().map(|(started, _)| started), Ok)?;
        let mut job = job(command, invocation);
        for (name, contents) in &invocation.files {
            workdir::place(supervisor.workdir.path(), name, contents)?;
            job.limits.file_size += contents.len() as u64 + workdir::ENTRY_BYTES;
        }
        supervisor.link.send(&job).map_err(supervisor_failed)?;
        let mut finished = match supervisor.link.receive().map_err(supervisor_failed)? {
            Reply::Finished(finished) => finished,
            Reply::Failed { errno: Some(libc::ENOEXEC), .. } => return Ok(Err(NotAProgram)),
            Reply::Failed { errno, message } => return Err(cannot_start(command, errno, &message)),
        };
        if !supervisor.workdir.is_untouched() {
            let (folder, limit) = (supervisor.workdir.path(), job.limits.file_size);
            let transcript = &mut finished.transcript;
            if !matches!(transcript.ending, Ending::Stopped(_))
                && workdir::holds_more_than(folder, limit)
            {
                transcript.ending = Ending::Stopped(Limit::FileSize);
            }
            if transcript.ending != Ending::Stopped(Limit::FileSize) {
                capacity::lacks_space(folder, LEAST_SPACE).map_or(Ok(()), Err)?;
                transcript.files = workdir::collect(folder, &invocation.outputs, limit)?;
            }
            harvest(folder)?;
            if supervisor.workdir.reset().is_err() {
                // The next test gets a new supervisor, and with it a new folder.
                return Ok(Ok(finished));
            }
        }
        lock(&self.idle).push(supervisor);
        Ok(Ok(finished))
    }

    fn start(&self) -> Result<(Handle, Vec<Protection>)> {
        let workdir = Workdir::new(scratch::new_folder()?);
        let secrets = self.secrets.iter().map(Bytes::of).collect();
        let setup = Setup { features: self.features, workdir: Bytes::of(workdir.path()), secrets };
        let (mut supervisor, missing) =
            Handle::start(workdir, &setup).map_err(supervisor_failed)?;
        supervisor.workdir.reset().at(setup.workdir.path())?;
        Ok((supervisor, missing))
    }
}

fn supervisor_failed(error: std::io::Error) -> Error {
    Error::machine(format!("the process that supervises tests failed: {error}"))
}

fn cannot_start(command: &Command, errno: Option<i32>, message: &str) -> Error {
    let problem = format!("cannot start {}: {message}", text::visible(files::shown(&command.path)));
    match errno {
        Some(libc::E2BIG) => Error::suite(format!("{problem}; shorten the test's `args` or `env`")),
        Some(libc::EACCES) => Error::machine(format!(
            "{problem}; if its folder is mounted noexec, move it, or set TMPDIR to another folder"
        )),
        Some(libc::ENOENT) => {
            Error::machine(format!("{problem}; it needs a loader that is not installed"))
        }
        _ => Error::machine(problem),
    }
}

fn job(executable: &Command, invocation: &Invocation) -> Job {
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
