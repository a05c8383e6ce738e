//! What the broker knows of a test.

use super::test_folders::TestFolders;
use crate::exec::layout::{PRIVATE, TOP, WRITABLE};
use crate::exec::protocol::{Attention, Setup};
use crate::exec::sandbox::file_rules::FileRules;
use crate::model::{Denial, Seen};
use rustix::fs::{Access, access};
use rustix::io::Errno;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The call's result, or `None` if the kernel is to make it, under Landlock's rules.
pub type Answer = Result<Option<i64>, Errno>;

pub struct Policy {
    /// The folder /proc, as it was before it became read-only.
    pub(super) proc: File,
    pub(super) files: TestFolders,
    /// Paths that the whole machine would share, each with the test's own to which it is led.
    pub(super) redirects: Vec<(PathBuf, PathBuf)>,
    /// Whether Landlock lets a program move a file between its folders.
    pub(super) can_move: bool,
    /// Whether Landlock keeps a program to its `reach`.
    pub(super) has_file_rules: bool,
    /// Whether the program may not write beside its own files.
    pub(super) is_program_closed: bool,
    sees_kills: bool,
    /// Whether the test has a network of its own.
    pub(super) has_loopback: bool,
    pub(super) secrets: Vec<PathBuf>,
    pub(super) reach: Arc<[PathBuf]>,
    pub(super) seen: Seen,
}

impl Policy {
    pub fn new(
        setup: &Setup,
        secrets: Vec<PathBuf>,
        rules: Option<&FileRules>,
        proc: File,
    ) -> Self {
        let top = setup.seen_top();
        let mut writable = Vec::from(WRITABLE.map(|name| top.join(name)));
        let mut redirects = Vec::new();
        if setup.features.namespaces {
            writable.extend(PRIVATE.map(|(system, _)| system.into()));
        } else if rules.is_some() {
            redirects.extend(PRIVATE.into_iter().chain([(TOP, "")]));
            if setup.features.names_user {
                redirects.extend([("/etc/passwd", "passwd"), ("/etc/group", "group")]);
            }
        }
        let redirects = redirects.iter().map(|(shared, own)| (shared.into(), top.join(own)));
        Self {
            proc,
            files: TestFolders { top: top.into(), writable },
            redirects: redirects.collect(),
            can_move: rules.is_none_or(|rules| rules.can_move),
            has_file_rules: rules.is_some(),
            is_program_closed: rules.is_some()
                || access(top.join("program"), Access::WRITE_OK).is_err(),
            sees_kills: setup.attention != Attention::Least,
            has_loopback: setup.features.loopback,
            secrets,
            reach: Arc::default(),
            seen: Seen::default(),
        }
    }

    pub(super) fn take_seen(&mut self) -> Seen {
        let seen = std::mem::take(&mut self.seen);
        Seen { sent_kill: self.sees_kills.then_some(seen.sent_kill.is_some()), ..seen }
    }

    pub(super) fn note_redirect(&mut self, path: &Path) {
        self.seen.redirected.get_or_insert_with(|| path.display().to_string());
    }

    pub(super) fn deny(&mut self, denial: Denial) {
        self.seen.denial.get_or_insert(denial);
    }
}
