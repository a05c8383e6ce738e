//! What a failure is explained from, and how much of that is shown.

use crate::model::{Case, Diagnosis, Expectation, Finished, Transcript};

#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub case: &'a Case,
    pub expected: &'a Expectation,
    pub actual: &'a Transcript,
    /// That of `actual`, with what was seen of it beyond its output.
    pub run: Option<&'a Finished>,
    pub diagnosis: &'a Diagnosis,
    /// Leave out as little as possible, instead of fitting a screen.
    pub in_full: bool,
}

pub fn most_lines(usually: usize, in_full: bool) -> usize {
    if in_full { 400 } else { usually }
}
