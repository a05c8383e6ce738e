//! Searches for an input on which a program differs from its reference, and shrinks it.

mod as_test;
mod chunks;
mod generate;
mod grid;
mod hunter;
mod probe;
mod save;
mod shape;
mod shrink;

pub use hunter::{Finding, Found, Progress, Request, hunt};
pub use save::{Saved, save};
