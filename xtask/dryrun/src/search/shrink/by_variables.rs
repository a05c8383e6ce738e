//! Shrinks a written test, which has no choices, by the variables that the suite's generators describe.

use super::descend::{Candidates, Failing, Passes, StillFails, descend};
use super::grid::Cells;
use super::shape::{self, Shape};
use crate::error::Result;
use crate::search::input::{Drawn, Input, Part};
use crate::search::size::{Size, chunks};
use crate::search::vary;
use crate::suite::{Suite, Value, Variables};

type Shapes<'a> = [(&'a str, Shape)];
type Pass = fn(&Shapes<'_>, &Found<'_>) -> Vec<Variables>;

const PASSES: [Pass; 8] = [
    fewer_items,
    later_start,
    |shapes, found| each_grid(shapes, found, |grid| grid.smaller_sizes()),
    |shapes, found| each_grid(shapes, found, |grid| grid.fewer_cells()),
    |shapes, found| each_grid(shapes, found, |grid| grid.smaller_numbers()),
    narrower_items,
    shorter_texts,
    simpler_values,
];

struct ByVariables<'a> {
    shapes: Vec<(&'a str, Shape)>,
    steps: Option<&'a str>,
    like: Option<usize>,
}

/// The smallest input that is known to fail.
struct Found<'a> {
    variables: &'a Variables,
    expected: &'a [u8],
}

pub fn by_variables(
    suite: &Suite,
    start: Failing,
    jobs: usize,
    still_fails: StillFails<'_>,
) -> Result<Vec<Input>> {
    let (Input { like, variables, .. }, mut shapes) = (start.drawn.input, shape::shapes(suite));
    shapes.retain(|(name, _)| variables.contains_key(*name));
    let passes = ByVariables { shapes, steps: suite.steps_variable(), like };
    let start = Failing { drawn: passes.drawn(variables), expected: start.expected };
    descend(&passes, start, jobs, still_fails)
}

impl ByVariables<'_> {
    fn drawn(&self, variables: Variables) -> Drawn {
        let size = cost(&self.shapes, self.steps, &variables);
        Drawn {
            input: Input { like: self.like, variables, ..Input::default() },
            size,
            ..Drawn::default()
        }
    }
}

impl Passes for ByVariables<'_> {
    const COUNT: usize = PASSES.len();

    fn candidates<'a>(&'a self, pass: usize, best: &'a Failing) -> Candidates<'a, Option<Drawn>> {
        let found = Found { variables: &best.drawn.input.variables, expected: &best.expected };
        Box::new(
            PASSES[pass](&self.shapes, &found)
                .into_iter()
                .map(|variables| Some(self.drawn(variables))),
        )
    }
}

fn cost(shapes: &Shapes<'_>, steps: Option<&str>, variables: &Variables) -> Size {
    let mut size = Size::default();
    size.numbers = variables.values().map(|value| value.text().len() as u128).sum();
    for (name, shape) in shapes {
        let Some(value) = variables.get(*name) else { continue };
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
    found: &Found<'_>,
    candidates: impl Fn(Cells<'_>) -> Vec<Variables>,
) -> Vec<Variables> {
    let grids = shapes.iter().filter_map(|(name, shape)| match shape {
        Shape::Grid(shape) => Some(Cells::of(name, shape, found.variables)),
        _ => None,
    });
    grids.flat_map(candidates).collect()
}

fn fewer_items(shapes: &Shapes<'_>, found: &Found<'_>) -> Vec<Variables> {
    let mut candidates = Vec::new();
    for (name, separator, items) in sequences(shapes, found.variables) {
        let tails = std::iter::successors(Some(items.len() / 2), |&length| Some(length / 2))
            .take_while(|&length| length > 0);
        for gone in tails.map(|length| items.len() - length..items.len()).chain(chunks(items.len()))
        {
            let kept = [&items[..gone.start], &items[gone.end..]].concat();
            let is_list = matches!(found.variables.get(name), Some(Value::List(_)));
            let value = if is_list { Value::List(kept) } else { Value::Text(kept.join(separator)) };
            candidates.push(with(found.variables, name, value));
        }
    }
    candidates
}

/// Starts from a grid that the reference printed near the end, with the last step or none.
fn later_start(shapes: &Shapes<'_>, found: &Found<'_>) -> Vec<Variables> {
    let mut candidates = Vec::new();
    for start in each_grid(shapes, found, |grid| grid.printed_in(found.expected)) {
        for (name, separator, items) in sequences(shapes, found.variables) {
            let last = |count: usize| {
                Value::Text(items[items.len().saturating_sub(count)..].join(separator))
            };
            candidates.extend((0..=2).map(|count| with(&start, name, last(count))));
        }
    }
    candidates
}

/// Drops one position from every word at once, for words that must be equally long.
fn narrower_items(shapes: &Shapes<'_>, found: &Found<'_>) -> Vec<Variables> {
    let without = |word: &str, position: usize| -> String {
        word.chars().enumerate().filter(|(at, _)| *at != position).map(|(_, c)| c).collect()
    };
    let narrowed = |position: usize| {
        let is_text =
            |(name, ..): &(&str, _, _)| matches!(found.variables.get(*name), Some(Value::Text(_)));
        sequences(shapes, found.variables).filter(is_text).fold(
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

/// By lines, words and characters, where the generators do not say how a text is made.
fn shorter_texts(shapes: &Shapes<'_>, found: &Found<'_>) -> Vec<Variables> {
    let mut candidates = Vec::new();
    for (name, value) in found.variables {
        let is_free = match shapes.iter().find(|(own, _)| own == name) {
            Some((_, Shape::Grid(_))) => false,
            Some((_, Shape::Scalar(simple))) => !simple.contains(value),
            Some((_, Shape::Sequence { .. })) | None => true,
        };
        let (Value::Text(text), true) = (value, is_free) else { continue };
        let smaller = (0..vary::PASSES - 1)
            .flat_map(|pass| vary::smaller(&Part::Stdin, text, pass).take(1000));
        // A lone number is an option or a size, which has to stay.
        let is_a_number = text.parse::<f64>().is_ok();
        candidates.extend(
            smaller
                .filter(|_| !is_a_number)
                .map(|text| with(found.variables, name, Value::Text(text))),
        );
    }
    candidates
}

fn simpler_values(shapes: &Shapes<'_>, found: &Found<'_>) -> Vec<Variables> {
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
                candidates.extend(values.map(|value| with(found.variables, name, value)));
            }
            (Shape::Sequence { separator, simple }, Some(value @ Value::Text(_))) => {
                let items = items(value, separator);
                for index in 0..items.len().min(32) {
                    for replacement in simple.iter().take(8) {
                        let mut changed = items.clone();
                        changed[index] = replacement.clone();
                        candidates.push(with(
                            found.variables,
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
