//! Keeps a suite's files from a submission that is being graded, on a system with no Landlock.
//!
//! File modes are then all that there is. They bind only a program that runs as another user, and
//! without root's right to pass them.

use crate::error::{Error, Result};
use crate::exec::{Executor, Protection};
use crate::files;
use crate::project::Project;
use crate::project::secrets::Secrets;
use crate::suite::Suite;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// The modes are put back when this is dropped.
pub struct Lockdown {
    modes: Vec<(PathBuf, Permissions)>,
    /// Another run must not open the files again while this one counts on them.
    _turn: File,
}

impl Drop for Lockdown {
    fn drop(&mut self) {
        for (path, mode) in self.modes.drain(..) {
            let _ = fs::set_permissions(path, mode);
        }
    }
}

impl Lockdown {
    /// Also binds the executor by those modes. `None` where the sandbox needs no help, or is turned off.
    pub fn unless_sandboxed(
        project: &Project<'_>,
        suite: &Suite,
        executor: &mut Executor,
    ) -> Result<Option<Self>> {
        if !executor.missing().is_some_and(|missing| missing.contains(&Protection::Files)) {
            return Ok(None);
        }
        let refusal = |why: &str| {
            Error::machine(format!(
                "the suite's files cannot be kept from the submission: this system has no Landlock, and {why}"
            ))
        };
        if !rustix::process::geteuid().is_root() || !cfg!(target_os = "linux") {
            return Err(refusal(
                "only root on Linux can do without it; accept the risk with --no-sandbox",
            ));
        }
        let mut closed = Self { modes: Vec::new(), _turn: project.lock(&project.root.fixtures())? };
        // A runner with suites built in holds their goldens.
        let runner =
            if project.host.builtin.is_empty() { None } else { std::env::current_exe().ok() };
        let mut secrets = project.closed_places(suite, &Vec::from_iter(runner));
        secrets.extend(Secrets::of_reference(&project.root, suite)?.0);
        let secrets = Vec::from_iter(secrets.iter().flat_map(fs::canonicalize));
        let is_secret = |path: &Path| secrets.iter().any(|one| one == path);
        // Closing a folder closes all that lies below it.
        for path in secrets.iter().filter(|path| !path.ancestors().skip(1).any(is_secret)) {
            if let Ok(mode) = path.metadata().map(|found| found.permissions())
                && mode.mode() & 0o077 != 0
                && fs::set_permissions(path, Permissions::from_mode(mode.mode() & !0o077)).is_ok()
            {
                closed.modes.push((path.clone(), mode));
            }
        }
        *executor = executor.bound_by_modes(secrets)?.map_err(|open| {
            refusal(&format!("{} stays open to the user that programs run as", files::shown(&open)))
        })?;
        Ok(Some(closed))
    }
}
