//! A copy of a suite with only what its tests need. A file goes in because something names it, and
//! never for lying beside one that does.

use crate::class::zipper::Zipper;
use crate::digest::Digest;
use crate::engine::{self, AnswerKey};
use crate::error::{AtPath, Error, Result};
use crate::golden::{Goldens, Kind};
use crate::model::Language;
use crate::project::{Project, WITHHELD};
use crate::suite::{self, Root, Suite, Test};
use crate::{exec, explain, files, submission};
use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use walkdir::WalkDir;

/// What an editor leaves in a `provided` folder may be a stub as it was with the answer in it.
const BACKUPS: [&str; 6] = ["~", "#", ".bak", ".orig", ".swp", ".swo"];

pub struct Contents {
    folder: TempDir,
    pub tests: usize,
    /// The files of the reference and of the hidden tests that were left out.
    pub secrets: BTreeSet<PathBuf>,
}

impl Contents {
    pub fn gather(project: &Project<'_>, suite: &Suite, keeps_hidden: bool) -> Result<Self> {
        let root = &project.root;
        let is_kept = |test: &&Test| keeps_hidden || !test.identity.hidden;
        let (kept, hidden): (Vec<&Test>, Vec<&Test>) =
            suite.select(&[])?.into_iter().partition(is_kept);
        if kept.is_empty() {
            return Err(Error::suite(format!(
                "every test of suite {} is hidden, so there is nothing to hand out",
                suite.name
            )));
        }
        let mut contents =
            Self { folder: exec::new_folder()?, tests: kept.len(), secrets: BTreeSet::new() };
        let mut named = for_builds(root, suite)?;
        for checker in suite.checkers().into_iter().filter(|path| path.is_file()) {
            let brought = engine::open_checker(root, suite, checker)?.1.own_files();
            // A C build keeps every source beside it at hand, of which some may be solutions.
            let is_needed = |name: &&String| match name.rsplit_once('.') {
                Some((stem, _)) if Language::of(name).is_some_and(Language::is_c) => {
                    brought.keys().any(|other| {
                        submission::is_header(other) && other.starts_with(&format!("{stem}."))
                    })
                }
                _ => true,
            };
            named.extend(
                brought
                    .keys()
                    .filter(is_needed)
                    .map(|name| files::tidy(&checker.with_file_name(name)))
                    .filter(|path| path.is_file()),
            );
        }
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
        for member in members() {
            let (handout, goldens) = (
                suite.handout(root, &member.name, &reference, &defaults, keeps_hidden)?,
                project.answer_key(member)?.goldens,
            );
            for (path, text) in handout.texts {
                files::write(&contents.place(root, &path)?, text)?;
            }
            named.extend(handout.screens.iter().map(|path| files::tidy(path)));
            named.extend(member.neighbours(member.tests.iter().filter(is_kept))?);
            for test in member.tests.iter().filter(is_kept) {
                named.extend(member.files_of(test)?.into_iter().chain(goldens_of(&goldens, test)));
            }
        }
        contents.secrets = secrets(project, suite, &hidden, &named)?;
        let model = suite.recipe.reference.iter().flat_map(fs::read).find(|text| !text.is_empty());
        for path in &named {
            let is_provided =
                suite.recipe.provided.iter().any(|provided| files::tidy(provided) == *path);
            contents.copy(root, path, is_provided, model.as_deref())?;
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

    /// `model` is the reference's text, of which there may be a copy under any name.
    fn copy(&self, root: &Root, top: &Path, is_provided: bool, model: Option<&[u8]>) -> Result<()> {
        for entry in WalkDir::new(top).follow_links(true) {
            let entry = entry.at(top)?;
            let (path, copy) = (entry.path(), self.place(root, entry.path())?);
            if is_provided
                && path != top
                && BACKUPS.iter().any(|ending| files::name(path).ends_with(ending))
            {
                continue;
            }
            let is_copy = |model: &[u8]| {
                files::read(path, model.len() as u64).is_ok_and(|text| text == model)
            };
            if self.secrets.contains(&path.canonicalize().at(path)?) || model.is_some_and(is_copy) {
                return Err(Error::suite(format!(
                    "{} is the reference's or a hidden test's, but what is handed out needs {}; keep the two apart",
                    files::shown(path),
                    if path == top {
                        "it too".into()
                    } else {
                        format!("all of {}", files::shown(top))
                    }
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

fn goldens_of(goldens: &Goldens, test: &Test) -> Vec<PathBuf> {
    let key = test.identity.key();
    let kinds =
        [Kind::Transcript, Kind::Snapshot].into_iter().filter(|&kind| goldens.has(&key, kind));
    kinds.map(|kind| goldens.path(&key, kind)).collect()
}

fn for_builds(root: &Root, suite: &Suite) -> Result<BTreeSet<PathBuf>> {
    let recipe = &suite.recipe;
    let reference = recipe.reference.as_deref().map(files::tidy);
    let mut named = BTreeSet::from_iter(
        recipe.provided.iter().chain(&recipe.sources).map(|path| files::tidy(path)),
    );
    // A build finds the headers beside the suite's sources without being told.
    for folder in recipe.sources.iter().map(|source| files::tidy(&source.with_file_name(""))) {
        for entry in WalkDir::new(&folder)
            .into_iter()
            .filter_entry(|entry| Some(entry.path()) != reference.as_deref())
        {
            let path = entry.at(&folder)?.into_path();
            named.extend(submission::is_header(&files::name(&path)).then_some(path));
        }
    }
    // The rest of these are the machine's.
    let optional =
        recipe.compiler.first().map(PathBuf::from).into_iter().chain(recipe.readable.clone());
    let is_ours = |path: &PathBuf| {
        path.exists() && path.starts_with(&root.path) && !suite.folder.starts_with(path)
    };
    named.extend(optional.map(|path| files::tidy(&path)).filter(is_ours));
    Ok(named)
}

/// By their real paths. A file that is handed out by its own name is shared, and so no secret,
/// unless it is the reference or a hidden test itself.
fn secrets(
    project: &Project<'_>,
    suite: &Suite,
    hidden: &[&Test],
    named: &BTreeSet<PathBuf>,
) -> Result<BTreeSet<PathBuf>> {
    let goldens = project.answer_key(suite)?.goldens;
    let mut tops = BTreeSet::from_iter(suite.recipe.reference.clone());
    let mut never_shared = tops.clone();
    for test in hidden {
        tops.extend(
            suite
                .files_of(test)?
                .into_iter()
                .filter(|path| !named.contains(path))
                .chain(goldens_of(&goldens, test)),
        );
        never_shared.extend(test.identity.is_from_corpus.then(|| test.identity.file.to_path_buf()));
    }
    let real = |path: &Path| path.canonicalize().ok();
    let shared = BTreeSet::from_iter(named.iter().filter_map(|path| real(path)));
    let inside = tops.iter().flat_map(|top| WalkDir::new(top).follow_links(true)).flatten();
    let inside =
        inside.filter(|entry| entry.file_type().is_file()).filter_map(|entry| real(entry.path()));
    let never_shared = never_shared.iter().filter_map(|path| real(path));
    Ok(inside.filter(|path| !shared.contains(path)).chain(never_shared).collect())
}
