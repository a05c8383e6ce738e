//! Comparing values, written as JSON or as literals of Python or JavaScript.
//!
//! A value is a slice of its output, which is how a difference knows its place. A reader takes it apart
//! one level at a time, so no tree of a large output is ever held.

mod comparer;
pub mod json;
pub mod literal;

#[cfg(test)]
mod tests;
