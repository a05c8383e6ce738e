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

#[derive(Default)]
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

pub struct Gatherer<'a> {
    pub inherited: Inherited<'a>,
    /// Files that the suite names for its build.
    pub named: Vec<PathBuf>,
}

/// A suite's own folder, or that of one which it extends, with the parts of its suite.toml that add
/// to those before them.
pub struct Folder {
    pub path: PathBuf,
    pub tests: Option<Node>,
    pub corpora: Option<Node>,
    pub limits: Option<Node>,
}

impl Gatherer<'_> {
    pub fn gather(&self, folders: &[Folder]) -> Result<Gathered> {
        let mut read: Vec<(PathBuf, Result<Contribution>)> = Vec::new();
        for Folder { path: folder, tests, corpora, .. } in folders {
            read.push((
                folder.join("suite.toml"),
                self.contribution(tests.as_ref(), corpora.as_ref()),
            ));
            for path in files::list(folder)?.into_iter().filter(|path| holds_tests(path)) {
                let contribution = document::read(&path).and_then(|file| {
                    file.allow_only(&["test", "corpus"])?;
                    self.contribution(file.get("test"), file.get("corpus"))
                });
                read.push((path, contribution));
            }
        }
        // A file that is some test's data may end in .toml too, and need not even be valid.
        let is_data = |path: &Path| {
            let is_in = |(_, read): &(PathBuf, Result<Contribution>)| {
                read.as_ref().is_ok_and(|read| read.data.contains(path))
            };
            self.named.iter().any(|named| files::tidy(named) == path) || read.iter().any(is_in)
        };
        let are_data: Vec<bool> =
            read.iter().map(|(path, _)| holds_tests(path) && is_data(path)).collect();
        let mut all = Contribution::default();
        for ((_, contribution), _) in read.into_iter().zip(are_data).filter(|(_, is_data)| !is_data)
        {
            let mut contribution = contribution?;
            all.written.append(&mut contribution.written);
            all.corpora.append(&mut contribution.corpora);
            all.data.append(&mut contribution.data);
            all.notes.append(&mut contribution.notes);
        }
        let named = Vec::from_iter(self.named.iter().map(|path| files::tidy(path)));
        let is_data = |path: &Path| {
            path.ancestors()
                .any(|one| all.data.contains(one) || named.iter().any(|named| named == one))
        };
        for path in folders.iter().flat_map(|folder| tests_in_subfolders(&folder.path, is_data)) {
            all.notes.push(format!(
                "{} has tests that are not run; move it up beside suite.toml",
                files::shown(&path)
            ));
        }
        let data = by_folder_if_many(all.data, &folders[0].path);
        if let Some(extra) = all.written.get(document::MOST_TESTS) {
            return Err(place_of(extra).error(document::too_many_tests()));
        }
        let (with_ids, named) = all.written.into_iter().partition(|test| test.identity.has_id);
        let firsts = all.corpora.iter().filter_map(|(_, tests)| tests.first());
        Ok(Gathered {
            names: firsts.flat_map(Test::names).map(String::from).collect(),
            tests: numbered(in_order_of_id(with_ids)?, named, all.corpora)?,
            data,
            notes: all.notes,
        })
    }

    fn contribution(&self, tests: Option<&Node>, corpora: Option<&Node>) -> Result<Contribution> {
        fn tables(list: Option<&Node>) -> Result<&[Node]> {
            let Some(list) = list else { return Ok(&[]) };
            list.items()
                .map_err(|_| list.must_be(&format!("written [[{}]], with two brackets", list.key)))
        }
        let (mut found, Inherited { settings, defaults, .. }) =
            (Contribution::default(), self.inherited);
        for table in tables(tests)? {
            found.written.push(test::read(table, settings, defaults)?);
        }
        for table in tables(corpora)? {
            let made = found.corpora.iter().map(|(_, tests)| tests.len()).sum();
            found.corpora.push((
                table.place.clone(),
                corpus::read(table, self.inherited, made, &mut found.notes)?,
            ));
        }
        for test in found.written.iter().chain(found.corpora.iter().flat_map(|(_, tests)| tests)) {
            found.data.extend(test.named_files(defaults)?);
        }
        Ok(found)
    }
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
    paths.filter(|path| holds_tests(path) && !is_data(path) && has_tests(path)).collect()
}

fn place_of(test: &Test) -> Place {
    Place { file: test.identity.file.clone(), line: test.identity.line }
}

fn in_order_of_id(mut tests: Vec<Test>) -> Result<Vec<Test>> {
    tests.sort_by_key(|test| test.identity.id);
    if let Some([first, second]) =
        tests.windows(2).find(|pair| pair[0].identity.id == pair[1].identity.id)
    {
        let free = u64::from(tests[tests.len() - 1].identity.id) + 1;
        let other = format!("{}:{}", files::shown(&first.identity.file), first.identity.line);
        return Err(place_of(second).error(format!(
            "id {} is already taken at {other}; use {free}, or leave the id out",
            first.identity.id
        )));
    }
    Ok(tests)
}

fn numbered(
    mut tests: Vec<Test>,
    named: Vec<Test>,
    mut corpora: Vec<(Place, Vec<Test>)>,
) -> Result<Vec<Test>> {
    // On some systems, goldens whose names differ only in letter case would be one file.
    let mut in_any_case: HashMap<String, &Test> = HashMap::new();
    for test in &named {
        if let Some(Test { identity: first, .. }) =
            in_any_case.insert(test.identity.name.to_lowercase(), test)
        {
            return Err(place_of(test).error(format!(
                "the test at {}:{} is named `{}` too; give each a `name` of its own",
                files::shown(&first.file),
                first.line,
                first.name
            )));
        }
    }
    let mut taken =
        HashMap::<&str, &Test>::from_iter(named.iter().map(|test| (&*test.identity.name, test)));
    for (place, test) in
        corpora.iter().flat_map(|(place, tests)| tests.iter().map(move |test| (place, test)))
    {
        if let Some(first) = taken.insert(&test.identity.name, test) {
            let [first, second] = [first, test].map(|test| files::shown(&test.identity.file));
            return Err(place.error(format!(
                "two tests are named `{}`, from {first} and {second}; `exclude` one, or give this corpus name = \"other/{{name}}\"",
                test.identity.name
            )));
        }
    }
    if let Some(place) = named.first().map(place_of) {
        corpora.insert(0, (place, named));
    }
    let mut last = tests.last().map_or(0, |test| test.identity.id);
    for (place, mut made) in corpora {
        for test in &mut made {
            last = last.checked_add(1).ok_or_else(|| {
                place.error("no number is left for these tests; lower the highest `id`")
            })?;
            test.identity.id = last;
        }
        if tests.is_empty() { tests = made } else { tests.append(&mut made) }
    }
    Ok(tests)
}

/// A folder that also holds the suite or the user's own work cannot be hidden whole.
fn by_folder_if_many(data: BTreeSet<PathBuf>, suite: &Path) -> Vec<PathBuf> {
    if data.len() <= MOST_SINGLE_SECRETS {
        return data.into_iter().collect();
    }
    let (root, here) =
        (suite.ancestors().nth(2).unwrap_or(suite), std::env::current_dir().unwrap_or_default());
    let hiding = data.iter().map(|path| {
        path.parent()
            .filter(|folder| !root.starts_with(folder) && !here.starts_with(folder))
            .unwrap_or(path)
    });
    hiding.collect::<BTreeSet<&Path>>().into_iter().map(PathBuf::from).collect()
}
