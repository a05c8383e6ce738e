//! The only code that builds and runs the program under test. run, record, hunt and mark all come
//! through [`Trial::run`], so none of them can see a program behave differently.

use crate::build::{self, Builder, Program};
use crate::error::{Error, MachineError, Result};
use crate::exec::{self, Executor, NotAProgram};
use crate::model::{BuildFault, Ending, Fault, Finished, Invocation, Limits, Pairs, Recipe};
use crate::parallel;
use std::sync::Arc;

/// How often a test is run before the machine counts as too busy to time it.
const MOST_ATTEMPTS: usize = 8;

pub type Ran = std::result::Result<Finished, Arc<BuildFault>>;

/// How a run's result is going to be used.
#[derive(Clone, Copy, Default)]
pub struct Purpose {
    /// The input is hidden, so the run shares no supervisor with those whose output is shown.
    pub is_secret: bool,
    /// No verdict will rest on this run alone, so it is never repeated to make sure.
    pub is_tentative: bool,
}

impl Purpose {
    pub const VERDICT: Self = Self { is_secret: false, is_tentative: false };
    pub const TENTATIVE: Self = Self { is_secret: false, is_tentative: true };
}

pub struct Trial<'a> {
    pub program: &'a Program,
    recipe: &'a Recipe,
    builder: Builder<'a>,
    executor: &'a Executor,
    secret_executor: Executor,
}

impl<'a> Trial<'a> {
    pub fn new(recipe: &'a Recipe, program: &'a Program, executor: &'a Executor) -> Result<Self> {
        let builder = Builder::new(recipe, program, executor)?;
        Ok(Self { program, recipe, builder, executor, secret_executor: executor.sibling() })
    }

    pub fn run(&self, invocation: &Invocation, purpose: Purpose) -> Result<Ran> {
        let command = match self.builder.get(&invocation.define)? {
            Ok(command) => command,
            Err(fault) => return Ok(Err(fault)),
        };
        let executor = if purpose.is_secret { &self.secret_executor } else { self.executor };
        for attempt in 0..MOST_ATTEMPTS {
            let finished = match executor.run(&command, invocation, |_| Ok(()))? {
                Ok(finished) => finished,
                Err(NotAProgram) => {
                    return Ok(Err(
                        BuildFault::NotAProgram { file: self.program.label.clone() }.into()
                    ));
                }
            };
            // A machine that is short of memory kills at random. A program does it every time.
            let may_be_a_victim =
                attempt == 0 && finished.transcript.ending == Ending::Signal(libc::SIGKILL);
            if purpose.is_tentative || !(may_be_a_victim || finished.may_have_overrun) {
                return Ok(Ok(finished));
            }
        }
        Err(Error::machine(
            "the machine is too busy to tell whether a test kept to its time limit; try again later, or with fewer --jobs",
        ))
    }

    /// Makes the builds side by side. Left to the tests, every job would wait for the same one.
    pub fn build_ahead(&self, defines: &[Pairs], jobs: usize) -> Result<()> {
        parallel::map(defines, jobs, |define| self.builder.get(define)).map(drop)
    }

    /// The first of the suite's `define`s that the source lacks.
    pub fn absent_define(&self) -> Option<BuildFault> {
        self.builder.absent_define(self.recipe.usual_define.keys())
    }
}

/// What this machine lacks that might have caused the fault. With any, the fault may be shown but
/// must not count.
pub fn doubt(fault: &Fault, limits: &Limits) -> Option<MachineError> {
    match fault {
        Fault::NotBuilt(fault) => match **fault {
            BuildFault::NotCompiled { .. } | BuildFault::CompilerOverran { .. } => {
                exec::shortfall(&build::LIMITS)
            }
            _ => None,
        },
        _ => exec::shortfall(limits),
    }
}
