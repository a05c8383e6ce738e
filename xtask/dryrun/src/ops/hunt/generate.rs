//! Random inputs. A case depends only on the seed and its own number.

use crate::error::{Error, Result};
use crate::suite::{Generator, Grid, Suite};
use crate::suite::{Value, Variables};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// Bounds the work, and the bytes, that one case may take.
const BUDGET: usize = 1_000_000;
const TRIES_FOR_A_DISTINCT_CELL: usize = 20;

/// A value for each variable that the suite both describes and uses.
pub fn variables(suite: &Suite, seed: u64, case: u64) -> Result<Variables> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(case);
    let mut drawing = Drawing { random, variables: Variables::new(), spent: 0 };
    for (name, generator) in &suite.generators {
        let value = drawing.draw(generator).map_err(|problem| {
            Error::suite(format!("suite {}: `{name}` in [generate] {problem}", suite.name))
        })?;
        drawing.variables.insert(name.clone(), value);
    }
    drawing.variables.retain(|name, _| suite.variable_names().any(|used| used == name));
    Ok(drawing.variables)
}

pub fn grid_text(cells: &[String], size: usize) -> String {
    cells.chunks(size.max(1)).map(|row| row.join(" ")).collect::<Vec<_>>().join("\n")
}

type Drawn<T> = std::result::Result<T, String>;

struct Drawing {
    random: ChaCha8Rng,
    variables: Variables,
    spent: usize,
}

impl Drawing {
    /// Our own range sampling, since a library's may change and a seed must keep its meaning.
    fn below(&mut self, bound: u128) -> u128 {
        (u128::from(self.random.next_u64()) * bound) >> 64
    }

    fn index(&mut self, length: usize) -> usize {
        self.below(length as u128) as usize
    }

    fn draw(&mut self, generator: &Generator) -> Drawn<Value> {
        let text = match generator {
            Generator::Text(template) => template.fill(&self.variables),
            Generator::List(items) => return Ok(Value::List(items.clone())),
            Generator::Number { min, max } => (i128::from(*min)
                + self.below(u128::from(max.abs_diff(*min)) + 1) as i128)
                .to_string(),
            Generator::OneOf(choices) => {
                let mut ticket =
                    self.below(choices.iter().map(|(weight, _)| u128::from(*weight)).sum());
                let holds_ticket = |(weight, _): &&(u32, _)| {
                    ticket.checked_sub((*weight).into()).map(|rest| ticket = rest).is_none()
                };
                return self.draw(&choices.iter().find(holds_ticket).unwrap_or(&choices[0]).1);
            }
            Generator::Sequence { item, length, separator } => {
                let length = count(&self.draw(length)?)?;
                self.spent += length * separator.len();
                (0..length)
                    .map(|_| Ok(self.draw(item)?.text()))
                    .collect::<Drawn<Vec<_>>>()?
                    .join(separator)
            }
            Generator::Grid(grid) => self.grid(grid)?,
        };
        self.spent += 1 + text.len();
        if self.spent > BUDGET {
            return Err("makes too large an input; lower its lengths".into());
        }
        Ok(Value::Text(text))
    }

    fn grid(&mut self, grid: &Grid) -> Drawn<String> {
        let size = self.variables.get(&grid.size).map_or(Ok(0), count)?;
        let mut cells: Vec<String> = Vec::new();
        for index in 0..size * size {
            let neighbours =
                [index.checked_sub(size), index.checked_sub(1).filter(|_| index % size > 0)];
            let mut cell = self.draw(&grid.cell)?.text();
            for _ in 0..TRIES_FOR_A_DISTINCT_CELL {
                if !grid.distinct
                    || neighbours.iter().flatten().all(|&neighbour| cells[neighbour] != cell)
                {
                    break;
                }
                cell = self.draw(&grid.cell)?.text();
            }
            cells.push(cell);
        }
        if grid.twin && size > 1 {
            let (line, depth) = (self.index(size), self.index(size - 1));
            let (first, stride) = if self.index(2) == 0 {
                (line * size + depth, 1)
            } else {
                (depth * size + line, size)
            };
            cells[first + stride] = cells[first].clone();
        }
        if let Some(plant) = grid.plant.as_ref().filter(|_| size > 0) {
            let index = self.index(cells.len());
            cells[index] = self.draw(plant)?.text();
        }
        if grid.short {
            cells.truncate(self.index(cells.len()));
        }
        Ok(grid_text(&cells, size))
    }
}

fn count(value: &Value) -> Drawn<usize> {
    let parsed = value.text().parse::<u16>();
    parsed.map(usize::from).map_err(|_| {
        format!(
            "has the length or size `{}`; it must be a whole number from 0 to 65535",
            value.text()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// People keep seeds in CI and in bug reports, so these values may never change.
    #[test]
    fn a_seed_keeps_its_meaning() {
        let mut drawing =
            Drawing { random: ChaCha8Rng::seed_from_u64(1), variables: Variables::new(), spent: 0 };
        let ranges = [(0, 9), (-5, 5), (0, 4294967295), (i64::MIN, i64::MAX)];
        let drawn =
            ranges.map(|(min, max)| drawing.draw(&Generator::Number { min, max }).unwrap().text());
        insta::assert_snapshot!(drawn.join(" "), @"4 -5 2562206467 -5177547631596401342");
    }
}
