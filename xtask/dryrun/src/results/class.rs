//! A marked class.

use super::run::SuiteResult;
use crate::error::Result;
use crate::model::{Remark, Scheme, Shard};
use serde::{Deserialize, Serialize};

/// Fetches one submission's results, one for each part, so that a class never has to be in memory at once.
pub type ResultOf<'a> = &'a dyn Fn(&ClassRow) -> Result<Vec<SuiteResult>>;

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
    #[serde(skip)]
    pub rows: Vec<ClassRow>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ClassRow {
    pub submission: String,
    /// What the course system knows the student by.
    pub id: Option<String>,
    /// JSON has this in another shape.
    #[serde(skip, default = "not_marked")]
    pub score: std::result::Result<Score, Blank>,
    pub note: String,
    /// From the roster, in the order of the scheme's other marks.
    pub other: Vec<Option<f64>>,
    /// Less any extension. `None` if it is not known.
    pub days_late: Option<f64>,
    pub total: Option<f64>,
    /// Moodle exports work that was never submitted, too.
    #[serde(default, rename = "draft")]
    pub is_draft: bool,
    /// For a lab, each part's marks, if it could be judged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Option<f64>>,
    /// The roster's `override`, which takes the place of the automarks.
    #[serde(rename = "override", skip_serializing_if = "Option::is_none")]
    pub staffs_mark: Option<f64>,
    /// The roster's `feedback`, which may have several lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feedback: Option<String>,
}

fn not_marked() -> std::result::Result<Score, Blank> {
    Err(Blank::Trouble)
}

/// Why a submission could not be judged. A 0 is only for work that was read and failed, or for none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blank {
    /// The machine's or the suite's. It is the only kind that a person's choice does not settle.
    Trouble,
    /// The sandbox refused something that the program asked for.
    Refused,
    /// Its files could not be opened, or are past a limit.
    Unread,
    /// Several files could be the program.
    Ambiguous,
    /// It fails, and names a file of its own that the suite does not say whether to give it.
    UndeclaredData,
    /// A later upload, under another name, may be meant to replace the one that was tested.
    LaterFile,
    /// It was late by an unknown time, and the class has no column of totals to leave blank.
    LatenessUnknown,
}

impl Blank {
    pub fn words(self) -> &'static str {
        match self {
            Self::Trouble => "not marked",
            Self::Refused => "refused by the sandbox",
            Self::Unread => "could not be read",
            Self::Ambiguous => "ambiguous files",
            Self::UndeclaredData => "may need a data file",
            Self::LaterFile => "a later file was not used",
            Self::LatenessUnknown => "lateness unknown",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Score {
    pub passed: usize,
    pub failed: usize,
    pub automarks: f64,
    /// Whether any test had a program to run.
    pub has_run: bool,
}

impl Score {
    pub fn of(results: &[SuiteResult], scheme: &Scheme) -> Self {
        Self {
            passed: results.iter().map(SuiteResult::passed).sum(),
            failed: results.iter().flat_map(SuiteResult::failures).count(),
            automarks: scheme.joined(results.iter().map(SuiteResult::automarks)),
            has_run: !results.iter().all(SuiteResult::never_built),
        }
    }
}

impl ClassRow {
    pub fn automarks(&self) -> Option<f64> {
        self.score.ok().map(|score| score.automarks)
    }

    /// What counts for the tests, before other marks and lateness.
    pub fn mark(&self) -> std::result::Result<f64, Blank> {
        self.staffs_mark.map_or(self.score.map(|score| score.automarks), Ok)
    }
}

/// Why a person should look at a submission, the most pressing first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    Blank(Blank),
    /// With no program to run. Work that ran and failed has earned its 0.
    Zero,
    LatenessUnknown,
    NoTotal,
    Draft,
}

impl Concern {
    pub fn words(self) -> &'static str {
        match self {
            Self::Blank(blank) => blank.words(),
            Self::Zero => "zero, as the work is missing or does not build",
            Self::LatenessUnknown => "lateness unknown",
            Self::NoTotal => "no total",
            Self::Draft => "draft",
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
        let mut all = Vec::new();
        for (at, row) in self.rows.iter().enumerate() {
            let never_ran = row.score.is_ok_and(|score| !score.has_run);
            let concern = match row.mark() {
                Err(blank) => Some(Concern::Blank(blank)),
                Ok(0.0) if row.staffs_mark.is_none() && never_ran => Some(Concern::Zero),
                _ if row.other.contains(&None) => Some(Concern::NoTotal),
                _ if self.has_lateness() && row.days_late.is_none() => {
                    Some(Concern::LatenessUnknown)
                }
                _ if self.has_totals() && row.total.is_none() => Some(Concern::NoTotal),
                _ => None,
            };
            all.extend(concern.map(|concern| (concern, at)));
            all.extend(row.is_draft.then_some((Concern::Draft, at)));
        }
        all.sort_unstable();
        all
    }

    /// Whether so many rows say that their only source was taken that it is better said once.
    pub fn are_most_misnamed(&self) -> bool {
        let misnamed =
            self.rows.iter().filter(|row| row.note.contains(Remark::SOLE_SOURCE)).count();
        misnamed >= 5 && 5 * misnamed >= 4 * self.rows.len()
    }

    pub fn blanks(&self) -> impl Iterator<Item = Blank> {
        self.rows.iter().filter_map(|row| row.mark().err())
    }
}
