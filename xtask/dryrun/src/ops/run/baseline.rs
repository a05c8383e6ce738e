//! `--baseline`: the tests that are known to fail.

use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::guard::{self, Holds, Stamp};
use crate::model::Identity;
use crate::results::Outcome;
use crate::suite::{self, Root, Suite};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

const HEADING: &str =
    "# Tests that are known to fail, one a line. `--update-baseline` rewrites this file.\n";

/// The section for every suite that has none of its own.
const SHARED: &str = "*";

#[derive(Default)]
pub struct Baseline {
    /// The entries above any `[suite]` line, which are for every suite.
    leading: Vec<String>,
    sections: BTreeMap<String, Vec<String>>,
    /// People's comments, by the line that follows them. Those at the end are under the empty line.
    comments: HashMap<String, String>,
}

/// One suite's part of a baseline.
#[derive(Default)]
pub struct Known {
    pub ids: HashSet<u32>,
    /// The entries that name no test of the suite.
    pub strays: Vec<String>,
}

/// An id, or the name of a test that has none. `./` keeps a name from being read as anything else.
fn entry(suite: &Suite, test: &Identity) -> String {
    if test.has_id {
        return test.id.to_string();
    }
    let name = crate::text::visible(&test.name);
    let is_an_id = |id: u32| {
        let at = suite.tests.binary_search_by_key(&id, |other| other.identity.id);
        at.is_ok_and(|at| suite.tests[at].identity.has_id)
    };
    let is_misleading = name.starts_with(['#', '[', ' ']) || name.parse().is_ok_and(is_an_id);
    if is_misleading { format!("./{name}") } else { name }.trim_end().into()
}

fn ids_by_entry(suite: &Suite) -> HashMap<String, u32> {
    suite.tests.iter().map(|test| (entry(suite, &test.identity), test.identity.id)).collect()
}

impl Baseline {
    pub fn read(path: &Path, may_be_new: bool) -> Result<Self> {
        let mut baseline = Self::default();
        if !path.exists() {
            let path = files::shown(path);
            let missing = format!("there is no baseline {path}; add --update-baseline to write it");
            return if may_be_new { Ok(baseline) } else { Err(Error::Usage(missing)) };
        }
        let (mut section, mut comment) = (&mut baseline.leading, String::new());
        for line in files::read_text(path)?.lines().map(str::trim) {
            if line.is_empty() || line == HEADING.trim_end() {
                continue;
            }
            if line.starts_with('#') {
                comment += &format!("{line}\n");
                continue;
            }
            *baseline.comments.entry(line.into()).or_default() += &std::mem::take(&mut comment);
            match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                Some(name) => section = baseline.sections.entry(name.into()).or_default(),
                None => section.push(line.into()),
            }
        }
        baseline.comments.insert(String::new(), comment);
        Ok(baseline)
    }

    /// Whether the file is a baseline. One that was written by hand has mostly names of these suites
    /// or of their tests.
    pub fn is_in(path: &Path, suites: &[Suite]) -> bool {
        let Ok(Self { leading, sections, .. }) = Self::read(path, true) else { return false };
        let ids = Vec::from_iter(suites.iter().map(ids_by_entry));
        let is_a_test = |entry: &&String| ids.iter().any(|ids| ids.contains_key(*entry));
        files::start(path, 32) == HEADING.as_bytes()[..32]
            || suites.iter().any(|suite| sections.contains_key(&suite.name))
            || (sections.is_empty()
                && 2 * leading.iter().filter(is_a_test).count() >= leading.len())
    }

    pub fn known(&self, suite: &Suite) -> Known {
        let ids = ids_by_entry(suite);
        let own = self.sections.get(&suite.name).or(self.sections.get(SHARED));
        let listed = self.leading.iter().chain(own.into_iter().flatten());
        Known {
            ids: listed.clone().filter_map(|entry| ids.get(entry).copied()).collect(),
            strays: listed.filter(|entry| !ids.contains_key(*entry)).cloned().collect(),
        }
    }

    pub fn entries(&self) -> usize {
        self.sections.values().map(Vec::len).sum()
    }

    pub fn has_shared(&self) -> bool {
        self.sections.contains_key(SHARED)
    }

    /// Tests that were not tried keep their entries, and so do other suites. The file is read again,
    /// under a lock, since another run may have updated it during this run.
    pub fn update(path: &Path, root: &Root, runs: &[(&Suite, &[Outcome])]) -> Result<Self> {
        let whole = std::fs::canonicalize(path).or_else(|_| std::path::absolute(path)).at(path)?;
        let folder = whole.parent().unwrap_or(&whole);
        std::fs::create_dir_all(folder).at(path)?;
        let _lock = files::lock_folder(folder, || ())?;
        let (before, mut baseline) = (Stamp::of_file(path), Self::read(path, true)?);
        for (suite, outcomes) in runs {
            let mut ids = baseline.known(suite).ids;
            for outcome in *outcomes {
                if outcome.has_passed() {
                    ids.remove(&outcome.id);
                } else if outcome.can_be_known() {
                    ids.insert(outcome.id);
                }
            }
            let listed = suite.tests.iter().filter(|test| ids.contains(&test.identity.id));
            let entries = listed.map(|test| entry(suite, &test.identity)).collect();
            baseline.sections.insert(suite.name.clone(), entries);
        }
        let mut others = root.suite_names()?;
        others.retain(|name| runs.iter().all(|(suite, _)| suite.name != *name));
        baseline.settle_unowned(root, &others);
        guard::write(path, Holds::Same(&before), baseline.text())?;
        Ok(baseline)
    }

    /// A comment stays above its line, or moves to the end if that has gone.
    fn text(&self) -> String {
        let (mut text, mut comments) = (HEADING.to_owned(), self.comments.clone());
        for (suite, entries) in &self.sections {
            text += "\n";
            for line in [&format!("[{suite}]")].into_iter().chain(entries) {
                text += &format!("{}{line}\n", comments.remove(line).unwrap_or_default());
            }
        }
        text + &String::from_iter(BTreeMap::from_iter(comments).into_values())
    }

    /// Nothing says whose the entries without a suite's name are. So each goes on counting for those
    /// of the `others` that it counted for, and is dropped only when none of them has such a test.
    fn settle_unowned(&mut self, root: &Root, others: &[String]) {
        let leading = std::mem::take(&mut self.leading);
        let shared = [self.sections.remove(SHARED).unwrap_or_default(), leading.clone()].concat();
        if shared.is_empty() {
            return;
        }
        let mut needed = BTreeSet::new();
        for name in others {
            // A suite that cannot be read may have any test.
            let ids = suite::load(root, name).map(|suite| ids_by_entry(&suite)).ok();
            let has = |entry: &&String| ids.as_ref().is_none_or(|ids| ids.contains_key(*entry));
            match self.sections.get_mut(name) {
                Some(own) => own.extend(leading.iter().filter(has).cloned()),
                None => needed.extend(shared.iter().filter(has).cloned()),
            }
        }
        if !needed.is_empty() {
            self.sections.insert(SHARED.into(), needed.into_iter().collect());
        }
    }
}
