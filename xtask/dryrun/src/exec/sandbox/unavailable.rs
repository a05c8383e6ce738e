//! The sandbox on systems other than Linux, where there is never one.

use crate::exec::protocol::{Protection, Readable, Setup};
use crate::model::Seen;
use std::io;
use std::os::fd::BorrowedFd;
use std::path::{Path, PathBuf};

pub fn closed_system_files() -> Vec<PathBuf> {
    Vec::new()
}

pub fn system_folders() -> Vec<PathBuf> {
    Vec::new()
}

pub enum Sandbox {}

impl Sandbox {
    pub fn enter(_: &Setup) -> io::Result<Option<Self>> {
        Ok(None)
    }

    pub fn missing(&self) -> Vec<Protection> {
        match *self {}
    }

    pub fn take_seen(&self) -> Seen {
        match *self {}
    }

    pub fn has_lost_a_call(&self) -> bool {
        match *self {}
    }

    pub fn is_busy(&self) -> bool {
        match *self {}
    }

    pub fn spare_processes(&self) -> u64 {
        match *self {}
    }

    pub fn file_rules(
        &mut self,
        _: &Readable,
        _: Option<&Path>,
    ) -> io::Result<Option<BorrowedFd<'_>>> {
        match *self {}
    }
}
