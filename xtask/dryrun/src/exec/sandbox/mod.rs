//! The Linux sandbox. Each part is used if the kernel has it; [`Sandbox::missing`] names the rest.

mod file_rules;
mod identity;
mod namespaces;
mod private_root;
mod syscalls;

use super::layout;
use super::protocol::{Protection, Readable, Setup};
use file_rules::FileRules;
pub use file_rules::closed_system_files;
use rustix::process::{DumpableBehavior, geteuid, getpid, set_dumpable_behavior};
use std::io;
use std::os::fd::BorrowedFd;
use std::path::Path;

pub struct Sandbox {
    files: Option<FileRules>,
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
        if features.namespaces {
            // Covering these is free, whereas every Landlock rule around them slows each test.
            namespaces::enter(is_root, &std::mem::take(&mut closed))?;
            if let Some(shm) = &setup.shm {
                rustix::mount::mount_bind(shm.path(), setup.top.path().join("shm"))?;
            }
            let users = identity::candidates(is_root, outer_pid);
            private_root::enter(setup.top.path(), if setup.names_user { &users } else { &[] })?;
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
        Ok(Some(Self {
            files: features.landlock.then(|| FileRules::new(setup, closed)).flatten(),
            has_namespaces: features.namespaces,
            has_seccomp: features.seccomp && syscalls::restrict(owns_outside_files).is_ok(),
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
        self.files.as_mut().map(|files| files.ruleset(readable, terminal)).transpose()
    }
}

fn tasks_on_the_system() -> u64 {
    let load = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    load.split([' ', '/']).nth(4).and_then(|total| total.parse().ok()).unwrap_or(4096)
}
