//! All of a suite's tests, from all of its files.

use super::corpus::{self, Inherited};
use super::syntax::document::{self, Node, Place};
use super::test::{self, Test};
use crate::error::Result;
use crate::files;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Up to this many files are hidden from programs one by one, and more by their folders.
const MOST_SINGLE_SECRETS: usize = 256;
const MOST_LOOKED_AT: usize = 1000;

pub struct Gathered {
    /// Those with an id in its order, and then the other written ones and the corpora's, numbered on from there.
    pub tests: Vec<Test>,
    /// The files that tests are made from, or the folders that hold them.
    pub data: Vec<PathBuf>,
    pub notes: Vec<String>,
    /// The variables that corpora use.
    pub names: BTreeSet<String>,
}

/// What one file holds.
#[derive(Default)]
struct Contribution {
    written: Vec<Test>,
    corpora: Vec<(Place, Vec<Test>)>,
    data: BTreeSet<PathBuf>,
    notes: Vec<String>,
}

/// A suite's own folder, or that of one which it extends, with the parts of its suite.toml that add
/// to those before them.
pub struct Folder {
    pub name: String,
    pub path: PathBuf,
    pub tests: Option<Node>,
    pub corpora: Option<Node>,
    pub limits: Option<Node>,
}

/// `built_with` are the files that the suite names for its build.
pub fn all(
    folders: &[Folder],
    inherited: Inherited<'_>,
    built_with: &[PathBuf],
) -> Result<Gathered> {
    let mut read: Vec<(PathBuf, Result<Contribution>)> = Vec::new();
    for Folder { path: folder, tests, corpora, .. } in folders {
        let own = contribution(tests.as_ref(), corpora.as_ref(), inherited);
        read.push((folder.join("suite.toml"), own));
        for path in files::list(folder)?.into_iter().filter(|path| holds_tests(path)) {
            let found = document::read(&path).and_then(|file| {
                file.allow_only(&["test", "corpus"])?;
                contribution(file.get("test"), file.get("corpus"), inherited)
            });
            read.push((path, found));
        }
    }
    // A file that is some test's data may end in .toml too, and need not even be valid.
    let sound = Vec::from_iter(read.iter().filter_map(|(_, found)| found.as_ref().ok()));
    let is_named = |path: &PathBuf| {
        built_with.contains(path) || sound.iter().any(|one| one.data.contains(path))
    };
    let are_data = Vec::from_iter(read.iter().map(|(path, _)| holds_tests(path) && is_named(path)));
    let mut all = Contribution::default();
    for ((_, found), _) in read.into_iter().zip(are_data).filter(|(_, is_data)| !is_data) {
        let mut found = found?;
        all.written.append(&mut found.written);
        all.corpora.append(&mut found.corpora);
        all.data.append(&mut found.data);
        all.notes.append(&mut found.notes);
    }
    let Contribution { written, corpora, data, mut notes } = all;
    let is_data = |path: &Path| data.contains(path) || built_with.iter().any(|named| named == path);
    for path in folders.iter().flat_map(|folder| tests_in_subfolders(&folder.path, is_data)) {
        let file = files::shown(&path);
        notes.push(format!("{file} has tests that are not run; move it up beside suite.toml"));
    }
    if let Some(extra) = written.get(document::MOST_TESTS) {
        return Err(extra.place().error(document::too_many_tests()));
    }
    let firsts = corpora.iter().filter_map(|(_, tests)| tests.first());
    let names = firsts.flat_map(Test::names).map(String::from).collect();
    let (with_ids, named): (_, Vec<_>) = written.into_iter().partition(|test| test.identity.has_id);
    let mut tests = in_order_of_id(with_ids)?;
    check_names(&named, &corpora)?;
    for more in [named].into_iter().chain(corpora.into_iter().map(|(_, made)| made)) {
        number_on(&mut tests, more)?;
    }
    Ok(Gathered { tests, data: by_folder_if_many(data, &folders[0].path), notes, names })
}

fn contribution(
    tests: Option<&Node>,
    corpora: Option<&Node>,
    inherited: Inherited<'_>,
) -> Result<Contribution> {
    let mut found = Contribution::default();
    for table in tests.map_or(Ok(&[][..]), |list| list.tables("test"))? {
        found.written.push(test::read(table, inherited.settings, inherited.defaults)?);
    }
    for table in corpora.map_or(Ok(&[][..]), |list| list.tables("corpus"))? {
        let made = found.corpora.iter().map(|(_, tests)| tests.len()).sum();
        let tests = corpus::tests(table, inherited, made, &mut found.notes)?;
        found.corpora.push((table.place.clone(), tests));
    }
    for test in found.written.iter().chain(found.corpora.iter().flat_map(|(_, tests)| tests)) {
        found.data.extend(test.named_files(inherited.defaults)?);
    }
    Ok(found)
}

pub fn holds_tests(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
        && !path.ends_with("suite.toml")
}

/// A corpus's folder may be huge, so only the first files of each are looked at.
fn tests_in_subfolders(suite: &Path, is_data: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let folders = files::list(suite).unwrap_or_default().into_iter().filter(|path| path.is_dir());
    let entries =
        folders.flat_map(|folder| WalkDir::new(folder).into_iter().flatten().take(MOST_LOOKED_AT));
    let has_tests = |path: &PathBuf| {
        document::read(path).is_ok_and(|file| file.get("test").or(file.get("corpus")).is_some())
    };
    let paths = entries.map(walkdir::DirEntry::into_path);
    paths
        .filter(|path| holds_tests(path) && !path.ancestors().any(&is_data) && has_tests(path))
        .collect()
}

fn in_order_of_id(mut tests: Vec<Test>) -> Result<Vec<Test>> {
    tests.sort_by_key(|test| test.identity.id);
    let shares_an_id = |pair: &&[Test]| pair[0].identity.id == pair[1].identity.id;
    if let Some([first, second]) = tests.windows(2).find(shares_an_id) {
        let free = u64::from(tests[tests.len() - 1].identity.id) + 1;
        let (id, other) = (first.identity.id, first.place());
        let problem =
            format!("id {id} is already taken at {other}; use {free}, or leave the id out");
        return Err(second.place().error(problem));
    }
    Ok(tests)
}

fn check_names(named: &[Test], corpora: &[(Place, Vec<Test>)]) -> Result<()> {
    // On some systems, goldens whose names differ only in letter case would be one file.
    let (mut in_any_case, mut taken) = (HashMap::new(), HashMap::new());
    for test in named {
        if let Some(first) = in_any_case.insert(test.identity.name.to_lowercase(), test) {
            let (other, name) = (first.place(), &first.identity.name);
            return Err(test.place().error(format!(
                "the test at {other} is named `{name}` too; give each a `name` of its own"
            )));
        }
        taken.insert(&test.identity.name, test);
    }
    for (place, tests) in corpora {
        for test in tests {
            let name = &test.identity.name;
            let Some(first) = taken.insert(name, test) else { continue };
            let [first, second] = [first, test].map(|test| files::shown(&test.identity.file));
            return Err(place.error(format!(
                "two tests are named `{name}`, from {first} and {second}; `exclude` one, or give this corpus name = \"other/{{name}}\""
            )));
        }
    }
    Ok(())
}

/// Adds tests that have no ids, and gives them the next numbers.
fn number_on(tests: &mut Vec<Test>, mut more: Vec<Test>) -> Result<()> {
    let mut last = tests.last().map_or(0, |test| test.identity.id);
    for test in &mut more {
        let too_high =
            || test.place().error("no number is left for this test; lower the highest `id`");
        last = last.checked_add(1).ok_or_else(too_high)?;
        test.identity.id = last;
    }
    // To append a large corpus would be to hold it twice for a moment.
    if tests.is_empty() {
        *tests = more
    } else {
        tests.append(&mut more)
    }
    Ok(())
}

/// A folder that also holds the suite or the user's own work cannot be hidden whole.
fn by_folder_if_many(data: BTreeSet<PathBuf>, suite: &Path) -> Vec<PathBuf> {
    if data.len() <= MOST_SINGLE_SECRETS {
        return data.into_iter().collect();
    }
    let root = suite.ancestors().nth(2).unwrap_or(suite);
    let here = std::env::current_dir().unwrap_or_default();
    let can_be_hidden = |folder: &&Path| !root.starts_with(folder) && !here.starts_with(folder);
    let hiding = data.iter().map(|path| path.parent().filter(can_be_hidden).unwrap_or(path));
    hiding.collect::<BTreeSet<&Path>>().into_iter().map(PathBuf::from).collect()
}
