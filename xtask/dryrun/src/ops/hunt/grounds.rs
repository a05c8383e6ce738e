//! What every search needs: a suite with its reference, checkers and sandbox.

use super::generate::Inputs;
use crate::build::{Program, Workshop};
use crate::error::{Error, Result};
use crate::exec::Executor;
use crate::ops::project::Project;
use crate::ops::record::Reference;
use crate::ops::referee::Checkers;
use crate::suite::Suite;
use crate::trial::Trial;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

pub struct Grounds {
    pub workshop: Workshop,
    pub reference: Program,
    pub executor: Executor,
    pub checkers: Checkers,
    /// Nothing of the reference may be left where the program runs next.
    apart: Executor,
}

impl Grounds {
    /// `secrets` are beyond the suite's and the reference.
    pub fn open(
        project: &Project<'_>,
        suite: &Suite,
        reference: Option<&Path>,
        secrets: &[PathBuf],
    ) -> Result<Self> {
        let secrets = Vec::from_iter(secrets.iter().cloned().chain(reference.map(PathBuf::from)));
        let workshop = project.workshop(suite, &secrets);
        let reference = project.reference(suite, &workshop, reference)?;
        let executor = project.executor(suite, &secrets)?;
        let checkers = Checkers::open(project, suite, &executor)?;
        Ok(Self { workshop, reference, apart: executor.sibling(), executor, checkers })
    }

    pub fn reference(&self) -> Reference<'_> {
        Reference(Trial::new(&self.workshop, &self.reference, &self.apart))
    }
}

pub fn seed_or_new(given: Option<u64>) -> u64 {
    given.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000)
}

/// Refuses a suite whose generators do not make a whole case.
pub fn inputs_of(suite: &Suite) -> Result<Inputs<'_>> {
    check_generators(suite)?;
    let inputs = Inputs::of(suite);
    let known = suite.with_defaults(&inputs.random(0, 0, false)?.variables);
    match suite.variable_names().find(|&variable| !known.contains_key(variable)) {
        Some(variable) => Err(Error::suite(format!(
            "suite {} has no value for `{variable}`; add it to [generate] or [defaults]",
            suite.name
        ))),
        None => Ok(inputs),
    }
}

pub fn check_generators(suite: &Suite) -> Result<()> {
    if suite.generators.is_empty() {
        return Err(Error::suite(format!(
            "suite {} does not describe its inputs; add a [generate] table to its suite.toml",
            suite.name
        )));
    }
    Ok(())
}
