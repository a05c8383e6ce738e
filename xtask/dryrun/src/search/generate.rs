//! Drawing inputs: at random, or again from choices. A random case depends only on the seed and
//! its own number.

use super::choices::{Choice, GridChoice, Items};
use super::dice::Dice;
use super::input::{Branch, Drawn, Input, Size};
use crate::error::{Error, Result};
use crate::model::decimal;
use crate::suite::{Generator, Grid, Suite, Value, Variables};

/// Bounds the work, and the bytes, that one case may take.
const BUDGET: usize = 1_000_000;
const TRIES_FOR_A_DISTINCT_CELL: usize = 20;
const TRIES_FOR_A_LONG_SEQUENCE: usize = 30;

pub struct Generators<'a> {
    pub suite: &'a Suite,
    /// Whether each generator's own value reaches the case.
    is_live: Vec<bool>,
}

impl<'a> Generators<'a> {
    pub fn of(suite: &'a Suite) -> Self {
        let mut wanted = Vec::from_iter(suite.variable_names());
        let mut is_live = vec![false; suite.generators.len()];
        for (at, (name, generator)) in suite.generators.iter().enumerate().rev() {
            is_live[at] = wanted.contains(&name.as_str());
            if is_live[at] {
                wanted.extend(generator.family().into_iter().flat_map(Generator::names));
            }
        }
        Self { suite, is_live }
    }

    /// A `rich` case has the longest of several draws as the length of each outermost sequence.
    pub fn random(&self, seed: u64, case: u64, rich: bool) -> Result<Drawn> {
        let dice = Some(Dice::for_case(seed, case));
        self.draw_all(Drawing { dice, rich, ..Drawing::default() }, &[])
    }

    /// A random case in which some numbers then copy another, or go to an end of their range.
    pub fn with_ties_and_bounds(&self, seed: u64, case: u64) -> Result<Drawn> {
        let (drawn, mut dice) = (self.random(seed, case, false)?, Dice::for_case(!seed, case));
        let mut choices = drawn.choices.clone();
        let mut numbers = Vec::from_iter(choices.iter_mut().flat_map(Choice::numbers));
        for _ in 0..numbers.len().min(1 + dice.below(3)) {
            let other = *numbers[dice.below(numbers.len())];
            // Drawing again brings each within its range.
            let values = [other, other, other, i64::MIN, i64::MAX, 0];
            let at = dice.below(numbers.len());
            *numbers[at] = values[dice.below(values.len())];
        }
        Ok(self.again(&choices).unwrap_or(drawn))
    }

    /// `None` if they make too large an input.
    pub fn again(&self, choices: &[Choice]) -> Option<Drawn> {
        self.draw_all(Drawing::default(), choices).ok()
    }

    fn draw_all(&self, mut drawing: Drawing, guides: &[Choice]) -> Result<Drawn> {
        let suite = self.suite;
        let mut choices = vec![Choice::Simplest; suite.generators.len()];
        for (at, (name, generator)) in suite.generators.iter().enumerate() {
            // At random even an unused one is drawn, since that decides what the next ones get.
            if !self.is_live[at] && drawing.dice.is_none() {
                continue;
            }
            drawing.is_steps = suite.steps_variable() == Some(name);
            let (size, clashes, branches) = (drawing.size, drawing.clashes, drawing.branches.len());
            let (value, choice) =
                drawing.draw(generator, nth(guides, at), true).map_err(|why| {
                    Error::suite(format!("suite {}: `{name}` in [generate] {why}", suite.name))
                })?;
            drawing.variables.insert(name.clone(), value);
            if self.is_live[at] {
                choices[at] = choice;
            } else {
                (drawing.size, drawing.clashes) = (size, clashes);
                drawing.branches.truncate(branches);
            }
        }
        let Drawing { variables, size, clashes, branches, .. } = drawing;
        let is_used = |(name, _): &(String, Value)| suite.variable_names().any(|used| used == name);
        let (variables, helpers) = variables.into_iter().partition(is_used);
        let input = Input { variables, ..Input::default() };
        Ok(Drawn { input, size, helpers, choices, clashes, branches })
    }
}

fn nth(guides: &[Choice], at: usize) -> &Choice {
    guides.get(at).unwrap_or(&Choice::Simplest)
}

pub fn grid_text(cells: &[String], size: usize) -> String {
    cells.chunks(size.max(1)).map(|row| row.join(" ")).collect::<Vec<_>>().join("\n")
}

type Attempt<T> = std::result::Result<T, String>;

#[derive(Default)]
struct Drawing {
    /// Without them, the guide that each draw is given decides.
    dice: Option<Dice>,
    rich: bool,
    is_steps: bool,
    variables: Variables,
    spent: usize,
    size: Size,
    clashes: usize,
    branches: Vec<Branch>,
}

impl Drawing {
    fn below(&mut self, bound: u128) -> Option<u128> {
        Some(self.dice.as_mut()?.roll(bound))
    }

    fn index(&mut self, length: usize, guide: usize) -> usize {
        self.below(length as u128)
            .map_or(guide.min(length.saturating_sub(1)), |index| index as usize)
    }

    /// The position of one of these weights, but of none that is zero.
    fn pick(&mut self, weights: impl Iterator<Item = u128> + Clone, guide: usize) -> usize {
        let picked = if let Some(ticket) = self.below(weights.clone().sum()) {
            let mut sum = 0;
            weights.clone().position(|weight| {
                sum += weight;
                ticket < sum
            })
        } else {
            weights.clone().enumerate().position(|(at, weight)| at >= guide && weight > 0)
        };
        picked.or_else(|| weights.clone().position(|weight| weight > 0)).unwrap_or(0)
    }

    fn draw(
        &mut self,
        generator: &Generator,
        guide: &Choice,
        is_outermost: bool,
    ) -> Attempt<(Value, Choice)> {
        let guides = if let Choice::Words(guides) = guide { &guides[..] } else { &[] };
        let (value, choice) = match generator {
            Generator::Text(template) => {
                (Value::Text(template.fill(&self.variables)), Choice::Simplest)
            }
            Generator::Fresh { parts, template } => {
                let (outer, mut choices) = (self.variables.clone(), Vec::new());
                for (at, (name, part)) in parts.iter().enumerate() {
                    let (value, choice) = self.draw(part, nth(guides, at), false)?;
                    self.variables.insert(name.clone(), value);
                    choices.push(choice);
                }
                let own = std::mem::replace(&mut self.variables, outer);
                (Value::Text(template.fill(&own)), Choice::Words(choices))
            }
            Generator::Number { min, max, places } => {
                let guided = if let Choice::Number(number) = guide { *number } else { 0 };
                let drawn = self.below(u128::from(max.abs_diff(*min)) + 1);
                let number = drawn.map_or(guided.clamp(*min, *max), |drawn| {
                    (i128::from(*min) + drawn as i128) as i64
                });
                self.size.numbers +=
                    2 * u128::from(number.abs_diff(0.clamp(*min, *max))) + u128::from(number < 0);
                (Value::Text(decimal::written(number, *places)), Choice::Number(number))
            }
            Generator::OneOf(choices) => {
                let (guided, inner) = match guide {
                    Choice::Pick(index, inner) => (*index, &**inner),
                    _ => (0, &Choice::Simplest),
                };
                let index = self.pick(choices.iter().map(|(weight, _)| (*weight).into()), guided);
                self.size.oddness += index;
                self.branches.push((std::ptr::from_ref(generator).addr(), index));
                let (value, inner) = self.draw(&choices[index].1, inner, is_outermost)?;
                return Ok((value, Choice::Pick(index, inner.into())));
            }
            Generator::Words(words) => {
                let (values, choices) = self.draw_each(words.iter().map(|word| &**word), guides)?;
                self.size.items += values.len();
                return Ok((list(values), Choice::Words(choices)));
            }
            Generator::Sequence { item, length, separator } => {
                let none = Items::default();
                let guide = if let Choice::Items(items) = guide { items } else { &none };
                let (count, length_choice) = self.length(length, &guide.length, is_outermost)?;
                self.size.add_sequence(count, self.is_steps && is_outermost);
                self.spent += count * separator.as_ref().map_or(1, String::len);
                let (values, items) =
                    self.draw_each(std::iter::repeat_n(&**item, count), &guide.items)?;
                let value = match separator {
                    Some(separator) => {
                        Value::Text(Vec::from_iter(values.iter().map(Value::text)).join(separator))
                    }
                    None => list(values),
                };
                let length_from = variable_behind(length, &length_choice);
                (value, Choice::Items(Items { length: length_choice, length_from, items }.into()))
            }
            Generator::Grid(grid) => {
                let none = GridChoice::default();
                self.grid(grid, if let Choice::Grid(guide) = guide { guide } else { &none })?
            }
        };
        self.spent += 1 + if let Value::Text(text) = &value { text.len() } else { 0 };
        if self.spent > BUDGET {
            return Err("makes too large an input; lower its lengths".into());
        }
        Ok((value, choice))
    }

    fn draw_each<'g>(
        &mut self,
        generators: impl Iterator<Item = &'g Generator>,
        guides: &[Choice],
    ) -> Attempt<(Vec<Value>, Vec<Choice>)> {
        generators.enumerate().map(|(at, one)| self.draw(one, nth(guides, at), false)).collect()
    }

    fn length(
        &mut self,
        generator: &Generator,
        guide: &Choice,
        is_outermost: bool,
    ) -> Attempt<(usize, Choice)> {
        let tries = if self.rich && is_outermost { TRIES_FOR_A_LONG_SEQUENCE } else { 1 };
        let (mut longest, mut branches) = ((0, Choice::Simplest), Vec::new());
        for _ in 0..tries {
            let before = self.branches.len();
            let (value, choice) = self.draw(generator, guide, false)?;
            let (length, taken) = (count(&value)?, self.branches.split_off(before));
            if length >= longest.0 {
                longest = (length, choice);
                branches = taken;
            }
        }
        self.branches.extend(branches);
        Ok(longest)
    }

    fn grid(&mut self, grid: &Grid, guide: &GridChoice) -> Attempt<(Value, Choice)> {
        let size = self.variables.get(&grid.size).map_or(Ok(0), count)?;
        let (mut cells, mut chosen) = (Vec::<String>::new(), GridChoice::default());
        for index in 0..size * size {
            let neighbours =
                [index.checked_sub(size), index.checked_sub(1).filter(|_| index % size > 0)];
            let mut tries = if self.dice.is_some() { TRIES_FOR_A_DISTINCT_CELL } else { 0 };
            let (cell, choice) = loop {
                let before = self.branches.len();
                let (cell, choice) = self.draw(&grid.cell, nth(&guide.cells, index), false)?;
                let cell = cell.text();
                let clashes = grid.distinct
                    && neighbours.iter().flatten().any(|&neighbour| cells[neighbour] == cell);
                if !clashes || tries == 0 {
                    self.clashes += usize::from(clashes);
                    break (cell, choice);
                }
                self.branches.truncate(before);
                tries -= 1;
            };
            cells.push(cell);
            chosen.cells.push(choice);
        }
        if grid.twin && size > 1 {
            let mut guides = guide.twin.into_iter();
            chosen.twin =
                [size, size - 1, 2].map(|bound| self.index(bound, guides.next().unwrap_or(0)));
            let [line, depth, is_column] = chosen.twin;
            let (first, stride) =
                if is_column == 0 { (line * size + depth, 1) } else { (depth * size + line, size) };
            cells[first + stride] = cells[first].clone();
        }
        if let Some(plant) = grid.plant.as_ref().filter(|_| size > 0) {
            chosen.planted_at = self.index(cells.len(), guide.planted_at);
            let (value, choice) = self.draw(plant, &guide.planted, false)?;
            (cells[chosen.planted_at], chosen.planted) = (value.text(), choice);
        }
        if grid.short {
            chosen.kept = self.index(cells.len(), guide.kept);
            cells.truncate(chosen.kept);
        }
        self.size.add_grid(&cells, size, &grid.blank);
        Ok((Value::Text(grid_text(&cells, size)), Choice::Grid(chosen.into())))
    }
}

fn list(values: Vec<Value>) -> Value {
    let words = values
        .into_iter()
        .flat_map(|value| if let Value::List(words) = value { words } else { vec![value.text()] });
    Value::List(words.collect())
}

fn variable_behind(generator: &Generator, choice: &Choice) -> Option<String> {
    match (generator, choice) {
        (Generator::OneOf(choices), Choice::Pick(index, inner)) => {
            variable_behind(&choices[*index].1, inner)
        }
        _ => generator.names().pop().map(String::from),
    }
}

fn count(value: &Value) -> Attempt<usize> {
    let text = value.text();
    text.parse::<u16>().map(usize::from).map_err(|_| {
        format!("has the length or size `{text}`; it must be a whole number from 0 to 65535")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// People keep seeds in CI and in bug reports, so these values may never change.
    #[test]
    fn a_seed_keeps_its_meaning() {
        let mut drawing = Drawing { dice: Some(Dice::for_case(1, 0)), ..Drawing::default() };
        let ranges = [(0, 9), (-5, 5), (0, 4294967295), (i64::MIN, i64::MAX)];
        let drawn = ranges.map(|(min, max)| {
            let generator = Generator::Number { min, max, places: 0 };
            drawing.draw(&generator, &Choice::Simplest, true).unwrap().0.text()
        });
        insta::assert_snapshot!(drawn.join(" "), @"4 -5 2562206467 -5177547631596401342");
    }
}
