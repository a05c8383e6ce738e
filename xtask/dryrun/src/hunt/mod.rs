//! Searches for an input on which a program differs from its reference, and shrinks it.

mod grid;
mod save;
mod shape;
mod shrink;

pub use save::{append_test, as_toml};

use crate::build::Builder;
use crate::error::{Error, Result};
use crate::results::{Failure, FailureKind};
use crate::suite::Case;
use crate::template::Variables;
use crate::transcript::Transcript;
use crate::{explain, generate, parallel, run, text};
use std::ops::ControlFlow::{Break, Continue};
use std::time::Instant;

/// In milliseconds.
const SHORTEST_LIMIT: u64 = 30;

pub struct Hunter<'a> {
    pub program: &'a Builder<'a>,
    pub reference: &'a Builder<'a>,
    pub jobs: usize,
}

#[derive(Clone)]
pub struct Difference {
    pub variables: Variables,
    kind: FailureKind,
    expected: Transcript,
    actual: Transcript,
    milliseconds: u64,
}

pub enum Probe {
    Same,
    Differs(Box<Difference>),
    NotBuilt(Box<Failure>),
    ReferenceFailed(Error),
}

impl Hunter<'_> {
    /// Returns how many cases were tried, and what the last one showed. Cases are judged in order
    /// of number, so the finding does not depend on the jobs.
    pub fn search(
        &self,
        seed: u64,
        most: usize,
        deadline: Option<Instant>,
        tick: impl Fn(usize) + Send,
    ) -> Result<(usize, Probe)> {
        let (mut tried, mut last) = (0, Probe::Same);
        let (counted, kept) = (&mut tried, &mut last);
        let work = |case: usize| {
            self.probe(&generate::variables(self.program.suite, seed, case as u64)?, None)
        };
        parallel::in_order(most, self.jobs, work, move |probe| {
            *counted += 1;
            *kept = probe;
            tick(*counted);
            let goes_on = matches!(kept, Probe::Same)
                && deadline.is_none_or(|deadline| Instant::now() < deadline);
            Ok(if goes_on { Continue(()) } else { Break(()) })
        })?;
        Ok((tried, last))
    }

    /// Runs both programs. `haste` is a shorter time limit, in milliseconds, for the one under test.
    pub fn probe(&self, variables: &Variables, haste: Option<u64>) -> Result<Probe> {
        let (suite, executor) = (self.program.suite, self.program.executor);
        let mut case = suite.case_of(variables);
        let expected = executor
            .run(&*self.reference.require(&case.invocation.define)?, &case.invocation)?
            .transcript;
        if expected.ending.is_abnormal() {
            return Ok(Probe::ReferenceFailed(reference_failure(variables, &case, &expected)));
        }
        let executable = match self.program.get(&case.invocation.define)? {
            Ok(executable) => executable,
            Err(not_built) => {
                return Ok(Probe::NotBuilt(run::build_failure(&not_built, false).into()));
            }
        };
        hurry(&mut case, haste);
        let started = Instant::now();
        let actual = executor.run(&executable, &case.invocation)?.transcript;
        let milliseconds = started.elapsed().as_millis() as u64;
        let kind = run::judge(suite, &case, &expected, &actual).map(|judged| judged.kind());
        Ok(kind.map_or(Probe::Same, |kind| {
            Probe::Differs(
                Difference { variables: variables.clone(), kind, expected, actual, milliseconds }
                    .into(),
            )
        }))
    }

    /// The smallest input that fails in the same way, and its explanation.
    pub fn shrink(&self, found: Difference) -> Result<(Variables, Option<Failure>)> {
        // Many smaller inputs may hang, and each would wait out the time limit, so shrinking uses a
        // far shorter one. Its result must then fail under the real limit too.
        let took = found.milliseconds;
        let hastes = if found.kind == FailureKind::Time {
            vec![took / 40, took / 4]
        } else {
            vec![4 * took]
        };
        let (mut smallest, mut haste_used) = (found.clone(), None);
        for haste in hastes {
            let shrunk = shrink::shrink(self, found.clone(), haste)?;
            if let Probe::Differs(confirmed) = self.probe(&shrunk.variables, None)? {
                (smallest, haste_used) = (*confirmed, Some(haste));
                break;
            }
        }
        let mut case = self.program.suite.case_of(&smallest.variables);
        let judged = run::judge(self.program.suite, &case, &smallest.expected, &smallest.actual);
        let mut failure = judged.map(|judged| judged.failure(false));
        if let Some(failure) = failure.as_mut().filter(|_| smallest.actual.ending.is_abnormal()) {
            hurry(&mut case, haste_used);
            run::locate(self.program, &case, &smallest.expected, failure)?;
        }
        Ok((smallest.variables, failure))
    }
}

fn hurry(case: &mut Case, haste: Option<u64>) {
    let limit = &mut case.invocation.limits.milliseconds;
    *limit = haste.map_or(*limit, |haste| haste.max(SHORTEST_LIMIT).min(*limit));
}

fn reference_failure(variables: &Variables, case: &Case, transcript: &Transcript) -> Error {
    let (reason, _) = explain::ending_words(transcript.ending, case.invocation.limits);
    let stderr = text::visible_lines(&transcript.stderr, 8).join("\n");
    Error::Usage(format!(
        "the reference itself failed ({reason}) on this input; mend it, or narrow [generate]:\n{}{stderr}",
        as_toml(variables)
    ))
}
