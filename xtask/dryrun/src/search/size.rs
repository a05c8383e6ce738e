//! What it means for one input to be smaller than another.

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
