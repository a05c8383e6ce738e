//! SOURCE.toml, which says what each transcript was recorded from.

use super::Goldens;
use crate::error::Result;
use crate::{files, text};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

pub const FILE: &str = "SOURCE.toml";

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

impl Goldens {
    /// Credits these tests to a reference. The others keep the one that they had.
    pub fn note_source(
        &self,
        reference: &str,
        sha256: &str,
        recorded: &BTreeSet<u32>,
    ) -> Result<()> {
        let path = self.folder.join(FILE);
        let before = files::read_text(&path).unwrap_or_default();
        let mut provenance: Provenance = toml::from_str(&before).unwrap_or_default();
        let is_ours = |source: &Source| source.reference == reference && source.sha256 == sha256;
        if !provenance.recorded.iter().any(is_ours) {
            provenance.recorded.push(Source {
                reference: reference.into(),
                sha256: sha256.into(),
                tests: String::new(),
            });
        }
        let all: BTreeSet<u32> =
            self.present.iter().map(|(id, _)| id).chain(recorded).copied().collect();
        for source in &mut provenance.recorded {
            let belongs =
                |id: &u32| if recorded.contains(id) { is_ours(source) } else { source.covers(*id) };
            source.tests = text::ranges(&all.iter().copied().filter(belongs).collect::<Vec<_>>());
        }
        provenance.recorded.retain(|source| !source.tests.is_empty());
        let table = toml::to_string(&provenance).unwrap_or_default();
        let after = format!(
            "# Written by `dryrun record`: what these transcripts were recorded from.\n\n{table}"
        );
        if after == before || recorded.is_empty() { Ok(()) } else { files::write(&path, after) }
    }
}
