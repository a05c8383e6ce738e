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
    /// What Moodle, Canvas or Blackboard knows the student by.
    pub id: Option<String>,
    /// It has several files that could be the program, so none was tested.
    pub is_ambiguous: bool,
    /// Its last upload was not used.
    pub has_later_file: bool,
    /// `None` if the machine or the suite kept it from being marked.
    pub score: Option<Score>,
    pub note: String,
    /// From the roster, in the order of the scheme's other marks.
    pub other: Vec<Option<f64>>,
    /// Less any extension. `None` if it is not known.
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

/// Why a person should look at a submission, the most pressing first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    Blank,
    Ambiguous,
    Zero,
    LaterFile,
    LatenessUnknown,
    NoTotal,
}

impl Concern {
    pub fn words(self) -> &'static str {
        match self {
            Self::Blank => "not marked",
            Self::Ambiguous => "ambiguous files",
            Self::Zero => "zero",
            Self::LaterFile => "a later file was not used",
            Self::LatenessUnknown => "lateness unknown",
            Self::NoTotal => "no total",
        }
    }
}

impl Class {
    /// Whether rows are meant to have `days_late`.
    pub fn has_lateness(&self) -> bool {
        self.has_roster || self.scheme.due.is_some() || self.scheme.late_penalty > 0.0
    }

    /// Without a roster, a total could lack the other marks.
    pub fn has_totals(&self) -> bool {
        self.has_roster || (self.has_lateness() && self.scheme.other.is_empty())
    }

    /// Each with its row's position.
    pub fn concerns(&self) -> Vec<(Concern, usize)> {
        let of = |row: &ClassRow| match row.automarks() {
            None => Some(Concern::Blank),
            Some(_) if row.is_ambiguous => Some(Concern::Ambiguous),
            Some(0.0) => Some(Concern::Zero),
            Some(_) if row.has_later_file => Some(Concern::LaterFile),
            Some(_) if row.other.contains(&None) => Some(Concern::NoTotal),
            Some(_) if self.has_lateness() && row.days_late.is_none() => {
                Some(Concern::LatenessUnknown)
            }
            Some(_) => (self.has_totals() && row.total.is_none()).then_some(Concern::NoTotal),
        };
        let mut all =
            Vec::from_iter(self.rows.iter().zip(0..).filter_map(|(row, at)| Some((of(row)?, at))));
        all.sort_unstable();
        all
    }

    pub fn blank_rows(&self) -> usize {
        self.rows.iter().filter(|row| row.score.is_none()).count()
    }
}
