//! A suite's folder of goldens.

use super::provenance::{self, Recording};
use super::{format, snapshot};
use crate::error::{self, AtPath, Result};
use crate::files::{self, MIB};
use crate::model::{Damage, GoldenProblem, Transcript};
use crate::text;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// Room for the largest output that a suite may allow, with its escapes.
const MAX_GOLDEN: u64 = 2048 * MIB;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    /// The truth, from a reference program.
    Transcript,
    /// Our own output, once accepted.
    Snapshot,
    /// Our own output, waiting for review.
    Pending,
}

impl Kind {
    fn extension(self) -> &'static str {
        match self {
            Self::Transcript => "transcript",
            Self::Snapshot => "snap",
            Self::Pending => "snap.new",
        }
    }
}

/// A golden as it is stored.
pub struct Stored {
    pub input_hash: String,
    pub transcript: Transcript,
}

pub struct Goldens {
    folder: PathBuf,
    /// The folder from the root, as messages name it.
    label: PathBuf,
    /// Listed once, which spares three lookups for each test.
    present: HashSet<(u32, Kind)>,
    /// Whether a test with no golden is to get a transcript, not a snapshot.
    expects_transcripts: bool,
    written: OnceLock<Result<HashSet<PathBuf>>>,
}

impl Goldens {
    pub fn open(root: &Path, suite: &str, has_reference: bool) -> Result<Self> {
        let label = Path::new("golden").join(suite);
        let folder = root.join(&label);
        let mut present = HashSet::new();
        if folder.try_exists().at(&folder)? {
            for entry in std::fs::read_dir(&folder).at(&folder)? {
                present.extend(entry.at(&folder)?.file_name().to_str().and_then(parse_name));
            }
        }
        let expects_transcripts = has_reference || folder.join(provenance::FILE).exists();
        Ok(Self { folder, label, present, expects_transcripts, written: OnceLock::new() })
    }

    fn path(&self, id: u32, kind: Kind) -> PathBuf {
        self.folder.join(file_name(id, kind))
    }

    /// The file from the root.
    pub fn label(&self, id: u32, kind: Kind) -> String {
        self.label.join(file_name(id, kind)).display().to_string()
    }

    /// As of when the folder was opened.
    pub fn has(&self, id: u32, kind: Kind) -> bool {
        self.present.contains(&(id, kind))
    }

    /// The files for which `is_wanted` says no.
    pub fn orphans(&self, is_wanted: impl Fn(u32) -> bool) -> Vec<(u32, Kind)> {
        let mut orphans: Vec<_> =
            self.present.iter().copied().filter(|(id, _)| !is_wanted(*id)).collect();
        orphans.sort();
        orphans
    }

    pub fn expected(
        &self,
        id: u32,
        input_hash: &str,
    ) -> Result<std::result::Result<Transcript, GoldenProblem>> {
        let kind = match (self.has(id, Kind::Transcript), self.has(id, Kind::Snapshot)) {
            (true, false) => Kind::Transcript,
            (false, true) => Kind::Snapshot,
            (false, false) if self.is_reviewable(id) => {
                return Ok(Err(GoldenProblem::NoSnapshotYet));
            }
            (false, false) => {
                return Ok(Err(GoldenProblem::Missing { file: self.label(id, Kind::Transcript) }));
            }
            (true, true) => {
                let file = self.label(id, Kind::Snapshot);
                return Ok(Err(GoldenProblem::SnapshotBesideTranscript { file }));
            }
        };
        Ok(match self.read(id, kind)? {
            Ok(stored) if stored.input_hash == input_hash => Ok(stored.transcript),
            Ok(_) => Err(GoldenProblem::OtherInput { file: self.label(id, kind) }),
            Err(damage) => Err(GoldenProblem::Damaged { file: self.label(id, kind), damage }),
        })
    }

    /// Whether our own output may become this test's golden. Never in place of a transcript, nor
    /// where one is expected.
    pub fn is_reviewable(&self, id: u32) -> bool {
        !self.has(id, Kind::Transcript)
            && (self.has(id, Kind::Snapshot) || !self.expects_transcripts)
    }

    pub fn read(&self, id: u32, kind: Kind) -> Result<std::result::Result<Stored, Damage>> {
        let path = self.path(id, kind);
        let unreadable = |problem: String| Ok(Err(Damage { line: 1, problem }));
        let bytes = match files::read(&path, MAX_GOLDEN) {
            Err(error) if error::is_about_the_file(&error) => return unreadable(error.to_string()),
            read => read.at(&path)?,
        };
        let Ok(saved) = String::from_utf8(text::as_typed(&bytes).at(&path)?) else {
            return unreadable("it is not UTF-8".into());
        };
        let decoded = if kind == Kind::Transcript {
            format::decode(&saved)
        } else {
            let body = match snapshot::body(&path, &saved, saved.len() == bytes.len())? {
                Ok(body) => body,
                Err(problem) => return unreadable(problem.into()),
            };
            let header = saved.trim_end().lines().count().saturating_sub(body.lines().count());
            format::decode(&body).map_err(|damage| Damage { line: damage.line + header, ..damage })
        };
        Ok(decoded.map(|(input_hash, transcript)| Stored { input_hash, transcript }))
    }

    /// The text of what a golden holds, whatever its input was; empty if there is none to read.
    pub fn body(&self, id: u32, kind: Kind) -> Result<String> {
        Ok(self.read(id, kind)?.map(|stored| format::body(&stored.transcript)).unwrap_or_default())
    }

    pub fn note_recording(&self, recording: &Recording) -> Result<()> {
        provenance::note(&self.folder, self.present.iter().map(|(id, _)| *id), recording)
    }

    /// Whether any transcript holds this one of `outputs`. The first release passed over folders,
    /// so only then does a transcript without it say that it must not be written.
    pub fn know_of(&self, output: &str) -> Result<bool> {
        let names = self.written.get_or_init(|| {
            let mut names = HashSet::new();
            for &(id, kind) in self.present.iter().filter(|(_, kind)| *kind == Kind::Transcript) {
                let files =
                    self.read(id, kind)?.into_iter().flat_map(|stored| stored.transcript.files);
                names.extend(files.map(|(name, _)| PathBuf::from(name)));
            }
            Ok(names)
        });
        Ok(names.as_ref().map_err(Clone::clone)?.contains(Path::new(output)))
    }

    pub fn accept_pending(&self, id: u32) -> Result<()> {
        let accepted = self.path(id, Kind::Snapshot);
        std::fs::rename(self.path(id, Kind::Pending), &accepted).at(&accepted)
    }

    pub fn write_transcript(&self, id: u32, encoded: &str) -> Result<()> {
        files::write(&self.path(id, Kind::Transcript), encoded)?;
        self.remove(id, Kind::Snapshot)?;
        self.remove(id, Kind::Pending)
    }

    pub fn write_pending(&self, id: u32, fixture: &str, name: &str, encoded: &str) -> Result<()> {
        files::write(&self.path(id, Kind::Pending), snapshot::with_header(fixture, name, encoded))
    }

    pub fn remove(&self, id: u32, kind: Kind) -> Result<()> {
        if self.has(id, kind) { files::remove_if_present(&self.path(id, kind)) } else { Ok(()) }
    }
}

fn file_name(id: u32, kind: Kind) -> String {
    format!("{id:03}.{}", kind.extension())
}

fn parse_name(name: &str) -> Option<(u32, Kind)> {
    let (stem, extension) = name.split_once('.')?;
    let kinds = [Kind::Transcript, Kind::Snapshot, Kind::Pending];
    let kind = kinds.into_iter().find(|kind| kind.extension() == extension)?;
    stem.parse().ok().filter(|id| format!("{id:03}") == stem).map(|id| (id, kind))
}
