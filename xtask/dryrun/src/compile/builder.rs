//! Builds a program once for each variant and `define`, when it is first asked for.

use super::fill::Fill;
use super::job::Job;
use super::toolchain::Toolchain;
use super::variants::Traits;
use super::warnings::Warnings;
use super::{custom, languages, quirks, rewrite, sanitizer};
use crate::error::{Error, Result};
use crate::exec::{BUILT, Executor};
use crate::model::{BuildFault, Command, Language, Pairs, Sanitize, Variant};
use crate::parallel::{self, Memo, lock};
use crate::submission::{Files, Form, OrObstacle, Program, Sources, kinds, names, settle};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use tempfile::TempDir;

/// A program of more bytes would take longer to optimise than to build, so the warnings that need an
/// optimiser wait for a failure.
const QUICKLY_OPTIMISED: usize = 4 << 10;

pub type Built = std::result::Result<Arc<Command>, Arc<BuildFault>>;

pub struct Builder {
    pub toolchain: Arc<Toolchain>,
    pub program: Program,
    pub executor: Executor,
    builds: Memo<(Variant, Pairs), Built>,
    warnings: Memo<bool, Warnings>,
    pub(super) tools_work: OnceLock<Result<()>>,
    folders: Mutex<Vec<TempDir>>,
    unfilled_for: OnceLock<String>,
}

impl Builder {
    pub fn new(toolchain: Arc<Toolchain>, program: Program, executor: Executor) -> Self {
        let (builds, warnings, tools_work, folders, unfilled_for) = Default::default();
        Self { toolchain, program, executor, builds, warnings, tools_work, folders, unfilled_for }
    }

    pub fn get(&self, variant: Variant, define: &Pairs) -> Result<Built> {
        let define = if self.program.is_c() { define } else { &Pairs::new() };
        self.builds.get((variant, define.clone()), || {
            let built = settle(self.build(variant, define))?.map_err(Arc::new);
            Ok(built.map(|command| Arc::new(self.completed(command, variant))))
        })
    }

    /// Makes the builds for these `define`s side by side, since left to the tests every job would wait
    /// for the same one. Gives the warnings, unless every build failed, and so shows its own messages.
    pub fn warnings_and_builds(
        &self,
        defines: impl Iterator<Item = Pairs>,
        jobs: usize,
    ) -> Result<Warnings> {
        if !self.can_warn() {
            return Ok(Warnings::default());
        }
        let optimised = self.program.language() == Some(Language::C)
            && self.program.own_files().values().map(Vec::len).sum::<usize>() <= QUICKLY_OPTIMISED;
        let defines = BTreeSet::from_iter(defines);
        let builds = Vec::from_iter(defines.iter().map(Some).chain([None]));
        let built = parallel::map(&builds, jobs, |define| match define {
            Some(define) => Ok(self.get(Variant::Judged, define)?.is_ok()),
            None => self.warnings(optimised).map(|_| false),
        })?;
        if built.contains(&true) { self.warnings(optimised) } else { Ok(Warnings::default()) }
    }

    /// What the compiler warns of in the student's own files.
    pub fn warnings(&self, optimised: bool) -> Result<Warnings> {
        let optimised = optimised && self.program.is_c();
        self.warnings.get(optimised, || {
            let Some(sources) = self.program.sources().filter(|_| self.can_warn()) else {
                return Ok(Warnings::default());
            };
            // No verdict needs it, so its trouble is passed over.
            let result = self.try_compiling(&self.program, Variant::Warnings { optimised });
            Ok(Warnings::own(&result.unwrap_or_default().messages, sources))
        })
    }

    fn can_warn(&self) -> bool {
        self.program.is_c() || matches!(self.program.form, Form::Sources(Language::Python, _))
    }

    /// Why the program does not build with the suite's usual `define`, if it does not.
    pub fn fault(&self) -> Result<Option<Arc<BuildFault>>> {
        Ok(self.get(Variant::Judged, self.usual_define())?.err())
    }

    /// Whether the judged build gives unset variables a value.
    pub fn is_filled(&self, define: &Pairs) -> Result<bool> {
        Ok(self.can_fill()? && self.get(Variant::Judged, define)?.is_ok_and(|one| !one.is_unfilled))
    }

    /// What `$SOURCES` holds. A lone source bears the program's name, whether it is a reference's or a student's.
    pub fn sources_to_show(&self, built: &Command) -> Result<Files> {
        let mut files = self.program.source_files(built.has_spares);
        if files.is_empty() {
            return Err(Error::suite(format!(
                "a test reads $SOURCES, but {} has no source files; give those with --program",
                self.program.label
            )));
        }
        let units =
            Vec::from_iter(files.keys().filter(|name| Language::of(name).is_some()).cloned());
        if let [name] = &units[..]
            && Language::of(name) != Some(Language::Java)
            && let Some(text) = files.remove(name)
        {
            let stem = names::stem(&self.toolchain.recipe().program);
            let ending = name.rsplit('.').next().unwrap_or_default();
            files.insert(format!("{}{stem}.{ending}", names::folder(name)), text);
        }
        Ok(files)
    }

    /// A function whose large variables kept one of the judged builds from being filled.
    pub fn unfilled_for(&self) -> Option<&String> {
        self.unfilled_for.get()
    }

    fn can_fill(&self) -> Result<bool> {
        let Some(compiler) = self.c_compiler() else { return Ok(false) };
        Ok(!self.toolchain.fill_flags(Fill::Pattern, &compiler, &self.executor)?.is_empty())
    }

    /// The first of the suite's `#define`s that the source lacks.
    pub fn absent_define(&self) -> Option<BuildFault> {
        self.first_absent(self.usual_define().keys())
    }

    pub fn is_sanitized(&self, variant: Variant) -> bool {
        self.sanitize(variant) != Sanitize::Off && self.program.is_c()
    }

    fn sanitize(&self, variant: Variant) -> Sanitize {
        Traits::of(variant, self.toolchain.recipe()).sanitize
    }

    pub(super) fn usual_define(&self) -> &Pairs {
        &self.toolchain.recipe().usual_define
    }

    fn first_absent<'n>(&self, mut names: impl Iterator<Item = &'n String>) -> Option<BuildFault> {
        let sources = self.program.sources().filter(|_| self.program.is_c())?;
        let name = names.find(|name| rewrite::lacks_define(sources, name))?;
        Some(BuildFault::NoDefine { file: self.program.label.clone(), name: name.clone() })
    }

    /// If the program is C or C++ that gets compiled. For a Makefile, the one that it calls by default.
    fn c_compiler(&self) -> Option<Command> {
        let (sources, recipe) = (self.program.sources()?, self.toolchain.recipe());
        let language = match self.program.form {
            Form::Custom(_) if recipe.command.is_empty() => return None,
            Form::Custom(_) => {
                sources.files.keys().filter_map(|name| Language::of(name)).find(|one| one.is_c())?
            }
            _ => self.program.written_in()?,
        };
        if language.is_c() { self.toolchain.tool(language, sources).ok() } else { None }
    }

    pub(super) fn job<'a>(
        &'a self,
        form: &Form,
        sources: &'a Sources,
        variant: Variant,
        define: &Pairs,
    ) -> Job<'a> {
        Job {
            toolchain: &self.toolchain,
            executor: &self.executor,
            language: if let Form::Sources(language, _) = form { Some(*language) } else { None },
            sources,
            files: rewrite::with_staffs_main(sources, rewrite::with_defines(sources, define)),
            variant,
            traits: Traits::of(variant, self.toolchain.recipe()),
        }
    }

    fn build(&self, variant: Variant, define: &Pairs) -> OrObstacle<Command> {
        let Self { toolchain, program, .. } = self;
        let sources = match &program.form {
            Form::Sources(_, sources) | Form::Custom(sources) => sources,
            Form::InProject(project) => return Ok(custom::in_project(project, &toolchain.tools)?),
            Form::InPlace(path) => {
                toolchain.interpreter_of(path, program)?;
                let shebang = kinds::shebang(path);
                let command = toolchain.tools.for_script(shebang.as_deref(), path.clone())?;
                let command = Command { in_place: Some(path.clone()), ..command };
                let is_shell =
                    shebang.is_some_and(|line| kinds::shebang_words(&line)[0].ends_with("sh"));
                if is_shell && toolchain.recipe().is_judge {
                    self.check_syntax(command.clone())?;
                }
                return Ok(command);
            }
        };
        // Without the #define, the source can still take the tests that leave it at its default.
        let changed =
            define.iter().filter(|&(name, value)| self.usual_define().get(name) != Some(value));
        if let Some(fault) = self.first_absent(changed.map(|(name, _)| name)) {
            return Err(fault.into());
        }
        let mut job = self.job(&program.form, sources, variant, define);
        let mut result = job.compile(false)?;
        let is_unfilled = result.large_frame.is_some();
        if let Some(function) = result.large_frame.take() {
            if variant == Variant::Judged {
                self.unfilled_for.get_or_init(|| function);
            }
            job.traits.fill = None;
            result = job.compile(false)?;
        }
        let Some(folder) = result.made.take() else { return Err(self.blame(&job, result)?.into()) };
        if let Some(compiler) = self.c_compiler()
            && !self.can_fill()?
        {
            (toolchain.on_unfilled)(&compiler.words());
        }
        let command = match job.language {
            Some(language) => languages::command(language, &job)?,
            None => custom::command(folder.path(), &job)?,
        };
        let (built, has_spares) = (Some(folder.path().to_owned()), result.is_a_later_attempt);
        lock(&self.folders).push(folder);
        Ok(Command { built, is_unfilled, has_spares, ..command })
    }

    /// Adds what a command needs in order to run, whichever way it was built.
    fn completed(&self, mut command: Command, variant: Variant) -> Command {
        for path in &self.toolchain.recipe().readable {
            command.readable.extend([path.clone()].into_iter().chain(path.canonicalize()));
        }
        // A compiler outside the system's folders links to libraries of its own.
        command.readable.extend(self.c_compiler().into_iter().flat_map(|tool| tool.readable));
        if matches!(self.program.form, Form::Custom(_))
            && !self.toolchain.recipe().command.is_empty()
        {
            command.readable.extend(self.toolchain.tools.in_home_folders().1);
        }
        if self.program.may_use_python() {
            command.env.extend(
                quirks::PYTHON.env.iter().map(|&(name, value)| (name.into(), value.into())),
            );
        }
        if self.is_sanitized(variant) {
            command.env.extend(sanitizer::env(self.sanitize(variant), variant));
            command.is_sanitized = true;
        }
        command.needs_fixed_addresses =
            command.is_sanitized || sanitizer::is_in(&real_path(&command));
        command
    }
}

/// Where the runner finds the file that a command starts.
pub(super) fn real_path(command: &Command) -> PathBuf {
    match (&command.built, command.path.strip_prefix(BUILT)) {
        (Some(folder), Ok(name)) => folder.join(name),
        _ => command.path.clone(),
    }
}
