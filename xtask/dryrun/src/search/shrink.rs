//! Shrinks a written test, which has no choices, by its text. It is greedy: take the first smaller
//! input that still fails, until there is none.

use super::chunks::chunks;
use super::grid::Cells;
use super::shape::{self, Shape};
use super::size::Size;
use crate::error::Result;
use crate::parallel;
use crate::suite::{Suite, Value, Variables};
use std::collections::HashSet;
use std::ops::ControlFlow::{Break, Continue};

/// A count and not a time, so that the result is the same on any machine.
pub const MOST_PROBES: usize = 20_000;

/// Gives the reference's output for an input that fails in the same way.
pub type StillFails<'a> = &'a (dyn Fn(&Variables) -> Result<Option<Vec<u8>>> + Sync);

type Shapes<'a> = [(&'a str, Shape)];
type Pass = fn(&Shapes<'_>, &Failing) -> Vec<Variables>;

/// Roughly from the largest gain to the smallest.
const PASSES: [Pass; 7] = [
    fewer_items,
    later_start,
    |shapes, found| each_grid(shapes, found, |grid| grid.smaller_sizes()),
    |shapes, found| each_grid(shapes, found, |grid| grid.fewer_cells()),
    |shapes, found| each_grid(shapes, found, |grid| grid.smaller_numbers()),
    narrower_items,
    simpler_values,
];

pub struct Failing {
    pub variables: Variables,
    /// What the reference prints for them.
    pub expected: Vec<u8>,
}

pub fn shrink(
    suite: &Suite,
    mut best: Failing,
    jobs: usize,
    still_fails: StillFails<'_>,
) -> Result<Variables> {
    let (mut shapes, steps) = (shape::shapes(suite), suite.steps_variable());
    shapes.retain(|(name, _)| best.variables.contains_key(*name));
    let mut rejected: HashSet<Variables> = HashSet::new();
    let (mut pass, mut passes_without_gain) = (0, 0);
    while passes_without_gain < PASSES.len() && rejected.len() < MOST_PROBES {
        let bar = cost(&shapes, steps, &best.variables);
        let mut offered = HashSet::new();
        let mut candidates = PASSES[pass](&shapes, &best);
        candidates.retain(|candidate| {
            cost(&shapes, steps, candidate) < bar
                && !rejected.contains(candidate)
                && offered.insert(candidate.clone())
        });
        let mut gained = false;
        let work = |index: usize| Ok((&candidates[index], still_fails(&candidates[index])?));
        parallel::in_order(candidates.len(), jobs, work, |(candidate, expected)| {
            let Some(expected) = expected else {
                rejected.insert(candidate.clone());
                return Ok(Continue(()));
            };
            (best, gained) = (Failing { variables: candidate.clone(), expected }, true);
            Ok(Break(()))
        })?;
        (pass, passes_without_gain) =
            if gained { (pass, 0) } else { ((pass + 1) % PASSES.len(), passes_without_gain + 1) };
    }
    Ok(best.variables)
}

fn cost(shapes: &Shapes<'_>, steps: Option<&str>, variables: &Variables) -> Size {
    let mut size = Size::default();
    for (name, shape) in shapes {
        let Some(value) = variables.get(*name) else { continue };
        size.numbers += value.text().len() as u128;
        match shape {
            Shape::Scalar(simple) => size.oddness += rank(simple, value),
            Shape::Sequence { separator, simple } => {
                let items = items(value, separator);
                *(if steps == Some(name) { &mut size.steps } else { &mut size.items }) +=
                    items.len();
                size.oddness += items.iter().map(|item| rank(simple, item)).sum::<usize>();
            }
            Shape::Grid(shape) => Cells::of(name, shape, variables).add_to(&mut size),
        }
    }
    size
}

fn rank<T: PartialEq>(simple: &[T], value: &T) -> usize {
    simple.iter().position(|known| known == value).unwrap_or(simple.len())
}

fn items(value: &Value, separator: &str) -> Vec<String> {
    if let Value::List(words) = value {
        return words.clone();
    }
    match value.text() {
        text if separator.is_empty() || text.is_empty() => text.chars().map(String::from).collect(),
        text => text.split(separator).map(String::from).collect(),
    }
}

fn with(variables: &Variables, name: &str, value: Value) -> Variables {
    let mut changed = variables.clone();
    changed.insert(name.into(), value);
    changed
}

fn sequences<'a>(
    shapes: &'a Shapes<'_>,
    variables: &'a Variables,
) -> impl Iterator<Item = (&'a str, &'a str, Vec<String>)> {
    shapes.iter().filter_map(|(name, shape)| match shape {
        Shape::Sequence { separator, .. } => {
            Some((*name, separator.as_str(), items(variables.get(*name)?, separator)))
        }
        _ => None,
    })
}

fn each_grid(
    shapes: &Shapes<'_>,
    found: &Failing,
    candidates: impl Fn(Cells<'_>) -> Vec<Variables>,
) -> Vec<Variables> {
    let grids = shapes.iter().filter_map(|(name, shape)| match shape {
        Shape::Grid(shape) => Some(Cells::of(name, shape, &found.variables)),
        _ => None,
    });
    grids.flat_map(candidates).collect()
}

fn fewer_items(shapes: &Shapes<'_>, found: &Failing) -> Vec<Variables> {
    let mut candidates = Vec::new();
    for (name, separator, items) in sequences(shapes, &found.variables) {
        let tails = std::iter::successors(Some(items.len() / 2), |&length| Some(length / 2))
            .take_while(|&length| length > 0);
        for gone in tails.map(|length| items.len() - length..items.len()).chain(chunks(items.len()))
        {
            let kept = [&items[..gone.start], &items[gone.end..]].concat();
            let is_list = matches!(found.variables.get(name), Some(Value::List(_)));
            let value = if is_list { Value::List(kept) } else { Value::Text(kept.join(separator)) };
            candidates.push(with(&found.variables, name, value));
        }
    }
    candidates
}

/// Starts from a grid that the reference printed near the end, with the last step or none.
fn later_start(shapes: &Shapes<'_>, found: &Failing) -> Vec<Variables> {
    let mut candidates = Vec::new();
    for start in each_grid(shapes, found, |grid| grid.printed_in(&found.expected)) {
        for (name, separator, items) in sequences(shapes, &found.variables) {
            let last = |count: usize| {
                Value::Text(items[items.len().saturating_sub(count)..].join(separator))
            };
            candidates.extend((0..=2).map(|count| with(&start, name, last(count))));
        }
    }
    candidates
}

/// Drops one position from every word at once, for words that must be equally long.
fn narrower_items(shapes: &Shapes<'_>, found: &Failing) -> Vec<Variables> {
    let without = |word: &str, position: usize| -> String {
        word.chars().enumerate().filter(|(at, _)| *at != position).map(|(_, c)| c).collect()
    };
    let narrowed = |position: usize| {
        let is_text =
            |(name, ..): &(&str, _, _)| matches!(found.variables.get(*name), Some(Value::Text(_)));
        sequences(shapes, &found.variables).filter(is_text).fold(
            found.variables.clone(),
            |variables, (name, separator, items)| {
                let words = if separator.is_empty() { vec![items.concat()] } else { items };
                with(
                    &variables,
                    name,
                    Value::Text(
                        words
                            .iter()
                            .map(|word| without(word, position))
                            .collect::<Vec<_>>()
                            .join(separator),
                    ),
                )
            },
        )
    };
    (0..32).map(narrowed).collect()
}

fn simpler_values(shapes: &Shapes<'_>, found: &Failing) -> Vec<Variables> {
    let mut candidates = Vec::new();
    for (name, shape) in shapes {
        match (shape, found.variables.get(*name)) {
            (Shape::Scalar(simple), Some(value)) => {
                let number = value.text().parse::<i64>().ok();
                let lowest = simple.first().and_then(|first| first.text().parse::<i64>().ok());
                let tenth = number
                    .map(|number| number / 10)
                    .filter(|&tenth| lowest.is_some_and(|lowest| tenth > lowest));
                let values =
                    simple.iter().cloned().chain(tenth.map(|tenth| Value::Text(tenth.to_string())));
                candidates.extend(values.map(|value| with(&found.variables, name, value)));
            }
            (Shape::Sequence { separator, simple }, Some(value @ Value::Text(_))) => {
                let items = items(value, separator);
                for index in 0..items.len().min(32) {
                    for replacement in simple.iter().take(8) {
                        let mut changed = items.clone();
                        changed[index] = replacement.clone();
                        candidates.push(with(
                            &found.variables,
                            name,
                            Value::Text(changed.join(separator)),
                        ));
                    }
                }
            }
            _ => {}
        }
    }
    candidates
}

#[cfg(test)]
mod tests;
