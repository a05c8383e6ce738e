//! Runs suites' tests on a program.

mod baseline;
mod caveats;
mod collector;
pub mod harness;
mod last_failures;
mod lockdown;
mod pairings;
mod plan;
mod request;
mod schedule;
mod tester;

pub use plan::{Plan, Progress};
pub use request::Request;
pub use schedule::{Tested, empty_result, run_tests, untested};
pub use tester::{Options, Tester};
