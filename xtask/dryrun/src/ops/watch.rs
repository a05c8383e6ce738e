//! `--watch`: waiting for a save, and what it changed.

use crate::error::{AtPath, Error, Result};
use crate::project::{Project, Selection};
use crate::results::Run;
use crate::submission::{self, InProject, Tree};
use crate::{files, text};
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
    pub fn new(project: &Project<'_>, selection: &Selection, given: &[PathBuf]) -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let watcher = notify::recommended_watcher(sender).map_err(cannot_watch)?;
        let here = std::env::current_dir().at(".".as_ref())?;
        let folder = |path: &PathBuf| {
            if path.is_dir() { here.join(path) } else { here.join(path).with_file_name("") }
        };
        let mut tops = Vec::from_iter(given.iter().map(folder));
        let top = project.root.top();
        if given.is_empty() {
            tops.push(if here.starts_with(top) { top } else { &here }.into());
        }
        let fixtures = project.root.fixtures();
        tops.push(fixtures.clone());
        let mut programs = Vec::from_iter(given.iter().map(|path| files::name(path)));
        let mut endings = Vec::new();
        for suite in project.select(selection)?.suites {
            let recipe = suite.recipe;
            if given.is_empty() && !recipe.in_project.is_empty() {
                // What a project's own tool builds lies in a folder that is otherwise passed over.
                let tool = InProject::new(top, &recipe.in_project);
                for path in tool.paths().filter(|path| path.starts_with(top)) {
                    tops.extend(path.ancestors().find(|folder| folder.is_dir()).map(PathBuf::from));
                    programs.push(files::name(path));
                }
            }
            let scripts = suite.tests.iter().filter(|test| test.is_script());
            programs.extend(scripts.map(|test| files::name(&test.identity.file)));
            let named = [recipe.files, recipe.run, recipe.command, recipe.in_project].concat();
            endings
                .extend(named.iter().filter_map(|word| Some(word[word.rfind('.')?..].to_owned())));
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

/// Whether each test passed when it last ran, by its suite, its program and its title.
#[derive(Default)]
pub struct History(HashMap<(String, String, String), bool>);

impl History {
    /// Gives lines on what was fixed and what broke. A program that does not compile says nothing of
    /// its tests, so the next is compared with the one before it.
    pub fn add(&mut self, run: &Run) -> Vec<String> {
        let (mut lines, mut has_run_before) = (Vec::new(), false);
        for result in run.suites.iter().filter(|result| !result.never_built()) {
            let (mut fixed, mut broken) = (Vec::new(), Vec::new());
            for test in &result.tests {
                let key = (result.suite.clone(), result.program.clone(), test.title());
                let passes = test.failure.is_none();
                let passed = self.0.insert(key, passes);
                has_run_before |= passed.is_some();
                match passed {
                    Some(false) if passes => fixed.push(test.id),
                    Some(true) if !passes => broken.push(test.id),
                    _ => {}
                }
            }
            let place =
                if run.suites.len() > 1 { format!(" in {}", result.suite) } else { "".into() };
            for (verb, ids) in [("Fixed", fixed), ("Broke", broken)] {
                let (count, list) = (text::count(ids.len(), "test"), text::ranges(&ids));
                if !ids.is_empty() {
                    lines.push(format!("{verb} {count}{place}: {}", text::shorten(&list, 50)));
                }
            }
        }
        if lines.is_empty() && has_run_before {
            lines.push("Nothing was fixed or broken since the last run that built".into());
        }
        lines
    }
}
