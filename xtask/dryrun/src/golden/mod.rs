//! A suite's folder of goldens.

mod provenance;
mod snapshot;

use crate::error::Result;
use crate::files::{self, MIB};
use crate::text;
use crate::transcript::{Damage, Transcript};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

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

/// Why a test has no golden to be compared with.
#[derive(Debug)]
pub enum Unusable {
    Missing,
    Damaged(Kind, Damage),
    OtherInput(Kind),
    Doubled,
}

pub struct Goldens {
    folder: PathBuf,
    /// Listed once, which spares three lookups for each test.
    present: HashSet<(u32, Kind)>,
    was_recorded: bool,
}

impl Goldens {
    pub fn open(folder: PathBuf) -> Self {
        let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten();
        let present = entries.filter_map(|entry| {
            let name = entry.file_name();
            let (stem, extension) = name.to_str()?.split_once('.')?;
            let kind = [Kind::Transcript, Kind::Snapshot, Kind::Pending]
                .into_iter()
                .find(|kind| kind.extension() == extension)?;
            stem.parse().ok().filter(|id| format!("{id:03}") == stem).map(|id| (id, kind))
        });
        Self {
            present: present.collect(),
            was_recorded: folder.join(provenance::FILE).exists(),
            folder,
        }
    }

    pub fn path(&self, id: u32, kind: Kind) -> PathBuf {
        self.folder.join(format!("{id:03}.{}", kind.extension()))
    }

    /// As of when the folder was opened.
    pub fn has(&self, id: u32, kind: Kind) -> bool {
        self.present.contains(&(id, kind))
    }

    /// The files for which `is_wanted` says no.
    pub fn orphans(&self, is_wanted: impl Fn(u32) -> bool) -> Vec<PathBuf> {
        let mut orphans: Vec<_> = self.present.iter().filter(|(id, _)| !is_wanted(*id)).collect();
        orphans.sort();
        orphans.into_iter().map(|&(id, kind)| self.path(id, kind)).collect()
    }

    pub fn expected(&self, id: u32, input_hash: &str) -> std::result::Result<Transcript, Unusable> {
        let kind = match (self.has(id, Kind::Transcript), self.has(id, Kind::Snapshot)) {
            (true, false) => Kind::Transcript,
            (false, true) => Kind::Snapshot,
            (false, false) => return Err(Unusable::Missing),
            (true, true) => return Err(Unusable::Doubled),
        };
        match self.read(id, kind) {
            Ok((hash, transcript)) if hash == input_hash => Ok(transcript),
            Ok(_) => Err(Unusable::OtherInput(kind)),
            Err(damage) => Err(Unusable::Damaged(kind, damage)),
        }
    }

    /// Whether our own output may become this test's golden. Never in place of a transcript, nor
    /// where one is expected.
    pub fn is_reviewable(&self, id: u32, has_reference: bool) -> bool {
        !self.has(id, Kind::Transcript)
            && (self.has(id, Kind::Snapshot) || !(has_reference || self.was_recorded))
    }

    /// A few words and a sentence. `show` names a file.
    pub fn describe(
        &self,
        id: u32,
        unusable: &Unusable,
        show: impl Fn(&Path) -> String,
    ) -> (&'static str, String) {
        let file = |kind: Kind| show(&self.path(id, kind));
        match unusable {
            Unusable::Missing => ("no golden", format!("{} is missing", file(Kind::Transcript))),
            Unusable::Damaged(kind, Damage { line, problem }) => {
                ("damaged golden", format!("{}:{line}: {problem}", file(*kind)))
            }
            Unusable::OtherInput(kind) => (
                "stale golden",
                format!("{} was recorded for other input; the test has changed since", file(*kind)),
            ),
            Unusable::Doubled => (
                "two goldens",
                format!("{} may not stand beside a transcript; remove it", file(Kind::Snapshot)),
            ),
        }
    }

    /// The input hash and the transcript.
    pub fn read(&self, id: u32, kind: Kind) -> std::result::Result<(String, Transcript), Damage> {
        let path = self.path(id, kind);
        let unreadable = |problem: String| Damage { line: 1, problem };
        let bytes =
            files::read(&path, MAX_GOLDEN).map_err(|error| unreadable(error.to_string()))?;
        let length = bytes.len();
        let saved = String::from_utf8(text::unix_bytes(bytes))
            .map_err(|_| unreadable("it is not UTF-8".into()))?;
        if kind == Kind::Transcript {
            return Transcript::decode(&saved);
        }
        let body = snapshot::body(&path, &saved, saved.len() == length).map_err(unreadable)?;
        let header_lines = saved.trim_end().lines().count().saturating_sub(body.lines().count());
        Transcript::decode(&body)
            .map_err(|damage| Damage { line: damage.line + header_lines, ..damage })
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
