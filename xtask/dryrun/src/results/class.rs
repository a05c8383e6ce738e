//! A marked class.

use crate::suite::{Scheme, Shard};
use serde::{Deserialize, Serialize};

/// Only the gradebook. Each row's `SuiteResult` is loaded when needed, to keep memory flat.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Class {
    pub suite: String,
    pub shard: Shard,
    /// Equal for the shards of one marking.
    pub plan: String,
    pub scheme: Scheme,
    pub has_roster: bool,
    pub warnings: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Row {
    pub submission: String,
    pub passed: usize,
    pub failed: usize,
    pub automarks: f64,
    pub note: String,
    /// From the roster, in the order of the scheme's other marks.
    pub other: Vec<Option<f64>>,
    pub days_late: Option<f64>,
    pub total: Option<f64>,
}
