//! What all the sessions of one suite share: its toolchain, its sandbox and its checkers.

use super::reference::not_built;
use super::sandboxed::Sandboxed;
use super::session;
use super::surroundings::{Surroundings, machine_identity};
use crate::compile::{self, Builder, OnUnfilled, Toolchain};
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::exec::{self, Executor, Typed};
use crate::explain;
use crate::model::{Case, Exception, Pairs, Recipe, Transcript, Variant};
use crate::parallel::Memo;
use crate::submission::{Opener, Program};
use crate::suite::{Root, Suite};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub type Session = session::Session<Sandboxed>;

pub struct Engine {
    pub toolchain: Arc<Toolchain>,
    /// Each session gets supervisors of its own from this, so no program finds another's leavings.
    pub executor: Executor,
    judges: Arc<BTreeMap<PathBuf, Session>>,
    runtimes: Arc<Memo<String, Result<()>>>,
    surroundings: Surroundings,
}

impl Engine {
    pub fn new(
        (root, suite): (&Root, &Suite),
        opener: Opener,
        executor: Executor,
        on_unfilled: OnUnfilled,
    ) -> Result<Self> {
        let mut judges = BTreeMap::new();
        for path in suite.checkers() {
            let (opener, program) = open_checker(root, suite, path)?;
            let toolchain = Toolchain::new(opener, Arc::new(|_| {})).into();
            let machine = Sandboxed::new(toolchain, program, executor.sibling());
            judges.insert(path.clone(), Session { machine });
        }
        let toolchain = Toolchain::new(opener, on_unfilled).into();
        let (runtimes, surroundings) = Default::default();
        Ok(Self { toolchain, executor, judges: judges.into(), runtimes, surroundings })
    }

    pub fn opener(&self) -> &Opener {
        &self.toolchain.opener
    }

    /// Nothing is built until a case needs it.
    pub fn session(&self, program: Program) -> Session {
        let (toolchain, executor) = (self.toolchain.clone(), self.executor.successor());
        let mut machine = Sandboxed::new(toolchain, program, executor);
        (machine.judges, machine.runtimes) = (self.judges.clone(), self.runtimes.clone());
        Session { machine }
    }

    /// Changes with the machine, its sandbox, dryrun itself and any checker.
    pub fn identity(&self) -> Result<String> {
        let mut digest = Digest::default();
        digest.add(machine_identity()).add_fields(&self.executor.missing());
        for checker in self.judges.values() {
            let Builder { toolchain, program, .. } = checker.builder();
            digest.add(program.digest()?).add(toolchain.identity(program)?);
        }
        Ok(digest.finish())
    }

    /// Whether anything that this program or a checker can read may have changed since then, which is
    /// in nanoseconds since 1970.
    pub fn may_have_changed(&self, program: &Program, since: i64) -> Result<bool> {
        let mut readable = self.toolchain.readable(program)?;
        for checker in self.judges.values() {
            readable.extend(checker.builder().toolchain.readable(checker.program())?);
        }
        self.surroundings.may_have_changed(since, &readable, &self.executor)
    }
}

impl Session {
    pub fn builder(&self) -> &Builder {
        &self.machine.builder
    }

    pub fn program(&self) -> &Program {
        &self.builder().program
    }

    /// Runs the case on the user's own terminal, and gives what they typed.
    pub fn by_hand(&self, case: &Case) -> Result<Typed> {
        let (builder, invocation) = (self.builder(), self.plan(case.clone()).invocation);
        let built = builder.get(Variant::Judged, &invocation.define)?;
        exec::by_hand(&builder.executor, &*built.map_err(|fault| not_built(&fault))?, &invocation)
    }

    pub fn exception_in(&self, case: &Case, transcript: &Transcript) -> Option<Exception> {
        compile::exception_in(transcript, case.invocation.terminal_size, self.program())
    }

    pub fn builds_with_all(&self, defines: &BTreeSet<Pairs>) -> Result<bool> {
        for define in defines {
            if self.builder().get(Variant::Judged, define)?.is_err() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Why the suite's `define`s do nothing to this program, if they do nothing.
    pub fn define_caveat(&self) -> Option<String> {
        let (builder, program) = (self.builder(), self.program());
        if program.is_c() {
            return builder.absent_define().map(|fault| explain::build_summary(&fault));
        }
        let (label, name) =
            (&program.label, builder.toolchain.recipe().usual_define.keys().next()?);
        Some(if program.is_built() {
            format!(
                "{label} is not C or C++, so it gets no #define {name}; give it the value through `env`"
            )
        } else {
            format!(
                "{label} is already built, so its {name} is not changed for each test; --program also takes the source"
            )
        })
    }
}

pub fn open_checker(root: &Root, suite: &Suite, path: &Path) -> Result<(Opener, Program)> {
    let recipe = Recipe {
        program: "checker".into(),
        files: Vec::from_iter(path.is_dir().then(|| "*".into())),
        readable: suite.recipe.readable.clone(),
        is_handed_out: true,
        is_judge: true,
        ..Recipe::default()
    };
    let opener = Opener::new(recipe, &[root.golden()]);
    let program = opener.open(path)?.map_err(|fault| {
        Error::suite(format!("in the checker, {}", explain::build_summary(&fault)))
    })?;
    Ok((opener, program))
}
