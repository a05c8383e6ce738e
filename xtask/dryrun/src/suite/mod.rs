//! Reads suites into cases, and selects tests. Nothing here runs anything.

mod assignment;
mod corpus;
mod definition;
mod fingerprint;
mod gather;
mod handout;
mod keys;
mod load;
mod root;
mod select;
mod syntax;
mod test;
mod written_out;

pub use assignment::{Assignment, is_a_lab};
pub use definition::Suite;
pub use handout::is_handed_out;
pub use keys::generators::{Generator, Grid};
pub use keys::limits::duration;
pub use keys::recipe::SHELL_SIGNS;
pub use load::{declared_default, load, relatives};
pub use root::{Embedded, Root, TESTS};
pub use select::is_number_or_range;
pub use syntax::template::{Value, Variables};
pub use syntax::write;
pub use test::Test;

#[cfg(test)]
mod tests;
