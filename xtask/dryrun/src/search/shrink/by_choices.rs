//! Shrinks a generated case by its choices, so that it stays one that the generator could give.

use super::descend::{Candidates, Failing, Passes, StillFails, descend};
use super::grid::Cells;
use super::shape::{self, Shape};
use super::simpler;
use crate::error::Result;
use crate::search::choices::Choice;
use crate::search::generate::Inputs;
use crate::search::input::{Drawn, Input};
use crate::search::size::chunks;
use crate::suite::{Generator, Variables};

struct ByChoices<'a> {
    inputs: &'a Inputs<'a>,
    shapes: Vec<(&'a str, Shape)>,
}

/// The smallest case that is known to fail.
#[derive(Clone, Copy)]
struct Best<'a> {
    inputs: &'a Inputs<'a>,
    shapes: &'a [(&'a str, Shape)],
    drawn: &'a Drawn,
    expected: &'a [u8],
}

type Pass = for<'a> fn(Best<'a>) -> Candidates<'a, Vec<Choice>>;

const PASSES: [Pass; 7] = [
    |best| best.each(simpler::shorter),
    |best| best.shorter_together(),
    |best| best.later_start(),
    |best| best.grids(|grid| grid.smaller_sizes()),
    |best| best.grids(|grid| grid.fewer_cells()),
    |best| best.grids(|grid| grid.smaller_numbers()),
    |best| best.each(simpler::plainer),
];

pub fn by_choices(
    inputs: &Inputs<'_>,
    mut start: Failing,
    jobs: usize,
    still_fails: StillFails<'_>,
) -> Result<Vec<Input>> {
    start.drawn = inputs.again(&start.drawn.choices).unwrap_or(start.drawn);
    descend(&ByChoices { inputs, shapes: shape::shapes(inputs.suite) }, start, jobs, still_fails)
}

impl Passes for ByChoices<'_> {
    const COUNT: usize = PASSES.len();

    fn candidates<'a>(&'a self, pass: usize, best: &'a Failing) -> Candidates<'a, Option<Drawn>> {
        let best = Best {
            inputs: self.inputs,
            shapes: &self.shapes,
            drawn: &best.drawn,
            expected: &best.expected,
        };
        Box::new(PASSES[pass](best).map(|choices| self.inputs.again(&choices)))
    }
}

impl<'a> Best<'a> {
    fn generators(self) -> impl Iterator<Item = (usize, &'a str, &'a Generator)> {
        self.inputs
            .suite
            .generators
            .iter()
            .enumerate()
            .map(|(at, (name, generator))| (at, name.as_str(), &**generator))
    }

    fn all_variables(&self) -> Variables {
        self.drawn.input.variables.clone().into_iter().chain(self.drawn.helpers.clone()).collect()
    }

    fn each(
        self,
        pass: fn(&'a Generator, &'a Choice) -> Candidates<'a, Choice>,
    ) -> Candidates<'a, Vec<Choice>> {
        let choices = &self.drawn.choices;
        Box::new(self.generators().flat_map(move |(at, _, generator)| {
            pass(generator, &choices[at])
                .map(move |new| [&choices[..at], &[new], &choices[at + 1..]].concat())
        }))
    }

    /// Lowers a variable that gives lengths, and drops the same stretch from all that it gives one.
    fn shorter_together(self) -> Candidates<'a, Vec<Choice>> {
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
        self,
        candidates: impl Fn(Cells<'_>) -> Vec<Variables>,
    ) -> Candidates<'a, Vec<Choice>> {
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
    fn later_start(self) -> Candidates<'a, Vec<Choice>> {
        let starts = self.grids(|grid| grid.printed_in(self.expected));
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
