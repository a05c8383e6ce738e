//! A copy of a suite with only what its tests need. A file goes in because something names it, and
//! never for lying beside one that does.

use crate::class::zipper::Zipper;
use crate::digest::Digest;
use crate::engine::AnswerKey;
use crate::error::{AtPath, Error, Result};
use crate::guard::{self, Holds};
use crate::project::secrets::{self, Secrets, goldens_of};
use crate::project::{Project, WITHHELD};
use crate::submission::Program;
use crate::suite::{self, Root, Suite, Test};
use crate::{exec, explain, files, submission};
use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use walkdir::WalkDir;

pub struct Contents {
    folder: TempDir,
    pub tests: usize,
    pub secrets: Secrets,
    /// The files and folders that the suite hands out by name.
    pub listed: BTreeSet<PathBuf>,
}

impl Contents {
    pub fn gather(project: &Project<'_>, suite: &Suite, keeps_hidden: bool) -> Result<Self> {
        let root = &project.root;
        let is_kept = |test: &&Test| keeps_hidden || !test.identity.hidden;
        let kept = Vec::from_iter(suite.select(&[])?.into_iter().filter(is_kept));
        if kept.is_empty() {
            return Err(Error::suite(format!(
                "every test of suite {} is hidden, so there is nothing to hand out",
                suite.name
            )));
        }
        if let Some(test) = kept.iter().find(|test| !keeps_hidden && test.has_unused_neighbours()) {
            return Err(Error::suite(format!(
                "{} would be handed out whole, with the records that `records` leaves out; move those to another file, and keep the two apart",
                files::shown(&test.identity.file)
            )));
        }
        let mut secrets = Secrets::of_reference(root, suite)?;
        let (folder, mut listed) = (exec::new_folder()?, for_builds(root, suite));
        // What goes along without being named, and so may yet be left out.
        let mut beside = headers(root, suite)?;
        // The ending still says which language the suite is in.
        let language = project.opener(suite, &[]).reference_language();
        let reference = language
            .map_or(WITHHELD.into(), |language| format!("{WITHHELD}.{}", language.endings()[0]));
        // Those that it extends come along as suites of their own.
        let ancestors =
            suite.ancestors.iter().map(|name| project.load(name)).collect::<Result<Vec<_>>>()?;
        let members = || ancestors.iter().chain([suite]);
        let defaults = members()
            .flat_map(|member| member.defaults_for(member.tests.iter().filter(is_kept)))
            .collect();
        let mut inputs = BTreeSet::new();
        for member in members() {
            let (handout, goldens) = (
                suite.handout(root, &member.name, &reference, &defaults, keeps_hidden)?,
                project.answer_key(member)?.goldens,
            );
            for (path, text) in handout.texts {
                guard::write(&place(&folder, root, &path)?, Holds::Own, text)?;
            }
            listed.extend(handout.screens.iter().map(|path| files::tidy(path)));
            beside.extend(member.neighbours(member.tests.iter().filter(is_kept))?);
            for test in member.tests.iter().filter(is_kept) {
                inputs.extend(member.files_of(test)?);
                listed.extend(goldens_of(&goldens, test));
            }
            secrets.0.extend(Secrets::of_reference(root, member)?.0);
            if !keeps_hidden {
                secrets.0.extend(Secrets::of_hidden_tests(member, &goldens)?.0);
            }
        }
        listed.extend(inputs.iter().cloned());
        for checker in suite.checkers() {
            inputs.remove(&files::tidy(checker));
        }
        beside.retain(|path| !secrets.hold(path) && !is_backup(path));
        beside.extend(secrets::of_checkers(root, suite)?);
        let contents = Self { folder, tests: kept.len(), secrets, listed };
        for path in contents.listed.iter().chain(&beside) {
            contents.copy(root, path, inputs.contains(path))?;
        }
        contents.check(project, suite, &kept)?;
        Ok(contents)
    }

    pub fn add_to(&self, zip: &mut Zipper<'_>) -> Result<()> {
        for entry in WalkDir::new(self.folder.path()).min_depth(1).sort_by_file_name() {
            let entry = entry.at(self.folder.path())?;
            let (path, name) = (entry.path(), entry.relative_path().to_string_lossy());
            if entry.file_type().is_dir() {
                zip.add(&format!("{name}/"), b"", false)?;
            } else {
                let is_executable = path.metadata().at(path)?.permissions().mode() & 0o100 != 0;
                zip.add(&name, &fs::read(path).at(path)?, is_executable)?;
            }
        }
        Ok(())
    }

    fn copy(&self, root: &Root, top: &Path, is_input: bool) -> Result<()> {
        for entry in WalkDir::new(top).follow_links(true) {
            let entry = entry.at(top)?;
            let (path, copy) = (entry.path(), place(&self.folder, root, entry.path())?);
            // What an editor leaves may be a stub as it was with the answer in it. Only in a folder that
            // a test is given is such a file a part of the test.
            if !is_input && path != top && is_backup(path) {
                continue;
            }
            let is_named = path == top && self.listed.contains(top);
            if self.secrets.hold(path) && !(is_backup(path) && is_named) {
                let needed = if path == top {
                    "it too".into()
                } else {
                    format!("all of {}", files::shown(top))
                };
                return Err(Error::suite(format!(
                    "{} is the reference's or a hidden test's, but what is handed out needs {needed}; keep the two apart",
                    files::shown(path),
                )));
            }
            if entry.file_type().is_dir() {
                fs::create_dir_all(&copy).at(&copy)?;
            } else if entry.file_type().is_file() && !copy.exists() {
                fs::create_dir_all(copy.with_file_name(""))
                    .and_then(|()| fs::copy(path, &copy))
                    .at(path)?;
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
        let digest = |key: &AnswerKey<'_>, test: &Test| {
            let (case, expected) = key.case(test)?;
            let expected = expected.map_err(|problem| {
                Error::suite(format!(
                    "{}; nothing is packed until it is mended",
                    explain::golden_summary(&problem)
                ))
            })?;
            Ok::<_, Error>(
                Digest::default().add_fields(&(case, expected, &test.identity.name)).finish(),
            )
        };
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

/// Where a file of the root goes in the copy.
fn place(copy: &TempDir, root: &Root, path: &Path) -> Result<PathBuf> {
    let inside = path.strip_prefix(&root.path).map_err(|_| {
        Error::suite(format!(
            "the suite needs {}, which lies outside {}; move it or link it in there, and name it by a relative path",
            path.display(),
            root.path.display()
        ))
    })?;
    Ok(copy.path().join(inside))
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
