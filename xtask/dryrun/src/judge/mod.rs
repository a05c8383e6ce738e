//! Decides whether a transcript meets an expectation, and if not, where. It words nothing.

mod verdict;
mod view;

pub use verdict::{difference, differs_only_in_white_space, fault, streams};
pub use view::View;
