//! Runs suites' tests on a program.

mod check;
mod hangs;
mod plan;
mod tester;

pub use check::{Checker, Options, expectation, locate, outcome};
pub use plan::{Plan, Progress, Request};
pub use tester::{Tested, define_caveat, run_tests};
