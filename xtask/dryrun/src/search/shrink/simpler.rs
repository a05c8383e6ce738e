//! Choices that may be simpler than a given one. Whether they are is judged once they are drawn.

use super::descend::Candidates;
use crate::search::choices::{Choice, GridChoice, Items};
use crate::search::size::chunks;
use crate::suite::Generator;
use std::iter::{empty, once};
use std::ops::Range;

/// With some items of one sequence left out.
pub fn shorter<'a>(generator: &'a Generator, choice: &'a Choice) -> Candidates<'a, Choice> {
    let own: Candidates<'a, Choice> = match (generator, choice) {
        (Generator::Sequence { length, .. }, Choice::Items(sequence)) => {
            let count = sequence.items.len();
            let tails = std::iter::successors(Some(count / 2), |&gone| Some(gone / 2))
                .take_while(|&gone| gone > 0);
            let gone = tails.map(move |gone| count - gone..count).chain(chunks(count));
            Box::new(gone.filter_map(move |gone| without(length, sequence, gone)))
        }
        _ => Box::new(empty()),
    };
    Box::new(own.chain(within(generator, choice, shorter)))
}

pub fn without(length: &Generator, sequence: &Items, gone: Range<usize>) -> Option<Choice> {
    let length = Choice::giving(length, &(sequence.items.len() - gone.len()).to_string())?;
    let items = [&sequence.items[..gone.start], &sequence.items[gone.end..]].concat();
    Some(Choice::Items(Items { length, length_from: None, items }.into()))
}

/// With one pick made otherwise, or one number nearer to zero.
pub fn plainer<'a>(generator: &'a Generator, choice: &'a Choice) -> Candidates<'a, Choice> {
    let own: Candidates<'a, Choice> = match (generator, choice) {
        (Generator::Number { min, max, .. }, &Choice::Number(number)) => {
            let target = i128::from(0.clamp(*min, *max));
            let (distance, number) = (i128::from(number) - target, i128::from(number));
            let nearest =
                (0..distance.abs().min(10)).map(move |step| target + step * distance.signum());
            let halves = std::iter::successors(Some(distance / 2), |&step| Some(step / 2))
                .take_while(|&step| step != 0);
            let all = nearest
                .chain([number.abs(), target + distance / 10])
                .chain(halves.map(move |step| number - step));
            Box::new(all.filter_map(|number| number.try_into().ok()).map(Choice::Number))
        }
        (Generator::OneOf(choices), Choice::Pick(picked, inner)) => {
            let others = (0..choices.len()).filter(move |index| index != picked);
            Box::new(others.flat_map(|index| {
                [Box::default(), inner.clone()].map(|inner| Choice::Pick(index, inner))
            }))
        }
        (Generator::Sequence { length, .. }, Choice::Items(sequence)) => {
            let with =
                |length: Choice| Choice::Items(Items { length, ..(**sequence).clone() }.into());
            let all_simplest =
                Choice::Items(Items { length: sequence.length.clone(), ..Items::default() }.into());
            Box::new(once(all_simplest).chain(plainer(length, &sequence.length).map(with)))
        }
        _ => Box::new(empty()),
    };
    Box::new(own.chain(within(generator, choice, plainer)))
}

type Pass = for<'a> fn(&'a Generator, &'a Choice) -> Candidates<'a, Choice>;

/// The same choice, with what `pass` offers in place of one of its parts.
fn within<'a>(generator: &'a Generator, choice: &'a Choice, pass: Pass) -> Candidates<'a, Choice> {
    let one_of = move |parts: &'a [Choice],
                       generator_at: Box<dyn Fn(usize) -> &'a Generator + 'a>| {
        parts.iter().enumerate().flat_map(move |(at, part)| {
            pass(generator_at(at), part)
                .map(move |new| [&parts[..at], &[new], &parts[at + 1..]].concat())
        })
    };
    match (generator, choice) {
        (Generator::OneOf(choices), Choice::Pick(index, inner)) => Box::new(
            pass(&choices[*index].1, inner).map(|inner| Choice::Pick(*index, inner.into())),
        ),
        (Generator::Words(words), Choice::Words(parts)) => {
            Box::new(one_of(parts, Box::new(|at| &*words[at])).map(Choice::Words))
        }
        (Generator::Fresh { parts: generators, .. }, Choice::Words(parts)) => {
            Box::new(one_of(parts, Box::new(|at| &*generators[at].1)).map(Choice::Words))
        }
        (Generator::Sequence { item, .. }, Choice::Items(sequence)) => {
            let with = |items: Vec<Choice>| {
                Choice::Items(
                    Items { length: sequence.length.clone(), length_from: None, items }.into(),
                )
            };
            Box::new(one_of(&sequence.items, Box::new(|_| &**item)).map(with))
        }
        (Generator::Grid(grid), Choice::Grid(chosen)) => {
            let cells = one_of(&chosen.cells, Box::new(|_| &*grid.cell))
                .map(|cells| GridChoice { cells, ..(**chosen).clone() });
            let planted = grid.plant.iter().flat_map(move |plant| pass(plant, &chosen.planted));
            let planted = planted.map(|planted| GridChoice { planted, ..(**chosen).clone() });
            Box::new(cells.chain(planted).map(|chosen| Choice::Grid(chosen.into())))
        }
        _ => Box::new(empty()),
    }
}
