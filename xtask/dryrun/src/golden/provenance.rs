//! SOURCE.toml, which says what each transcript was recorded from.

use crate::error::{AtPath, Result};
use crate::guard::{self, Holds};
use crate::model::Key;
use crate::{files, text};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::Path;

pub const FILE: &str = "SOURCE.toml";
const HEADING: &str = "# Written by `dryrun record`: what these transcripts were recorded from.";

/// One `record` command.
pub struct Recording {
    pub reference: String,
    pub sha256: String,
    pub tests: BTreeSet<Key>,
}

#[derive(Default, Serialize, Deserialize)]
struct Provenance {
    recorded: Vec<Source>,
}

#[derive(Default, Serialize, Deserialize)]
struct Source {
    reference: String,
    sha256: String,
    tests: String,
    /// Those from a corpus.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    names: BTreeSet<String>,
    /// Tests that go by their own name. One source has all that no other lists, so that two branches
    /// which each add such a test leave this file alone.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    named: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    all_other_named: bool,
}

impl Source {
    /// The same reference, with these tests in place of its own.
    fn listing(self, keys: BTreeSet<&Key>) -> Self {
        let mut source = Self { reference: self.reference, sha256: self.sha256, ..Self::default() };
        let mut ids = Vec::new();
        for key in keys {
            match key {
                Key::Id(id) => ids.push(*id),
                Key::Name(name) => _ = source.named.insert(name.clone()),
                Key::InCorpus(name) => _ = source.names.insert(name.clone()),
            }
        }
        Self { tests: text::ranges(&ids), ..source }
    }

    fn lists(&self, key: &Key) -> bool {
        match key {
            Key::Id(id) => {
                let mut ranges = self.tests.split_whitespace().filter_map(text::id_range);
                ranges.any(|ids| ids.contains(&(*id).into()))
            }
            Key::InCorpus(name) => self.names.contains(name),
            Key::Name(name) => self.named.contains(name),
        }
    }
}

/// The position of the source that a test was recorded from.
fn source_of(key: &Key, sources: &[Source]) -> Option<usize> {
    let has_the_rest = |source: &Source| source.all_other_named && matches!(key, Key::Name(_));
    let listing = sources.iter().position(|source| source.lists(key));
    listing.or_else(|| sources.iter().position(has_the_rest))
}

/// Credits the recording's tests to its reference. The others `present` keep the one they had.
pub fn note<'a>(
    folder: &Path,
    present: impl Iterator<Item = &'a Key>,
    recording: &'a Recording,
) -> Result<()> {
    let Recording { reference, sha256, tests } = recording;
    if tests.is_empty() {
        return Ok(());
    }
    let path = folder.join(FILE);
    let saved = path.is_file().then(|| files::read_saved(&path, files::MAX_TEXT).at(&path));
    let before = String::from_utf8_lossy(&saved.transpose()?.unwrap_or_default()).into_owned();
    // A damaged file is started afresh: no verdict rests on it alone.
    let Provenance { recorded: mut sources } = toml::from_str(&before).unwrap_or_default();
    let is_ours = |source: &Source| source.reference == *reference && source.sha256 == *sha256;
    if !sources.iter().any(is_ours) {
        let (reference, sha256) = (reference.clone(), sha256.clone());
        sources.push(Source { reference, sha256, ..Source::default() });
    }
    let ours = sources.iter().position(is_ours);
    let mut credited = vec![BTreeSet::new(); sources.len()];
    for key in present.chain(tests) {
        if let Some(at) = if tests.contains(key) { ours } else { source_of(key, &sources) } {
            credited[at].insert(key);
        }
    }
    let in_use = sources.into_iter().zip(credited).filter(|(_, keys)| !keys.is_empty());
    let mut recorded = Vec::from_iter(in_use.map(|(source, keys)| source.listing(keys)));
    if let Some(first) = recorded.iter_mut().find(|source| !source.named.is_empty()) {
        first.named.clear();
        first.all_other_named = true;
    }
    let table = toml::to_string(&Provenance { recorded }).unwrap_or_default();
    let after = format!("{HEADING}\n\n{table}");
    if after == before { Ok(()) } else { guard::write(&path, Holds::Own, after) }
}
