//! What JSON format 1 has beyond the fields of `results`, or in another shape.

use crate::model::Identity;
use crate::results::{Blank, ClassRow, Outcome, Score, SuiteResult, Topic};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Suite {
    #[serde(flatten)]
    result: SuiteResult,
    #[serde(default)]
    topics: Vec<Tally>,
    tests: Vec<Test>,
}

#[derive(Serialize, Deserialize)]
struct Tally {
    topic: String,
    passed: usize,
    failed: usize,
}

#[derive(Serialize, Deserialize)]
struct Test {
    status: Status,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    known: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    fixed: bool,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Passed,
    Failed,
    Skipped,
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    submission: String,
    passed: Option<usize>,
    failed: Option<usize>,
    automarks: Option<f64>,
    note: String,
    other: Vec<Option<f64>>,
    days_late: Option<f64>,
    total: Option<f64>,
    id: Option<String>,
    #[serde(default)]
    ambiguous: bool,
    #[serde(default)]
    has_later_file: bool,
    blank: Option<Blank>,
    #[serde(default)]
    draft: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Option<f64>>,
    #[serde(rename = "override", skip_serializing_if = "Option::is_none")]
    staffs_mark: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    feedback: Option<String>,
}

pub fn all<A, B: From<A>>(items: impl IntoIterator<Item = A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

impl From<SuiteResult> for Suite {
    fn from(mut result: SuiteResult) -> Self {
        let tally = |Topic { name, passed, total }| Tally {
            topic: name.into(),
            passed,
            failed: total - passed,
        };
        let topics = result.topics().into_iter().map(tally).collect();
        Self { topics, tests: all(std::mem::take(&mut result.tests)), result }
    }
}

impl From<Suite> for SuiteResult {
    fn from(saved: Suite) -> Self {
        Self { tests: all(saved.tests), ..saved.result }
    }
}

impl From<Outcome> for Test {
    fn from(outcome: Outcome) -> Self {
        let status = match outcome.failure {
            Some(_) => Status::Failed,
            None if outcome.is_skipped => Status::Skipped,
            None => Status::Passed,
        };
        Self { status, known: outcome.is_known(), fixed: outcome.is_fixed(), outcome }
    }
}

impl From<Test> for Outcome {
    fn from(Test { status, known, fixed, mut outcome }: Test) -> Self {
        // The first files of this format have no topics.
        if outcome.topic.is_empty() {
            outcome.topic = Identity::topic_of(outcome.file.as_ref());
        }
        Self { is_listed: known || fixed, is_skipped: status == Status::Skipped, ..outcome }
    }
}

impl From<ClassRow> for Row {
    fn from(row: ClassRow) -> Self {
        let (score, blank) = (row.score.ok(), row.score.err());
        Self {
            submission: row.submission,
            passed: score.map(|score| score.passed),
            failed: score.map(|score| score.failed),
            automarks: score.map(|score| score.automarks),
            note: row.note,
            other: row.other,
            days_late: row.days_late,
            total: row.total,
            id: row.id,
            ambiguous: blank == Some(Blank::Ambiguous),
            has_later_file: blank == Some(Blank::LaterFile),
            blank,
            draft: row.is_draft,
            parts: row.parts,
            staffs_mark: row.staffs_mark,
            feedback: row.feedback,
        }
    }
}

impl From<Row> for ClassRow {
    fn from(row: Row) -> Self {
        let score = match (row.blank, row.passed, row.failed, row.automarks) {
            (Some(blank), ..) => Err(blank),
            // A file with no `blank` has these flags beside a mark that nobody had decided on.
            _ if row.ambiguous => Err(Blank::Ambiguous),
            _ if row.has_later_file => Err(Blank::LaterFile),
            (None, Some(passed), Some(failed), Some(automarks)) => {
                Ok(Score { passed, failed, automarks, has_run: true })
            }
            _ => Err(Blank::Trouble),
        };
        Self {
            submission: row.submission,
            id: row.id,
            score,
            note: row.note,
            other: row.other,
            days_late: row.days_late,
            total: row.total.filter(|_| score.is_ok() || row.staffs_mark.is_some()),
            is_draft: row.draft,
            parts: row.parts,
            staffs_mark: row.staffs_mark,
            feedback: row.feedback,
        }
    }
}
