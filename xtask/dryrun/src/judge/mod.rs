//! Decides whether a transcript meets an expectation, and if not, where. It words nothing.

mod bytes;
mod json;
mod number;
pub mod script;
mod tokens;
mod unordered;
mod verdict;
mod view;
mod wildcards;

pub use verdict::{difference, differs_only_in_white_space, fault, mask_expectation, streams};
pub use view::View;
