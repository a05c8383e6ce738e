//! Unpacks a student's zip or tar into a folder. An archive is never trusted.

use super::budget::{Budget, Choice, Member};
use super::names::is_work;
use super::sources::{Obstacle, OrObstacle};
use super::tree;
use crate::error::{self, AtPath};
use crate::files::{self, MIB};
use crate::model::{ArchiveProblem, BuildFault};
use crate::text;
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};
use zip::result::ZipResult;

/// In a tar, even what is passed over has to be read.
const MOST_READ: u64 = 1024 * MIB;
const MOST_MEMBERS: usize = 200_000;

type Decoder = fn(BufReader<File>) -> Box<dyn Read>;

const AROUND_A_TAR: [(&[u8], Decoder); 3] = [
    (b"\x1f\x8b", |file| Box::new(flate2::bufread::MultiGzDecoder::new(file))),
    (b"BZh", |file| Box::new(bzip2::bufread::MultiBzDecoder::new(file))),
    (b"\xfd7zXZ", |file| Box::new(lzma_rust2::XzReader::new(file, true))),
];
const NOT_OPENED: [(&[u8], &str); 3] =
    [(b"7z\xbc\xaf", "7-Zip"), (b"Rar!", "RAR"), (b"\x28\xb5\x2f\xfd", "Zstandard")];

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

enum Contents<'a> {
    File { bytes: &'a mut dyn Read, size: u64, mode: u32 },
    Link(PathBuf),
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
    pub fn start(&mut self, archive: String, top: PathBuf) -> OrObstacle<()> {
        fs::create_dir_all(&top).at(&top)?;
        (self.archive, self.top) = (archive, top);
        (self.links, self.left_out) = Default::default();
        Ok(())
    }

    /// The kind of an archive is told by its first bytes, since one is often renamed as another.
    pub(super) fn unpack(&mut self, path: &Path) -> OrObstacle<()> {
        if !path.is_file() {
            return Err(self.damaged("it is not a regular file"));
        }
        let open = || File::open(path).map(BufReader::new).at(path);
        let mut start = Vec::new();
        open()?.take(262).read_to_end(&mut start).at(path)?;
        if let Some((_, format)) = NOT_OPENED.iter().find(|(magic, _)| start.starts_with(magic)) {
            return Err(self.fault(ArchiveProblem::Unsupported { format: (*format).into() }));
        }
        let decoder: Decoder = match AROUND_A_TAR.iter().find(|(magic, _)| start.starts_with(magic))
        {
            Some((_, decoder)) => *decoder,
            None if start.get(257..) == Some(b"ustar") => |file| Box::new(file),
            None => return self.unpack_zip(open()?),
        };
        let tar = || open().map(|file| tar::Archive::new(decoder(file).take(2 * MOST_READ)));
        let members = self.list_tar(tar()?)?;
        self.unpack_tar(tar()?, &members)
    }

    fn unpack_zip(&mut self, file: BufReader<File>) -> OrObstacle<()> {
        let mut zip = Zip::new(file).map_err(|_| self.damaged("it is cut short, or no archive"))?;
        if zip.len() > MOST_MEMBERS {
            return Err(self.fault(ArchiveProblem::TooManyFiles { most: MOST_MEMBERS }));
        }
        let indices = Vec::from_iter(0..zip.len());
        let members: Result<Vec<Member>, _> =
            indices.iter().map(|&at| zip_member(&mut zip, at)).collect();
        let members = members.map_err(|error| self.damaged(error))?;
        self.take_from(&mut zip, &indices, &members)
    }

    fn list_tar(&self, mut tar: tar::Archive<impl Read>) -> OrObstacle<Vec<Member>> {
        let (mut members, mut bytes) = (Vec::new(), 0_u64);
        for entry in tar.entries().map_err(|error| self.damaged(error))? {
            let entry = entry.map_err(|error| self.damaged(error))?;
            bytes = bytes.saturating_add(entry.size());
            if bytes > MOST_READ {
                return Err(self.fault(ArchiveProblem::TooLarge { most: MOST_READ }));
            }
            if members.len() == MOST_MEMBERS {
                return Err(self.fault(ArchiveProblem::TooManyFiles { most: MOST_MEMBERS }));
            }
            let name = text::decode(&entry.path_bytes()).replace('\\', "/");
            members.push(Member { name, size: entry.size() });
        }
        // Only the stream's end has its checksum. Some archivers pad it, which is harmless.
        match io::copy(&mut tar.into_inner(), &mut io::sink()) {
            Err(error) if error.to_string().contains("checksum") => Err(self.damaged(error)),
            _ => Ok(members),
        }
    }

    fn unpack_tar(
        &mut self,
        mut tar: tar::Archive<impl Read>,
        members: &[Member],
    ) -> OrObstacle<()> {
        let choices = self.choose(members)?;
        for (entry, choice) in tar.entries().map_err(|error| self.damaged(error))?.zip(choices) {
            let mut entry = entry.map_err(|error| self.damaged(error))?;
            let (size, mode) = (entry.size(), entry.header().mode().unwrap_or(0));
            let target = entry.link_name().ok().flatten().map(PathBuf::from).unwrap_or_default();
            let contents = match entry.header().entry_type() {
                kind if kind.is_dir() => Contents::Folder,
                kind if kind.is_symlink() => Contents::Link(target),
                kind if kind.is_hard_link() => Contents::Link(self.top.join(target)),
                kind if kind.is_file() => Contents::File { bytes: &mut entry, size, mode },
                _ => continue,
            };
            self.follow(choice, |unpacker, name| unpacker.put(name, contents))?;
        }
        self.finish();
        Ok(())
    }

    /// Unpacks the zip's entries at these positions, under the members' names.
    pub fn take_from(
        &mut self,
        zip: &mut Zip,
        indices: &[usize],
        members: &[Member],
    ) -> OrObstacle<()> {
        for (&index, choice) in indices.iter().zip(self.choose(members)?) {
            self.follow(choice, |unpacker, name| unpacker.take_entry(zip, index, name))?;
        }
        self.finish();
        Ok(())
    }

    fn choose(&mut self, members: &[Member]) -> OrObstacle<Vec<Choice>> {
        self.budget.choose(members).map_err(|problem| self.fault(problem))
    }

    /// Only a source that cannot be taken spoils the archive.
    fn follow(
        &mut self,
        choice: Choice,
        take: impl FnOnce(&mut Self, &str) -> OrObstacle<()>,
    ) -> OrObstacle<()> {
        let (name, why) = match choice {
            Choice::PassOver => return Ok(()),
            Choice::Placeholder(name) => {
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

    fn put(&mut self, name: &str, contents: Contents<'_>) -> OrObstacle<()> {
        let path = self.top.join(name);
        self.made(fs::create_dir_all(path.with_file_name("")))?;
        match contents {
            Contents::File { bytes, size, mode } => self.write(&path, bytes, size, mode)?,
            Contents::Link(target) => self.links.push((target, path)),
            Contents::Folder => self.made(fs::create_dir_all(&path))?,
        }
        Ok(())
    }

    fn finish(&mut self) {
        self.left_out.drain(..).for_each(|(path, why)| tree::mark_as_left_out(&path, &why));
        for (target, path) in self.links.drain(..) {
            // It fails where a file or a folder has the same name, and that then stands.
            let _ = std::os::unix::fs::symlink(target, path);
        }
    }

    fn damaged(&self, why: impl ToString) -> Obstacle {
        self.fault(ArchiveProblem::Damaged { why: why.to_string() })
    }

    fn fault(&self, problem: ArchiveProblem) -> Obstacle {
        BuildFault::BadArchive { file: self.archive.clone(), problem }.into()
    }

    fn take_entry(&mut self, zip: &mut Zip, index: usize, name: &str) -> OrObstacle<()> {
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
    fn write(&self, path: &Path, entry: impl Read, size: u64, mode: u32) -> OrObstacle<()> {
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

    fn made<T>(&self, result: io::Result<T>) -> OrObstacle<T> {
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
