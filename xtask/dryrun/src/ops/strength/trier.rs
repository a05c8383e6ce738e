//! One mutant, put to the suite's tests and then to generated cases.

use crate::error::Result;
use crate::model::Fault;
use crate::ops::hunt::{Pool, Sample, Starts, Sweep};
use crate::ops::referee::Referee;
use crate::trial::Trial;
use std::time::Instant;

/// A mutant that most of the first cases catch says nothing about which cases are the better.
const GLANCE: usize = 40;

pub enum Fate {
    NotCompiled,
    /// By the tests.
    Caught(Catches),
    /// With what the generated cases made of it.
    Survived(Catches),
    OutOfTime,
}

#[derive(Default)]
pub struct Catches {
    /// The positions of samples that catch a mutant, the first of them for certain.
    pub by: Vec<usize>,
    /// How many samples it was put to.
    pub tried: usize,
}

pub struct Trier<'a> {
    /// Those with the same `define` stand together.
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
        // Another `define` would cost another build.
        let ends_a_build = |_: usize, tried: usize| {
            let define = |at: usize| self.tests.get(at).map(|test| &test.case.invocation.define);
            define(tried - 1) != define(tried)
        };
        // The suite's own verdict is by plain starts, so none survives without them.
        for starts in [Starts::MostlyServed, Starts::Plain] {
            match self.catches(mutant, starts, self.tests, &ends_a_build)? {
                None => return Ok(Fate::OutOfTime),
                Some(catches) if !catches.by.is_empty() => return Ok(Fate::Caught(catches)),
                Some(_) => {}
            }
        }
        let is_enough = |caught: usize, tried: usize| {
            !self.wants_all || (tried >= GLANCE && 2 * caught > tried)
        };
        Ok(self
            .catches(mutant, Starts::MostlyServed, &self.pool.samples, &is_enough)?
            .map_or(Fate::OutOfTime, Fate::Survived))
    }

    /// The positions of all the tests that catch it, as far as time allows.
    pub fn put_to_all_tests(&self, mutant: &Trial<'_>) -> Result<Vec<usize>> {
        let catches = self.catches(mutant, Starts::MostlyServed, self.tests, &|_, _| false)?;
        Ok(catches.unwrap_or_default().by)
    }

    /// `is_enough` gets how many samples caught it, of how many. `None` if the time ran out first.
    fn catches(
        &self,
        mutant: &Trial<'_>,
        starts: Starts,
        samples: &[Sample],
        is_enough: &dyn Fn(usize, usize) -> bool,
    ) -> Result<Option<Catches>> {
        let (mut sweep, mut catches) =
            (Sweep::new(mutant, self.referee, samples), Catches::default());
        sweep.starts = starts;
        for (at, sample) in samples.iter().enumerate() {
            if Instant::now() > self.deadline {
                return Ok(Some(catches).filter(|catches| !catches.by.is_empty()));
            }
            let fault = match sweep.search(at)? {
                Some(_) if catches.by.is_empty() => match sweep.confirm(sample)? {
                    None if starts != Starts::Plain => {
                        return self.catches(mutant, Starts::Plain, samples, is_enough);
                    }
                    fault => fault,
                },
                fault => fault,
            };
            // A mistake that only another `define` keeps from compiling is no test's doing.
            catches
                .by
                .extend(fault.filter(|fault| !matches!(fault, Fault::NotBuilt(_))).map(|_| at));
            catches.tried += 1;
            if !catches.by.is_empty()
                && (sweep.keeps_overrunning() || is_enough(catches.by.len(), catches.tried))
            {
                break;
            }
        }
        Ok(Some(catches))
    }
}
