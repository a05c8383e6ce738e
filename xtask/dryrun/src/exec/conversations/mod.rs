//! A program that talks with an interactor. Each of the two has a supervisor of its own.

pub mod partner;
pub mod relay;
