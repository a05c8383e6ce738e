//! Unpacking what students pack: .zip, .tar.gz and .tar. An archive is never trusted.

use super::names::{self, is_litter};
use super::sources::{Gathered, Obstacle};
use super::tree::Tree;
use crate::error::{self, AtPath};
use crate::files::{self, MIB};
use crate::model::{ArchiveProblem, BuildFault};
use crate::text;
use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read, Seek};
use std::path::{Path, PathBuf};

/// These hold for all of one submission's archives together.
const MOST_BYTES: u64 = 256 * MIB;
const MOST_ENTRIES: usize = 20_000;
const DEEPEST: usize = 3;

pub type Zip = zip::ZipArchive<BufReader<File>>;

pub fn is_archive(name: &str) -> bool {
    let name = names::original(names::file_name(name)).to_lowercase();
    [".zip", ".tar.gz", ".tgz", ".tar"].iter().any(|ending| name.ends_with(ending))
}

/// An entry's name with `/` between its parts. Archivers seldom say how they encoded it.
pub fn entry_name(raw: &[u8]) -> String {
    text::decode(raw).replace('\\', "/")
}

/// The tree with each archive replaced by a folder of its name, whose files lie in `folder`.
pub fn open_all(mut tree: Tree, folder: &Path) -> Gathered<Tree> {
    let (mut unpacker, mut count) = (Unpacker::default(), 0);
    for depth in 0.. {
        let packed = tree.names().filter(|name| is_archive(name));
        let packed =
            Vec::from_iter(packed.filter_map(|name| Some((name.into(), tree.path(name)?))));
        if packed.is_empty() {
            break;
        }
        for (name, path) in packed {
            count += 1;
            unpacker.start(name, folder.join(count.to_string()))?;
            if depth == DEEPEST {
                return Err(unpacker.fault(ArchiveProblem::TooDeep { most: DEEPEST }));
            }
            unpacker.unpack(&path)?;
            tree.graft(&unpacker.archive, Tree::of(&[unpacker.top.clone()], &[])??);
        }
    }
    Ok(tree)
}

#[derive(Default)]
pub struct Unpacker {
    /// What messages call the archive at hand, and where its files go.
    archive: String,
    top: PathBuf,
    bytes: u64,
    entries: usize,
    /// They are made last, so that no file is written through one.
    links: Vec<(PathBuf, PathBuf)>,
}

impl Unpacker {
    pub fn start(&mut self, archive: String, top: PathBuf) -> Gathered<()> {
        fs::create_dir_all(&top).at(&top)?;
        (self.archive, self.top) = (archive, top);
        Ok(())
    }

    /// Writes one entry of a zip as `name`.
    pub fn take_from(&mut self, zip: &mut Zip, index: usize, name: &str) -> Gathered<()> {
        let Some(path) = self.place(name)? else { return Ok(()) };
        let mut entry = zip.by_index(index).map_err(|error| self.damaged(error))?;
        if name.ends_with('/') {
            return self.made(fs::create_dir_all(&path));
        }
        if entry.is_symlink() {
            let mut target = String::new();
            entry.take(4096).read_to_string(&mut target).map_err(|error| self.damaged(error))?;
            self.links.push((target.into(), path));
            return Ok(());
        }
        let (size, mode) = (entry.size(), entry.unix_mode().unwrap_or(0));
        self.write(&path, &mut entry, size, mode)
    }

    pub fn finish(&mut self) {
        for (target, path) in self.links.drain(..) {
            // It fails where a file or a folder has the same name, and that then stands.
            let _ = std::os::unix::fs::symlink(target, path);
        }
    }

    /// By its first bytes, since students rename one kind as another.
    fn unpack(&mut self, path: &Path) -> Gathered<()> {
        if !path.is_file() {
            return Err(self.damaged("it is not a regular file"));
        }
        if path.metadata().at(path)?.len() > MOST_BYTES {
            return Err(self.fault(ArchiveProblem::TooLarge { most: MOST_BYTES }));
        }
        let (mut file, mut start) = (BufReader::new(File::open(path).at(path)?), Vec::new());
        file.by_ref().take(262).read_to_end(&mut start).and_then(|_| file.rewind()).at(path)?;
        if start.starts_with(b"\x1f\x8b") {
            self.unpack_tar(flate2::bufread::MultiGzDecoder::new(file))?;
        } else if start.get(257..) == Some(b"ustar") {
            self.unpack_tar(file)?;
        } else {
            let mut zip =
                Zip::new(file).map_err(|_| self.damaged("it is cut short, or no archive"))?;
            for index in 0..zip.len() {
                let entry = zip.by_index_raw(index).map_err(|error| self.damaged(error))?;
                if entry.encrypted() {
                    return Err(self.damaged("it has a password"));
                }
                let name = entry_name(entry.name_raw());
                drop(entry);
                self.take_from(&mut zip, index, &name)?;
            }
        }
        self.finish();
        Ok(())
    }

    fn unpack_tar(&mut self, stream: impl Read) -> Gathered<()> {
        // Even what is passed over has to be read.
        let mut tar = tar::Archive::new(stream.take(MOST_BYTES + 2048 * MOST_ENTRIES as u64));
        for entry in tar.entries().map_err(|error| self.damaged(error))? {
            let mut entry = entry.map_err(|error| self.damaged(error))?;
            let (kind, size) = (entry.header().entry_type(), entry.size());
            let Some(path) = self.place(&entry_name(&entry.path_bytes()))? else {
                self.count(size)?;
                continue;
            };
            let target = entry.link_name().ok().flatten().map(PathBuf::from).unwrap_or_default();
            if kind.is_dir() {
                self.made(fs::create_dir_all(&path))?;
            } else if kind.is_symlink() {
                self.links.push((target, path));
            } else if kind.is_hard_link() {
                self.links.push((self.top.join(target), path));
            } else if kind.is_file() {
                let mode = entry.header().mode().unwrap_or(0);
                self.write(&path, &mut entry, size, mode)?;
            }
        }
        // Only the stream's end has its checksum. Some archivers pad it, which is harmless.
        match io::copy(&mut tar.into_inner(), &mut io::sink()) {
            Err(error) if error.to_string().contains("checksum") => Err(self.damaged(error)),
            _ => Ok(()),
        }
    }

    /// Where an entry goes, with its folder made; `None` for what is of no use.
    fn place(&mut self, name: &str) -> Gathered<Option<PathBuf>> {
        let inside = names::join("", name)
            .ok_or_else(|| self.fault(ArchiveProblem::LeadsOutside { entry: name.into() }))?;
        if inside.is_empty() || inside.split('/').any(is_litter) {
            return Ok(None);
        }
        // A name brings all the folders above it, so a deep one counts for more.
        self.entries += 1 + inside.matches('/').count() / 8;
        if self.entries > MOST_ENTRIES {
            return Err(self.fault(ArchiveProblem::TooManyFiles { most: MOST_ENTRIES }));
        }
        let path = self.top.join(inside);
        self.made(fs::create_dir_all(path.with_file_name("")))?;
        Ok(Some(path))
    }

    fn count(&mut self, bytes: u64) -> Gathered<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > MOST_BYTES {
            return Err(self.fault(ArchiveProblem::TooLarge { most: MOST_BYTES }));
        }
        Ok(())
    }

    /// A failed read is the archive's fault and a failed write may be the machine's, so the two
    /// are kept apart.
    fn write(&mut self, path: &Path, entry: impl Read, size: u64, mode: u32) -> Gathered<()> {
        self.count(size)?;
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

    fn damaged(&self, why: impl ToString) -> Obstacle {
        self.fault(ArchiveProblem::Damaged { why: why.to_string() })
    }

    fn fault(&self, problem: ArchiveProblem) -> Obstacle {
        BuildFault::BadArchive { file: self.archive.clone(), problem }.into()
    }
}
