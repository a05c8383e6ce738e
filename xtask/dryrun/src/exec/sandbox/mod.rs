//! The Linux sandbox. Each part is used if the kernel has it; [`Sandbox::missing`] names the rest.

mod broker;
mod file_rules;
mod identity;
mod namespaces;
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
use std::os::fd::OwnedFd;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

/// The default is a sandbox that is turned off.
#[derive(Default)]
pub struct Sandbox {
    files: Option<FileRules>,
    broker: Option<Arc<Broker>>,
    pub missing: Vec<Protection>,
    /// How far above a test's limit the kernel's own ceiling on processes must lie.
    pub spare_processes: Option<u64>,
}

impl Sandbox {
    /// Confines this process. Programs inherit all of it, and add their file rules as they start.
    pub fn enter(setup: &Setup) -> io::Result<Self> {
        let features = setup.features;
        let (is_root, outer_pid) = (geteuid().is_root(), getpid());
        let mut closed = Vec::from_iter(setup.closed.iter().map(|path| path.path().to_owned()));
        // This executable embeds the bundled goldens.
        let (in_system, elsewhere): (Vec<_>, Vec<_>) =
            std::env::current_exe().into_iter().partition(|own| file_rules::is_system(own));
        closed.extend(in_system);
        let top = setup.top.path();
        let user_lists =
            if features.names_user { identity::name(top, outer_pid)? } else { Vec::new() };
        if features.namespaces {
            // Covering these is free, whereas every Landlock rule around them slows each test.
            namespaces::enter(is_root, &std::mem::take(&mut closed))?;
            if features.loopback {
                namespaces::own_network()?;
            }
            if let Some(shm) = &setup.shm {
                rustix::mount::mount_bind(shm.path(), top.join("shm"))?;
            }
            for (own, real) in user_lists {
                rustix::mount::mount_bind(own, real)?;
            }
        }
        let proc = std::fs::File::open("/proc");
        if features.namespaces {
            namespaces::own_root(top)?;
        }
        closed.extend(elsewhere.iter().flat_map(|own| [own.clone(), layout::displaced(own)]));
        let has_own_user =
            is_root && identity::leave_root(setup.seen_top(), outer_pid, features.obeys_modes)?;
        rustix::thread::set_no_new_privs(true)?;
        // Keeps programs from tracing us or opening our descriptors through /proc.
        set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        let acts_as_the_user = !features.namespaces && !has_own_user;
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
        let refused: &[Kind] = match (&broker, acts_as_the_user) {
            (Some(_), _) => &[],
            (None, false) => &[Kind::Connects],
            (None, true) => &[Kind::Connects, Kind::Describes],
        };
        let has_seccomp = features.seccomp && syscalls::refuse(refused).is_ok();
        let stops_signals = !acts_as_the_user || (files.is_some() && file_rules::stops_signals());
        let lacks = [
            (Protection::Files, files.is_none()),
            (Protection::Network, !has_seccomp),
            (Protection::Broker, has_seccomp && broker.is_none()),
            (Protection::Moves, files.as_ref().is_some_and(|files| !files.can_move)),
            (Protection::Signals, !stops_signals),
            (Protection::Namespaces, !features.namespaces),
        ];
        let missing = lacks.iter().filter(|(_, is_lacking)| *is_lacking).map(|(one, _)| *one);
        let spare = if is_counted_apart { 16 } else { tasks_on_the_system() + 1024 };
        Ok(Self { files, broker, missing: missing.collect(), spare_processes: Some(spare) })
    }

    /// The Landlock ruleset for the next program.
    pub fn file_rules(
        &mut self,
        readable: &Readable,
        terminal: Option<&Path>,
    ) -> io::Result<Option<Rc<OwnedFd>>> {
        let Some(files) = &mut self.files else { return Ok(None) };
        let rules = files.rules(readable, terminal)?;
        if let Some(broker) = &self.broker {
            broker.set_reach(rules.reach);
        }
        Ok(Some(rules.ruleset))
    }

    pub fn prepare_for_a_run(&self) {
        self.broker.iter().for_each(|broker| broker.prepare_for_a_run());
    }

    pub fn take_seen(&self) -> Seen {
        self.broker.as_deref().map(Broker::take_seen).unwrap_or_default()
    }

    /// Whether a signal has cut a held call short since the last run.
    pub fn has_lost_a_call(&self) -> bool {
        self.broker.as_deref().is_some_and(Broker::has_lost_a_call)
    }

    /// Whether it is the sandbox that keeps the program waiting.
    pub fn is_busy(&self) -> bool {
        self.broker.as_deref().is_some_and(Broker::is_busy)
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
