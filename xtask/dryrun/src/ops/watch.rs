//! `--watch`: waiting for a save, and what it changed.

use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::project::Project;
use crate::results::Run;
use crate::submission::{self, InProject, Tree};
use notify::event::{Event, EventKind, ModifyKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

/// An editor saves in several steps.
const QUIET: Duration = Duration::from_millis(150);

pub struct Saves {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    tops: Vec<PathBuf>,
    fixtures: PathBuf,
    /// Files that count whatever they are called.
    programs: Vec<String>,
    /// Endings beyond those of the known languages.
    endings: Vec<String>,
}

impl Saves {
    /// Watches the suites, and the programs' folders or else the current one.
    pub fn new(project: &Project<'_>, words: &[String], given: &[PathBuf]) -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let watcher = notify::recommended_watcher(sender).map_err(cannot_watch)?;
        let here = std::env::current_dir().at(".".as_ref())?;
        let folder = |path: &PathBuf| {
            if path.is_dir() { here.join(path) } else { here.join(path).with_file_name("") }
        };
        let mut tops = Vec::from_iter(given.iter().map(folder));
        let top = Some(project.root.top()).filter(|top| here.starts_with(top));
        tops.extend(given.is_empty().then(|| top.unwrap_or(&here).into()));
        let fixtures = project.root.fixtures();
        tops.push(fixtures.clone());
        let (mut programs, mut endings) =
            (Vec::from_iter(given.iter().map(|path| files::name(path))), Vec::new());
        for suite in project.select(words)?.suites {
            let recipe = suite.recipe;
            if given.is_empty() && !recipe.in_project.is_empty() {
                // What a project's own tool builds lies in a folder that is otherwise passed over.
                for path in InProject::new(project.root.top(), &recipe.in_project)
                    .paths()
                    .filter(|path| path.starts_with(project.root.top()))
                {
                    tops.extend(path.ancestors().find(|folder| folder.is_dir()).map(PathBuf::from));
                    programs.push(files::name(path));
                }
            }
            let scripts = suite.tests.iter().filter(|test| test.is_script());
            programs.extend(scripts.map(|test| files::name(&test.identity.file)));
            let named = recipe
                .files
                .iter()
                .chain(&recipe.run)
                .chain(&recipe.command)
                .chain(&recipe.in_project);
            endings.extend(named.filter_map(|word| Some(word[word.rfind('.')?..].to_owned())));
            programs.push(recipe.program);
        }
        Ok(Self { watcher, events, tops, fixtures, programs, endings })
    }

    /// To be called before each run, so that a save during it is not missed, nor a new folder.
    pub fn listen(&mut self) -> Result<()> {
        for top in &self.tops {
            for folder in Tree::folders_in(top)? {
                match self.watcher.watch(&folder, RecursiveMode::NonRecursive) {
                    Err(error) if folder == *top => return Err(cannot_watch(error)),
                    // One further down may be closed to us, or gone already.
                    _ => {}
                }
            }
        }
        Ok(())
    }

    pub fn wait(&mut self) -> Result<()> {
        while let Ok(event) = self.events.recv() {
            let Event { kind, paths, .. } = event.map_err(cannot_watch)?;
            let is_change =
                !matches!(kind, EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_)));
            if is_change && paths.iter().any(|path| self.matters(path)) {
                break;
            }
        }
        std::thread::sleep(QUIET);
        self.events.try_iter().for_each(drop);
        Ok(())
    }

    /// A log or a report that is written beside the work must not start the next run.
    fn matters(&self, path: &Path) -> bool {
        let name = files::name(path);
        submission::is_work(&name)
            || self.programs.contains(&name)
            || (!name.starts_with('.')
                && (path.starts_with(&self.fixtures)
                    || self.endings.iter().any(|ending| name.ends_with(ending))))
    }
}

fn cannot_watch(error: notify::Error) -> Error {
    Error::machine(format!("cannot watch for saves: {error}"))
}

/// Whether each test passed when it last ran, by its suite and its title.
#[derive(Default)]
pub struct History(HashMap<(String, String, String), bool>);

/// Test ids, for one suite.
pub struct Changes {
    pub suite: String,
    pub fixed: Vec<u32>,
    pub broken: Vec<u32>,
}

impl History {
    /// A program that does not compile says nothing of its tests, so the next is compared with the
    /// one before it.
    pub fn add(&mut self, run: &Run) -> Vec<Changes> {
        let mut all = Vec::new();
        for result in run.suites.iter().filter(|result| !result.never_built()) {
            let mut changes =
                Changes { suite: result.suite.clone(), fixed: Vec::new(), broken: Vec::new() };
            let mut is_known = false;
            for test in &result.tests {
                let passed = test.failure.is_none();
                let before = self
                    .0
                    .insert((result.suite.clone(), result.program.clone(), test.title()), passed);
                is_known |= before.is_some();
                if before == Some(!passed) {
                    (if passed { &mut changes.fixed } else { &mut changes.broken }).push(test.id);
                }
            }
            all.extend(is_known.then_some(changes));
        }
        all
    }
}
