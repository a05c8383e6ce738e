//! What a suite says about turning a submission into a program.

use super::invocation::Pairs;
use std::path::PathBuf;

#[derive(Debug, Default)]
pub struct Recipe {
    /// The name of the program under test.
    pub program: String,
    /// The program whose output is right.
    pub reference: Option<PathBuf>,
    /// Whether the suite has a `[build]`, and so marks only what it builds.
    pub is_declared: bool,
    pub compiler: Option<String>,
    pub flags: Vec<String>,
    pub sources: Vec<PathBuf>,
    /// The `#define`s of a test that changes none.
    pub usual_define: Pairs,
    /// More paths that the program and its compiler may read.
    pub readable: Vec<PathBuf>,
}
