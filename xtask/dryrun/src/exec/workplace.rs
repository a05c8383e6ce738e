//! The runner's side of a supervisor's folders: made ready before a program, and cleared after it.

use super::folders;
use super::layout::{self, PRIVATE, WRITABLE};
use super::lent::Lent;
use super::shell::Launcher;
use crate::model::Command;
use std::collections::BTreeSet;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};
use tempfile::TempDir;
use walkdir::WalkDir;

pub struct Workplace {
    top: TempDir,
    /// Stands in for the `shm` below it.
    shm: Option<TempDir>,
    /// In the order of [`WRITABLE`].
    lent: [Lent; 4],
    /// The build that programs now see.
    built: Option<PathBuf>,
    /// What is on PATH, and by which name.
    launcher: Option<(String, Launcher)>,
}

impl Workplace {
    pub fn new(top: TempDir, shm: Option<TempDir>) -> io::Result<Self> {
        WRITABLE
            .iter()
            .chain(&["program", "bin"])
            .try_for_each(|name| fs::create_dir(top.path().join(name)))?;
        folders::set_mode(top.path(), 0o755)?;
        let lent = WRITABLE.map(|name| Lent::new(place(&top, shm.as_ref(), name)));
        Ok(Self { top, shm, lent, built: None, launcher: None })
    }

    pub fn holds_more_than(&self, limit: u64) -> bool {
        folders::hold_more_than(self.lent.each_ref().map(Lent::path), limit)
    }

    pub fn top(&self) -> &Path {
        self.top.path()
    }

    pub fn work(&self) -> &Path {
        self.lent[0].path()
    }

    /// Puts what the command's build made where programs see it.
    pub fn show_build(&mut self, command: &Command) -> io::Result<()> {
        if self.built != command.built {
            self.built = None;
            let seen = self.top().join("program");
            folders::empty(&seen).and_then(|()| folders::set_mode(&seen, 0o755))?;
            command.built.iter().try_for_each(|built| mirror(built, &seen))?;
            self.built = command.built.clone();
        }

        Ok(())
    }

    pub fn show_launcher(&mut self, name: &str, launcher: Launcher) -> io::Result<()> {
        let (bin, wanted) = (self.top().join("bin"), Some((name.to_owned(), launcher.clone())));
        if self.launcher != wanted {
            folders::empty(&bin).and_then(|()| folders::set_mode(&bin, 0o755))?;
            let path = bin.join(name);
            match launcher {
                Launcher::Link(target) => symlink(target.path(), path)?,
                Launcher::Script(text) => {
                    fs::write(&path, text).and_then(|()| folders::set_mode(&path, 0o755))?
                }
            }
            self.launcher = wanted;
        }
        Ok(())
    }

    /// Which of the folders the program left changed.
    pub fn touched(&mut self) -> [bool; 4] {
        self.lent.each_mut().map(|lent| !lent.is_untouched())
    }

    pub fn reset(&mut self, touched: [bool; 4]) -> io::Result<()> {
        let mut changed = self.lent.iter_mut().zip(touched).filter(|(_, touched)| *touched);
        changed.try_for_each(|(lent, _)| lent.reset())
    }

    /// A readable path under the system's /tmp must still work by its own name, so the private
    /// /tmp gets a link to it. Links count as a change, and so are made again for every test.
    pub fn link_to(&mut self, readable: &[PathBuf]) -> io::Result<()> {
        for (system, name) in PRIVATE {
            let mut firsts: BTreeSet<PathBuf> = BTreeSet::new();
            for below in readable.iter().filter_map(|path| path.strip_prefix(system).ok()) {
                match below.iter().next() {
                    Some(first) => _ = firsts.insert(first.into()),
                    None => firsts.extend(
                        fs::read_dir(system)?.flatten().map(|entry| entry.file_name().into()),
                    ),
                }
            }
            for first in firsts {
                let target = layout::displaced(&Path::new(system).join(&first));
                symlink(target, place(&self.top, self.shm.as_ref(), name).join(first))?;
            }
        }
        Ok(())
    }
}

fn place(top: &TempDir, shm: Option<&TempDir>, name: &str) -> PathBuf {
    shm.filter(|_| name == "shm").map_or_else(|| top.path().join(name), |shm| shm.path().into())
}

/// Hard links, which are cheap and give every build the same real path.
fn mirror(built: &Path, seen: &Path) -> io::Result<()> {
    for entry in WalkDir::new(built).min_depth(1) {
        let entry = entry?;
        let copy = seen.join(entry.relative_path());
        if entry.file_type().is_dir() {
            fs::create_dir(copy)?;
        } else if entry.file_type().is_symlink() {
            symlink(fs::read_link(entry.path())?, copy)?;
        } else if entry.file_type().is_file() {
            fs::hard_link(entry.path(), &copy)
                .or_else(|_| fs::copy(entry.path(), &copy).map(drop))?;
        }
    }
    Ok(())
}
