//! What every search needs: an engine, the reference, and inputs.

use super::generate::Generators;
use super::input::{Drawn, Input};
use super::seeds::{self, Seeds};
use super::shortcut::{ForkServer, Shortcut};
use super::shrink::sized_by_texts;
use super::source::{Kind, Source};
use super::vary::Daring;
use crate::engine::{Engine, Session};
use crate::error::{Error, Result};
use crate::project::Project;
use crate::suite::Suite;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

pub struct Search {
    pub engine: Engine,
    pub reference: Session,
    server: ForkServer,
}

impl Search {
    /// `secrets` are beyond the suite's and the reference.
    pub fn open(
        project: &Project<'_>,
        suite: &Suite,
        reference: Option<&Path>,
        secrets: &[PathBuf],
    ) -> Result<Self> {
        let secrets = Vec::from_iter(secrets.iter().cloned().chain(reference.map(PathBuf::from)));
        let engine = project.engine(suite, &secrets)?;
        let reference = engine.session(project.reference(suite, engine.opener(), reference)?);
        Ok(Self { engine, reference, server: ForkServer::default() })
    }

    /// The suite's generators, or else its tests. `None` if those have no input to vary.
    pub fn source<'a>(
        &self,
        suite: &'a Suite,
        daring: Daring,
        jobs: usize,
    ) -> Result<Option<Source<'a>>> {
        if !suite.generators.is_empty() {
            return Ok(Some(Source { suite, kind: Kind::Generated(generators_of(suite)?) }));
        }
        let seeds = Box::new(Seeds::gather(suite, &self.reference, None, jobs)?);
        Ok((!seeds.usable.is_empty())
            .then_some(Source { suite, kind: Kind::Varied { seeds, daring } }))
    }

    /// The test that `--from` names, as an input to shrink.
    pub fn given<'a>(
        &self,
        suite: &'a Suite,
        word: &str,
        jobs: usize,
    ) -> Result<(Source<'a>, Drawn)> {
        let [test] = suite.select(&[word.into()])?[..] else {
            let problem = format!("`{word}` matches several tests; give --from one test's number");
            return Err(Error::Usage(problem));
        };
        let id = test.identity.id;
        if !seeds::has_own_input(test) {
            return Err(Error::Usage(format!(
                "test {id} is a paste or a shell transcript, whose input is not apart from its output, so it cannot be shrunk; write it as a test with `stdin` or `shell`"
            )));
        }
        let at = suite.tests.partition_point(|other| other.identity.id < id);
        let mut input = Input { like: Some(at), ..Input::default() };
        if suite.is_described_by_generators(test) {
            input.variables = suite.variables_of(test);
            let drawn = Drawn { input, ..Drawn::default() };
            return Ok((Source { suite, kind: Kind::Given(None) }, drawn));
        }
        let seeds = Seeds::gather(suite, &self.reference, Some(at), jobs)?;
        let Some(seed) = seeds.all.get(&at) else {
            return Err(Error::suite(format!(
                "the reference itself does not pass test {id}, so there is nothing to hold a smaller input against"
            )));
        };
        input.texts = seed.texts.clone();
        Ok((Source { suite, kind: Kind::Given(Some(seeds.into())) }, sized_by_texts(input)))
    }

    pub fn shortcut<'a>(&'a self, session: &'a Session) -> Shortcut<'a> {
        Shortcut::new(session, &self.server)
    }
}

pub fn seed_or_new(given: Option<u64>) -> u64 {
    given.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000)
}

/// Refuses a suite whose generators do not make a whole case.
fn generators_of(suite: &Suite) -> Result<Generators<'_>> {
    let generators = Generators::of(suite);
    let known = suite.with_defaults(&generators.random(0, 0, false)?.input.variables);
    match suite.variable_names().find(|&variable| !known.contains_key(variable)) {
        Some(variable) => Err(Error::suite(format!(
            "suite {} has no value for `{variable}`; add it to [generate] or [defaults]",
            suite.name
        ))),
        None => Ok(generators),
    }
}

pub fn nothing_to_vary(suite: &Suite) -> Error {
    Error::suite(format!(
        "suite {} has no test that the reference passes and whose input could be varied; add one with `stdin`, `args`, `files` or `call`, or describe its inputs in a [generate] table",
        suite.name
    ))
}
