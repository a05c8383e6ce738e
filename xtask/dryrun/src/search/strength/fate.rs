//! One mutant, put to the suite's tests and then to generated cases.

use crate::error::Result;
use crate::model::Fault;
use crate::search::pool::{Pool, Sweep};
use crate::search::shortcut::Shortcut;
use crate::search::source::Sample;
use std::time::Instant;

/// A mutant that most of the first cases catch says nothing about which cases are the better.
const GLANCE: usize = 40;
/// A mutant that runs into a limit this often is not given more cases, as each takes long.
const MOST_OVERRUNS: usize = 3;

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

pub struct MutantTester<'a> {
    pub tests: &'a [Sample],
    pub pool: &'a Pool,
    /// Whether one case that catches a survivor is not enough.
    pub wants_all: bool,
    pub deadline: Instant,
}

impl MutantTester<'_> {
    pub fn fate(&self, mutant: &Shortcut<'_>) -> Result<Fate> {
        if Instant::now() > self.deadline {
            return Ok(Fate::OutOfTime);
        }
        if mutant.session.builder().fault()?.is_some() {
            return Ok(Fate::NotCompiled);
        }
        match self.catches(mutant, self.tests, |_, _| false)? {
            None => return Ok(Fate::OutOfTime),
            Some(catches) if !catches.by.is_empty() => return Ok(Fate::Caught(catches)),
            Some(_) => {}
        }
        // The suite's own verdict is by ordinary runs, so none survives without them.
        for (at, test) in self.tests.iter().enumerate() {
            if Instant::now() > self.deadline {
                return Ok(Fate::OutOfTime);
            }
            let checked = mutant.confirm(test.case.clone(), test.expected.clone())?;
            if is_a_catch(checked.verdict.fault()) {
                return Ok(Fate::Caught(Catches { by: vec![at], tried: at + 1 }));
            }
        }
        let is_enough = |caught: usize, tried: usize| {
            !self.wants_all || (tried >= GLANCE && 2 * caught > tried)
        };
        let catches = self.catches(mutant, &self.pool.samples, is_enough)?;
        Ok(catches.map_or(Fate::OutOfTime, Fate::Survived))
    }

    /// `is_enough` gets how many samples caught it, of how many. `None` if the time ran out first.
    fn catches(
        &self,
        mutant: &Shortcut<'_>,
        samples: &[Sample],
        is_enough: impl Fn(usize, usize) -> bool,
    ) -> Result<Option<Catches>> {
        let (mut sweep, mut catches) = (Sweep::new(mutant), Catches::default());
        for (at, sample) in samples.iter().enumerate() {
            if Instant::now() > self.deadline {
                return Ok(if catches.by.is_empty() { None } else { Some(catches) });
            }
            if is_a_catch(sweep.fault(at, sample)?.as_ref()) {
                catches.by.push(at);
            }
            catches.tried += 1;
            let is_slow = sweep.overruns() >= MOST_OVERRUNS;
            if !catches.by.is_empty() && (is_slow || is_enough(catches.by.len(), catches.tried)) {
                break;
            }
        }
        Ok(Some(catches))
    }
}

/// A mistake that only another `define` keeps from compiling is no test's doing.
fn is_a_catch(fault: Option<&Fault>) -> bool {
    !matches!(fault, None | Some(Fault::NotBuilt(_)))
}
