//! Decides whether a transcript meets an expectation, and if not, where. It words nothing.

mod bytes;
mod gaps;
mod number;
mod patterns;
pub mod script;
mod tokens;
mod unordered;
mod values;
mod verdict;
mod view;
mod white_space;
mod wildcards;

pub use values::literal::{past_a_limit, start as start_of_value};
#[cfg(test)]
pub use verdict::fault;
pub use verdict::{difference, streams, verdict};
pub use view::View;
pub use white_space::differs_only_in_white_space;
