//! Runs suites' tests on a program.

mod baseline;
mod caveats;
mod collector;
pub mod harness;
mod last_failures;
mod lockdown;
mod parts;
mod pending;
mod plan;
mod relatives;
mod schedule;
mod streaks;
mod tester;

pub use parts::Earlier;
pub use plan::{Plan, Progress, Request};
pub use schedule::{Tested, run_tests};
pub use tester::{Options, Tester, outcome};
