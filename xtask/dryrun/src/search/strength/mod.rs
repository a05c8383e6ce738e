//! `dryrun strength`: plants mistakes in the reference, to measure a suite and to grow it.

mod choose;
mod fate;
mod measure;
mod mutants;
mod planting;
mod tokens;

pub use measure::{Progress, Request, measure};
