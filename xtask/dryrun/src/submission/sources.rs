//! The files that go into a build, read and within limits.

use super::kinds;
use super::names::{is_code, is_work};
use crate::error::{self, AtPath, Error};
use crate::files::{self, MIB};
use crate::model::BuildFault;
use crate::text;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const MAX_SOURCE: u64 = 4 * MIB;
pub(super) const MAX_TOTAL: u64 = 32 * MIB;
const MOST_FILES: usize = 2000;

/// The contents of files, by their names.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Why a program could not be opened or built.
pub enum Obstacle {
    Fault(BuildFault),
    Trouble(Error),
}

pub type OrObstacle<T> = Result<T, Obstacle>;

/// Parts the student's fault from trouble that is not theirs.
pub fn settle<T>(result: OrObstacle<T>) -> error::Result<Result<T, BuildFault>> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Obstacle::Fault(fault)) => Ok(Err(fault)),
        Err(Obstacle::Trouble(error)) => Err(error),
    }
}

impl From<BuildFault> for Obstacle {
    fn from(fault: BuildFault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Error> for Obstacle {
    fn from(error: Error) -> Self {
        Self::Trouble(error)
    }
}

#[derive(Default, Clone, borsh::BorshSerialize)]
pub struct Sources {
    pub files: Files,
    /// Those of the files that are the suite's.
    pub staff: BTreeSet<String>,
    /// The file in which the program starts.
    pub start: String,
    /// What the compiler is given by name.
    pub units: Vec<String>,
    /// Further units for a second link, should the first fail.
    pub spares: Vec<String>,
    /// The `#!` line of a script, which chooses its interpreter.
    pub shebang: Option<String>,
    /// The names that files have in the program's working folder, each with its name in `files`.
    pub data: BTreeMap<String, String>,
    /// The names by which it knows the files that lie beside it, each with its name in `files`.
    pub resources: BTreeMap<String, String>,
    /// The names that its other files would have in the working folder. Unless the suite states `data`,
    /// each says whether its source has it in quotes.
    pub undeclared: BTreeMap<String, bool>,
    /// What may be needed, but could not be taken.
    pub left_out: Vec<BuildFault>,
    /// Spares and data that nothing in the program names.
    pub guessed: BTreeSet<String>,
    /// Where each file was read from.
    #[borsh(skip)]
    pub origins: BTreeMap<String, PathBuf>,
    bytes: u64,
}

pub struct Origin {
    pub path: PathBuf,
    pub is_staff: bool,
}

impl Sources {
    pub fn lone(name: &str, text: &[u8]) -> Self {
        let files = [(name.to_owned(), text.to_vec())].into();
        Self { files, start: name.into(), units: vec![name.into()], ..Self::default() }
    }

    pub fn add(&mut self, name: &str, contents: Vec<u8>, origin: Origin) -> OrObstacle<()> {
        if self.bytes + contents.len() as u64 > MAX_TOTAL {
            return Err(BuildFault::TooLarge { most: MAX_TOTAL }.into());
        }
        if self.is_full() {
            return Err(BuildFault::TooManyFiles { most: MOST_FILES }.into());
        }
        self.bytes += contents.len() as u64;
        self.files.insert(name.into(), contents);
        self.staff.extend(origin.is_staff.then(|| name.into()));
        self.origins.insert(name.into(), origin.path);
        Ok(())
    }

    /// Whether the student wrote it, as a part of the program or as data that the program names.
    pub fn is_own(&self, name: &str) -> bool {
        !self.staff.contains(name) && (is_work(name) || !self.guessed.contains(name))
    }

    pub fn is_full(&self) -> bool {
        self.files.len() >= MOST_FILES
    }
}

/// Sources, scripts and Makefiles lose the marks of their editor. Any other file may be binary.
pub fn read(name: &str, path: &Path) -> OrObstacle<Vec<u8>> {
    let is_text = is_code(name) || kinds::shebang(path).is_some();
    let read =
        if is_text { files::read_saved(path, MAX_SOURCE) } else { files::read(path, MAX_TOTAL) };
    match read {
        Err(error) if error::is_about_the_file(&error) => {
            Err(BuildFault::Unreadable { file: text::visible(name), why: error.to_string() }.into())
        }
        read => Ok(read.at(path)?),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_source_saved_on_windows_is_read_as_it_was_typed() {
        let windows = "\u{feff}#define N 1\r\nint n;\r\n";
        let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
        for saved in [windows.as_bytes(), &utf16] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, saved).unwrap();
            assert_eq!(super::read("p.c", file.path()).ok().unwrap(), b"#define N 1\nint n;\n");
        }
    }
}
