//! `--baseline`: the tests that are known to fail.

use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::model::Identity;
use crate::results::{FailureKind, Outcome};
use crate::suite::Suite;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

const HEADING: &str =
    "# Tests that are known to fail, one a line. `--update-baseline` rewrites this file.\n";

/// Entries by the `[suite]` line above them. Those above any such line are for every suite.
pub struct Baseline {
    sections: BTreeMap<Option<String>, Vec<String>>,
}

/// One suite's part of a baseline.
#[derive(Default)]
pub struct Known {
    pub ids: HashSet<u32>,
    /// The entries that name no test of the suite.
    pub strays: Vec<String>,
}

/// An id, or a corpus test's name. `./` keeps a name from being read as anything else.
fn entry(suite: &Suite, test: &Identity) -> String {
    if !test.is_from_corpus {
        return test.id.to_string();
    }
    let name = crate::text::visible(&test.name);
    let is_an_id = |id: u32| {
        suite
            .tests
            .binary_search_by_key(&id, |other| other.identity.id)
            .is_ok_and(|at| !suite.tests[at].identity.is_from_corpus)
    };
    if name.starts_with(['#', '[', ' ']) || name.parse().is_ok_and(is_an_id) {
        format!("./{name}")
    } else {
        name
    }
    .trim_end()
    .into()
}

impl Baseline {
    pub fn read(path: &Path, may_be_new: bool) -> Result<Self> {
        let (mut sections, mut suite) = (BTreeMap::<_, Vec<String>>::new(), None);
        if !path.exists() {
            let missing = format!(
                "there is no baseline {}; add --update-baseline to write it",
                files::shown(path)
            );
            return if may_be_new { Ok(Self { sections }) } else { Err(Error::Usage(missing)) };
        }
        for line in files::read_text(path)?
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                Some(name) => suite = Some(name.to_owned()),
                None => sections.entry(suite.clone()).or_default().push(line.into()),
            }
        }
        Ok(Self { sections })
    }

    pub fn known(&self, suite: &Suite) -> Known {
        let ids: HashMap<String, u32> = suite
            .tests
            .iter()
            .map(|test| (entry(suite, &test.identity), test.identity.id))
            .collect();
        let listed = [None, Some(suite.name.clone())]
            .into_iter()
            .flat_map(|section| self.sections.get(&section))
            .flatten();
        let (found, strays): (Vec<&String>, Vec<&String>) =
            listed.partition(|entry| ids.contains_key(*entry));
        Known {
            ids: found.into_iter().map(|entry| ids[entry]).collect(),
            strays: strays.into_iter().cloned().collect(),
        }
    }

    /// Tests that were not run keep their place, and so do other suites.
    pub fn rewrite(&self, path: &Path, runs: &[(&Suite, &[Outcome])]) -> Result<usize> {
        let mut sections = self.sections.clone();
        let has_headings = runs.len() > 1 || sections.keys().any(Option::is_some);
        sections.remove(&None);
        for (suite, outcomes) in runs {
            let mut ids = self.known(suite).ids;
            for outcome in *outcomes {
                match &outcome.failure {
                    None => _ = ids.remove(&outcome.id),
                    Some(failure) if failure.kind != FailureKind::Golden => {
                        _ = ids.insert(outcome.id)
                    }
                    Some(_) => {}
                }
            }
            let listed =
                suite.tests.iter().map(|test| &test.identity).filter(|test| ids.contains(&test.id));
            sections.insert(
                has_headings.then(|| suite.name.clone()),
                listed.map(|test| entry(suite, test)).collect(),
            );
        }
        files::write_with(path, |output| {
            let mut text = HEADING.to_owned();
            for (suite, entries) in &sections {
                text.extend(suite.iter().map(|suite| format!("\n[{suite}]\n")));
                text.extend(entries.iter().map(|entry| format!("{entry}\n")));
            }
            output.write_all(text.as_bytes()).at(path)
        })?;
        Ok(sections.values().map(Vec::len).sum())
    }
}
