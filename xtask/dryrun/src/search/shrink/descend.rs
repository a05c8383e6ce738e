//! The loop of shrinking. It is greedy: take the first smaller input that still fails, until there is none.

use crate::error::Result;
use crate::parallel;
use crate::search::input::{Drawn, Input};
use std::collections::HashSet;
use std::iter::successors;
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

/// A count and not a time, so that the result is the same on any machine.
const MOST_PROBES: usize = 20_000;
/// Those that need no run still take time to make.
const MOST_CANDIDATES: usize = 10 * MOST_PROBES;
const BATCH: usize = 16;

pub type Candidates<'a, T> = Box<dyn Iterator<Item = T> + 'a>;

pub struct Failing {
    pub drawn: Drawn,
    /// What the reference prints for it.
    pub expected: Vec<u8>,
}

pub trait Passes: Sync {
    /// They come roughly from the largest gain to the smallest.
    const COUNT: usize;

    /// What may be smaller. An item is `None` where an idea came to nothing.
    fn candidates<'a>(&'a self, pass: usize, best: &'a Failing) -> Candidates<'a, Option<Drawn>>;
}

pub struct Shrinker<'a> {
    pub jobs: usize,
    /// Gives the reference's output for an input that fails in the same way.
    pub still_fails: &'a (dyn Fn(&Input) -> Result<Option<Vec<u8>>> + Sync),
}

impl Shrinker<'_> {
    /// The first input and each smaller one that was found, in order.
    pub fn descend<P: Passes>(&self, passes: &P, mut best: Failing) -> Result<Vec<Input>> {
        let mut way = vec![best.drawn.input.clone()];
        let (mut rejected, mut seen) = (HashSet::new(), 0);
        let (mut pass, mut position, mut idle_passes) = (0, 0, 0);
        while idle_passes <= P::COUNT && rejected.len() < MOST_PROBES && seen < MOST_CANDIDATES {
            let all = passes.candidates(pass, &best).enumerate().skip(position);
            let all = all.take(MOST_CANDIDATES - seen).inspect(|_| seen += 1);
            let smaller = all.filter_map(|(at, drawn)| Some((at, drawn?))).filter(|(_, drawn)| {
                drawn.size < best.drawn.size && drawn.clashes <= best.drawn.clashes
            });
            if let Some((at, failing)) = self.first_failing(smaller, &best, &mut rejected)? {
                way.push(failing.drawn.input.clone());
                best = failing;
                idle_passes = 0;
                // The last pass goes on from where it was, since what came before has mostly been tried.
                position = if pass + 1 == P::COUNT { at } else { 0 };
            } else {
                pass = (pass + 1) % P::COUNT;
                position = 0;
                idle_passes += 1;
            }
        }
        way.dedup();
        Ok(way)
    }

    /// Each candidate comes with its position in its pass. Those that do not fail join the `rejected`.
    fn first_failing(
        &self,
        mut candidates: impl Iterator<Item = (usize, Drawn)>,
        best: &Failing,
        rejected: &mut HashSet<Input>,
    ) -> Result<Option<(usize, Failing)>> {
        let mut found = None;
        while found.is_none() && rejected.len() < MOST_PROBES {
            let untried = candidates.by_ref().filter(|(_, one)| !rejected.contains(&one.input));
            let batch = Vec::from_iter(untried.take(BATCH));
            if batch.is_empty() {
                break;
            }
            let work = |index: usize| match &batch[index].1.input {
                same if *same == best.drawn.input => Ok((index, Some(best.expected.clone()))),
                input => Ok((index, (self.still_fails)(input)?)),
            };
            parallel::in_order(batch.len(), self.jobs, work, |(index, expected)| {
                let (at, drawn) = &batch[index];
                let Some(expected) = expected else {
                    rejected.insert(drawn.input.clone());
                    return Ok(Continue(()));
                };
                found = Some((*at, Failing { drawn: drawn.clone(), expected }));
                Ok(Break(()))
            })?;
        }
        Ok(found)
    }
}

/// The stretches of a list that are worth trying to drop.
/// All of `0..length`, then its halves, its quarters and so on; the last of each first.
pub fn chunks(length: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = successors(Some(length), |&size| (size > 1).then(|| size.div_ceil(2)));
    let ranges = sizes.filter(|&size| size > 0).flat_map(move |size| {
        (0..length).step_by(size).rev().map(move |start| start..length.min(start + size))
    });
    // A long input gets only the coarse cuts, as each candidate is a copy of it.
    ranges.take(512)
}

/// The last half, the last quarter and so on, and then the [`chunks`].
pub fn tails_and_chunks(length: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = successors(Some(length / 2), |size| Some(size / 2)).take_while(|&size| size > 0);
    sizes.map(move |size| length - size..length).chain(chunks(length))
}
