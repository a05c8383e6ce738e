//! The sandbox on systems other than Linux, where it is always off.

use crate::exec::protocol::{Protection, Readable, Setup};
use crate::model::Seen;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub fn closed_system_files() -> Vec<PathBuf> {
    Vec::new()
}

pub fn system_folders() -> Vec<PathBuf> {
    Vec::new()
}

#[derive(Default)]
pub struct Sandbox {
    pub missing: Vec<Protection>,
    pub spare_processes: Option<u64>,
}

impl Sandbox {
    pub fn enter(_: &Setup) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn file_rules(&self, _: &Readable, _: Option<&Path>) -> io::Result<Option<Rc<OwnedFd>>> {
        Ok(None)
    }

    pub fn prepare_for_a_run(&self) {}

    pub fn take_seen(&self) -> Seen {
        Seen::default()
    }

    pub fn has_lost_a_call(&self) -> bool {
        false
    }

    pub fn is_busy(&self) -> bool {
        false
    }
}
