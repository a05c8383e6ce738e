//! What it means for one input to be smaller than another, and where to cut one.

use std::ops::Range;

/// The fields are compared in order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    pub steps: usize,
    /// Of all other sequences and lists.
    pub items: usize,
    filled_cells: usize,
    sum_of_cells: u64,
    sides: usize,
    short_grids: usize,
    /// How far down their lists the choices are.
    pub oddness: usize,
    /// How far the numbers are from zero.
    pub numbers: u128,
}

impl Size {
    pub fn add_grid(&mut self, cells: &[String], side: usize, blank: &str) {
        for cell in cells.iter().filter(|cell| *cell != blank) {
            self.filled_cells += 1;
            self.sum_of_cells +=
                cell.parse::<i32>().map_or(1 << 32, |number| number.unsigned_abs().into());
        }
        self.sides += side;
        self.short_grids += usize::from(cells.len() != side * side);
    }
}

/// The stretches of a list that are worth trying to drop.
/// All of `0..length`, then its halves, its quarters and so on; the last of each first.
pub fn chunks(length: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors(Some(length), |&size| (size > 1).then(|| size.div_ceil(2)))
        .filter(|&size| size > 0);
    // Only the coarse cuts of a long input, as each candidate is a copy of it.
    let ranges = sizes.flat_map(move |size| {
        (0..length).step_by(size).rev().map(move |start| start..length.min(start + size))
    });
    ranges.take(512)
}
