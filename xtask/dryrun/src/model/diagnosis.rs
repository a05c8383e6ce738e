//! What is known of a failure beyond its verdict. None of it can change that.

use super::misuse::Misuse;
use super::transcript::Finished;

#[derive(Default)]
pub struct Diagnosis {
    /// From a sanitizer that the program or the suite's `flags` brought along.
    pub own_report: Option<Misuse>,
    /// From another run, under our sanitizers.
    pub misuse: Option<Misuse>,
    /// Another run that ended in the same way, typed a step at a time so that no output was lost.
    pub paced: Option<Finished>,
}
