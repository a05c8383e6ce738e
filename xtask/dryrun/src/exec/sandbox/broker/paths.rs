//! What becomes of a call that names a file.

use super::caller::Caller;
use super::calls::Action::{self, *};
use super::calls::{Name, WRITING};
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
        let describes = matches!(action, SetMode(_) | SetOwner(..) | SetTimes(_) | Truncate(_));
        let path = match caller.path(name) {
            Ok(path) => path,
            Err(error) if describes => return Err(error),
            // It may lie too deep to have a path. Landlock can judge it all the same.
            Err(_) => return Ok(None),
        };
        // A program that makes or enters each folder of a long path may pass through /tmp itself.
        let looks_inside = matches!(action, Open { .. } | Status { .. } | SystemStatus { .. });
        if let Some(own) = self.own_place(&path, looks_inside) {
            let result = self.files.act(caller, &own, name.follows_link, action);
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
            return self.files.act(caller, &path, follows_link, action).map(Some);
        }
        self.note_if_refused(&path, action);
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
            Open { flags, .. } if flags.contains(OFlags::CREATE) => path.parent().unwrap_or(path),
            Open { .. } | Status { .. } | Access(_) | Start | Enter => path,
            _ => return,
        };
        let path = files::tidy(path);
        let (name, names) = if let Ok(name) = path.strip_prefix(self.files.top.join("work")) {
            (name, &mut self.seen.absent_files)
        } else if let Ok(name) = path.strip_prefix("/usr/bin") {
            (name, &mut self.seen.absent_commands)
        } else {
            return;
        };
        if names.len() < MOST_ABSENT && path.symlink_metadata().is_err() {
            names.insert(name.display().to_string());
        }
    }

    /// What Landlock is about to refuse, if a correct program might ask for it.
    fn note_if_refused(&mut self, path: &Path, action: Action) {
        if PROBED.iter().any(|folder| path.starts_with(folder)) {
            return;
        }
        match action {
            Open { flags, .. } if flags.intersects(WRITING) => self.note_write(&files::tidy(path)),
            MakeFolder { .. } if !path.exists() => self.note_write(&files::tidy(path)),
            Open { .. } | Start if self.has_file_rules => self.note_read(path),
            _ => {}
        }
    }

    fn note_write(&mut self, path: &Path) {
        // Python does without its cache of compiled modules.
        if path.iter().any(|part| part == "__pycache__") {
            return;
        }
        if let Ok(below) = path.strip_prefix(self.files.top.join("program")) {
            if self.is_program_closed {
                self.deny(Denial::BesideProgram(below.display().to_string()));
            }
        } else if is_below("/".as_ref(), &self.reach)
            && let Some(folder) = path.parent().and_then(|folder| folder.canonicalize().ok())
            && !is_below(&folder, &self.files.writable)
            && !is_system(&folder)
        {
            self.deny(Denial::Write(path.display().to_string()));
        }
    }

    /// No correct program needs a secret, so that is no denial.
    fn note_read(&mut self, path: &Path) {
        let Some(real) = path.canonicalize().ok().filter(|real| real.is_file()) else { return };
        if is_below(&real, &self.reach) || is_below(&real, &self.files.writable) || is_system(&real)
        {
            return;
        }
        if is_below(&real, &self.secrets) {
            self.seen.closed.get_or_insert_with(|| files::name(path));
        } else {
            self.deny(Denial::Read(path.display().to_string()));
        }
    }
}

fn is_below(path: &Path, folders: &[PathBuf]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}
