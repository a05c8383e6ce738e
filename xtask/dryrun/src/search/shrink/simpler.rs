//! Choices that may be simpler than a given one. Whether they are is judged once they are drawn.

use super::descend::{Candidates, tails_and_chunks};
use crate::search::choices::{Choice, GridChoice, Items};
use crate::suite::Generator;
use std::iter::{empty, once, repeat, successors};
use std::ops::Range;

pub type Pass = for<'a> fn(&'a Generator, &'a Choice) -> Candidates<'a, Choice>;

/// With some items of one sequence left out.
pub fn shorter<'a>(generator: &'a Generator, choice: &'a Choice) -> Candidates<'a, Choice> {
    let inner = within(generator, choice, shorter);
    let (Generator::Sequence { length, .. }, Choice::Items(sequence)) = (generator, choice) else {
        return inner;
    };
    let stretches = tails_and_chunks(sequence.items.len());
    Box::new(stretches.filter_map(|gone| without(length, sequence, gone)).chain(inner))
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
            let halves =
                successors(Some(distance / 2), |step| Some(step / 2)).take_while(|&step| step != 0);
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

/// The same choice, with what `pass` offers in place of one of its parts.
fn within<'a>(generator: &'a Generator, choice: &'a Choice, pass: Pass) -> Candidates<'a, Choice> {
    match (generator, choice) {
        (Generator::OneOf(choices), Choice::Pick(index, inner)) => Box::new(
            pass(&choices[*index].1, inner).map(|inner| Choice::Pick(*index, inner.into())),
        ),
        (Generator::Words(words), Choice::Words(parts)) => {
            Box::new(in_each(words.iter().map(|word| &**word), parts, pass).map(Choice::Words))
        }
        (Generator::Fresh { parts: named, .. }, Choice::Words(parts)) => {
            Box::new(in_each(named.iter().map(|(_, one)| &**one), parts, pass).map(Choice::Words))
        }
        (Generator::Sequence { item, .. }, Choice::Items(sequence)) => {
            let all = in_each(repeat(&**item), &sequence.items, pass);
            let with = |items| Items { length: sequence.length.clone(), length_from: None, items };
            Box::new(all.map(with).map(|sequence| Choice::Items(sequence.into())))
        }
        (Generator::Grid(grid), Choice::Grid(chosen)) => {
            let cells = in_each(repeat(&*grid.cell), &chosen.cells, pass);
            let cells = cells.map(|cells| GridChoice { cells, ..(**chosen).clone() });
            let planted = grid.plant.iter().flat_map(move |plant| pass(plant, &chosen.planted));
            let planted = planted.map(|planted| GridChoice { planted, ..(**chosen).clone() });
            Box::new(cells.chain(planted).map(|chosen| Choice::Grid(chosen.into())))
        }
        _ => Box::new(empty()),
    }
}

/// The same choices, with what `pass` offers in place of one of them.
pub fn in_each<'a>(
    generators: impl Iterator<Item = &'a Generator>,
    choices: &'a [Choice],
    pass: Pass,
) -> impl Iterator<Item = Vec<Choice>> {
    generators.zip(choices).enumerate().flat_map(move |(at, (generator, choice))| {
        pass(generator, choice)
            .map(move |new| [&choices[..at], &[new], &choices[at + 1..]].concat())
    })
}
