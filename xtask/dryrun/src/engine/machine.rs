//! All that the engine's policy needs of the world, so that its tests need no processes.

use crate::error::{MachineError, Result};
use crate::exec::Mode;
use crate::model::{
    BuildFault, Case, Checker, Diagnosis, Finished, Language, Limits, ProgramFiles, Variant,
};
use std::sync::Arc;

pub type Ran = std::result::Result<Finished, Arc<BuildFault>>;

/// One program, on the machine that builds and runs it.
pub trait Machine {
    /// The language whose time limit the program gets.
    fn language(&self) -> Option<Language>;

    /// Those of its files that the suite declares for the working folder.
    fn data(&self) -> ProgramFiles;

    /// Whether the build that is judged in this case gives unset variables a value.
    fn is_filled(&self, case: &Case) -> Result<bool>;

    /// Whether its source speaks of random numbers or the clock.
    fn may_use_chance(&self) -> bool;

    /// Runs the case once.
    fn run(&self, case: &Case, variant: Variant, mode: Mode<'_>) -> Result<Ran>;

    /// Gives the run that counts of one of the suite's checkers.
    fn ask(&self, checker: &Checker, question: Case) -> Result<Ran>;

    /// Whether the sandbox can see what it refuses.
    fn can_watch(&self) -> bool;

    /// Whether it is known beforehand that the case reads a path which only a watched run has.
    fn needs_redirecting(&self, case: &Case) -> bool;

    fn has_command(&self, name: &str) -> bool;

    /// Fails if the program's runtime, such as a JVM or a sanitizer, cannot run even an empty program
    /// within these limits.
    fn check_runtime(&self, limits: Limits) -> Result<()>;

    /// Fails if the system's loader cannot find the program's libraries.
    fn check_libraries(&self, case: &Case) -> Result<()>;

    /// What the machine lacks of all that these limits allow.
    fn shortfall(&self, limits: &Limits) -> Option<MachineError>;

    /// What the program's runtime, or a sanitizer of its own, said of the run.
    fn reports(&self, case: &Case, run: &Finished) -> Diagnosis;

    fn wait_for_the_next_second(&self);
}
