//! Builds a program once for each distinct `define`, when it is first asked for.

use super::languages::shortcut::{Attempt, Made};
use super::program::{Form, Program};
use super::step::Said;
use super::workshop::Workshop;
use super::{custom, languages, sanitizer, tools, warnings};
use crate::error::{Error, Result};
use crate::exec::{self, Executor};
use crate::model::{BuildFault, Command, Language, Pairs, Sanitize, Transcript};
use crate::parallel::lock;
use crate::{files, text};
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use tempfile::TempDir;

pub type Built = std::result::Result<Arc<Command>, Arc<BuildFault>>;

/// Locked while it is being built.
type Slot = Arc<Mutex<Option<Built>>>;

pub struct Builder<'a> {
    workshop: &'a Workshop,
    program: &'a Program,
    executor: &'a Executor,
    builds: Mutex<HashMap<Pairs, Slot>>,
    /// A source that ran the compiler into a limit is not given the time to do so again.
    overrun: OnceLock<Arc<BuildFault>>,
    control: OnceLock<Result<()>>,
    folders: Mutex<Vec<TempDir>>,
}

impl<'a> Builder<'a> {
    pub fn new(workshop: &'a Workshop, program: &'a Program, executor: &'a Executor) -> Self {
        let (builds, overrun, control, folders) = Default::default();
        Self { workshop, program, executor, builds, overrun, control, folders }
    }

    pub fn get(&self, define: &Pairs) -> Result<Built> {
        let (define, slot) = self.slot(define);
        let mut slot = lock(&slot);
        if let Some(built) = &*slot {
            return Ok(built.clone());
        }
        let recipe = &self.workshop.recipe;
        let built = self.build(&define)?.map(|mut command| {
            command.readable.extend(
                recipe
                    .readable
                    .iter()
                    .flat_map(|path| [Some(path.clone()), path.canonicalize().ok()])
                    .flatten(),
            );
            if self.is_sanitized() {
                command.env.extend(sanitizer::env(recipe.sanitize));
            }
            Arc::new(command)
        });
        Ok(slot.insert(built).clone())
    }

    /// The build, if there is no need to wait for it.
    pub fn ready(&self, define: &Pairs) -> Option<Arc<Command>> {
        self.slot(define).1.try_lock().ok()?.clone()?.ok()
    }

    fn slot(&self, define: &Pairs) -> (Pairs, Slot) {
        let define = if self.program.is_c() { define.clone() } else { Pairs::new() };
        let slot = lock(&self.builds).entry(define.clone()).or_default().clone();
        (define, slot)
    }

    /// What the compiler warns of in the student's own files, with the suite's usual `define`s.
    pub fn warnings(&self) -> Result<Vec<Vec<u8>>> {
        let Some(sources) = self.program.sources().filter(|_| self.program.is_c()) else {
            return Ok(Vec::new());
        };
        let define = &self.workshop.recipe.usual_define;
        let said = self.compile(self.program, define, exec::new_folder()?.path())?;
        Ok(if said.succeeded { warnings::own(&said.messages, sources) } else { Vec::new() })
    }

    /// The first of these `#define`s that the source does not have.
    pub fn absent_define<'n>(
        &self,
        mut names: impl Iterator<Item = &'n String>,
    ) -> Option<BuildFault> {
        let sources = self.program.sources().filter(|_| self.program.is_c())?;
        let name = names.find(|name| languages::lacks_define(sources, name))?;
        Some(BuildFault::NoDefine { file: self.program.label.clone(), name: name.clone() })
    }

    /// Makes a sanitizer's report, if the run has one, its ending.
    pub fn read_sanitizer(&self, transcript: &mut Transcript) {
        if let Some(sources) = self.program.sources().filter(|_| self.is_sanitized()) {
            sanitizer::extract(transcript, sources);
        }
    }

    pub fn is_sanitized(&self) -> bool {
        self.workshop.recipe.sanitize != Sanitize::Off && self.program.is_c()
    }

    fn build(&self, define: &Pairs) -> Result<std::result::Result<Command, Arc<BuildFault>>> {
        let (workshop, program) = (self.workshop, self.program);
        if let Form::InPlace(path) = &program.form {
            let shebang = tools::shebang(path);
            shebang
                .as_ref()
                .map(|line| workshop.in_place_interpreter(line, program))
                .transpose()?;
            return Ok(Ok(Command {
                in_place: Some(path.clone()),
                ..workshop.tools.for_script(shebang.as_deref(), path.clone())?
            }));
        }
        // Without the #define, the source can still take the tests that leave it at its default.
        let changed = define
            .iter()
            .filter(|&(name, value)| workshop.recipe.usual_define.get(name) != Some(value));
        if let Some(fault) = self
            .absent_define(changed.map(|(name, _)| name))
            .map(Arc::new)
            .or(self.overrun.get().cloned())
        {
            return Ok(Err(fault));
        }
        let folder = exec::new_folder()?;
        let made = self.by_shortcut(define, folder.path())?;
        let can_serve = made.as_ref().is_some_and(|made| made.can_serve);
        let mut said = match made {
            Some(_) => Said { messages: Vec::new(), succeeded: true, overran: false },
            None => self.compile(program, define, folder.path())?,
        };
        if !said.succeeded && !program.is_mutant {
            if let Some(name) = custom::absent_compiler(&said.messages) {
                return Err(Error::machine(format!(
                    "the build calls {name}, which is not installed; install it, or provide a Makefile"
                )));
            }
            self.control.get_or_init(|| self.check_control()).clone()?;
            // The machine can build now, but may have been unable to a moment ago.
            if !said.overran {
                said = self.compile(program, define, folder.path())?;
            }
        }
        let (file, messages) = (program.label.clone(), said.messages);
        if said.overran {
            let fault = BuildFault::CompilerOverran { file, messages };
            // The messages may quote this define, which the other tests must not show.
            self.overrun.get_or_init(|| fault.without_messages().into());
            return Ok(Err(fault.into()));
        }
        let command = match &program.form {
            _ if !said.succeeded => Err(BuildFault::NotCompiled { file, messages }),
            Form::Sources(language, sources) => {
                Ok(languages::recipe_for(*language).command(&workshop.job(*language, sources))?)
            }
            _ => custom::command(
                folder.path(),
                program.sources().unwrap_or(&Default::default()),
                &workshop.recipe,
                &workshop.tools,
            )?,
        };
        let built = Some(folder.path().to_owned());
        lock(&self.folders).push(folder);
        Ok(command.map(|command| Command { built, can_serve, ..command }).map_err(Arc::new))
    }

    fn by_shortcut(&self, define: &Pairs, destination: &Path) -> Result<Option<Made>> {
        let Form::Sources(language @ (Language::C | Language::Cpp), sources) = &self.program.form
        else {
            return Ok(None);
        };
        let job = self.workshop.job(*language, sources);
        let attempt = Attempt {
            compiler: languages::recipe_for(*language).tool(&job)?,
            job,
            language: *language,
            files: &languages::with_defines(sources, define),
            executor: self.executor,
        };
        self.workshop.shortcut.build(&attempt, destination)
    }

    fn compile(&self, program: &Program, define: &Pairs, destination: &Path) -> Result<Said> {
        let files = program
            .sources()
            .map(|sources| languages::with_defines(sources, define))
            .unwrap_or_default();
        let mut last = None;
        for step in self.workshop.attempts(program)? {
            let said = step.run(&files, &self.workshop.recipe, self.executor, destination)?;
            let may_need_more = |language| {
                languages::recipe_for(language)
                    .may_need_more(&String::from_utf8_lossy(&said.messages))
            };
            let is_final =
                said.succeeded || said.overran || !program.language().is_some_and(may_need_more);
            last = Some(said);
            if is_final {
                break;
            }
        }
        let Some(said) = last else {
            for (name, contents) in &files {
                files::write(&destination.join(name), contents)?;
                contents
                    .starts_with(b"#!")
                    .then(|| files::make_executable(&destination.join(name)))
                    .transpose()?;
            }
            return Ok(Said { messages: Vec::new(), succeeded: true, overran: false });
        };
        Ok(said)
    }

    /// Builds something that is known to be right, so that no student is blamed for a missing
    /// library or a full disk.
    fn check_control(&self) -> Result<()> {
        let build = |program: &Program| {
            self.compile(program, &self.workshop.recipe.usual_define, exec::new_folder()?.path())
        };
        let reference = self.workshop.reference_like(self.program).map(build).transpose()?;
        if reference.as_ref().is_some_and(|said| said.succeeded) {
            return Ok(());
        }
        if let Some(control) = self.workshop.control_for(self.program) {
            let said = build(&control)?;
            if !said.succeeded {
                let language = control.language().map_or("", |language| language.name());
                return Err(Error::machine(format!(
                    "{language} fails to build here even on a source that should be right; check the machine and the suite's [build]\n{}",
                    text::visible_lines(&said.messages, 20).join("\n")
                )));
            }
        }
        // Its messages would quote it.
        reference.map_or(Ok(()), |_| {
            Err(Error::suite(
                "the reference does not build here either; `record --check` shows why",
            ))
        })
    }
}
