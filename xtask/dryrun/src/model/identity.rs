//! Which test this is, and what it counts for.

use std::path::Path;
use std::sync::Arc;

#[derive(Debug, Clone)]
pub struct Identity {
    pub id: u32,
    pub name: String,
    /// Where the test is written.
    pub file: Arc<Path>,
    pub line: usize,
    pub weight: f64,
    pub hidden: bool,
}
