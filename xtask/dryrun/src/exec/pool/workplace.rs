//! The runner's side of a supervisor's folders: made ready before a program, and cleared after it.

use super::reused_folder::ReusedFolder;
use crate::error::{AtPath, Result};
use crate::exec::layout::{self, PRIVATE, WRITABLE};
use crate::exec::shell::Launcher;
use crate::exec::{capacity, folders, signs, spawning};
use crate::files;
use crate::model::{CaseKind, Command, Ending, Entry, Finished, IN_HOME, Invocation, Limit};
use std::collections::BTreeSet;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};
use tempfile::TempDir;
use walkdir::WalkDir;

/// With less than this left when a program ends, some write of its own may have been refused.
const LEAST_SPACE: u64 = 64 << 10;

pub struct Workplace {
    top: TempDir,
    /// A folder in memory that takes the place of its `shm`, and is removed with this.
    _shm: Option<TempDir>,
    /// In the order of [`WRITABLE`].
    writable: [ReusedFolder; 4],
    /// The build that programs now see.
    built: Option<PathBuf>,
    /// What is on PATH, and by which name.
    launcher: Option<(String, Launcher)>,
    /// Whether the runner may have just written something that the next job could start.
    has_new_files: bool,
}

impl Workplace {
    pub fn new(top: TempDir, shm: Option<TempDir>) -> io::Result<Self> {
        for name in WRITABLE.iter().chain(&["program", "bin"]) {
            fs::create_dir(top.path().join(name))?;
        }
        folders::set_mode(top.path(), 0o755)?;
        let writable = WRITABLE.map(|name| match &shm {
            Some(shm) if name == "shm" => ReusedFolder::new(shm.path().into()),
            _ => ReusedFolder::new(top.path().join(name)),
        });
        Ok(Self { top, _shm: shm, writable, built: None, launcher: None, has_new_files: true })
    }

    pub fn top(&self) -> &Path {
        self.top.path()
    }

    /// The one of [`WRITABLE`] that has this name.
    fn folder(&self, name: &str) -> &ReusedFolder {
        &self.writable[WRITABLE.iter().position(|one| *one == name).expect("a writable folder")]
    }

    pub fn work(&self) -> &Path {
        &self.folder("work").path
    }

    /// The folder in which a test's file lies, and its name there.
    fn folder_of<'n>(&self, name: &'n str) -> (&Path, &'n str) {
        match name.strip_prefix(IN_HOME) {
            Some(inside) => (&self.folder("home").path, inside),
            None => (self.work(), name),
        }
    }

    /// Returns the room that they take, which is not the program's to answer for.
    pub fn place_files(&mut self, invocation: &Invocation) -> Result<u64> {
        self.has_new_files |= !invocation.files.is_empty() || !invocation.program_files.is_empty();
        let (own, mut room) = (program_files(invocation), 0);
        let own = own.iter().map(|(name, contents)| (name, *contents));
        for (name, contents) in own.chain(&invocation.files) {
            let (folder, inside) = self.folder_of(name);
            folders::place(folder, inside, contents, invocation.executables.contains(name))?;
            room += contents.len() as u64 + folders::ENTRY_BYTES;
        }
        Ok(room)
    }

    /// Says whether the program left any of its folders changed.
    pub fn inspect(&mut self) -> bool {
        self.writable.iter_mut().for_each(ReusedFolder::inspect);
        self.writable.iter().any(ReusedFolder::is_touched)
    }

    /// Adds to the run what the inspected folders hold: signs, its `outputs`, or more than the `limit`.
    pub fn collect(&self, outputs: &[String], limit: u64, run: &mut Finished) -> Result<()> {
        if self.folder("shm").is_touched() {
            signs::read(&self.folder("shm").path, run)?;
        }
        let touched = self.writable.iter().filter(|folder| folder.is_touched());
        let touched = Vec::from_iter(touched.map(|folder| &folder.path));
        let ending = &mut run.transcript.ending;
        if !matches!(ending, Ending::Stopped(_)) && folders::hold_more_than(&touched, limit) {
            *ending = Ending::Stopped(Limit::FileSize);
        }
        if *ending == Ending::Stopped(Limit::FileSize) {
            return Ok(());
        }
        capacity::lacks_space(self.work(), LEAST_SPACE).map_or(Ok(()), Err)?;
        for output in outputs {
            let (folder, inside) = self.folder_of(output);
            let start = &output[..output.len() - inside.len()];
            for (name, contents) in folders::collect(folder, inside, limit)? {
                run.transcript.files.push((format!("{start}{name}"), contents));
            }
        }
        Ok(())
    }

    /// Puts back the folders that were found touched, or that are new.
    pub fn reset(&mut self) -> io::Result<()> {
        let mut touched = self.writable.iter_mut().filter(|folder| folder.is_touched());
        touched.try_for_each(ReusedFolder::reset)
    }

    /// Empties a folder that programs may only read, and gives its path.
    fn emptied(&self, name: &str) -> io::Result<PathBuf> {
        let folder = self.top().join(name);
        folders::empty(&folder)?;
        folders::set_mode(&folder, 0o755)?;
        Ok(folder)
    }

    pub fn shows_build(&self, command: &Command) -> bool {
        self.built == command.built
    }

    /// Puts what the command's build made where programs see it.
    pub fn show_build(&mut self, command: &Command) -> io::Result<()> {
        if !self.shows_build(command) {
            (self.built, self.has_new_files) = (None, true);
            let seen = self.emptied("program")?;
            if let Some(built) = &command.built {
                mirror(built, &seen)?;
            }
            self.built = command.built.clone();
        }
        Ok(())
    }

    pub fn show_launcher(&mut self, name: &str, launcher: Launcher) -> io::Result<()> {
        let wanted = Some((name.to_owned(), launcher.clone()));
        if self.launcher != wanted {
            let path = self.emptied("bin")?.join(name);
            match launcher {
                Launcher::Link(target) => symlink(target.path(), path)?,
                Launcher::Script(text) => {
                    fs::write(&path, text).and_then(|()| folders::set_mode(&path, 0o755))?
                }
            }
            (self.launcher, self.has_new_files) = (wanted, true);
        }
        Ok(())
    }

    /// Makes the launcher `./NAME` too, unless a file has that name, and shows the shell's library.
    pub fn equip_shell(&self, name: &str, library: Option<&Path>) -> io::Result<()> {
        let (link, seen) = (self.work().join(name), self.top().join(layout::CRASH_WATCH));
        if link.symlink_metadata().is_err() {
            symlink(Path::new("../bin").join(name), link)?;
        }
        match library {
            Some(library) if !seen.exists() => fs::hard_link(library, seen),
            _ => Ok(()),
        }
    }

    /// Shows its program's sources, in place of those that an earlier test was shown.
    pub fn show_sources(&self, invocation: &Invocation) -> Result<()> {
        let folder = self.top().join(layout::SOURCES);
        fs::create_dir_all(&folder).and_then(|()| self.emptied(layout::SOURCES)).at(&folder)?;
        let mut sources = invocation.sources.iter();
        sources.try_for_each(|(name, text)| folders::place(&folder, name, text, false))
    }

    /// Waits until the files that were put in place can be started.
    pub fn settle(&mut self) {
        if std::mem::take(&mut self.has_new_files) {
            spawning::wait_for_children();
        }
    }

    /// A readable path under the system's /tmp must still work by its own name, so the private
    /// /tmp gets a link to it. Links count as a change, and so are made again for every test.
    pub fn link_to(&self, readable: &[PathBuf]) -> io::Result<()> {
        for (system, name) in PRIVATE {
            let mut firsts = BTreeSet::new();
            for below in readable.iter().filter_map(|path| path.strip_prefix(system).ok()) {
                if let Some(first) = below.iter().next() {
                    firsts.insert(first.to_owned());
                } else {
                    firsts.extend(fs::read_dir(system)?.flatten().map(|entry| entry.file_name()));
                }
            }
            for first in firsts {
                let target = layout::displaced(&Path::new(system).join(&first));
                let link = self.folder(name).path.join(first);
                match fs::read_link(&link) {
                    Err(_) => symlink(target, link)?,
                    Ok(other) if other == target => {}
                    Ok(_) => {
                        let name = files::name(&link);
                        return Err(io::Error::other(format!(
                            "the program needs both /tmp/{name} and /var/tmp/{name}, which are one name in a test; rename one of them"
                        )));
                    }
                }
            }
        }
        Ok(())
    }
}

/// Those of the program's own files that stand in the way of none of the test's, and that could not
/// pass for its output.
fn program_files(invocation: &Invocation) -> Vec<(String, &Vec<u8>)> {
    let folder = match &invocation.kind {
        CaseKind::Script(script) => script.own_folder().map(|folder| folder + "/"),
        CaseKind::Program(_) => None,
    };
    let is_free = |(name, _): &(String, _)| {
        let own = Path::new(name);
        let clashes = |theirs: &String| {
            Path::new(theirs).starts_with(own)
                || (own.starts_with(theirs) && !theirs.ends_with('/'))
        };
        // In a shell line, `./NAME` must start what was built, and never a stale executable.
        let is_program =
            matches!(&invocation.entry, Entry::Shell { program, .. } if clashes(program));
        !is_program
            && !invocation.files.keys().any(clashes)
            && !invocation.outputs.iter().any(|output| own.starts_with(output) || clashes(output))
    };
    let placed =
        |(name, contents)| (format!("{}{name}", folder.as_deref().unwrap_or("")), contents);
    invocation.program_files.iter().map(placed).filter(is_free).collect()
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
