//! Builds a program once for each distinct `define`, when it is first asked for.

use super::compiler::Compiler;
use super::interpreter;
use super::program::Program;
use super::source::Source;
use crate::error::Result;
use crate::exec::{self, Executor};
use crate::model::{BuildFault, Command, Pairs, Recipe};
use crate::parallel::lock;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use tempfile::TempDir;

pub type Built = std::result::Result<Arc<Command>, Arc<BuildFault>>;

pub struct Builder<'a> {
    recipe: &'a Recipe,
    program: &'a Program,
    executor: &'a Executor,
    compiler: Option<Compiler<'a>>,
    builds: Mutex<HashMap<Pairs, Arc<Mutex<Option<Built>>>>>,
    /// A source that ran the compiler into a limit is not given the time to do so again.
    overrun: OnceLock<Arc<BuildFault>>,
    control: OnceLock<Result<()>>,
    folders: Mutex<Vec<TempDir>>,
}

impl<'a> Builder<'a> {
    pub fn new(recipe: &'a Recipe, program: &'a Program, executor: &'a Executor) -> Result<Self> {
        let compiler =
            program.source.as_ref().map(|source| Compiler::find(recipe, &source.name, executor));
        let (builds, overrun, control, folders) = Default::default();
        Ok(Self {
            recipe,
            program,
            executor,
            compiler: compiler.transpose()?,
            builds,
            overrun,
            control,
            folders,
        })
    }

    pub fn get(&self, define: &Pairs) -> Result<Built> {
        let buildable = self.program.source.as_ref().zip(self.compiler.as_ref());
        let key = if buildable.is_some() { define.clone() } else { Pairs::new() };
        let slot = lock(&self.builds).entry(key).or_default().clone();
        let mut slot = lock(&slot);
        if let Some(built) = &*slot {
            return Ok(built.clone());
        }
        let built = match buildable {
            Some((source, compiler)) => self.compile(source, compiler, define)?,
            None => Ok(interpreter::command(&self.program.path, self.executor)?),
        };
        let with_suite_paths = built.map(|mut command| {
            command.readable.extend(self.recipe.readable.iter().cloned());
            Arc::new(command)
        });
        Ok(slot.insert(with_suite_paths).clone())
    }

    /// The first of these `#define`s that the source does not have.
    pub fn absent_define<'n>(&self, names: impl Iterator<Item = &'n String>) -> Option<BuildFault> {
        let name = self.program.source.as_ref()?.first_absent(names)?;
        Some(BuildFault::NoDefine { file: self.program.label.clone(), name: name.clone() })
    }

    fn compile(
        &self,
        source: &Source,
        compiler: &Compiler<'_>,
        define: &Pairs,
    ) -> Result<std::result::Result<Command, Arc<BuildFault>>> {
        // Without the #define, the source can still take the tests that leave it at its default.
        let changed = define
            .iter()
            .filter(|&(name, value)| self.recipe.usual_define.get(name) != Some(value));
        if let Some(fault) = self.absent_define(changed.map(|(name, _)| name)) {
            return Ok(Err(fault.into()));
        }
        if let Some(overrun) = self.overrun.get() {
            return Ok(Err(overrun.clone()));
        }
        let (folder, files) = (exec::new_folder()?, source.with_defines(define));
        let path = folder.path().join("program");
        let mut compiled = compiler.compile(&files, &path)?;
        if let Err(refusal) = &compiled {
            self.control.get_or_init(|| compiler.check_control(&source.name)).clone()?;
            // The machine can build now, but may have been unable to a moment ago.
            if !refusal.overran {
                compiled = compiler.compile(&files, &path)?;
            }
        }
        let file = self.program.label.clone();
        Ok(match compiled {
            Ok(()) => {
                lock(&self.folders).push(folder);
                Ok(Command::executable(path))
            }
            Err(refusal) if refusal.overran => {
                let fault = BuildFault::CompilerOverran { file, messages: refusal.messages };
                // The messages may quote this define, which the other tests must not show.
                self.overrun.get_or_init(|| fault.without_messages().into());
                Err(fault.into())
            }
            Err(refusal) => {
                Err(BuildFault::NotCompiled { file, messages: refusal.messages }.into())
            }
        })
    }
}
