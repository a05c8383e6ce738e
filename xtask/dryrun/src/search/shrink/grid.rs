//! Smaller grids to try.

use super::descend::chunks;
use super::shape::{GridShape, Shape, Shapes};
use crate::search::generate::grid_text;
use crate::suite::{Value, Variables};
use std::collections::BTreeSet;

const SIMPLEST_NUMBERS: usize = 6;

#[derive(Clone)]
pub struct Cells<'a> {
    /// Of the variable that holds the grid.
    pub name: &'a str,
    pub shape: &'a GridShape,
    pub size: usize,
    pub cells: Vec<String>,
}

impl<'a> Cells<'a> {
    pub fn of(name: &'a str, shape: &'a GridShape, variables: &Variables) -> Self {
        let text = |name: &str| variables.get(name).map(Value::text).unwrap_or_default();
        let size = text(&shape.size).parse::<u8>().unwrap_or(0).into();
        Self { name, shape, size, cells: text(name).split_whitespace().map(String::from).collect() }
    }

    pub fn all(shapes: &'a Shapes<'_>, variables: &Variables) -> Vec<Self> {
        let grids = shapes.iter().filter_map(|(name, shape)| match shape {
            Shape::Grid(shape) => Some(Self::of(name, shape, variables)),
            _ => None,
        });
        grids.collect()
    }

    pub fn put_in(&self, variables: &Variables) -> Variables {
        let mut variables = variables.clone();
        variables.insert(self.name.into(), Value::Text(grid_text(&self.cells, self.size)));
        if let Some(old) = variables.get_mut(&self.shape.size) {
            *old = Value::Text(self.size.to_string());
        }
        variables
    }

    fn filled(&self) -> Vec<usize> {
        (0..self.cells.len()).filter(|&index| self.cells[index] != self.shape.blank).collect()
    }

    fn with(&self, places: &[usize], cell: &str) -> Self {
        let mut new = self.clone();
        places.iter().for_each(|&at| new.cells[at] = cell.into());
        new
    }

    fn cut_to(&self, length: usize) -> Self {
        Self { cells: self.cells.iter().take(length).cloned().collect(), ..*self }
    }

    /// The last grids of this size that a program printed, newest first: rows of numbers, in which
    /// any lone sign stands for a blank. Starting from one skips all the steps that led to it.
    pub fn printed_in(&self, output: &[u8]) -> Vec<Self> {
        let cell = |word: &str| match word.as_bytes() {
            [sign] if sign.is_ascii_punctuation() => Some(self.shape.blank.clone()),
            _ => word.parse::<i64>().is_ok().then(|| word.to_owned()),
        };
        let (mut grids, mut cells) = (Vec::new(), Vec::new());
        for line in String::from_utf8_lossy(output).lines().filter(|_| self.shape.restarts) {
            let words = line.split([' ', '\t', '|']).filter(|word| !word.is_empty());
            match words.map(cell).collect::<Option<Vec<_>>>() {
                Some(row) if row.len() == self.size || row.is_empty() => cells.extend(row),
                _ => cells.clear(),
            }
            if cells.len() == self.size * self.size {
                grids.push(Self { cells: std::mem::take(&mut cells), ..*self });
            }
        }
        grids.into_iter().rev().take(3).collect()
    }

    pub fn smaller_sizes(&self) -> Vec<Self> {
        let (old, filled, mut whole) = (self.size, self.filled(), self.clone());
        whole.cells.resize(old * old, self.shape.blank.clone());
        let rows = Vec::from_iter((0..old).map(|row| filled.iter().any(|at| at / old == row)));
        let columns = Vec::from_iter((0..old).map(|one| filled.iter().any(|at| at % old == one)));
        let mut candidates = vec![whole.clone()];
        for &size in self.shape.sizes.iter().filter(|&&size| size < old) {
            for rows in ways_to_keep(size, &rows) {
                for columns in ways_to_keep(size, &columns) {
                    let in_row = |row| columns.iter().map(move |column| row * old + column);
                    let cells = rows.iter().flat_map(in_row).map(|at| whole.cells[at].clone());
                    candidates.push(Self { size, cells: cells.collect(), ..*self });
                }
            }
            candidates.push(Self { size, ..self.cut_to((size * size).saturating_sub(1)) });
        }
        candidates
    }

    pub fn fewer_cells(&self) -> Vec<Self> {
        let filled = self.filled();
        let blanked = chunks(filled.len()).map(|gone| self.with(&filled[gone], &self.shape.blank));
        let mut candidates = Vec::from_iter(blanked);
        if self.cells.len() != self.size * self.size {
            candidates.extend((0..self.cells.len()).map(|length| self.cut_to(length)));
        }
        candidates
    }

    pub fn smaller_numbers(&self) -> Vec<Self> {
        let numbered = |at: usize| Some((at, self.cells[at].parse::<i64>().ok()?));
        let numbers = Vec::from_iter(self.filled().into_iter().filter_map(numbered));
        let present = BTreeSet::from_iter(numbers.iter().map(|&(_, number)| number));
        let (simple, mut candidates) = (&self.shape.numbers, Vec::new());
        // Scaling keeps every sum and equality among the cells.
        if let (Some(&lowest @ 1..), Some(&target)) = (present.first(), simple.first()) {
            let mut scaled = self.clone();
            for &(at, old) in &numbers {
                scaled.cells[at] = (old / lowest).saturating_mul(target).to_string();
            }
            candidates.push(scaled);
        }
        for &old in present.iter().rev() {
            let equal = Vec::from_iter(numbers.iter().filter(|one| one.1 == old).map(|one| one.0));
            let lower = simple.iter().filter(|&&new| new < old);
            candidates.extend(lower.map(|new| self.with(&equal, &new.to_string())));
        }
        for &(at, _) in &numbers {
            let simplest = simple.iter().take(SIMPLEST_NUMBERS);
            candidates.extend(simplest.map(|new| self.with(&[at], &new.to_string())));
        }
        candidates
    }
}

/// Ways to keep `count` of the rows, or columns: the used ones, any stretch, or both ends.
fn ways_to_keep(count: usize, used: &[bool]) -> Vec<Vec<usize>> {
    let (all, spare) = (0..used.len(), used.len() - count);
    let mut used_first: Vec<usize> = all.clone().collect();
    used_first.sort_by_key(|&index| !used[index]);
    used_first.truncate(count);
    used_first.sort_unstable();
    let stretches = (0..=spare).map(|start| (start..start + count).collect());
    let ends = (1..count)
        .map(|gap| all.clone().filter(|index| !(gap..gap + spare).contains(index)).collect());
    [used_first].into_iter().chain(stretches).chain(ends).collect()
}
