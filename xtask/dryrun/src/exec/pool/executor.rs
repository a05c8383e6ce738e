//! The runner's side: a pool of supervisors.

use super::exchange::{Handle, NotAProgram, Started};
use super::job::ServerCode;
use super::workplace::Workplace;
use crate::error::{AtPath, Error, Result};
use crate::exec::layout::View;
use crate::exec::protocol::{Attention, Bytes, Ends, Features, Protection, Ready, Setup};
use crate::exec::{capacity, folders, sandbox, scratch};
use crate::model::{Command, Finished, Invocation};
use crate::parallel::lock;
use crate::text;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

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
    /// Likewise, but not to hidden tests, whose own files these are.
    pub of_hidden_tests: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode<'a> {
    Plain,
    /// The program is made a fork server, if it can be, and a copy is run.
    Served(&'a ServerCode),
    /// The sandbox sees every file that the program names, which is slower.
    Watched,
    /// The sandbox holds as few calls as it can, since a signal may cut a held call short.
    Unwatched,
}

pub struct Executor {
    features: Features,
    memory_root: Option<PathBuf>,
    secrets: Vec<PathBuf>,
    of_hidden_tests: Vec<PathBuf>,
    missing: Vec<Protection>,
    idle: Mutex<Vec<Handle>>,
}

impl Executor {
    /// Starts the first supervisor, to learn what this system can protect.
    pub fn new(isolation: Isolation) -> Result<Self> {
        capacity::lift_stack_limit();
        let features = features(&isolation)?;
        // The scratch folder holds other programs' builds.
        let memory_root = isolation.has_real_shm.then(scratch::memory_root).flatten();
        let scratch = [scratch::root()?].into_iter().chain(memory_root.clone());
        let secrets = isolation.secrets.into_iter().chain(scratch).flat_map(std::fs::canonicalize);
        let mut executor = Self {
            features,
            memory_root,
            secrets: secrets.collect(),
            of_hidden_tests: isolation.of_hidden_tests,
            missing: Vec::new(),
            idle: Mutex::default(),
        };
        // Namespaces can fail half-way and cannot be left again, so the retry is a new process.
        let (first, Ready { missing, .. }) = executor.start(Attention::Usual).or_else(|_| {
            executor.features.namespaces = false;
            executor.start(Attention::Usual)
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
            memory_root: self.memory_root.clone(),
            secrets: self.secrets.clone(),
            of_hidden_tests: self.of_hidden_tests.clone(),
            missing: self.missing.clone(),
            idle: Mutex::default(),
        }
    }

    pub fn sibling_for_hidden_tests(&self) -> Self {
        Self { of_hidden_tests: Vec::new(), ..self.sibling() }
    }

    /// By their real paths.
    pub fn secrets(&self) -> &[PathBuf] {
        &self.secrets
    }

    /// A sibling that takes over the supervisor which [`Self::new`] started, if no other has.
    pub fn successor(&self) -> Self {
        Self { idle: std::mem::take(&mut *lock(&self.idle)).into(), ..self.sibling() }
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
        let bound = Self { features, secrets, ..self.sibling_for_hidden_tests() };
        let (first, Ready { exposed, .. }) = bound.start(Attention::Usual)?;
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

    /// Whether the sandbox is on, and gives this.
    pub fn has(&self, protection: Protection) -> bool {
        // Without seccomp there is no broker either, although only one of the two is reported.
        let needs = if protection == Protection::Broker { Protection::Network } else { protection };
        self.missing()
            .is_some_and(|missing| !missing.contains(&protection) && !missing.contains(&needs))
    }

    /// `harvest` sees the working directory afterwards, if anything is in it.
    pub fn run(
        &self,
        what: (&Command, &Invocation),
        mode: Mode<'_>,
        harvest: impl FnOnce(&Finished, &Path) -> Result<()>,
    ) -> Result<Started<Finished>> {
        self.run_with_ends(what, mode, None, harvest)
    }

    /// `ends` are for one side of a conversation.
    pub fn run_with_ends(
        &self,
        (command, invocation): (&Command, &Invocation),
        mode: Mode<'_>,
        ends: Option<Ends>,
        harvest: impl FnOnce(&Finished, &Path) -> Result<()>,
    ) -> Result<Started<Finished>> {
        let (attention, server) = match mode {
            Mode::Plain => (Attention::Usual, None),
            Mode::Served(code) => (Attention::Usual, Some(code)),
            Mode::Watched => (Attention::Full, None),
            Mode::Unwatched => (Attention::Least, None),
        };
        let mut supervisor = if invocation.has_loopback {
            self.start_with_loopback(attention)?
        } else if let Some(idle) = self.take_idle(attention, server.is_some()) {
            idle
        } else {
            self.start(attention)?.0
        };
        let run = supervisor.run((command, invocation), server, ends, harvest)?;
        if supervisor.is_reusable {
            lock(&self.idle).push(supervisor);
        }
        Ok(run)
    }

    /// A fresh start would end a supervisor's fork servers, so it gets one that has none.
    fn take_idle(&self, attention: Attention, is_served: bool) -> Option<Handle> {
        let mut idle = lock(&self.idle);
        let last = |has_servers: bool| {
            idle.iter()
                .rposition(|one| one.attention == attention && one.has_servers == has_servers)
        };
        let at = last(is_served).or_else(|| last(false))?;
        Some(idle.remove(at))
    }

    /// On a shared network, tests would take each other's ports and reach the machine's services.
    fn start_with_loopback(&self, attention: Attention) -> Result<Handle> {
        let lacking = |why: &str| {
            Error::machine(format!(
                "a test has network = \"loopback\", but it cannot be given a network of its own here: {why}. That takes the sandbox, on Linux with namespaces"
            ))
        };
        if !self.features.sandbox {
            return Err(lacking("the sandbox is off"));
        }
        if !self.features.namespaces || !self.has(Protection::Broker) {
            return Err(lacking("the system does not allow it"));
        }
        let own = Self { features: Features { loopback: true, ..self.features }, ..self.sibling() };
        Ok(own.start(attention).map_err(|error| lacking(&error.to_string()))?.0)
    }

    fn start(&self, attention: Attention) -> Result<(Handle, Ready)> {
        let folder = scratch::new_folder()?;
        let top = folder.path().to_owned();
        let view = if self.features.namespaces { View::Fixed } else { View::Real(top.clone()) };
        let secrets = self.secrets.iter().chain(&self.of_hidden_tests);
        let memory_root = self.memory_root.as_deref().filter(|_| self.features.namespaces);
        let shm = memory_root.map(scratch::new_folder_in).transpose()?;
        // Finding them takes as long as ten tests, and each submission gets new supervisors.
        static CLOSED: LazyLock<Vec<PathBuf>> = LazyLock::new(sandbox::closed_system_files);
        let setup = Setup {
            closed: CLOSED.iter().map(Bytes::of).collect(),
            shm: shm.as_ref().map(|shm| Bytes::of(shm.path())),
            features: self.features,
            top: Bytes::of(&top),
            attention,
            secrets: secrets.map(|secret| Bytes::of(view.outside(secret))).collect(),
        };
        Handle::start(Workplace::new(folder, shm).at(&top)?, view, &setup)
    }
}

/// `DRYRUN_WITHOUT` imitates a kernel that offers less, so that the fallbacks can be tested.
fn features(isolation: &Isolation) -> Result<Features> {
    const NAMES: [&str; 6] = ["linux", "namespaces", "landlock", "seccomp", "broker", "moves"];
    let without = std::env::var("DRYRUN_WITHOUT").unwrap_or_default();
    if let Some(unknown) = without.split_terminator(',').find(|name| !NAMES.contains(name)) {
        let advice = text::suggest(unknown, &NAMES);
        return Err(Error::Usage(format!("DRYRUN_WITHOUT names `{unknown}`; {advice}")));
    }
    let [linux, namespaces, landlock, seccomp, broker, moves] =
        NAMES.map(|name| !without.contains(name));
    let linux = linux && cfg!(target_os = "linux");
    Ok(Features {
        linux,
        sandbox: isolation.sandbox,
        namespaces: namespaces && linux && isolation.sandbox,
        landlock,
        seccomp,
        broker,
        moves,
        obeys_modes: false,
        loopback: false,
        names_user: isolation.names_user,
    })
}

pub type Party<'a> = (&'a Executor, &'a Command, &'a Invocation);

/// Gives the program's run, with the interactor's in it.
pub fn converse(
    program: Party<'_>,
    interactor: Party<'_>,
    mode: Mode<'_>,
) -> Result<Started<Finished>> {
    let [ours, theirs] =
        ends().map_err(|error| Error::machine(format!("cannot make a pipe: {error}")))?;
    let run = |(executor, command, invocation): Party<'_>, ends: Ends| {
        executor.run_with_ends((command, invocation), mode, Some(ends), |_, _| Ok(()))
    };
    let (run, reply) = std::thread::scope(|scope| {
        let reply = scope.spawn(|| run(interactor, theirs));
        (run(program, ours), reply.join())
    });
    let reply = reply.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    let reply = reply
        .map_err(|NotAProgram| Error::suite("the interactor is no program for this system"))?;
    let Ok(mut run) = run? else { return Ok(Err(NotAProgram)) };
    // What spoils the interactor's run spoils the conversation.
    run.seen.redirected = run.seen.redirected.or(reply.seen.redirected.clone());
    run.seen.was_interrupted |= reply.seen.was_interrupted;
    run.conversation.get_or_insert_default().reply = reply;
    Ok(Ok(run))
}

fn ends() -> std::io::Result<[Ends; 2]> {
    let (said, replied, line) = (std::io::pipe()?, std::io::pipe()?, UnixStream::pair()?);
    Ok([
        [replied.0.into(), said.1.into(), line.0.into()],
        [said.0.into(), replied.1.into(), line.1.into()],
    ])
}
