//! Runs suites' tests on a program.

mod baseline;
mod check;
mod collector;
mod diagnose;
mod examiner;
mod guard;
mod hangs;
pub mod harness;
mod last_failures;
mod parts;
mod plan;
mod relatives;
mod streaks;
mod tester;

pub use check::{Bench, expectation, locate};
pub use examiner::{Examiner, Options, outcome};
pub use parts::Earlier;
pub use plan::{Plan, Progress, Request};
pub use tester::{Tested, define_caveat, run_tests};
