//! Runs the trycmd cases that the first argument matches, and panics if one fails.

fn main() {
    trycmd::TestCases::new().case(std::env::args().nth(1).unwrap_or_default()).run();
}
