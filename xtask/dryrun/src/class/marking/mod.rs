//! `dryrun mark`: from each submission to its row.

pub mod cache;
pub mod mark;
pub mod marker;
pub mod request;
pub mod rows;
pub mod totals;
