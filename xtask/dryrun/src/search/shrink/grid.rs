//! Smaller grids to try.

use super::shape::GridShape;
use crate::search::generate::grid_text;
use crate::search::size::Size;
use crate::suite::{Value, Variables};

const SIMPLEST_NUMBERS: usize = 6;

pub struct Cells<'a> {
    name: &'a str,
    shape: &'a GridShape,
    variables: &'a Variables,
    size: usize,
    cells: Vec<String>,
}

impl<'a> Cells<'a> {
    pub fn of(name: &'a str, shape: &'a GridShape, variables: &'a Variables) -> Self {
        let text = |name: &str| variables.get(name).map(Value::text).unwrap_or_default();
        let size = text(&shape.size).parse::<u8>().unwrap_or(0).into();
        Self {
            name,
            shape,
            variables,
            size,
            cells: text(name).split_whitespace().map(String::from).collect(),
        }
    }

    fn filled(&self) -> Vec<usize> {
        (0..self.cells.len()).filter(|&index| self.cells[index] != self.shape.blank).collect()
    }

    pub fn add_to(&self, size: &mut Size) {
        size.add_grid(&self.cells, self.size, &self.shape.blank);
    }

    fn is_whole(&self) -> bool {
        self.cells.len() == self.size * self.size
    }

    fn with(&self, size: usize, cells: &[String]) -> Variables {
        let mut variables = self.variables.clone();
        variables.insert(self.name.into(), Value::Text(grid_text(cells, size)));
        if let Some(old) = variables.get_mut(&self.shape.size) {
            *old = Value::Text(size.to_string());
        }
        variables
    }

    fn edited(&self, edit: impl FnOnce(&mut Vec<String>)) -> Variables {
        let mut cells = self.cells.clone();
        edit(&mut cells);
        self.with(self.size, &cells)
    }

    fn cell(&self, row: usize, column: usize) -> &String {
        self.cells.get(row * self.size + column).unwrap_or(&self.shape.blank)
    }

    /// The last grids of this size that a program printed, newest first: rows of numbers, in which
    /// any lone sign stands for a blank. Starting from one skips all the steps that led to it.
    pub fn printed_in(&self, output: &[u8]) -> Vec<Variables> {
        let (mut grids, mut current) = (Vec::new(), Vec::new());
        for line in String::from_utf8_lossy(output).lines().filter(|_| self.shape.restarts) {
            let words: Vec<&str> =
                line.split([' ', '\t', '|']).filter(|word| !word.is_empty()).collect();
            let cell = |word: &&str| match word.parse::<i64>() {
                Ok(_) => Some(word.to_string()),
                Err(_) => word
                    .parse::<char>()
                    .ok()
                    .filter(char::is_ascii_punctuation)
                    .map(|_| self.shape.blank.clone()),
            };
            match words.iter().map(cell).collect::<Option<Vec<_>>>() {
                Some(row) if row.len() == self.size || row.is_empty() => current.extend(row),
                _ => current.clear(),
            }
            if current.len() == self.size * self.size {
                grids.push(std::mem::take(&mut current));
            }
        }
        grids.iter().rev().take(3).map(|cells| self.with(self.size, cells)).collect()
    }

    pub fn smaller_sizes(&self) -> Vec<Variables> {
        let mut candidates = vec![
            self.edited(|cells| cells.resize(self.size * self.size, self.shape.blank.clone())),
        ];
        let filled = self.filled();
        let rows: Vec<bool> =
            (0..self.size).map(|row| filled.iter().any(|index| index / self.size == row)).collect();
        let columns: Vec<bool> = (0..self.size)
            .map(|column| filled.iter().any(|index| index % self.size == column))
            .collect();
        for &size in self.shape.sizes.iter().filter(|&&size| size < self.size) {
            for kept_rows in ways_to_keep(size, &rows) {
                for kept_columns in ways_to_keep(size, &columns) {
                    let cells = kept_rows.iter().flat_map(|&row| {
                        kept_columns.iter().map(move |&column| self.cell(row, column).clone())
                    });
                    candidates.push(self.with(size, &cells.collect::<Vec<_>>()));
                }
            }
            candidates.push(
                self.with(
                    size,
                    &self.cells[..self.cells.len().min((size * size).saturating_sub(1))],
                ),
            );
        }
        candidates
    }

    pub fn fewer_cells(&self) -> Vec<Variables> {
        let filled = self.filled();
        let blanked = crate::search::size::chunks(filled.len()).map(|chunk| {
            self.edited(|cells| {
                filled[chunk].iter().for_each(|&index| cells[index] = self.shape.blank.clone())
            })
        });
        let shortened = (0..self.cells.len())
            .filter(|_| !self.is_whole())
            .map(|length| self.edited(|cells| cells.truncate(length)));
        blanked.chain(shortened).collect()
    }

    pub fn smaller_numbers(&self) -> Vec<Variables> {
        let number = |index: usize| self.cells[index].parse::<i64>().ok();
        let filled = self.filled();
        let mut present: Vec<i64> = filled.iter().filter_map(|&index| number(index)).collect();
        present.sort_unstable();
        present.dedup();
        let replaced = |indices: &[usize], new: &dyn Fn(i64) -> i64| {
            self.edited(|cells| {
                indices
                    .iter()
                    .filter_map(|&index| Some((index, number(index)?)))
                    .for_each(|(index, old)| cells[index] = new(old).to_string())
            })
        };
        let mut candidates = Vec::new();
        // Scaling keeps every sum and equality among the cells.
        if let (Some(&lowest @ 1..), Some(&target)) = (present.first(), self.shape.numbers.first())
        {
            candidates.push(replaced(&filled, &|old| (old / lowest).saturating_mul(target)));
        }
        for &old in present.iter().rev() {
            let equal: Vec<usize> =
                filled.iter().copied().filter(|&index| number(index) == Some(old)).collect();
            candidates.extend(
                self.shape
                    .numbers
                    .iter()
                    .filter(|&&new| new < old)
                    .map(|&new| replaced(&equal, &|_| new)),
            );
        }
        for &index in &filled {
            candidates.extend(
                self.shape
                    .numbers
                    .iter()
                    .take(SIMPLEST_NUMBERS)
                    .map(|&new| replaced(&[index], &|_| new)),
            );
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
