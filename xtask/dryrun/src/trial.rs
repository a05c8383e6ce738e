//! The only code that builds and runs the program under test. run, record, hunt and mark all come
//! through [`Trial::run_batch`], so none of them can see a program behave differently.

use crate::build::{self, Builder, Program, Workshop};
use crate::digest::Digest;
use crate::error::{Error, MachineError, Result};
use crate::exec::{self, Executor, Run, Start};
use crate::model::{
    Aid, BuildFault, Case, Ending, Fault, Finished, Invocation, Limits, Pairs, Sanitize,
};
use crate::{parallel, text};
use std::sync::Arc;

/// How often a test is run before the machine counts as too busy to time it.
const MOST_ATTEMPTS: usize = 8;

pub type Ran = std::result::Result<Finished, Arc<BuildFault>>;

/// How a run's result is going to be used.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Purpose {
    /// The input is hidden, so the run shares no supervisor with those whose output is shown.
    pub is_secret: bool,
    /// No verdict will rest on this run alone, so it is never repeated to make sure.
    pub is_tentative: bool,
    /// It is one of very many, and whatever it finds is run again for a verdict.
    pub is_search: bool,
}

impl Purpose {
    pub const VERDICT: Self = Self { is_secret: false, is_tentative: false, is_search: false };
    pub const TENTATIVE: Self = Self { is_tentative: true, ..Self::VERDICT };
    pub const SEARCH: Self = Self { is_search: true, ..Self::TENTATIVE };

    /// The reference is trusted to do the same when served.
    pub fn for_reference(self) -> Self {
        Self { is_search: self.is_tentative, ..self }
    }
}

pub struct Trial<'a> {
    pub program: &'a Program,
    workshop: &'a Workshop,
    builder: Builder<'a>,
    executor: &'a Executor,
    secret_executor: Executor,
}

impl<'a> Trial<'a> {
    pub fn new(workshop: &'a Workshop, program: &'a Program, executor: &'a Executor) -> Self {
        let builder = Builder::new(workshop, program, executor);
        Self { program, workshop, builder, executor, secret_executor: executor.sibling() }
    }

    /// The transcript has the case's masks applied.
    pub fn run(&self, case: &Case, purpose: Purpose) -> Result<Ran> {
        Ok(self.run_batch(&[case], purpose)?.swap_remove(0))
    }

    /// Runs the first case, and some of those after it.
    pub fn run_batch(&self, cases: &[&Case], purpose: Purpose) -> Result<Vec<Ran>> {
        let first = match self.builder.get(&cases[0].invocation.define)? {
            Ok(command) => command,
            Err(fault) => return Ok(vec![Err(fault)]),
        };
        let others =
            cases[1..].iter().map_while(|case| self.builder.ready(&case.invocation.define));
        let commands = Vec::from_iter([first].into_iter().chain(others));
        let start = if purpose.is_search { Start::Served } else { Start::Plain };
        let runs = commands.iter().zip(cases);
        let batch =
            Vec::from_iter(runs.map(|(command, case)| Run::new(command, &case.invocation, start)));
        let executor = if purpose.is_secret { &self.secret_executor } else { self.executor };
        for attempt in 0..MOST_ATTEMPTS {
            let Ok(finished) = executor.run_batch(&batch)? else {
                let fault = BuildFault::NotAProgram { file: self.program.label.clone() };
                return Ok(vec![Err(fault.into())]);
            };
            let mut sure = Vec::new();
            for (mut finished, case) in finished.into_iter().zip(cases) {
                self.builder.read_sanitizer(&mut finished.transcript);
                finished.transcript.mask(&case.rules.masks);
                // A machine that is short of memory kills at random. A program does it every time.
                let may_be_a_victim = finished.transcript.ending == Ending::Signal(libc::SIGKILL)
                    && (attempt == 0 || !sure.is_empty());
                if !purpose.is_tentative && (may_be_a_victim || finished.may_have_overrun) {
                    break;
                }
                sure.push(Ok(finished));
            }
            if !sure.is_empty() {
                return Ok(sure);
            }
        }
        Err(Error::machine(
            "the machine is too busy to tell whether a test kept to its time limit; try again later, or with fewer --jobs",
        ))
    }

    /// To be called before a failed run is blamed on the program. Makes sure that its runtime, such
    /// as a JVM or a sanitizer, can run an empty program here within the same limits.
    pub fn check_runtime(&self, limits: Limits) -> Result<()> {
        let needs_one = self.builder.is_sanitized() || !self.program.is_c();
        let Some(control) = self.workshop.control_for(self.program).filter(|_| needs_one) else {
            return Ok(());
        };
        let key = Digest::default().add(control.digest()?).add_fields(&limits).finish();
        let check = || {
            let case = Case {
                invocation: Invocation { limits, ..Invocation::default() },
                ..Case::default()
            };
            let said = match Trial::new(self.workshop, &control, self.executor)
                .run(&case, Purpose::VERDICT)?
            {
                Ok(ran) if ran.transcript.ending == Ending::Exit(0) => return Ok(String::new()),
                Ok(ran) => [ran.transcript.stdout, ran.transcript.stderr].concat(),
                Err(fault) => fault.messages().into(),
            };
            Err(Error::machine(format!(
                "even an empty {} program fails here; check its installation, `ulimit -a` and the suite's [limits]\n{}",
                control.language().map_or("", |language| language.name()),
                text::visible_lines(&said, 8).join("\n")
            )))
        };
        self.workshop.remember(&key, check).map(drop)
    }

    /// Makes the builds side by side. Left to the tests, every job would wait for the same one.
    pub fn build_ahead(&self, defines: &[Pairs], jobs: usize) -> Result<()> {
        parallel::map(defines, jobs, |define| self.builder.get(define)).map(drop)
    }

    /// How the program is started, once built.
    pub fn command(&self, define: &Pairs) -> Result<build::Built> {
        self.builder.get(define)
    }

    /// They come from a build of their own, so that asking for them can change no verdict.
    pub fn warnings(&self) -> Result<Vec<Vec<u8>>> {
        let workshop = self.workshop.changed(|recipe| {
            (recipe.aid, recipe.sanitize) = (Some(Aid::Warnings), Sanitize::Off);
        });
        Builder::new(&workshop, self.program, self.executor).warnings()
    }

    /// Calls `work` with the same program under the sanitizers, unless it has them already or cannot.
    pub fn sanitized<T>(&self, work: impl FnOnce(&Trial<'_>) -> T) -> Option<T> {
        (self.program.is_c() && !self.builder.is_sanitized()).then(|| {
            let workshop = self.workshop.changed(|recipe| recipe.sanitize = Sanitize::Errors);
            work(&Trial::new(&workshop, self.program, self.executor))
        })
    }

    /// Why the program does not build with the suite's usual `define`s, if it does not.
    pub fn build_fault(&self) -> Result<Option<Arc<BuildFault>>> {
        Ok(self.builder.get(&self.workshop.recipe.usual_define)?.err())
    }

    /// The first of the suite's `define`s that the source lacks.
    pub fn absent_define(&self) -> Option<BuildFault> {
        self.builder.absent_define(self.workshop.recipe.usual_define.keys())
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
