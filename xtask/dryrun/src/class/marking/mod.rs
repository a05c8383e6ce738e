//! `dryrun mark`: from each submission to its row.

pub mod changes;
pub mod mark;
pub mod marker;
mod outputs;
pub mod request;
mod rows;
