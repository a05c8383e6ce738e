//! What `dryrun pack` is given, and what it answers.

use std::path::Path;

pub struct Request<'a> {
    pub suite: &'a str,
    pub out: &'a Path,
    /// A dryrun to put in, in place of this one.
    pub runner: Option<&'a Path>,
}

pub struct Packed {
    pub tests: usize,
    /// Hidden tests that were left out.
    pub withheld: usize,
    pub notes: Vec<String>,
}
