//! Inputs without a generator: the suite's own, a little changed.
//!
//! `pieces` takes a text apart, `survey` finds what all the tests have in common, `novelty` says how
//! a text departs from that, and `change` makes the changes.

mod change;
mod novelty;
pub mod pieces;
mod survey;
#[cfg(test)]
mod tests;
mod variations;

pub use novelty::{Daring, Novelty};
pub use variations::Variations;
