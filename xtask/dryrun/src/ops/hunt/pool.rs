//! Cases with their right answers, worked out once for many programs.

use super::generate::{Drawn, Inputs};
use super::probe::Starts;
use crate::error::{Error, Result};
use crate::model::{Case, Ending, Expectation, Fault, Limit};
use crate::ops::record::Reference;
use crate::ops::referee::Referee;
use crate::parallel;
use crate::trial::{Purpose, Trial};
use std::collections::HashSet;
use std::ops::ControlFlow::{Break, Continue};
use std::time::{Duration, Instant};

const MOST_BYTES: usize = 128 << 20;
/// A program that runs into a limit this often is not given more cases, as each takes long.
const MOST_OVERRUNS: usize = 3;

pub struct Sample {
    pub case: Case,
    pub expected: Expectation,
    /// What the reference took.
    pub milliseconds: u64,
}

#[derive(Default)]
pub struct Pool {
    pub samples: Vec<Sample>,
    /// For each sample.
    pub drawn: Vec<Drawn>,
    /// Cases that were left out because the reference crashed or hung.
    pub refused: usize,
}

impl Pool {
    /// Draws `count` cases, less those that repeat, or as many as `time` and memory allow.
    pub fn draw(
        inputs: &Inputs<'_>,
        reference: &Reference<'_>,
        draw: impl Fn(u64) -> Result<Drawn> + Sync,
        (count, time): (usize, Duration),
        jobs: usize,
    ) -> Result<Self> {
        let work = |number: usize| {
            let mut drawn = draw(number as u64)?;
            (drawn.helpers, drawn.choices) = Default::default();
            drawn.branches.sort_unstable();
            drawn.branches.dedup();
            let case = inputs.suite.case_of(None, &drawn.variables)?;
            let started = Instant::now();
            let transcript = reference.run_for(&case, Purpose::SEARCH)?;
            Ok((drawn, case, transcript, started.elapsed()))
        };
        let (mut pool, mut bytes, mut seen) = (Self::default(), 0, HashSet::new());
        let (mut spent, mut built) = (Duration::ZERO, HashSet::new());
        parallel::in_order(count, jobs, work, |(drawn, case, transcript, took)| {
            // The first of each `define` includes its build.
            spent +=
                if built.insert(case.invocation.define.clone()) { Duration::ZERO } else { took };
            match transcript {
                Ok(transcript) if seen.insert(case.invocation.hash()) => {
                    bytes += transcript.stdout.len() + 2 * case.invocation.input.len();
                    let expected = Expectation::recorded(transcript, &case.rules);
                    pool.samples.push(Sample {
                        case,
                        expected,
                        milliseconds: took.as_millis() as u64,
                    });
                    pool.drawn.push(drawn);
                }
                Ok(_) => {}
                Err(_) => pool.refused += 1,
            }
            Ok(if bytes < MOST_BYTES && spent < time { Continue(()) } else { Break(()) })
        })?;
        if pool.samples.is_empty() {
            return Err(Error::suite(
                "the reference fails on every generated case; `hunt` shows one",
            ));
        }
        Ok(pool)
    }
}

/// One program, put to many samples.
pub struct Sweep<'a> {
    trial: &'a Trial<'a>,
    referee: &'a Referee<'a>,
    overruns: usize,
    pub starts: Starts,
}

impl<'a> Sweep<'a> {
    pub fn new(trial: &'a Trial<'a>, referee: &'a Referee<'a>) -> Self {
        Self { trial, referee, overruns: 0, starts: Starts::default() }
    }

    pub fn keeps_overrunning(&self) -> bool {
        self.overruns >= MOST_OVERRUNS
    }

    /// Quickly, and under limits that leave only ample room for the right answer.
    pub fn search(&mut self, number: usize, sample: &Sample) -> Result<Option<Fault>> {
        let mut case = sample.case.clone();
        let limits = &mut case.invocation.limits;
        limits.milliseconds = limits.milliseconds.min(100 + 10 * sample.milliseconds);
        let right = [&sample.expected.stdout, &sample.expected.stderr]
            .map(|stream| stream.as_ref().map(Vec::len));
        if let [Some(stdout), Some(stderr)] = right {
            limits.output = limits.output.min((1 << 16) + 4 * (stdout + stderr) as u64);
        }
        let fault = self.judge(&case, sample, self.starts.purpose(number))?;
        self.overruns +=
            usize::from(matches!(fault, Some(Fault::Stopped(limit)) if limit != Limit::Output));
        Ok(fault)
    }

    /// As a test would run.
    pub fn confirm(&self, sample: &Sample) -> Result<Option<Fault>> {
        self.judge(&sample.case, sample, Purpose::VERDICT)
    }

    fn judge(&self, case: &Case, sample: &Sample, purpose: Purpose) -> Result<Option<Fault>> {
        let actual = match self.trial.run(case, purpose)? {
            Ok(ran) => ran.transcript,
            Err(fault) => return Ok(Some(Fault::NotBuilt(fault))),
        };
        if actual.ending != Ending::Exit(0) && !purpose.is_tentative {
            self.trial.check_runtime(case.invocation.limits)?;
        }
        self.referee.fault(&sample.case, &mut sample.expected.clone(), &actual)
    }
}
