//! Shrinks a generated case by its choices, so that it stays one that the generator could give.

use super::choices::Choice;
use super::chunks::chunks;
use super::generate::{Drawn, Inputs};
use super::grid::Cells;
use super::shape::{self, Shape};
use super::shrink::{MOST_PROBES, StillFails};
use super::simpler::{self, Candidates};
use crate::error::Result;
use crate::parallel;
use crate::suite::{Generator, Variables};
use std::collections::HashSet;
use std::ops::ControlFlow::{Break, Continue};

const BATCH: usize = 16;
/// Those that need no run still take time to draw.
const MOST_CANDIDATES: usize = 10 * MOST_PROBES;

/// The smallest case that is known to fail.
struct Best<'a> {
    inputs: &'a Inputs<'a>,
    shapes: &'a [(&'a str, Shape)],
    drawn: Drawn,
    expected: Vec<u8>,
}

type Pass = for<'a> fn(&'a Best<'a>) -> Candidates<'a, Vec<Choice>>;

/// Roughly from the largest gain to the smallest.
const PASSES: [Pass; 7] = [
    |best| best.each(simpler::shorter),
    |best| best.shorter_together(),
    |best| best.later_start(),
    |best| best.grids(|grid| grid.smaller_sizes()),
    |best| best.grids(|grid| grid.fewer_cells()),
    |best| best.grids(|grid| grid.smaller_numbers()),
    |best| best.each(simpler::plainer),
];

/// `expected` is what the reference prints for `drawn`.
pub fn reduce(
    inputs: &Inputs<'_>,
    drawn: &Drawn,
    expected: Vec<u8>,
    jobs: usize,
    still_fails: StillFails<'_>,
) -> Result<Variables> {
    let shapes = &shape::shapes(inputs.suite);
    let drawn = inputs.again(&drawn.choices).unwrap_or_else(|| drawn.clone());
    let mut best = Best { inputs, shapes, drawn, expected };
    let (mut rejected, mut seen) = (HashSet::<Variables>::new(), 0);
    // After a gain a pass goes on from where it was, since what came before has mostly been tried.
    let (mut pass, mut position, mut passes_without_gain) = (0, 0, 0);
    while passes_without_gain <= PASSES.len()
        && rejected.len() < MOST_PROBES
        && seen < MOST_CANDIDATES
    {
        let candidates =
            PASSES[pass](&best).enumerate().skip(position).take(MOST_CANDIDATES - seen);
        let drawn = candidates
            .inspect(|_| seen += 1)
            .filter_map(|(at, choices)| Some((at, inputs.again(&choices)?)));
        let mut smaller = drawn.filter(|(_, drawn)| {
            drawn.size < best.drawn.size && drawn.clashes <= best.drawn.clashes
        });
        let mut gain = None;
        while gain.is_none() && rejected.len() < MOST_PROBES {
            let batch = Vec::from_iter(
                smaller
                    .by_ref()
                    .filter(|(_, drawn)| !rejected.contains(&drawn.variables))
                    .take(BATCH),
            );
            if batch.is_empty() {
                break;
            }
            let work = |index: usize| match &batch[index].1.variables {
                same if *same == best.drawn.variables => Ok((index, Some(best.expected.clone()))),
                variables => Ok((index, still_fails(variables)?)),
            };
            parallel::in_order(batch.len(), jobs, work, |(index, expected)| {
                gain = expected.map(|expected| (batch[index].clone(), expected));
                rejected.extend(gain.is_none().then(|| batch[index].1.variables.clone()));
                Ok(if gain.is_some() { Break(()) } else { Continue(()) })
            })?;
        }
        drop(smaller);
        if let Some(((at, drawn), expected)) = gain {
            (best.drawn, best.expected, passes_without_gain) = (drawn, expected, 0);
            position = if pass + 1 == PASSES.len() { at } else { 0 };
        } else {
            (pass, position, passes_without_gain) =
                ((pass + 1) % PASSES.len(), 0, passes_without_gain + 1);
        }
    }
    Ok(best.drawn.variables)
}

impl Best<'_> {
    fn generators(&self) -> impl Iterator<Item = (usize, &str, &Generator)> {
        self.inputs
            .suite
            .generators
            .iter()
            .enumerate()
            .map(|(at, (name, generator))| (at, name.as_str(), &**generator))
    }

    fn all_variables(&self) -> Variables {
        self.drawn.variables.clone().into_iter().chain(self.drawn.helpers.clone()).collect()
    }

    fn each<'a>(
        &'a self,
        pass: fn(&'a Generator, &'a Choice) -> Candidates<'a, Choice>,
    ) -> Candidates<'a, Vec<Choice>> {
        let choices = &self.drawn.choices;
        Box::new(self.generators().flat_map(move |(at, _, generator)| {
            pass(generator, &choices[at])
                .map(move |new| [&choices[..at], &[new], &choices[at + 1..]].concat())
        }))
    }

    /// Lowers a variable that gives lengths, and drops the same stretch from all that it gives one.
    fn shorter_together(&self) -> Candidates<'_, Vec<Choice>> {
        let variables = self.all_variables();
        let counts = self.generators().filter_map(move |(at, name, generator)| {
            Some((at, name, generator, variables.get(name)?.text().parse::<u16>().ok()?.into()))
        });
        Box::new(counts.flat_map(move |(at, name, generator, count)| {
            chunks(count)
                .map_while(move |gone| {
                    let (mut choices, mut is_a_length) = (self.drawn.choices.clone(), false);
                    for choice in &mut choices {
                        choice.each_sequence(&mut |sequence| {
                            if sequence.length_from.as_deref() == Some(name)
                                && sequence.items.len() == count
                            {
                                sequence.items.drain(gone.clone());
                                is_a_length = true;
                            }
                        });
                    }
                    let lower = Choice::giving(generator, &(count - gone.len()).to_string());
                    is_a_length.then(|| {
                        lower.map(|lower| [&choices[..at], &[lower], &choices[at + 1..]].concat())
                    })
                })
                .flatten()
        }))
    }

    /// Smaller grids are thought of by their cells, and kept if some choices give them.
    fn grids(
        &self,
        candidates: impl Fn(Cells<'_>) -> Vec<Variables>,
    ) -> Candidates<'_, Vec<Choice>> {
        let variables = self.all_variables();
        let mut all = Vec::new();
        for (name, shape) in self.shapes {
            let Shape::Grid(shape) = shape else { continue };
            all.extend(
                candidates(Cells::of(name, shape, &variables))
                    .into_iter()
                    .map(move |new| (*name, &*shape.size, new)),
            );
        }
        Box::new(all.into_iter().filter_map(move |(name, size_name, new)| {
            let (text, size) = (new.get(name)?.text(), new.get(size_name)?.text());
            let mut choices = self.drawn.choices.clone();
            for (at, own, generator) in self.generators() {
                if own == name {
                    choices[at] = Choice::giving_grid(
                        generator,
                        &Vec::from_iter(text.split_whitespace()),
                        size.parse().ok()?,
                    )?;
                } else if own == size_name {
                    choices[at] = Choice::giving(generator, &size)?;
                }
            }
            Some(choices)
        }))
    }

    /// Starts from a grid that the reference printed near the end, with the last steps or none.
    fn later_start(&self) -> Candidates<'_, Vec<Choice>> {
        let starts = self.grids(|grid| grid.printed_in(&self.expected));
        Box::new(starts.flat_map(move |start| {
            (0..=2).map(move |kept| {
                let mut choices = start.clone();
                for (at, _, generator) in self.generators() {
                    if let (Generator::Sequence { length, .. }, Choice::Items(sequence)) =
                        (generator, &choices[at])
                        && let Some(last) = simpler::without(
                            length,
                            sequence,
                            0..sequence.items.len().saturating_sub(kept),
                        )
                    {
                        choices[at] = last;
                    }
                }
                choices
            })
        }))
    }
}

#[cfg(test)]
pub(super) mod tests;
