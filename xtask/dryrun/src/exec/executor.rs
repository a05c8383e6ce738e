//! The runner's side: a pool of supervisors, and the files that go to and from a program.

use super::handle::Handle;
use super::job::{ask_for_server, job};
use super::protocol::{Bytes, Features, Protection, Ready, Reply, Setup};
use super::workplace::Workplace;
use super::{capacity, folders, layout, sandbox, scratch, shell};
use crate::error::{AtPath, Error, Result};
use crate::model::{Command, Delivery, Finished, Invocation};
use crate::parallel::lock;
use crate::{files, text};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

/// The system does not know the format of the file that was to be started.
pub struct NotAProgram;

type Ran<T> = std::result::Result<T, NotAProgram>;

type Run<'a> = (&'a Command, &'a Invocation);

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Plain,
    /// By a fork server, where there can be one.
    Served,
}

#[derive(Default)]
pub struct Isolation {
    pub sandbox: bool,
    /// Whether the user id is to have a name.
    pub names_user: bool,
    /// Whether /dev/shm is to be a device of its own, as shell scripts take it to be. The machine's
    /// may be small, so other programs' shares the disk with their /tmp.
    pub has_real_shm: bool,
    /// Unreadable even where they lie inside a readable folder.
    pub secrets: Vec<PathBuf>,
}

pub struct Executor {
    features: Features,
    names_user: bool,
    memory_root: Option<PathBuf>,
    secrets: Vec<PathBuf>,
    missing: Vec<Protection>,
    idle: Mutex<Vec<Handle>>,
}

impl Executor {
    /// Starts the first supervisor, to learn what this system can protect.
    pub fn new(isolation: Isolation) -> Result<Self> {
        capacity::lift_stack_limit();
        // The scratch folder holds other programs' builds.
        let memory_root = isolation.has_real_shm.then(scratch::memory_root).flatten();
        let scratch = [scratch::root()?].into_iter().chain(memory_root.clone());
        let secrets = isolation.secrets.into_iter().chain(scratch).flat_map(std::fs::canonicalize);
        let mut executor = Self {
            features: features(isolation.sandbox)?,
            names_user: isolation.names_user,
            memory_root,
            secrets: secrets.collect(),
            missing: Vec::new(),
            idle: Mutex::default(),
        };
        // Namespaces can fail half-way and cannot be left again, so the retry is a new process.
        let (first, Ready { missing, .. }) = executor.start().or_else(|_| {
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
            names_user: self.names_user,
            memory_root: self.memory_root.clone(),
            secrets: self.secrets.clone(),
            missing: self.missing.clone(),
            idle: Mutex::default(),
        }
    }

    /// A sibling whose programs cannot pass file modes, even under root. Gives instead one of the
    /// `secrets`, if they could still open it.
    pub fn bound_by_modes(
        &self,
        secrets: Vec<PathBuf>,
    ) -> Result<std::result::Result<Self, PathBuf>> {
        // They must get through to their own folders, whose names nobody can list or guess.
        let scratch = scratch::root()?;
        folders::set_mode(&scratch, 0o711).at(&scratch)?;
        let features = Features { obeys_modes: true, ..self.features };
        let bound = Self { features, secrets, ..self.sibling() };
        let (first, Ready { exposed, .. }) = bound.start()?;
        lock(&bound.idle).push(first);
        Ok(match exposed {
            Some(at) => Err(bound.secrets[at].clone()),
            None => Ok(bound),
        })
    }

    /// What the sandbox lacks here, or `None` if it is turned off.
    pub fn missing(&self) -> Option<&[Protection]> {
        self.features.sandbox.then_some(&self.missing)
    }

    /// Whether programs get a /tmp of their own and fixed paths.
    pub fn has_private_folders(&self) -> bool {
        self.features.has_private_folders()
    }

    /// `harvest` sees the working directory once the program is gone, if anything is in it.
    pub fn run(
        &self,
        command: &Command,
        invocation: &Invocation,
        harvest: impl FnOnce(&Finished, &Path) -> Result<()>,
    ) -> Result<Ran<Finished>> {
        let ran = self.run_as(Start::Plain, &[(command, invocation)], harvest)?;
        Ok(ran.and_then(|mut finished| finished.pop().ok_or(NotAProgram)))
    }

    /// Runs the first, and as many after it as are quick and leave nothing behind, for one
    /// exchange with a supervisor. All are builds of one program.
    pub fn run_batch(&self, start: Start, batch: &[Run<'_>]) -> Result<Ran<Vec<Finished>>> {
        self.run_as(start, batch, |_, _| Ok(()))
    }

    fn run_as(
        &self,
        start: Start,
        batch: &[Run<'_>],
        harvest: impl FnOnce(&Finished, &Path) -> Result<()>,
    ) -> Result<Ran<Vec<Finished>>> {
        let is_served = |(command, invocation): &Run<'_>| {
            let is_plain = invocation.delivery == Delivery::Pipe && invocation.script.is_none();
            start == Start::Served && command.can_serve && is_plain
        };
        let [first @ (command, invocation), others @ ..] = batch else { return Ok(Ok(Vec::new())) };
        let idle = self.take_idle(is_served(first));
        let mut supervisor = idle.map_or_else(|| self.start().map(|(started, _)| started), Ok)?;
        let workplace = &mut supervisor.workplace;
        let has_links = self.has_private_folders()
            && workplace.link_to(&command.readable).at(workplace.top())?;
        let can_follow = |other: &&Run<'_>| {
            !has_links
                && invocation.is_light()
                && other.1.is_light()
                && is_served(other) == is_served(first)
        };
        let batch = &batch[..=others.iter().take_while(can_follow).count()];
        let real_top = Some(workplace.top()).filter(|_| !self.has_private_folders());
        let mut jobs = Vec::from_iter(batch.iter().map(|run| job(run.0, run.1, real_top)));
        let mut script = None;
        if let Some(own) = invocation.script.as_deref() {
            let (launcher, marker) = shell::wrap(&mut jobs[0], own, invocation, real_top);
            workplace.show_launcher(&own.program, launcher).at(workplace.top())?;
            script = Some((own, marker));
        }
        jobs[0].limits.file_size += workplace.place_files(invocation)?;
        if is_served(first) {
            supervisor.has_servers = true;
            jobs.iter_mut().zip(batch).for_each(|(job, run)| ask_for_server(job, run.0));
        } else {
            workplace.show_build(command).at(workplace.top())?;
        }
        let mut finished = loop {
            for (job, (command, _)) in jobs.iter_mut().zip(batch) {
                job.is_absent = !workplace.shows_build(command);
            }
            supervisor.link.send(&jobs).map_err(supervisor_failed)?;
            match supervisor.link.receive().map_err(supervisor_failed)? {
                Reply::Finished(finished) => break finished,
                Reply::NeedsProgram => workplace.show_build(command).at(workplace.top())?,
                // It may be another's trouble.
                Reply::Failed { .. } if batch.len() > 1 => {
                    return self.run_as(start, &batch[..1], harvest);
                }
                Reply::Failed { errno: Some(libc::ENOEXEC), .. } => return Ok(Err(NotAProgram)),
                Reply::Failed { errno, message } => {
                    return Err(cannot_start(command, errno, &message));
                }
            }
        };
        let at = finished.len() - 1;
        let last = &mut finished[at];
        script.iter().for_each(|(script, marker)| marker.split(&mut last.transcript, script));
        let touched = workplace.touched();
        if touched.contains(&true) {
            workplace.collect(
                &batch[at].1.outputs,
                jobs[at].limits.file_size,
                &mut last.transcript,
            )?;
            harvest(last, workplace.work())?;
            if workplace.reset(touched).is_err() {
                // The next test gets a new supervisor, and with it a new folder.
                return Ok(Ok(finished));
            }
        }
        lock(&self.idle).push(supervisor);
        Ok(Ok(finished))
    }

    /// A plain start would end a supervisor's fork servers, so it gets one that has none.
    fn take_idle(&self, is_served: bool) -> Option<Handle> {
        let mut idle = lock(&self.idle);
        let last = |has_servers: bool| idle.iter().rposition(|one| one.has_servers == has_servers);
        let at = is_served.then(|| last(true)).flatten().or_else(|| last(false))?;
        Some(idle.remove(at))
    }

    fn start(&self) -> Result<(Handle, Ready)> {
        let folder = scratch::new_folder()?;
        let top = folder.path().to_owned();
        let secrets = self.secrets.iter().cloned();
        let seen = |path: PathBuf| {
            if self.has_private_folders() { layout::displaced(&path) } else { path }
        };
        let memory_root = self.memory_root.as_deref().filter(|_| self.has_private_folders());
        let shm = memory_root.map(scratch::new_folder_in).transpose()?;
        // Finding them takes as long as ten tests, and each submission gets new supervisors.
        static CLOSED: LazyLock<Vec<PathBuf>> = LazyLock::new(sandbox::closed_system_files);
        let setup = Setup {
            closed: CLOSED.iter().map(Bytes::of).collect(),
            shm: shm.as_ref().map(|shm| Bytes::of(shm.path())),
            features: self.features,
            top: Bytes::of(&top),
            names_user: self.names_user,
            secrets: secrets.map(seen).map(Bytes::of).collect(),
        };
        let workplace = Workplace::new(folder, shm).at(&top)?;
        let (mut supervisor, ready) =
            Handle::start(workplace, &setup).map_err(supervisor_failed)?;
        supervisor.workplace.reset([true; 4]).at(&top)?;
        Ok((supervisor, ready))
    }
}

fn supervisor_failed(error: std::io::Error) -> Error {
    Error::machine(format!("the process that supervises tests failed: {error}"))
}

fn cannot_start(command: &Command, errno: Option<i32>, message: &str) -> Error {
    let is_built = command.path.starts_with(layout::BUILT);
    let program = if is_built { "the built program".into() } else { files::shown(&command.path) };
    let problem = format!("cannot start {}: {message}", text::visible(program));
    match errno {
        Some(libc::E2BIG) => Error::suite(format!("{problem}; shorten the test's `args` or `env`")),
        Some(libc::EACCES) => Error::machine(format!(
            "{problem}; is {} mounted noexec?",
            if is_built { "TMPDIR, which you can set to another folder," } else { "its folder" }
        )),
        Some(libc::ENOENT) => {
            Error::machine(format!("{problem}; it needs a loader that is not installed"))
        }
        _ => Error::machine(problem),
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
        obeys_modes: false,
    })
}
