//! The rules.

use super::{GlibcRandom, c_input, print};
use std::io::{self, BufRead, Write};

/// The smallest side of a board.
pub const MIN_SIZE: usize = 2;
/// The largest side of a board.
pub const MAX_SIZE: usize = 100;

const VACANT: i64 = 0;

/// A side outside [`MIN_SIZE`] to [`MAX_SIZE`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the size must be a whole number from {MIN_SIZE} to {MAX_SIZE}")]
#[non_exhaustive]
pub struct SizeError;

/// A square board.
///
/// Each move returns the sum of the tiles that it made, or `None` if it would change nothing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Board {
    size: usize,
    // Tiles enter as 32-bit numbers and merging keeps their sum, so 64 bits cannot overflow.
    tiles: Vec<i64>,
}

impl Board {
    /// A board with every square vacant.
    pub fn new(size: usize) -> Result<Self, SizeError> {
        if !(MIN_SIZE..=MAX_SIZE).contains(&size) {
            return Err(SizeError);
        }
        Ok(Self { size, tiles: vec![VACANT; size * size] })
    }

    /// The length of a side.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The squares, row by row; 0 is vacant.
    pub fn tiles(&self) -> &[i64] {
        &self.tiles
    }

    /// Slides and merges towards the left wall.
    pub fn move_left(&mut self) -> Option<i64> {
        self.slide(|size, row, depth| row * size + depth)
    }

    /// Slides and merges towards the right wall.
    pub fn move_right(&mut self) -> Option<i64> {
        self.slide(|size, row, depth| row * size + size - 1 - depth)
    }

    /// Slides and merges towards the top.
    pub fn move_up(&mut self) -> Option<i64> {
        self.slide(|size, column, depth| depth * size + column)
    }

    /// Slides and merges towards the bottom.
    pub fn move_down(&mut self) -> Option<i64> {
        self.slide(|size, column, depth| (size - 1 - depth) * size + column)
    }

    /// Whether no move is legal, which is also so of a board with no tiles.
    pub fn game_over(&self) -> bool {
        if self.tiles.contains(&VACANT) {
            return self.tiles.iter().all(|&tile| tile == VACANT);
        }
        let pair_in_row = |row: &[i64]| row.windows(2).any(|pair| pair[0] == pair[1]);
        let mut with_tile_below = self.tiles.iter().zip(&self.tiles[self.size..]);
        !self.tiles.chunks(self.size).any(pair_in_row) && !with_tile_below.any(|(a, b)| a == b)
    }

    /// Whether a square holds exactly 2048.
    pub fn contains_2048(&self) -> bool {
        self.tiles.contains(&2048)
    }

    /// Draws the board as the reference does.
    pub fn print_board(&self, output: &mut impl Write) -> io::Result<()> {
        output.write_all(&print::draw(self.tiles(), self.size()))
    }

    /// Fills the board as `scanf("%d")` would, and returns how many numbers there were.
    /// Squares past the first failure are vacant.
    pub fn read_board(&mut self, input: &mut impl BufRead) -> io::Result<usize> {
        self.tiles.fill(VACANT);
        for (count, tile) in self.tiles.iter_mut().enumerate() {
            match c_input::scan_int(input)? {
                Some(number) => *tile = number.into(),
                None => return Ok(count),
            }
        }
        Ok(self.tiles.len())
    }

    /// Puts a 2, or one time in ten a 4, on a vacant square. A full board draws no number.
    pub fn add_tile(&mut self, random: &mut GlibcRandom) {
        let vacant = self.tiles.iter().filter(|&&tile| tile == VACANT).count();
        if vacant == 0 {
            return;
        }
        let chosen = random.rand() as usize % vacant;
        if let Some(tile) = self.tiles.iter_mut().filter(|tile| **tile == VACANT).nth(chosen) {
            *tile = if random.rand().is_multiple_of(10) { 4 } else { 2 };
        }
    }

    /// `index(size, line, depth)` is the square of `line` that lies `depth` from the wall.
    fn slide(&mut self, index: impl Fn(usize, usize, usize) -> usize) -> Option<i64> {
        let (mut gain, mut changed) = (0, false);
        for line in 0..self.size {
            let at = |depth: usize| index(self.size, line, depth);
            let (mut filled, mut mergeable) = (0, VACANT);
            for depth in 0..self.size {
                let tile = std::mem::replace(&mut self.tiles[at(depth)], VACANT);
                if tile == VACANT {
                    continue;
                }
                changed |= tile == mergeable || filled != depth;
                if tile == mergeable {
                    self.tiles[at(filled - 1)] = 2 * tile;
                    gain += 2 * tile;
                    mergeable = VACANT;
                } else {
                    self.tiles[at(filled)] = tile;
                    filled += 1;
                    mergeable = tile;
                }
            }
        }
        changed.then_some(gain)
    }
}
