//! What every subcommand starts from: the root, the suites, the programs and the sandbox.

use super::Runner;
use super::args::{Selection, Shared};
use super::output::Output;
use crate::build::Program;
use crate::error::{Error, Result};
use crate::exec::{self, Executor, Isolation};
use crate::golden::Goldens;
use crate::run::Commands;
use crate::suite::{self, Root, Suite};
use crate::text;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub struct Context<'a> {
    pub root: Root,
    pub output: &'a Output,
    pub jobs: usize,
    pub commands: Commands,
    sandbox: bool,
    runner: &'a Runner,
    built_programs: OnceLock<PathBuf>,
    told_of_gaps: OnceLock<()>,
}

pub fn named_root(flag: Option<&Path>) -> Option<PathBuf> {
    flag.map(PathBuf::from).or_else(|| {
        std::env::var_os("DRYRUN_ROOT").filter(|root| !root.is_empty()).map(PathBuf::from)
    })
}

/// What a suggested command needs in order to use the root that was named.
pub fn root_flag(named: Option<&Path>) -> String {
    named.map_or(String::new(), |root| format!(" --root {}", text::quote(&root.to_string_lossy())))
}

impl<'a> Context<'a> {
    pub fn new(runner: &'a Runner, shared: &Shared, output: &'a Output) -> Result<Self> {
        let named = named_root(shared.root.as_deref());
        let root = match named.as_deref().map(Root::at).transpose()?.or_else(Root::nearest) {
            Some(root) => root,
            None if runner.builtin.is_empty() => {
                return Err(Error::Usage("no fixtures/ folder is here or above; use --root DIR, or start a suite with `init NAME`".into()));
            }
            None => Root::unpack(runner.builtin, &exec::new_folder()?.keep())?,
        };
        let mut shared_flags = root_flag(named.as_deref());
        shared_flags += if shared.no_sandbox { " --no-sandbox" } else { "" };
        let processors = || std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Self {
            root,
            output,
            // Each job holds a few descriptors, of which a process commonly has 1,024 or fewer.
            jobs: shared.jobs.map_or_else(processors, |jobs| jobs.get().into()).min(100),
            commands: Commands { runner: runner.command.clone(), shared_flags, program: None },
            sandbox: !shared.no_sandbox,
            runner,
            built_programs: OnceLock::new(),
            told_of_gaps: OnceLock::new(),
        })
    }

    pub fn load(&self, name: &str) -> Result<Suite> {
        self.root.check_name(name)?;
        self.root.load(name)
    }

    pub fn load_all(&self) -> Result<Vec<Suite>> {
        self.root.suite_names()?.iter().map(|name| self.root.load(name)).collect()
    }

    /// The suites that the words name, and the words that pick tests from them.
    pub fn select(&self, selection: &Selection) -> Result<(Vec<Suite>, Vec<String>)> {
        let Some(first) = &selection.suite else { return Ok((self.load_all()?, Vec::new())) };
        let names = self.root.suite_names()?;
        if names.contains(first) || !suite::is_number_or_range(first) {
            return Ok((vec![self.load(first)?], selection.tests.clone()));
        }
        let default =
            self.root.declared_default()?.or(names.into_iter().next()).unwrap_or_default();
        Ok((
            vec![self.load(&default)?],
            [first].into_iter().chain(&selection.tests).cloned().collect(),
        ))
    }

    pub fn goldens(&self, suite: &Suite) -> Goldens {
        Goldens::open(self.root.golden().join(&suite.name))
    }

    pub fn program(&self, suite: &Suite, given: Option<&Path>) -> Result<Program> {
        if let Some(path) = given {
            return Program::open(path, suite);
        }
        if let Some(build) =
            self.runner.build_programs.filter(|_| self.built_programs.get().is_none())
        {
            let _ =
                self.built_programs.set(build().map_err(|error| Error::Usage(error.to_string()))?);
        }
        let folders = self.built_programs.get().cloned().into_iter().chain(std::env::current_dir());
        Program::find(suite, &folders.collect::<Vec<_>>())
    }

    pub fn reference(&self, suite: &Suite, given: Option<&Path>) -> Result<Program> {
        let path = given.or(suite.reference.as_deref()).ok_or_else(|| {
            Error::Usage(format!("suite {} has no reference; give one with --reference PATH, or as `reference` in its suite.toml", suite.name))
        })?;
        let mut reference = Program::open(path, suite)?;
        if let Some(inside) = self.root.inside(path) {
            reference.label = text::visible(inside);
        }
        Ok(reference)
    }

    /// Says once what the sandbox lacks here. `more_secrets` are beyond those of the root.
    pub fn executor(&self, suites: &[&Suite], more_secrets: &[PathBuf]) -> Result<Executor> {
        // A suite's folders may be links to elsewhere, so each is named too.
        let own = suites
            .iter()
            .flat_map(|suite| [suite.folder.clone(), self.root.golden().join(&suite.name)]);
        let references = suites.iter().filter_map(|suite| suite.reference.clone());
        let all = [self.root.fixtures(), self.root.golden(), self.root.path.join(".git")]
            .into_iter()
            .chain(own)
            .chain(references);
        // Hiding a reference such as /usr/bin/sort would break every script that calls it.
        let is_system_tool = |path: &PathBuf| {
            path.parent().is_some_and(|folder| {
                folder == Path::new("/usr/bin") || folder == Path::new("/bin")
            })
        };
        let secrets =
            all.chain(more_secrets.iter().cloned()).filter(|path| !is_system_tool(path)).collect();
        let executor = Executor::new(Isolation { sandbox: self.sandbox, secrets })?;
        if let Some(gaps @ [_, ..]) = executor.gaps() {
            let list = gaps.iter().map(|gap| gap.describe()).collect::<Vec<_>>().join(", and ");
            self.told_of_gaps.get_or_init(|| {
                self.output.complain(
                    "warning",
                    &format!("the sandbox is incomplete on this system: a program {list}"),
                )
            });
        }
        Ok(executor)
    }
}
