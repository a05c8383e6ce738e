//! One mutant, put to the suite's tests and then to generated cases.

use crate::digest::Digest;
use crate::error::Result;
use crate::model::Fault;
use crate::ops::hunt::{Pool, Sample, Sweep};
use crate::ops::referee::Referee;
use crate::trial::Trial;
use std::time::Instant;

/// A mutant that most of the first cases catch says nothing about which cases are the better.
const GLANCE: usize = 40;

pub enum Fate {
    NotCompiled,
    /// With the positions of tests that catch it.
    Caught(Vec<usize>),
    /// With the generated cases that catch it, the first of them for certain.
    Survived(Vec<Catch>),
    OutOfTime,
}

pub struct Catch {
    pub case: usize,
    /// Equal for catches in the same build, at a step of the same input.
    pub circumstances: String,
}

pub struct Trier<'a> {
    pub tests: &'a [Sample],
    pub pool: &'a Pool,
    pub referee: &'a Referee<'a>,
    /// Whether one case that catches a survivor is not enough.
    pub wants_all: bool,
    pub deadline: Instant,
}

impl Trier<'_> {
    pub fn fate(&self, mutant: &Trial<'_>) -> Result<Fate> {
        if Instant::now() > self.deadline {
            return Ok(Fate::OutOfTime);
        }
        if mutant.build_fault()?.is_some() {
            return Ok(Fate::NotCompiled);
        }
        let Some(by_tests) = self.catches(mutant, self.tests, |_, _| false)? else {
            return Ok(Fate::OutOfTime);
        };
        if !by_tests.is_empty() {
            return Ok(Fate::Caught(by_tests.iter().map(|catch| catch.case).collect()));
        }
        let is_enough = |caught: usize, tried: usize| {
            !self.wants_all || (tried >= GLANCE && 2 * caught > tried)
        };
        Ok(self
            .catches(mutant, &self.pool.samples, is_enough)?
            .map_or(Fate::OutOfTime, Fate::Survived))
    }

    /// `is_enough` gets how many samples caught it, of how many. `None` if the time ran out first.
    fn catches(
        &self,
        mutant: &Trial<'_>,
        samples: &[Sample],
        is_enough: impl Fn(usize, usize) -> bool,
    ) -> Result<Option<Vec<Catch>>> {
        let (mut sweep, mut catches) = (Sweep::new(mutant, self.referee), Vec::new());
        for (at, sample) in samples.iter().enumerate() {
            if Instant::now() > self.deadline {
                return Ok(Some(catches).filter(|catches| !catches.is_empty()));
            }
            let fault = match sweep.search(sample)? {
                Some(_) if catches.is_empty() => sweep.confirm(sample)?,
                fault => fault,
            };
            // A mistake that only another `define` keeps from compiling is no test's doing.
            if let Some(fault) = fault.filter(|fault| !matches!(fault, Fault::NotBuilt(_))) {
                let step = match &fault {
                    Fault::Differs(found) => {
                        sample.case.step_at(sample.expected.stdout(), found.expected.start)
                    }
                    _ => None,
                };
                let circumstances =
                    Digest::default().add_fields(&(&sample.case.invocation.define, step)).finish();
                catches.push(Catch { case: at, circumstances });
            }
            if !catches.is_empty()
                && (sweep.keeps_overrunning() || is_enough(catches.len(), at + 1))
            {
                break;
            }
        }
        Ok(Some(catches))
    }
}
