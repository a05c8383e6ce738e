//! Writes the chosen members of an archive to a folder. An archive is never trusted.

use super::budget::{Budget, Choice, Member};
use super::sources::{Gathered, Obstacle, is_work};
use super::tree;
use crate::error::{self, AtPath};
use crate::files::{self, MIB};
use crate::model::{ArchiveProblem, BuildFault};
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};
use zip::result::ZipResult;

pub type Zip = zip::ZipArchive<BufReader<File>>;

/// One serves all the archives of a submission, which share its limits.
#[derive(Default)]
pub struct Unpacker {
    /// What messages call the archive at hand, and where its files go.
    archive: String,
    top: PathBuf,
    budget: Budget,
    /// They are made last, so that no file is written through one.
    links: Vec<(PathBuf, PathBuf)>,
    left_out: Vec<(PathBuf, String)>,
}

pub(super) enum Contents<'a> {
    File {
        bytes: &'a mut dyn Read,
        size: u64,
        mode: u32,
    },
    Link(PathBuf),
    /// To the member of this name.
    HardLink(PathBuf),
    Folder,
}

pub fn zip_member(zip: &mut Zip, index: usize) -> ZipResult<Member> {
    let entry = zip.by_index_raw(index)?;
    // Many archivers write UTF-8 without saying so. Anything else is in the format's own code page.
    let name = match std::str::from_utf8(entry.name_raw()) {
        Ok(name) => name.replace('\\', "/"),
        Err(_) => entry.name()?.replace('\\', "/"),
    };
    Ok(Member { name, size: entry.size() })
}

impl Unpacker {
    pub fn start(&mut self, archive: String, top: PathBuf) -> Gathered<()> {
        fs::create_dir_all(&top).at(&top)?;
        (self.archive, self.top) = (archive, top);
        (self.links, self.left_out) = Default::default();
        Ok(())
    }

    /// Unpacks the zip's entries at these positions, under the members' names.
    pub fn take_from(
        &mut self,
        zip: &mut Zip,
        indices: &[usize],
        members: &[Member],
    ) -> Gathered<()> {
        for (&index, choice) in indices.iter().zip(self.choose(members)?) {
            self.follow(choice, |unpacker, name| unpacker.take_entry(zip, index, name))?;
        }
        self.finish();
        Ok(())
    }

    pub(super) fn choose(&mut self, members: &[Member]) -> Gathered<Vec<Choice>> {
        self.budget.choose(members).map_err(|problem| self.fault(problem))
    }

    /// Only a source that cannot be taken spoils the archive.
    pub(super) fn follow(
        &mut self,
        choice: Choice,
        take: impl FnOnce(&mut Self, &str) -> Gathered<()>,
    ) -> Gathered<()> {
        let (name, why) = match choice {
            Choice::PassOver => return Ok(()),
            Choice::Trace(name) => {
                let _ = fs::create_dir_all(self.top.join(name));
                return Ok(());
            }
            Choice::LeaveOut { name, why } => (name, why),
            Choice::Take(name) => match take(self, &name) {
                Err(Obstacle::Fault(BuildFault::BadArchive {
                    problem: ArchiveProblem::Damaged { why },
                    ..
                })) if !is_work(&name) => (name, why),
                taken => return taken,
            },
        };
        let path = self.top.join(name.trim_end_matches('/'));
        let _ = fs::create_dir_all(path.with_file_name(""));
        self.left_out.push((path, why));
        Ok(())
    }

    pub(super) fn put(&mut self, name: &str, contents: Contents<'_>) -> Gathered<()> {
        let path = self.top.join(name);
        self.made(fs::create_dir_all(path.with_file_name("")))?;
        match contents {
            Contents::File { bytes, size, mode } => self.write(&path, bytes, size, mode)?,
            Contents::Link(target) => self.links.push((target, path)),
            Contents::HardLink(member) => self.links.push((self.top.join(member), path)),
            Contents::Folder => self.made(fs::create_dir_all(&path))?,
        }
        Ok(())
    }

    pub(super) fn finish(&mut self) {
        self.left_out.drain(..).for_each(|(path, why)| tree::mark_as_left_out(&path, &why));
        for (target, path) in self.links.drain(..) {
            // It fails where a file or a folder has the same name, and that then stands.
            let _ = std::os::unix::fs::symlink(target, path);
        }
    }

    pub(super) fn damaged(&self, why: impl ToString) -> Obstacle {
        self.fault(ArchiveProblem::Damaged { why: why.to_string() })
    }

    pub(super) fn fault(&self, problem: ArchiveProblem) -> Obstacle {
        BuildFault::BadArchive { file: self.archive.clone(), problem }.into()
    }

    fn take_entry(&mut self, zip: &mut Zip, index: usize, name: &str) -> Gathered<()> {
        if name.ends_with('/') {
            return self.put(name, Contents::Folder);
        }
        if zip.by_index_raw(index).is_ok_and(|entry| entry.encrypted()) {
            return Err(self.damaged("it has a password"));
        }
        let mut entry = zip.by_index(index).map_err(|error| self.damaged(error))?;
        if entry.is_symlink() {
            let mut target = String::new();
            entry.take(4096).read_to_string(&mut target).map_err(|error| self.damaged(error))?;
            return self.put(name, Contents::Link(target.into()));
        }
        let (size, mode) = (entry.size(), entry.unix_mode().unwrap_or(0));
        self.put(name, Contents::File { bytes: &mut entry, size, mode })
    }

    /// A failed read is the archive's fault and a failed write may be the machine's, so the two
    /// are kept apart.
    fn write(&self, path: &Path, entry: impl Read, size: u64, mode: u32) -> Gathered<()> {
        let (mut file, mut entry) = (self.made(File::create(path))?, entry.take(size + 1));
        let (mut chunk, mut written) = (Vec::new(), 0);
        loop {
            chunk.clear();
            let read = entry.by_ref().take(MIB).read_to_end(&mut chunk);
            if read.map_err(|error| self.damaged(error))? == 0 {
                break;
            }
            self.made(io::Write::write_all(&mut file, &chunk))?;
            written += chunk.len() as u64;
        }
        if written != size {
            return Err(self.damaged("a file in it is not of the size that it claims"));
        }
        if mode & 0o100 != 0 {
            files::make_executable(path)?;
        }
        Ok(())
    }

    fn made<T>(&self, result: io::Result<T>) -> Gathered<T> {
        match result {
            Err(error)
                if error::is_about_the_file(&error) || error.kind() == ErrorKind::AlreadyExists =>
            {
                Err(self.damaged(format!("a name in it cannot be a file's: {error}")))
            }
            result => Ok(result.at(&self.top)?),
        }
    }
}
