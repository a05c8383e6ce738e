//! A marked class.

use super::run::SuiteResult;
use crate::error::Result;
use crate::model::{Scheme, Shard};

/// Fetches one submission's result, so that a class never has to be in memory at once.
pub type ResultOf<'a> = &'a dyn Fn(&ClassRow) -> Result<SuiteResult>;

/// Only the gradebook. Each row's `SuiteResult` is loaded when needed, to keep memory flat.
#[derive(Debug, Clone)]
pub struct Class {
    pub suite: String,
    pub shard: Shard,
    /// Equal for the shards of one marking.
    pub plan: String,
    pub scheme: Scheme,
    pub has_roster: bool,
    pub warnings: Vec<String>,
    pub rows: Vec<ClassRow>,
}

#[derive(Debug, Clone)]
pub struct ClassRow {
    pub submission: String,
    /// `None` if the machine or the suite kept it from being marked.
    pub score: Option<Score>,
    pub note: String,
    /// From the roster, in the order of the scheme's other marks.
    pub other: Vec<Option<f64>>,
    pub days_late: Option<f64>,
    pub total: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
pub struct Score {
    pub passed: usize,
    pub failed: usize,
    pub automarks: f64,
}

impl Score {
    pub fn of(result: &SuiteResult) -> Self {
        Self {
            passed: result.passed(),
            failed: result.failures().count(),
            automarks: result.automarks(),
        }
    }
}

impl ClassRow {
    pub fn automarks(&self) -> Option<f64> {
        self.score.map(|score| score.automarks)
    }
}

impl Class {
    pub fn blank_rows(&self) -> usize {
        self.rows.iter().filter(|row| row.score.is_none()).count()
    }
}
