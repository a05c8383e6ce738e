//! The two programs that dryrun was made for: a console 2048 and a port of python_digits with its
//! cows-and-bulls game.

pub mod cowbull;
pub mod digits;
mod exit;
pub mod game2048;
