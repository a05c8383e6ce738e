//! SOURCE.toml, which says what each transcript was recorded from.

use crate::error::{AtPath, Result};
use crate::{files, text};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::Path;

pub const FILE: &str = "SOURCE.toml";

/// One `record` command.
pub struct Recording {
    pub reference: String,
    pub sha256: String,
    pub tests: BTreeSet<u32>,
}

#[derive(Default, Serialize, Deserialize)]
struct Provenance {
    recorded: Vec<Source>,
}

#[derive(Serialize, Deserialize)]
struct Source {
    reference: String,
    sha256: String,
    tests: String,
}

impl Source {
    fn covers(&self, id: u32) -> bool {
        self.tests.split_whitespace().filter_map(text::id_range).any(|ids| ids.contains(&id.into()))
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
pub fn note(
    folder: &Path,
    present: impl Iterator<Item = u32>,
    recording: &Recording,
) -> Result<()> {
    let path = folder.join(FILE);
    let (before, mut provenance) = read(&path)?;
    let Recording { reference, sha256, tests } = recording;
    let is_ours = |source: &Source| source.reference == *reference && source.sha256 == *sha256;
    if !provenance.recorded.iter().any(is_ours) {
        let (reference, sha256) = (reference.clone(), sha256.clone());
        provenance.recorded.push(Source { reference, sha256, tests: String::new() });
    }
    let all: BTreeSet<u32> = present.chain(tests.iter().copied()).collect();
    for source in &mut provenance.recorded {
        let belongs =
            |id: &u32| if tests.contains(id) { is_ours(source) } else { source.covers(*id) };
        source.tests = text::ranges(&all.iter().copied().filter(belongs).collect::<Vec<_>>());
    }
    provenance.recorded.retain(|source| !source.tests.is_empty());
    let table = toml::to_string(&provenance).unwrap_or_default();
    let after = format!(
        "# Written by `dryrun record`: what these transcripts were recorded from.\n\n{table}"
    );
    if after == before || tests.is_empty() { Ok(()) } else { files::write(&path, after) }
}
