//! The Linux sandbox. Each part is used if the kernel has it; [`Sandbox::missing`] names the rest.

mod broker;
mod file_rules;
mod identity;
mod namespaces;
mod private_root;
mod syscalls;

use super::layout;
use super::protocol::{Attention, Protection, Readable, Setup};
use crate::model::Seen;
use broker::calls::Kind;
use broker::{Broker, Policy};
use file_rules::FileRules;
pub use file_rules::{closed_system_files, system_folders};
use rustix::process::{DumpableBehavior, geteuid, getpid, set_dumpable_behavior};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

pub struct Sandbox {
    files: Option<FileRules>,
    broker: Option<Broker>,
    has_namespaces: bool,
    has_seccomp: bool,
    has_own_user: bool,
    spare_processes: u64,
}

impl Sandbox {
    /// Confines this process. Programs inherit all of it, and add their file rules as they start.
    pub fn enter(setup: &Setup) -> io::Result<Option<Self>> {
        let features = setup.features;
        let (is_root, outer_pid) = (geteuid().is_root(), getpid());
        let mut closed = Vec::from_iter(setup.closed.iter().map(|path| path.path().to_owned()));
        // This executable embeds the bundled goldens.
        let (in_system, elsewhere): (Vec<_>, Vec<_>) =
            std::env::current_exe().into_iter().partition(|own| file_rules::is_system(own));
        closed.extend(in_system);
        let users = identity::candidates(is_root, outer_pid);
        let user_lists =
            if setup.names_user { identity::name(setup.top.path(), &users)? } else { Vec::new() };
        if features.namespaces {
            // Covering these is free, whereas every Landlock rule around them slows each test.
            namespaces::enter(is_root, &std::mem::take(&mut closed))?;
            if features.loopback {
                namespaces::own_network()?;
            }
            if let Some(shm) = &setup.shm {
                rustix::mount::mount_bind(shm.path(), setup.top.path().join("shm"))?;
            }
            for (own, real) in user_lists {
                rustix::mount::mount_bind(own, real)?;
            }
        }
        let proc = std::fs::File::open("/proc");
        if features.namespaces {
            private_root::enter(setup.top.path())?;
        }
        closed.extend(elsewhere.iter().flat_map(|own| [own.clone(), layout::displaced(own)]));
        let has_own_user =
            is_root && identity::leave_root(setup.seen_top(), outer_pid, features.obeys_modes)?;
        rustix::thread::set_no_new_privs(true)?;
        // Keeps programs from tracing us or opening our descriptors through /proc.
        set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        let owns_outside_files = !features.namespaces && !has_own_user;
        // The kernel counts processes per user, so a shared user needs room for everyone else's.
        let is_counted_apart = has_own_user || (features.namespaces && !is_root);
        closed.extend(setup.secrets.iter().map(|secret| secret.path().to_owned()));
        let files = if features.landlock { FileRules::new(setup, closed.clone()) } else { None };
        let hold = || syscalls::hold(&kinds_to_hold(setup, files.as_ref()), features.loopback);
        let broker = match proc {
            Ok(proc) if features.seccomp && features.broker => {
                Broker::start(Policy::new(setup, closed, files.as_ref(), proc), hold).ok()
            }
            _ => None,
        };
        let refused: &[Kind] = match (&broker, owns_outside_files) {
            (Some(_), _) => &[],
            (None, false) => &[Kind::Connects],
            (None, true) => &[Kind::Connects, Kind::Describes],
        };
        Ok(Some(Self {
            files,
            broker,
            has_namespaces: features.namespaces,
            has_seccomp: features.seccomp && syscalls::refuse(refused).is_ok(),
            has_own_user,
            spare_processes: if is_counted_apart { 16 } else { tasks_on_the_system() + 1024 },
        }))
    }

    pub fn missing(&self) -> Vec<Protection> {
        let stops_signals = self.has_namespaces
            || self.has_own_user
            || self.files.as_ref().is_some_and(FileRules::stops_signals);
        let protections = [
            (self.files.is_some(), Protection::Files),
            (self.has_seccomp, Protection::Network),
            (self.broker.is_some() || !self.has_seccomp, Protection::Broker),
            (self.files.as_ref().is_none_or(|files| files.can_move), Protection::Moves),
            (stops_signals, Protection::Signals),
            (self.has_namespaces, Protection::Namespaces),
        ];
        protections
            .into_iter()
            .filter(|(present, _)| !present)
            .map(|(_, protection)| protection)
            .collect()
    }

    /// How far above a test's limit the kernel's own ceiling on processes must lie.
    pub fn spare_processes(&self) -> u64 {
        self.spare_processes
    }

    pub fn file_rules(
        &mut self,
        readable: &Readable,
        terminal: Option<&Path>,
    ) -> io::Result<Option<BorrowedFd<'_>>> {
        let Some(files) = &mut self.files else { return Ok(None) };
        let rules = files.rules(readable, terminal)?;
        self.broker.iter().for_each(|broker| broker.set_reach(rules.reach.clone()));
        Ok(Some(rules.ruleset.as_fd()))
    }

    pub fn take_seen(&self) -> Seen {
        self.broker.as_ref().map(Broker::take_seen).unwrap_or_default()
    }

    /// Whether a signal has cut a held call short since the last run.
    pub fn has_lost_a_call(&self) -> bool {
        self.broker.as_ref().is_some_and(Broker::has_lost_a_call)
    }

    /// Whether it is the sandbox that keeps the program waiting.
    pub fn is_busy(&self) -> bool {
        self.broker.as_ref().is_some_and(Broker::is_busy)
    }
}

fn kinds_to_hold(setup: &Setup, files: Option<&FileRules>) -> Vec<Kind> {
    let mut kinds = vec![Kind::Connects];
    if !setup.features.namespaces {
        kinds.push(Kind::Describes);
    }
    if files.is_some_and(|files| !files.can_move) {
        kinds.push(Kind::Moves);
    }
    // Without Landlock the machine's own /tmp is open, and so nothing is redirected.
    let redirects = files.is_some() && !setup.features.namespaces;
    kinds.extend(match setup.attention {
        Attention::Least => &[][..],
        Attention::Usual if redirects => &[Kind::Kills, Kind::Moves, Kind::Writes],
        Attention::Usual => &[Kind::Kills],
        Attention::Full => &[Kind::Kills, Kind::Moves, Kind::Writes, Kind::Reads],
    });
    kinds
}

fn tasks_on_the_system() -> u64 {
    let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    load.split([' ', '/']).nth(4).and_then(|total| total.parse().ok()).unwrap_or(4096)
}
