//! From a program as the user gives it to something that can be started.

mod compiler;
mod interpreter;
mod program;
mod source;

pub use compiler::Compiler;
pub use program::Program;

use crate::error::{Error, Result};
use crate::exec::{self, Executable, Executor};
use crate::invocation::Pairs;
use crate::parallel::lock;
use crate::suite::Suite;
use program::Form;
use source::Source;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use tempfile::TempDir;

#[derive(Debug, Clone)]
pub struct NotBuilt {
    pub summary: String,
    /// What the compiler said.
    pub messages: Vec<u8>,
}

pub type Built = std::result::Result<Arc<Executable>, NotBuilt>;

/// Builds a program once for each distinct `define`, when it is first asked for.
pub struct Builder<'a> {
    pub suite: &'a Suite,
    pub program: &'a Program,
    pub executor: &'a Executor,
    compiler: Option<Compiler>,
    builds: Mutex<HashMap<Pairs, Arc<Mutex<Option<Built>>>>>,
    /// A source that ran the compiler into a limit is not given the time to do so again.
    overrun: OnceLock<NotBuilt>,
    folders: Mutex<Vec<TempDir>>,
}

impl<'a> Builder<'a> {
    pub fn new(suite: &'a Suite, program: &'a Program, executor: &'a Executor) -> Result<Self> {
        let compiler = match &program.form {
            Form::Source(source) => Some(Compiler::find(suite, &source.name, executor)?),
            Form::Executable => None,
        };
        let (builds, overrun, folders) = Default::default();
        Ok(Self { suite, program, executor, compiler, builds, overrun, folders })
    }

    pub fn get(&self, define: &Pairs) -> Result<Built> {
        let buildable = self.program.source().zip(self.compiler.as_ref());
        let key = if buildable.is_some() { define.clone() } else { Pairs::new() };
        let slot = lock(&self.builds).entry(key).or_default().clone();
        let mut slot = lock(&slot);
        if let Some(built) = &*slot {
            return Ok(built.clone());
        }
        let built = match buildable {
            Some((source, compiler)) => self.compile(source, compiler, define)?,
            None => Ok(interpreter::executable(&self.program.path, self.executor)?),
        };
        let with_suite_paths = built.map(|mut executable| {
            executable.readable.extend(self.suite.readable.iter().cloned());
            Arc::new(executable)
        });
        Ok(slot.insert(with_suite_paths).clone())
    }

    /// For a reference, whose failure to build means that nothing can be done.
    pub fn require(&self, define: &Pairs) -> Result<Arc<Executable>> {
        self.get(define)?.map_err(|not_built| {
            let messages = crate::text::visible_lines(&not_built.messages, 20);
            Error::Program([vec![not_built.summary], messages].concat().join("\n"))
        })
    }

    /// What the user should know of the suite's `define`s, whatever the tests say.
    pub fn caveat(&self) -> Option<String> {
        let define = self.suite.define(&Default::default());
        let (name, program) = (define.keys().next()?, &self.program.label);
        match self.program.source() {
            Some(source) => source.first_absent(define.keys()).map(|name| absent(program, name)),
            None => Some(format!(
                "{program} is already built, so its {name} is not changed for each test; --program also takes the source"
            )),
        }
    }

    fn compile(
        &self,
        source: &Source,
        compiler: &Compiler,
        define: &Pairs,
    ) -> Result<std::result::Result<Executable, NotBuilt>> {
        // Without the #define, the source can still take the tests that leave it at its default.
        let usual = self.suite.define(&Default::default());
        let changed = define.iter().filter(|&(name, value)| usual.get(name) != Some(value));
        if let Some(name) = source.first_absent(changed.map(|(name, _)| name)) {
            return Ok(Err(NotBuilt {
                summary: absent(&self.program.label, name),
                messages: Vec::new(),
            }));
        }
        if let Some(overrun) = self.overrun.get() {
            return Ok(Err(overrun.clone()));
        }
        let folder = exec::new_folder()?;
        let path = folder.path().join("program");
        let said = compiler.compile(&source.with_defines(define), &path, self.executor)?;
        if path.is_file() && said.ending == crate::transcript::Ending::Exit(0) {
            lock(&self.folders).push(folder);
            return Ok(Ok(Executable { readable: vec![path.clone()], path, script: Vec::new() }));
        }
        let reason = if said.ending.is_abnormal() {
            ": the compiler crashed or reached a limit"
        } else {
            ""
        };
        let summary = format!("{} did not compile{reason}", self.program.label);
        let not_built = NotBuilt { summary, messages: [said.stdout, said.stderr].concat() };
        if said.ending.is_abnormal() {
            self.overrun.get_or_init(|| not_built.clone());
        }
        Ok(Err(not_built))
    }
}

fn absent(program: &str, name: &str) -> String {
    format!(
        "{program} has no `#define {name}` line, so the tests that change {name} cannot be built; add one"
    )
}
