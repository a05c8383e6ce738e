//! What becomes of a call that names a file.

use super::caller::Caller;
use super::calls::{Action, Name, WRITING};
use super::policy::{Answer, Policy};
use super::test_folders::NOT_OWN;
use crate::exec::sandbox::file_rules::is_system;
use crate::files;
use crate::model::Denial;
use rustix::fs::OFlags;
use std::path::{Path, PathBuf};

/// Runtimes look around in these, and do without what they cannot read.
const PROBED: [&str; 4] = ["/dev", "/proc", "/run", "/sys"];
/// Bounds what is noted of a program that tries name after name.
const MOST_ABSENT: usize = 1000;

impl Policy {
    pub(super) fn on_file(&mut self, caller: &Caller<'_>, name: Name, action: Action) -> Answer {
        use Action::{Open, SetMode, SetOwner, SetTimes, Status, Truncate};
        let describes = matches!(action, SetMode(_) | SetOwner(..) | SetTimes(_) | Truncate(_));
        let path = match caller.path(name) {
            Ok(path) => path,
            Err(error) if describes => return Err(error),
            // It may lie too deep to have a path. Landlock can judge it all the same.
            Err(_) => return Ok(None),
        };
        // A program that makes or enters each folder of a long path may pass through /tmp itself.
        let looks_inside =
            matches!(action, Open { .. } | Status { .. } | Action::SystemStatus { .. });
        if let Some(own) = self.own_place(&path, looks_inside) {
            let result = self.files.act(caller, (&own, name.follows_link), action);
            // A file with no name is never asked for again, and the machine's /tmp is there too.
            let changes_nothing = match action {
                Open { flags, .. } => flags.contains(OFlags::TMPFILE),
                Status { .. } => self.own_place(&path, false).is_none(),
                _ => false,
            };
            if result.is_ok() && !changes_nothing {
                self.note_redirect(&path);
            }
            if result == Err(NOT_OWN) {
                self.deny(Denial::SharedFolder(path.display().to_string()));
            }
            return result.map(Some);
        }
        if describes {
            let follows_link = name.follows_link || path.starts_with("/proc");
            return self.files.act(caller, (&path, follows_link), action).map(Some);
        }
        if let Some(denial) = self.denial_by_landlock(&path, action) {
            self.deny(denial);
        }
        self.note_if_absent(&path, action);
        Ok(None)
    }

    /// A rename if it has `flags`, and otherwise a hard link.
    pub(super) fn on_move(
        &mut self,
        caller: &Caller<'_>,
        names: [Name; 2],
        flags: Option<u32>,
    ) -> Answer {
        let [Ok(from), Ok(to)] = names.map(|name| caller.path(name)) else { return Ok(None) };
        let paths = [from, to];
        let own = paths.each_ref().map(|path| self.own_place(path, false));
        match own.iter().position(Option::is_some) {
            Some(at) => self.note_redirect(&paths[at]),
            None if self.can_move => return Ok(None),
            None => {}
        }
        let [from, to] = [0, 1].map(|at| own[at].as_ref().unwrap_or(&paths[at]));
        match flags {
            Some(flags) => self.files.rename(from, to, flags)?,
            None => self.files.link(from, to)?,
        }
        Ok(Some(0))
    }

    /// The test's own file that stands for one which the whole machine would share.
    pub(super) fn own_place(&self, path: &Path, includes_top: bool) -> Option<PathBuf> {
        let path = files::tidy(path);
        let (shared, own) = self.redirects.iter().find(|(shared, _)| path.starts_with(shared))?;
        let below = path.strip_prefix(shared).ok()?;
        let Some(first) = below.iter().next() else {
            return includes_top.then(|| own.clone());
        };
        // The scratch folder, or a toolchain, may itself lie in the machine's /tmp.
        let first = shared.join(first);
        let is_real = self.reach.iter().chain([&self.files.top]).any(|one| one.starts_with(&first));
        (!is_real).then(|| own.join(below))
    }

    /// The program may have counted on a data file that it was not given, or on a tool.
    fn note_if_absent(&mut self, path: &Path, action: Action) {
        let path = match action {
            // To make a file, it needs only the folder.
            Action::Open { flags, .. } if flags.contains(OFlags::CREATE) => {
                path.parent().unwrap_or(path)
            }
            Action::Open { .. }
            | Action::Status { .. }
            | Action::Access(_)
            | Action::Start
            | Action::Enter => path,
            _ => return,
        };
        let path = files::tidy(path);
        let (name, names) =
            match (path.strip_prefix(self.files.top.join("work")), path.strip_prefix("/usr/bin")) {
                (Ok(name), _) => (name, &mut self.seen.absent_files),
                (_, Ok(name)) => (name, &mut self.seen.absent_commands),
                _ => return,
            };
        if names.len() < MOST_ABSENT && path.symlink_metadata().is_err() {
            names.insert(name.display().to_string());
        }
    }

    /// What Landlock is about to refuse, if a correct program might ask for it. None needs a secret.
    fn denial_by_landlock(&self, path: &Path, action: Action) -> Option<Denial> {
        let writes = match action {
            Action::Open { flags, .. } => flags.intersects(WRITING),
            Action::MakeFolder { .. } => true,
            Action::Start => false,
            _ => return None,
        };
        let is_below =
            |real: &Path, folders: &[PathBuf]| folders.iter().any(|one| real.starts_with(one));
        if writes {
            let real = files::tidy(path);
            // Python does without its cache of compiled modules.
            let is_cache = real.iter().any(|part| part == "__pycache__");
            let below = real.strip_prefix(self.files.top.join("program")).ok()?;
            return (self.is_program_closed && !is_cache)
                .then(|| Denial::BesideProgram(below.display().to_string()));
        }
        if !self.has_file_rules || PROBED.iter().any(|folder| path.starts_with(folder)) {
            return None;
        }
        let real = path.canonicalize().ok().filter(|real| real.is_file())?;
        let is_denied = !is_below(&real, &self.reach) && !is_below(&real, &self.files.writable);
        let is_secret = is_below(&real, &self.secrets) || is_system(&real);
        (is_denied && !is_secret).then(|| Denial::Read(path.display().to_string()))
    }
}
