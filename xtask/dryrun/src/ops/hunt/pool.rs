//! Cases with their right answers, worked out once for many programs.

use super::generate::{Drawn, Inputs};
use super::probe::Starts;
use crate::error::{Error, Result};
use crate::model::{Case, Ending, Expectation, Fault, Limit};
use crate::ops::record::Reference;
use crate::ops::referee::Referee;
use crate::parallel::{self, Ahead};
use crate::trial::{Purpose, Ran, Trial};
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

impl Sample {
    /// Its case, under limits that leave only ample room for the right answer.
    fn tightened(&self) -> Case {
        let mut case = self.case.clone();
        let limits = &mut case.invocation.limits;
        limits.milliseconds = limits.milliseconds.min(100 + 10 * self.milliseconds);
        let right = [&self.expected.stdout, &self.expected.stderr]
            .map(|stream| stream.as_ref().map(Vec::len));
        if let [Some(stdout), Some(stderr)] = right {
            limits.output = limits.output.min((1 << 16) + 4 * (stdout + stderr) as u64);
        }
        case
    }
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
    samples: &'a [Sample],
    ahead: Ahead<Ran>,
    overruns: usize,
    pub starts: Starts,
}

impl<'a> Sweep<'a> {
    pub fn new(trial: &'a Trial<'a>, referee: &'a Referee<'a>, samples: &'a [Sample]) -> Self {
        Self {
            trial,
            referee,
            samples,
            ahead: Ahead::default(),
            overruns: 0,
            starts: Starts::default(),
        }
    }

    pub fn keeps_overrunning(&self) -> bool {
        self.overruns >= MOST_OVERRUNS
    }

    /// Quickest when the samples are asked for in order.
    pub fn search(&mut self, at: usize) -> Result<Option<Fault>> {
        let ran = self.ahead.take(at..self.samples.len(), |batch| {
            let (batch, purpose) = self.starts.alike(batch);
            let cases = Vec::from_iter(self.samples[batch].iter().map(Sample::tightened));
            self.trial.run_batch(&Vec::from_iter(&cases), purpose)
        })?;
        let fault = self.judge(&self.samples[at], ran)?;
        self.overruns +=
            usize::from(matches!(fault, Some(Fault::Stopped(limit)) if limit != Limit::Output));
        Ok(fault)
    }

    /// As a test would run.
    pub fn confirm(&self, sample: &Sample) -> Result<Option<Fault>> {
        let ran = self.trial.run(&sample.case, Purpose::VERDICT)?;
        if ran.as_ref().is_ok_and(|ran| ran.transcript.ending != Ending::Exit(0)) {
            self.trial.check_runtime(sample.case.invocation.limits)?;
        }
        self.judge(sample, ran)
    }

    fn judge(&self, sample: &Sample, ran: Ran) -> Result<Option<Fault>> {
        match ran {
            Ok(ran) => {
                self.referee.fault(&sample.case, &mut sample.expected.clone(), &ran.transcript)
            }
            Err(fault) => Ok(Some(Fault::NotBuilt(fault))),
        }
    }
}
