//! Shrinks a written test, which has no choices, by the variables that the suite's generators describe.

use super::by_texts::{self, LEVELS};
use super::descend::{Candidates, Failing, Passes, Shrinker, tails_and_chunks};
use super::grid::Cells;
use super::shape::{self, Shape, Shapes};
use crate::error::Result;
use crate::search::input::{Drawn, Input, Part, Size};
use crate::suite::{Suite, Value, Variables};

struct ByVariables<'a> {
    shapes: Shapes<'a>,
    steps: Option<&'a str>,
    like: Option<usize>,
}

pub fn by_variables(suite: &Suite, start: Failing, shrinker: &Shrinker<'_>) -> Result<Vec<Input>> {
    let Input { like, variables, .. } = start.drawn.input;
    let mut shapes = shape::shapes(suite);
    shapes.retain(|(name, _)| variables.contains_key(*name));
    let passes = ByVariables { shapes, steps: suite.steps_variable(), like };
    shrinker.descend(&passes, Failing { drawn: passes.sized(variables), expected: start.expected })
}

impl Passes for ByVariables<'_> {
    const COUNT: usize = 8;

    fn candidates<'a>(&'a self, pass: usize, best: &'a Failing) -> Candidates<'a, Option<Drawn>> {
        let variables = &best.drawn.input.variables;
        let all = match pass {
            0 => self.fewer_items(variables),
            1 => self.later_start(variables, &best.expected),
            2 => self.in_grids(variables, Cells::smaller_sizes),
            3 => self.in_grids(variables, Cells::fewer_cells),
            4 => self.in_grids(variables, Cells::smaller_numbers),
            5 => (0..32).map(|position| self.narrower(variables, position)).collect(),
            6 => self.shorter_texts(variables),
            _ => self.simpler_values(variables),
        };
        Box::new(all.into_iter().map(|variables| Some(self.sized(variables))))
    }
}

impl<'a> ByVariables<'a> {
    fn sized(&self, variables: Variables) -> Drawn {
        let mut size = Size::default();
        size.numbers = variables.values().map(|value| value.text().len() as u128).sum();
        for (name, shape) in &self.shapes {
            match shape {
                Shape::Scalar(simple) => size.oddness += rank(simple, &variables[*name]),
                Shape::Sequence { separator, simple } => {
                    let items = items(&variables[*name], separator);
                    size.add_sequence(items.len(), self.steps == Some(name));
                    size.oddness += items.iter().map(|item| rank(simple, item)).sum::<usize>();
                }
                Shape::Grid(shape) => {
                    let grid = Cells::of(name, shape, &variables);
                    size.add_grid(&grid.cells, grid.size, &shape.blank);
                }
            }
        }
        let input = Input { like: self.like, variables, ..Input::default() };
        Drawn { input, size, ..Drawn::default() }
    }

    /// The name, the separator and the items of each.
    fn sequences(&self, best: &Variables) -> impl Iterator<Item = (&str, &str, Vec<String>)> {
        self.shapes.iter().filter_map(|(name, shape)| {
            let Shape::Sequence { separator, .. } = shape else { return None };
            Some((*name, separator.as_str(), items(&best[*name], separator)))
        })
    }

    fn in_grids(
        &'a self,
        best: &Variables,
        pass: impl Fn(&Cells<'a>) -> Vec<Cells<'a>>,
    ) -> Vec<Variables> {
        Cells::all(&self.shapes, best).iter().flat_map(pass).map(|new| new.put_in(best)).collect()
    }

    fn fewer_items(&self, best: &Variables) -> Vec<Variables> {
        let mut candidates = Vec::new();
        for (name, separator, items) in self.sequences(best) {
            for gone in tails_and_chunks(items.len()) {
                let kept = [&items[..gone.start], &items[gone.end..]].concat();
                let value = match best[name] {
                    Value::List(_) => Value::List(kept),
                    _ => Value::Text(kept.join(separator)),
                };
                candidates.push(with(best, name, value));
            }
        }
        candidates
    }

    /// Starts from a grid that the reference printed near the end, with the last steps or none.
    fn later_start(&self, best: &Variables, printed: &[u8]) -> Vec<Variables> {
        let mut candidates = Vec::new();
        for start in self.in_grids(best, |grid| grid.printed_in(printed)) {
            for (name, separator, items) in self.sequences(best) {
                let last = |kept: usize| items[items.len().saturating_sub(kept)..].join(separator);
                candidates.extend((0..=2).map(|kept| with(&start, name, Value::Text(last(kept)))));
            }
        }
        candidates
    }

    /// Drops one position from every word at once, for words that must be equally long.
    fn narrower(&self, best: &Variables, position: usize) -> Variables {
        let narrow = |word: &String| -> String {
            word.chars().take(position).chain(word.chars().skip(position + 1)).collect()
        };
        let mut narrower = best.clone();
        for (name, separator, items) in self.sequences(best) {
            if let Some(Value::Text(text)) = narrower.get_mut(name) {
                let words = if separator.is_empty() { vec![items.concat()] } else { items };
                *text = Vec::from_iter(words.iter().map(narrow)).join(separator);
            }
        }
        narrower
    }

    /// By lines, words and characters, where the generators do not say how a text is made.
    fn shorter_texts(&self, best: &Variables) -> Vec<Variables> {
        let mut candidates = Vec::new();
        for (name, value) in best {
            let Value::Text(text) = value else { continue };
            let is_described = match self.shapes.iter().find(|(own, _)| own == name) {
                Some((_, Shape::Grid(_))) => true,
                Some((_, Shape::Scalar(simple))) => simple.contains(value),
                Some((_, Shape::Sequence { .. })) | None => false,
            };
            // A lone number is an option or a size, which has to stay.
            if is_described || text.parse::<f64>().is_ok() {
                continue;
            }
            for pass in 0..LEVELS.len() {
                let smaller = by_texts::smaller(&Part::Stdin, text, pass).take(1000);
                candidates.extend(smaller.map(|text| with(best, name, Value::Text(text))));
            }
        }
        candidates
    }

    fn simpler_values(&self, best: &Variables) -> Vec<Variables> {
        let mut candidates = Vec::new();
        for (name, shape) in &self.shapes {
            let mut offer = |value: Value| candidates.push(with(best, name, value));
            match (shape, &best[*name]) {
                (Shape::Scalar(simple), value) => {
                    simple.iter().cloned().for_each(&mut offer);
                    if let Ok(number) = value.text().parse::<i64>()
                        && let Some(Ok(lowest)) = simple.first().map(|one| one.text().parse())
                        && number / 10 > lowest
                    {
                        offer(Value::Text((number / 10).to_string()));
                    }
                }
                (Shape::Sequence { separator, simple }, value @ Value::Text(_)) => {
                    let items = items(value, separator);
                    for index in 0..items.len().min(32) {
                        for replacement in simple.iter().take(8) {
                            let mut changed = items.clone();
                            changed[index] = replacement.clone();
                            offer(Value::Text(changed.join(separator)));
                        }
                    }
                }
                _ => {}
            }
        }
        candidates
    }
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

#[cfg(test)]
mod tests;
