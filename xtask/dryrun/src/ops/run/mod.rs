//! Runs suites' tests on a program.

mod baseline;
mod check;
mod examiner;
mod hangs;
mod plan;
mod tester;

pub use check::{Bench, expectation, locate};
pub use examiner::{Examiner, Options, outcome};
pub use plan::{Plan, Progress, Request};
pub use tester::{Tested, define_caveat, run_tests};
