//! A copy of a suite with only what its tests need. A file goes in because something names it, and
//! never for lying beside one that does.

use crate::digest::Digest;
use crate::engine::AnswerKey;
use crate::error::{AtPath, Error, Result};
use crate::guard::{self, Holds};
use crate::project::secrets::{self, Secrets, goldens_of};
use crate::project::{Project, WITHHELD};
use crate::submission::{self, Program};
use crate::suite::{self, Assignment, Root, Suite, Test};
use crate::{exec, explain, files};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use walkdir::WalkDir;

pub struct Contents {
    pub folder: TempDir,
    pub tests: usize,
    /// How many hidden tests were left out.
    pub withheld: usize,
    pub secrets: Secrets,
    /// The files and folders that the suite hands out by name.
    pub listed: BTreeSet<PathBuf>,
}

#[derive(Default)]
struct Wanted {
    /// What tests are given, which is copied even if it looks like an editor's backup.
    inputs: BTreeSet<PathBuf>,
    /// What goes along without being named, and so may yet be left out.
    beside: BTreeSet<PathBuf>,
    of_checkers: BTreeSet<PathBuf>,
    /// The names in `[defaults]` that a test needs.
    defaults: BTreeSet<String>,
}

impl Contents {
    pub fn gather(
        project: &Project<'_>,
        assignment: &Assignment,
        keeps_hidden: bool,
    ) -> Result<Self> {
        let (root, folder) = (&project.root, exec::new_folder()?);
        let (secrets, listed) = Default::default();
        let mut contents = Self { folder, tests: 0, withheld: 0, secrets, listed };
        let (mut wanted, mut packed) = (Wanted::default(), Vec::new());
        for suite in &assignment.suites {
            let mut kept = suite.select(&[])?;
            kept.retain(|test| keeps_hidden || !test.identity.hidden);
            contents.tests += kept.len();
            contents.withheld += suite.tests.len() - kept.len();
            contents.add_secrets(project, suite, keeps_hidden)?;
            if !kept.is_empty() {
                contents.add_suite(project, suite, keeps_hidden, &mut wanted)?;
                packed.push((suite, kept));
            }
        }
        if packed.is_empty() {
            return Err(Error::suite(format!(
                "every test of suite {} is hidden, so there is nothing to hand out",
                assignment.name
            )));
        }
        if assignment.is_a_lab() {
            let parts = Vec::from_iter(packed.iter().map(|(suite, _)| *suite));
            let (path, text) = assignment.handout(&parts)?;
            guard::write(&contents.place(root, path)?, Holds::Own, text)?;
        }
        wanted.beside.retain(|path| !contents.secrets.hold(path) && !is_backup(path));
        for path in contents.listed.iter().chain(&wanted.beside).chain(&wanted.of_checkers) {
            contents.copy(root, path, wanted.inputs.contains(path))?;
        }
        packed.iter().try_for_each(|(suite, kept)| contents.check(project, suite, kept))?;
        Ok(contents)
    }

    fn add_secrets(
        &mut self,
        project: &Project<'_>,
        suite: &Suite,
        keeps_hidden: bool,
    ) -> Result<()> {
        self.secrets.0.extend(Secrets::of_reference(&project.root, suite)?.0);
        if !keeps_hidden {
            let goldens = project.answer_key(suite)?.goldens;
            self.secrets.0.extend(Secrets::of_hidden_tests(suite, &goldens)?.0);
        }
        Ok(())
    }

    /// Writes its TOML. Its other files are only noted, since a later part may hold one of them secret.
    fn add_suite(
        &mut self,
        project: &Project<'_>,
        suite: &Suite,
        keeps_hidden: bool,
        wanted: &mut Wanted,
    ) -> Result<()> {
        let root = &project.root;
        let is_kept = |test: &&Test| keeps_hidden || !test.identity.hidden;
        let kept = || suite.tests.iter().filter(is_kept);
        if let Some(test) = kept().find(|test| !keeps_hidden && test.has_unused_neighbours()) {
            return Err(Error::suite(format!(
                "{} would be handed out whole, with the records that `records` leaves out; move those to another file, and keep the two apart",
                files::shown(&test.identity.file)
            )));
        }
        self.listed.extend(for_builds(root, suite));
        wanted.beside.extend(headers(root, suite)?);
        // The ending still says which language the suite is in.
        let language = project.opener(suite, &[]).reference_language();
        let reference = language
            .map_or(WITHHELD.into(), |language| format!("{WITHHELD}.{}", language.endings()[0]));
        // Those that it extends come along as suites of their own.
        let ancestors =
            suite.ancestors.iter().map(|name| project.load(name)).collect::<Result<Vec<_>>>()?;
        let members = || ancestors.iter().chain([suite]);
        for member in members() {
            wanted.defaults.extend(member.defaults_for(member.tests.iter().filter(is_kept)));
        }
        for member in members() {
            let handout =
                suite.handout(root, &member.name, &reference, &wanted.defaults, keeps_hidden)?;
            let goldens = project.answer_key(member)?.goldens;
            for (path, text) in handout.texts {
                guard::write(&self.place(root, &path)?, Holds::Own, text)?;
            }
            self.listed.extend(handout.screens.iter().map(|path| files::tidy(path)));
            wanted.beside.extend(member.neighbours(member.tests.iter().filter(is_kept))?);
            for test in member.tests.iter().filter(is_kept) {
                let own = member.files_of(test)?;
                self.listed.extend(goldens_of(&goldens, test).into_iter().chain(own.clone()));
                wanted.inputs.extend(own);
            }
        }
        for ancestor in &ancestors {
            self.add_secrets(project, ancestor, keeps_hidden)?;
        }
        let checkers = suite.checkers_of(kept());
        for checker in &checkers {
            wanted.inputs.remove(&files::tidy(checker));
        }
        wanted.of_checkers.extend(secrets::of_checkers(root, suite, checkers)?);
        Ok(())
    }

    /// Where a file of the root goes in the copy.
    fn place(&self, root: &Root, path: &Path) -> Result<PathBuf> {
        let inside = path.strip_prefix(&root.path).map_err(|_| {
            Error::suite(format!(
                "the suite needs {}, which lies outside {}; move it or link it in there, and name it by a relative path",
                path.display(),
                root.path.display()
            ))
        })?;
        Ok(self.folder.path().join(inside))
    }

    fn copy(&self, root: &Root, top: &Path, is_input: bool) -> Result<()> {
        for entry in WalkDir::new(top).follow_links(true) {
            let entry = entry.at(top)?;
            let (path, copy) = (entry.path(), self.place(root, entry.path())?);
            // What an editor leaves may be a stub as it was with the answer in it. Only in a folder that
            // a test is given is such a file a part of the test.
            if !is_input && path != top && is_backup(path) {
                continue;
            }
            let is_named = path == top && self.listed.contains(top);
            if self.secrets.hold(path) && !(is_backup(path) && is_named) {
                let all_of_it = format!("all of {}", files::shown(top));
                let needed = if path == top { "it too" } else { &all_of_it };
                return Err(Error::suite(format!(
                    "{} is the reference's or a hidden test's, but what is handed out needs {needed}; keep the two apart",
                    files::shown(path),
                )));
            }
            if entry.file_type().is_dir() {
                fs::create_dir_all(&copy).at(&copy)?;
            } else if entry.file_type().is_file() && !copy.exists() {
                fs::create_dir_all(copy.with_file_name("")).at(path)?;
                fs::copy(path, &copy).at(path)?;
            }
        }
        Ok(())
    }

    /// Loads the copy, and makes sure that each test is in it as it was.
    fn check(&self, project: &Project<'_>, suite: &Suite, kept: &[&Test]) -> Result<()> {
        let root = Root::at(self.folder.path())?;
        let unlike = |why: String| {
            Error::suite(format!("the suite would not work where it is unpacked: {why}"))
        };
        let copy = suite::load(&root, &suite.name).map_err(|error| unlike(error.to_string()))?;
        let mut needed = copy.data.iter().chain(&copy.recipe.provided).chain(&copy.recipe.sources);
        if let Some(path) = needed.find(|path| !files::tidy(path).starts_with(&root.path)) {
            return Err(unlike(format!("it names {}; use a relative path", path.display())));
        }
        let (ours, theirs) = (project.answer_key(suite)?, AnswerKey::open(&root, &copy)?);
        for (at, test) in kept.iter().enumerate() {
            let original = digest(&ours, test)?;
            let packed = copy.tests.get(at).map(|test| digest(&theirs, test)).transpose()?;
            if packed != Some(original) || copy.tests.len() != kept.len() {
                return Err(unlike(format!("test {} comes out differently", test.identity.id)));
            }
        }
        Ok(())
    }
}

fn is_backup(path: &Path) -> bool {
    files::BACKUPS.iter().any(|ending| files::name(path).ends_with(ending))
}

/// Of all that a test is and expects.
fn digest(key: &AnswerKey<'_>, test: &Test) -> Result<String> {
    let (case, expected) = key.case(test)?;
    let expected = expected.map_err(|problem| {
        let problem = explain::golden_summary(&problem);
        Error::suite(format!("{problem}; nothing is packed until it is mended"))
    })?;
    Ok(Digest::default().add_fields(&(case, expected, &test.identity.name)).finish())
}

fn for_builds(root: &Root, suite: &Suite) -> BTreeSet<PathBuf> {
    let recipe = &suite.recipe;
    let given = recipe.provided.iter().chain(&recipe.sources).map(|path| files::tidy(path));
    // The rest of these are the machine's.
    let optional =
        recipe.compiler.first().map(PathBuf::from).into_iter().chain(recipe.readable.clone());
    let is_ours = |path: &PathBuf| {
        path.exists() && path.starts_with(&root.path) && !suite.folder.starts_with(path)
    };
    given.chain(optional.map(|path| files::tidy(&path)).filter(is_ours)).collect()
}

/// Those that a build finds beside the suite's `sources` without being told.
fn headers(root: &Root, suite: &Suite) -> Result<BTreeSet<PathBuf>> {
    let reference = secrets::exact_reference(root, suite);
    let of_reference = reference.as_ref().and_then(Program::sources);
    let is_included_by_sources = |path: &Path| {
        of_reference
            .is_some_and(|all| all.staff.iter().any(|name| files::tidy(&all.origins[name]) == path))
    };
    let mut found = BTreeSet::new();
    for source in &suite.recipe.sources {
        let folder = files::tidy(&source.with_file_name(""));
        for entry in WalkDir::new(&folder) {
            let path = entry.at(&folder)?.into_path();
            if submission::is_header(&files::name(&path))
                && (!submission::is_kept_back(&suite.recipe, source, &path)
                    || is_included_by_sources(&path))
            {
                found.insert(path);
            }
        }
    }
    Ok(found)
}
