//! A suite's folder of goldens.

use super::names::{self, CORPUS, Kind, file_name};
use super::provenance::{self, Recording};
use super::{format, snapshot};
use crate::error::{self, AtPath, Result};
use crate::files::{self, MIB};
use crate::guard::{self, Holds};
use crate::model::{Damage, GoldenProblem, Identity, Key, Transcript};
use crate::text;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// Starts a pending snapshot that has no transcript, so that no tool can accept it by mistake.
pub const UNSETTLED: &str = "unsettled: ";
/// Room for the largest output that a suite may allow, with its escapes.
const MAX_GOLDEN: u64 = 2048 * MIB;

/// What a test should print, or why its golden cannot say.
type Expected = std::result::Result<Transcript, GoldenProblem>;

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
    present: [HashSet<Key>; 3],
    /// Whether a test with no golden is to get a transcript, not a snapshot.
    expects_transcripts: bool,
}

impl Goldens {
    pub fn open(root: &Path, suite: &str, has_reference: bool) -> Result<Self> {
        let label = Path::new("golden").join(suite);
        let folder = root.join(&label);
        let mut present: [HashSet<Key>; 3] = Default::default();
        if folder.try_exists().at(&folder)? {
            let walk = WalkDir::new(&folder).min_depth(1).into_iter();
            let may_hold_goldens = |entry: &DirEntry| {
                !entry.file_type().is_dir() || entry.relative_path().starts_with(CORPUS)
            };
            for entry in walk.filter_entry(may_hold_goldens) {
                let entry = entry.at(&folder)?;
                if let Some((key, kind)) = entry.relative_path().to_str().and_then(names::parse) {
                    present[kind as usize].insert(key);
                }
            }
        }
        let expects_transcripts = has_reference || folder.join(provenance::FILE).exists();
        Ok(Self { folder, label, present, expects_transcripts })
    }

    pub fn path(&self, key: &Key, kind: Kind) -> PathBuf {
        self.folder.join(file_name(key, kind))
    }

    /// The file from the root.
    pub fn label(&self, key: &Key, kind: Kind) -> String {
        self.label.join(file_name(key, kind)).display().to_string()
    }

    /// As of when the folder was opened.
    pub fn has(&self, key: &Key, kind: Kind) -> bool {
        self.present[kind as usize].contains(key)
    }

    /// The files for which `is_wanted` says no.
    pub fn orphans(&self, is_wanted: impl Fn(&Key) -> bool) -> Vec<(Key, Kind)> {
        let mut orphans = Vec::new();
        for kind in Kind::ALL {
            let unwanted = self.present[kind as usize].iter().filter(|key| !is_wanted(key));
            orphans.extend(unwanted.map(|key| (key.clone(), kind)));
        }
        orphans.sort();
        orphans
    }

    pub fn expected(&self, key: &Key, input_hash: &str) -> Result<Expected> {
        let file = |kind: Kind| self.label(key, kind);
        let read = |kind: Kind| {
            Ok(match self.read(key, kind)? {
                Ok(stored) if stored.input_hash == input_hash => Ok(stored.transcript),
                Ok(_) => Err(GoldenProblem::OtherInput { file: file(kind) }),
                Err(damage) => Err(GoldenProblem::Damaged { file: file(kind), damage }),
            })
        };
        let problem = match (self.has(key, Kind::Transcript), self.has(key, Kind::Snapshot)) {
            (true, false) => return read(Kind::Transcript),
            (false, true) => return read(Kind::Snapshot),
            (true, true) => GoldenProblem::SnapshotBesideTranscript { file: file(Kind::Snapshot) },
            (false, false) if self.is_reviewable(key) => GoldenProblem::NoSnapshotYet,
            (false, false) => GoldenProblem::Missing { file: file(Kind::Transcript) },
        };
        Ok(Err(problem))
    }

    /// Whether our own output may become this test's golden. Never in place of a transcript, nor
    /// where one is expected.
    pub fn is_reviewable(&self, key: &Key) -> bool {
        !self.has(key, Kind::Transcript)
            && (self.has(key, Kind::Snapshot) || !self.expects_transcripts)
    }

    pub fn read(&self, key: &Key, kind: Kind) -> Result<std::result::Result<Stored, Damage>> {
        let path = self.path(key, kind);
        let unreadable = |problem: String| Ok(Err(Damage::new(1, problem)));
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
            if body.starts_with(UNSETTLED) {
                return unreadable(body.trim_end().into());
            }
            let header = saved.trim_end().lines().count().saturating_sub(body.lines().count());
            format::decode(&body).map_err(|damage| Damage { line: damage.line + header, ..damage })
        };
        Ok(decoded.map(|(input_hash, transcript)| Stored { input_hash, transcript }))
    }

    /// What a pending snapshot asks, if it holds a question in place of a transcript.
    pub fn question(&self, key: &Key) -> Result<Option<String>> {
        let damage = self.read(key, Kind::Pending)?.err();
        Ok(damage.and_then(|damage| Some(text::visible(damage.problem.strip_prefix(UNSETTLED)?))))
    }

    /// The text of what a golden holds, whatever its input was; empty if there is none to read.
    pub fn body(&self, key: &Key, kind: Kind) -> Result<String> {
        Ok(self.read(key, kind)?.map(|stored| format::body(&stored.transcript)).unwrap_or_default())
    }

    pub fn note_recording(&self, recording: &Recording) -> Result<()> {
        provenance::note(&self.folder, self.present.iter().flatten(), recording)
    }

    /// `holds` is of the snapshot that it replaces.
    pub fn accept_pending(&self, key: &Key, holds: Holds<'_>) -> Result<()> {
        guard::rename(&self.path(key, Kind::Pending), &self.path(key, Kind::Snapshot), holds)
    }

    pub fn write_transcript(&self, key: &Key, encoded: &str) -> Result<()> {
        guard::write(&self.path(key, Kind::Transcript), Holds::Own, encoded)?;
        self.remove(key, Kind::Snapshot)?;
        self.remove(key, Kind::Pending)
    }

    /// `fixture` is the test's file, and `input` what it gives the program. Both are only for a reader.
    pub fn write_snapshot(
        &self,
        (test, kind): (&Identity, Kind),
        fixture: &str,
        input: &[String],
        encoded: &str,
    ) -> Result<()> {
        let text = snapshot::with_header(fixture, &test.name, input, encoded);
        guard::write(&self.path(&test.key(), kind), Holds::Own, text)
    }

    pub fn rename(&self, [old, new]: [&Key; 2], kind: Kind) -> Result<()> {
        let path = self.path(new, kind);
        std::fs::create_dir_all(path.with_file_name("")).at(&path)?;
        guard::rename(&self.path(old, kind), &path, Holds::Nothing)
    }

    pub fn remove(&self, key: &Key, kind: Kind) -> Result<()> {
        if self.has(key, kind) { guard::remove(&self.path(key, kind), Holds::Own) } else { Ok(()) }
    }
}
