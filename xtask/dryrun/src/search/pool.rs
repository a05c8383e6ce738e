//! Cases with their right answers, worked out once for many programs.

use super::input::{Drawn, Input};
use super::shortcut::{Shortcut, Start};
use super::source::{Sample, Source};
use crate::error::{Error, Result};
use crate::explain::Reason;
use crate::model::{Fault, Limit};
use crate::parallel::{self, lock};
use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Most varied cases are much like their tests, so a few would say nothing.
const FEWEST_VARIED: usize = 100;
const MOST_BYTES: usize = 128 << 20;

#[derive(Default)]
pub struct Pool {
    pub samples: Vec<Sample>,
    /// For each sample: which case of its seed it is, and that without its choices.
    pub drawn: Vec<(u64, Drawn)>,
    /// Cases that were left out because the reference gave no sound answer.
    pub refused: usize,
}

impl Pool {
    /// Draws `count` cases, less those that repeat, or as many as `time` and memory allow.
    pub fn draw(
        source: &Source<'_>,
        reference: &Shortcut<'_>,
        draw: impl Fn(u64) -> Result<Drawn> + Sync,
        (count, time): (usize, Duration),
        jobs: usize,
    ) -> Result<Self> {
        let first_numbers = Mutex::new(HashMap::<Input, usize>::new());
        let is_first = |input: &Input, number: usize| {
            let mut all = lock(&first_numbers);
            let first = all.entry(input.clone()).or_insert(number);
            *first = number.min(*first);
            *first == number
        };
        let work = |number: usize| {
            let mut drawn = draw(number as u64)?;
            if !is_first(&drawn.input, number) {
                return Ok(None);
            }
            // A pool is kept for long, and these are needed only to shrink a case.
            drawn.helpers.clear();
            drawn.choices = Vec::new();
            drawn.branches.sort_unstable();
            drawn.branches.dedup();
            let started = Instant::now();
            let answer = source.answer(reference, &drawn.input)?.map(|(sample, _)| sample);
            // The run's own time leaves its build out.
            let took = answer.as_ref().map_or(started.elapsed(), |sample| sample.patience.took);
            Ok(Some(((number as u64, drawn), answer, took)))
        };
        let (mut pool, mut seen) = (Self::default(), HashSet::new());
        let (mut bytes, mut spent) = (0, Duration::ZERO);
        parallel::in_order(count, jobs, work, |answered| {
            // A later case may have been started before an earlier one that it repeats.
            let answered =
                answered.filter(|((number, drawn), ..)| is_first(&drawn.input, *number as usize));
            let Some((drawn, answer, took)) = answered else { return Ok(Continue(())) };
            spent += took;
            match answer {
                Ok(sample) if seen.insert(sample.case.invocation.hash()) => {
                    bytes +=
                        sample.expected.stdout().len() + 2 * sample.case.invocation.input.len();
                    pool.samples.push(sample);
                    pool.drawn.push(drawn);
                }
                Ok(_) => {}
                Err(_) => pool.refused += 1,
            }
            let has_time =
                spent < time || source.is_varied() && seen.len() + pool.refused < FEWEST_VARIED;
            Ok(if bytes < MOST_BYTES && has_time { Continue(()) } else { Break(()) })
        })?;
        if pool.samples.is_empty() && source.is_varied() {
            return Err(source.nothing_is_taken());
        }
        if pool.samples.is_empty() {
            let problem = "the reference fails on every generated case; `hunt` shows one";
            return Err(Error::suite(problem));
        }
        Ok(pool)
    }
}

/// One program, put to many samples.
pub struct Sweep<'a> {
    program: &'a Shortcut<'a>,
    /// The ways of failing in which a preview has been borne out.
    confirmed: Vec<Reason>,
    overruns: usize,
}

impl<'a> Sweep<'a> {
    pub fn new(program: &'a Shortcut<'a>) -> Self {
        Self { program, confirmed: Vec::new(), overruns: 0 }
    }

    pub fn overruns(&self) -> usize {
        self.overruns
    }

    /// How the program fails the sample at this position, if it does. The first failure of each kind
    /// is confirmed, and the others are taken on its word.
    pub fn fault(&mut self, position: usize, sample: &Sample) -> Result<Option<Fault>> {
        let (case, expected) = (sample.case.clone(), sample.expected.clone());
        let preview =
            self.program.preview(case, expected, sample.patience, Start::of_case(position))?;
        let Some(mut fault) = preview.verdict.fault().cloned() else { return Ok(None) };
        if !self.confirmed.contains(&Reason::of(&fault)) {
            let checked = self.program.confirm(sample.case.clone(), sample.expected.clone())?;
            let Some(confirmed) = checked.verdict.fault() else { return Ok(None) };
            self.confirmed.push(Reason::of(confirmed));
            fault = confirmed.clone();
        }
        self.overruns +=
            usize::from(matches!(fault, Fault::Stopped(limit) if limit != Limit::Output));
        Ok(Some(fault))
    }
}
