//! Shrinks a generated case by its choices, so that it stays one that the generator could give.

use super::descend::{Candidates, Failing, Passes, Shrinker, chunks};
use super::grid::Cells;
use super::shape::{self, Shapes};
use super::simpler::{self, Pass};
use crate::error::Result;
use crate::search::choices::{Choice, Items};
use crate::search::generate::Generators;
use crate::search::input::{Drawn, Input};
use crate::suite::{Generator, Variables};

/// One for each of the suite's generators.
type Choices = Vec<Choice>;

struct ByChoices<'a> {
    generators: &'a Generators<'a>,
    shapes: Shapes<'a>,
}

pub fn by_choices(
    generators: &Generators<'_>,
    mut start: Failing,
    shrinker: &Shrinker<'_>,
) -> Result<Vec<Input>> {
    start.drawn = generators.again(&start.drawn.choices).unwrap_or(start.drawn);
    shrinker.descend(&ByChoices { generators, shapes: shape::shapes(generators.suite) }, start)
}

impl Passes for ByChoices<'_> {
    const COUNT: usize = 7;

    fn candidates<'a>(&'a self, pass: usize, best: &'a Failing) -> Candidates<'a, Option<Drawn>> {
        let drawn = &best.drawn;
        let all = match pass {
            0 => self.in_each(drawn, simpler::shorter),
            1 => self.shorter_together(drawn),
            2 => self.later_start(best),
            3 => self.in_grids(drawn, Cells::smaller_sizes),
            4 => self.in_grids(drawn, Cells::fewer_cells),
            5 => self.in_grids(drawn, Cells::smaller_numbers),
            _ => self.in_each(drawn, simpler::plainer),
        };
        Box::new(all.map(|choices| self.generators.again(&choices)))
    }
}

fn all_variables(drawn: &Drawn) -> Variables {
    drawn.input.variables.clone().into_iter().chain(drawn.helpers.clone()).collect()
}

impl<'a> ByChoices<'a> {
    fn named(&self) -> impl Iterator<Item = (&'a str, &'a Generator)> + use<'a> {
        self.generators.suite.generators.iter().map(|(name, one)| (name.as_str(), &**one))
    }

    fn in_each(&self, best: &'a Drawn, pass: Pass) -> Candidates<'a, Choices> {
        Box::new(simpler::in_each(self.named().map(|(_, one)| one), &best.choices, pass))
    }

    /// Lowers a variable that gives lengths, and drops the same stretch from all that it gives one.
    fn shorter_together(&self, best: &'a Drawn) -> Candidates<'a, Choices> {
        let variables = all_variables(best);
        let counts = self.named().enumerate().filter_map(move |(at, (name, generator))| {
            Some((at, name, generator, variables.get(name)?.text().parse::<u16>().ok()?.into()))
        });
        Box::new(counts.flat_map(move |(at, name, generator, count)| {
            // The first stretch shows whether the variable is a length at all.
            let shortened = chunks(count).map_while(move |gone| {
                let (mut choices, mut is_a_length) = (best.choices.clone(), false);
                let mut shorten = |one: &mut Items| {
                    if one.length_from.as_deref() == Some(name) && one.items.len() == count {
                        one.items.drain(gone.clone());
                        is_a_length = true;
                    }
                };
                choices.iter_mut().for_each(|choice| choice.each_sequence(&mut shorten));
                is_a_length.then_some((choices, count - gone.len()))
            });
            shortened.filter_map(move |(mut choices, left)| {
                choices[at] = Choice::giving(generator, &left.to_string())?;
                Some(choices)
            })
        }))
    }

    /// Smaller grids are thought of by their cells, and kept if some choices give them.
    fn in_grids(
        &'a self,
        best: &'a Drawn,
        pass: impl Fn(&Cells<'a>) -> Vec<Cells<'a>>,
    ) -> Candidates<'a, Choices> {
        let grids = Cells::all(&self.shapes, &all_variables(best));
        Box::new(Vec::from_iter(grids.iter().flat_map(pass)).into_iter().filter_map(move |grid| {
            let mut choices = best.choices.clone();
            for (choice, (name, generator)) in choices.iter_mut().zip(self.named()) {
                if name == grid.name {
                    *choice = Choice::giving_grid(generator, &grid.cells, grid.size)?;
                } else if name == grid.shape.size {
                    *choice = Choice::giving(generator, &grid.size.to_string())?;
                }
            }
            Some(choices)
        }))
    }

    /// Starts from a grid that the reference printed near the end, with the last steps or none.
    fn later_start(&'a self, best: &'a Failing) -> Candidates<'a, Choices> {
        let with_last = move |mut choices: Choices, kept: usize| {
            for (choice, (_, generator)) in choices.iter_mut().zip(self.named()) {
                if let Generator::Sequence { length, .. } = generator
                    && let Choice::Items(sequence) = choice
                {
                    let gone = 0..sequence.items.len().saturating_sub(kept);
                    if let Some(last) = simpler::without(length, sequence, gone) {
                        *choice = last;
                    }
                }
            }
            choices
        };
        let starts = self.in_grids(&best.drawn, |grid| grid.printed_in(&best.expected));
        Box::new(starts.flat_map(move |start| [0, 1, 2].map(|kept| with_last(start.clone(), kept))))
    }
}

#[cfg(test)]
pub(super) mod tests;
