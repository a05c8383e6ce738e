//! SOURCE.toml, which says what each transcript was recorded from.

use crate::error::{AtPath, Result};
use crate::guard::{self, Holds};
use crate::model::Key;
use crate::{files, text};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::Path;

pub const FILE: &str = "SOURCE.toml";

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

impl Provenance {
    /// The position of the source that a test was recorded from.
    fn source_of(&self, key: &Key) -> Option<usize> {
        let find = |is_it: &dyn Fn(&Source) -> bool| self.recorded.iter().position(is_it);
        match key {
            Key::Id(id) => find(&|source| {
                source
                    .tests
                    .split_whitespace()
                    .filter_map(text::id_range)
                    .any(|ids| ids.contains(&(*id).into()))
            }),
            Key::InCorpus(name) => find(&|source| source.names.contains(name)),
            Key::Name(name) => find(&|source| source.named.contains(name))
                .or_else(|| find(&|source| source.all_other_named)),
        }
    }
}

/// A damaged file is started afresh: no verdict rests on it alone.
fn read(path: &Path) -> Result<(String, Provenance)> {
    let saved = path.is_file().then(|| files::read_saved(path, files::MAX_TEXT).at(path));
    let text = String::from_utf8_lossy(&saved.transpose()?.unwrap_or_default()).into_owned();
    let provenance = toml::from_str(&text).unwrap_or_default();
    Ok((text, provenance))
}

/// Credits the recording's tests to its reference. The others `present` keep the one they had.
pub fn note<'a>(
    folder: &Path,
    present: impl Iterator<Item = &'a Key>,
    recording: &'a Recording,
) -> Result<()> {
    let path = folder.join(FILE);
    let (before, mut provenance) = read(&path)?;
    let Recording { reference, sha256, tests } = recording;
    let is_ours = |source: &Source| source.reference == *reference && source.sha256 == *sha256;
    let ours = provenance.recorded.iter().position(is_ours).unwrap_or(provenance.recorded.len());
    if ours == provenance.recorded.len() {
        let (reference, sha256) = (reference.clone(), sha256.clone());
        provenance.recorded.push(Source { reference, sha256, ..Source::default() });
    }
    let mut credited = vec![BTreeSet::new(); provenance.recorded.len()];
    for key in present.chain(tests) {
        if let Some(at) = if tests.contains(key) { Some(ours) } else { provenance.source_of(key) } {
            credited[at].insert(key);
        }
    }
    let mut has_the_rest = false;
    for (source, keys) in provenance.recorded.iter_mut().zip(&credited) {
        let mut ids = Vec::new();
        (source.names, source.named) = Default::default();
        for key in keys {
            match key {
                Key::Id(id) => ids.push(*id),
                Key::Name(name) => _ = source.named.insert(name.clone()),
                Key::InCorpus(name) => _ = source.names.insert(name.clone()),
            }
        }
        source.tests = text::ranges(&ids);
        source.all_other_named = !has_the_rest && !source.named.is_empty();
        if source.all_other_named {
            (source.named, has_the_rest) = (BTreeSet::new(), true);
        }
    }
    let mut credited = credited.iter();
    provenance.recorded.retain(|_| credited.next().is_some_and(|keys| !keys.is_empty()));
    let table = toml::to_string(&provenance).unwrap_or_default();
    let after = format!(
        "# Written by `dryrun record`: what these transcripts were recorded from.\n\n{table}"
    );
    if after == before || tests.is_empty() {
        Ok(())
    } else {
        guard::write(&path, Holds::Own, after)
    }
}
