//! The one list of what is secret: the reference with all that it is built from, and hidden tests with
//! their files. The sandbox closes these to programs, and `pack` keeps them from students.

use crate::error::{Error, Result};
use crate::golden::{Goldens, Kind};
use crate::model::Recipe;
use crate::submission::{self, Form, Opener, Program};
use crate::suite::{Root, Suite, Test};
use crate::{engine, files};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Files, by their real paths. An editor's backup of one counts as the file.
#[derive(Default)]
pub struct Secrets(pub BTreeSet<PathBuf>);

impl Secrets {
    /// What the suite gives to every program, by name, is not the reference's alone.
    pub fn of_reference(root: &Root, suite: &Suite) -> Result<Self> {
        let Some(reference) = suite.recipe.reference.as_deref().and_then(real) else {
            return Ok(Self::default());
        };
        let mut secrets = files_in([&reference]);
        if let Some(program) = exact_reference(root, suite) {
            let (certain, guessed) = own_origins(&program);
            secrets.extend(certain);
            if !guessed.is_empty() {
                secrets.extend(&guessed - &files_in(&of_checkers(root, suite, suite.checkers())?));
            }
        }
        let Recipe { provided, sources, readable, .. } = &suite.recipe;
        let opened = readable.iter().filter_map(|path| real(path));
        let opened = Vec::from_iter(opened.filter(|path| !reference.starts_with(path)));
        let given = provided.iter().chain(sources).chain(suite.checkers());
        let given = BTreeSet::from_iter(given.filter_map(|path| real(path)));
        secrets.retain(|path| {
            let is_shared = given.contains(path) || opened.iter().any(|top| path.starts_with(top));
            *path == reference || !is_shared
        });
        Ok(Self(secrets))
    }

    /// A file that a shown test or the build also names is not theirs alone.
    pub fn of_hidden_tests(suite: &Suite, goldens: &Goldens) -> Result<Self> {
        let (hidden, shown): (Vec<&Test>, Vec<&Test>) =
            suite.tests.iter().partition(|test| test.identity.hidden);
        if hidden.is_empty() {
            return Ok(Self::default());
        }
        let mut shared =
            BTreeSet::from_iter(suite.recipe.provided.iter().chain(&suite.recipe.sources).cloned());
        for test in &shown {
            shared.extend(suite.files_of(test)?);
        }
        let shared = BTreeSet::from_iter(shared.iter().filter_map(|path| real(path)));
        check_cram_files_lie_apart(&hidden, &shown)?;
        let mut tops = suite.neighbours(hidden.iter().copied().filter(|test| test.is_cram()))?;
        for test in &hidden {
            tops.extend(suite.files_of(test)?.into_iter().chain(goldens_of(goldens, test)));
        }
        tops.retain(|path| real(path).is_some_and(|path| !shared.contains(&path)));
        let mut secrets = &files_in(&tops) - &shared;
        let themselves = hidden.iter().filter(|test| test.identity.is_from_corpus);
        secrets.extend(themselves.filter_map(|test| real(&test.identity.file)));
        Ok(Self(secrets))
    }

    pub fn hold(&self, path: &Path) -> bool {
        let Some(path) = real(path) else { return false };
        let name = files::name(&path);
        let originals = files::BACKUPS.iter().filter_map(|ending| name.strip_suffix(ending));
        let mut originals = originals.flat_map(|name| [name, name.trim_start_matches(['.', '#'])]);
        self.0.contains(&path) || originals.any(|name| self.0.contains(&path.with_file_name(name)))
    }
}

/// A cram file can read any file in its folder or below, so all of those are a hidden one's secrets.
fn check_cram_files_lie_apart(hidden: &[&Test], shown: &[&Test]) -> Result<()> {
    let by_folder = |tests: &[&Test]| -> BTreeMap<PathBuf, String> {
        let files = tests.iter().filter(|test| test.is_cram()).map(|test| &test.identity.file);
        let shown = |file| files::shown(&files::tidy(file));
        files.filter_map(|file| Some((real(file.parent()?)?, shown(file)))).collect()
    };
    let (hidden, shown) = (by_folder(hidden), by_folder(shown));
    match shown.iter().find(|(folder, _)| hidden.keys().any(|own| folder.starts_with(own))) {
        Some((_, file)) => Err(Error::suite(format!(
            "{file} is shown, but lies in the folder of a hidden cram file; move the hidden ones, with the files that they read, to a folder of their own, such as with glob = \"hidden/*.t\""
        ))),
        None => Ok(()),
    }
}

pub fn goldens_of(goldens: &Goldens, test: &Test) -> Vec<PathBuf> {
    let key = test.identity.key();
    let kinds =
        [Kind::Transcript, Kind::Snapshot].into_iter().filter(|&kind| goldens.has(&key, kind));
    kinds.map(|kind| goldens.path(&key, kind)).collect()
}

/// What the checkers that are lone files import or include.
pub fn of_checkers(
    root: &Root,
    suite: &Suite,
    checkers: BTreeSet<&PathBuf>,
) -> Result<BTreeSet<PathBuf>> {
    let mut all = BTreeSet::new();
    for checker in checkers.into_iter().filter(|path| path.is_file()) {
        let folder = checker.with_file_name("");
        let real_folder = real(&folder).unwrap_or_default();
        // The suite's folder may be a link, and the files keep their places within it.
        let in_suite = |path: PathBuf| {
            files::tidy(&folder.join(path.strip_prefix(&real_folder).unwrap_or(&path)))
        };
        let (certain, _) = own_origins(&engine::open_checker(root, suite, checker)?.1);
        all.extend(certain.into_iter().map(in_suite));
    }
    Ok(all)
}

/// With only the files that it surely uses.
pub fn exact_reference(root: &Root, suite: &Suite) -> Option<Program> {
    let recipe = Recipe { is_handed_out: true, ..suite.recipe.clone() };
    let closed = [&suite.data[..], &[root.golden()]].concat();
    Opener::new(recipe, &closed).reference().cloned()
}

/// Where a program's own files lie: those that it surely uses, and those that it may.
fn own_origins(program: &Program) -> (BTreeSet<PathBuf>, BTreeSet<PathBuf>) {
    let (mut certain, mut guessed) = (BTreeSet::new(), BTreeSet::new());
    let Some(sources) = program.sources() else { return (certain, guessed) };
    for (name, path) in sources.origins.iter().filter(|(name, _)| !sources.staff.contains(*name)) {
        // The suite's own command is given a whole folder, whatever else that holds.
        if matches!(program.form, Form::Custom(_)) && !submission::is_work(name) {
            continue;
        }
        let group = if sources.guessed.contains(name) { &mut guessed } else { &mut certain };
        group.extend(real(path));
    }
    (certain, guessed)
}

fn files_in<'a>(tops: impl IntoIterator<Item = &'a PathBuf>) -> BTreeSet<PathBuf> {
    let entries = tops.into_iter().flat_map(|top| WalkDir::new(top).follow_links(true)).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.filter_map(|entry| real(entry.path())).collect()
}

fn real(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}
