//! What a run found, as plain data: the only link between the runner and the reports, and the
//! shape of `--json`. Fields may be added; none may be renamed or removed.

mod class;

pub use class::{Class, Row};

use crate::explain::{Detail, Explanation};
use crate::suite::{Root, Scheme, Shard, Test};
use crate::text;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

#[derive(Debug, Serialize, Deserialize)]
pub struct Run {
    pub shard: Shard,
    /// Equal for the shards of one run.
    pub plan: String,
    pub passed: usize,
    pub failed: usize,
    /// Left out by `--fail-fast`.
    pub not_run: usize,
    pub suites: Vec<SuiteResult>,
}

impl Run {
    pub fn new(shard: Shard, plan: String, not_run: usize, suites: Vec<SuiteResult>) -> Self {
        let passed = suites.iter().map(SuiteResult::passed).sum();
        let failed = suites.iter().map(|suite| suite.failures().count()).sum();
        Self { shard, plan, passed, failed, not_run, suites }
    }

    pub fn total(&self) -> String {
        total(self.passed, self.failed)
    }
}

pub fn total(passed: usize, failed: usize) -> String {
    format!("{passed} tests passed {failed} tests failed")
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SuiteResult {
    pub suite: String,
    pub program: String,
    pub scheme: Scheme,
    /// The weight of all the selected tests, run or not.
    pub weight: f64,
    pub notes: Vec<String>,
    pub tests: Vec<Outcome>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Failed,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    pub id: u32,
    pub name: String,
    /// Where the test is written, from the root.
    pub file: String,
    pub line: usize,
    pub weight: f64,
    pub hidden: bool,
    pub status: Status,
    pub seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Box<Failure>>,
}

impl Outcome {
    pub fn of(root: &Root, test: &Test, failure: Option<Failure>, seconds: f64) -> Self {
        Self {
            id: test.id,
            name: text::visible(&test.name),
            file: text::visible(root.relative(&test.place.file)),
            line: test.place.line,
            weight: test.weight,
            hidden: test.hidden,
            status: if failure.is_some() { Status::Failed } else { Status::Passed },
            seconds,
            failure: failure.map(Box::new),
        }
    }

    pub fn title(&self) -> String {
        format!("Test {} ({})", self.id, self.name)
    }

    pub fn verdict(&self) -> String {
        self.failure
            .as_ref()
            .map_or("passed".into(), |failure| format!("failed ({})", failure.reason))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    Output,
    Exit,
    Crash,
    Time,
    /// Any limit but time.
    Limit,
    Build,
    Golden,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    pub reason: String,
    pub summary: String,
    pub cause: String,
    pub only_white_space: bool,
    /// Bytes of input and expected output, by which the simplest example of a cause is chosen.
    pub size: usize,
    /// Commands: to run this test again, and to mend or review its golden.
    pub repeat: Option<String>,
    pub mend: Option<String>,
    pub detail: Detail,
}

impl Failure {
    pub fn new(kind: FailureKind, explanation: Explanation) -> Self {
        let Explanation { reason, summary, cause, only_white_space, detail } = explanation;
        Self {
            kind,
            reason,
            summary,
            cause,
            only_white_space,
            size: 0,
            repeat: None,
            mend: None,
            detail,
        }
    }

    /// The summary, with the step if it is known.
    pub fn headline(&self) -> String {
        self.detail
            .step
            .as_ref()
            .map_or(self.summary.clone(), |step| format!("{}: {}", step.label, self.summary))
    }
}

/// Failures that look like one mistake.
pub struct Cause<'a> {
    /// The smallest of them.
    pub example: &'a Outcome,
    pub failure: &'a Failure,
    pub others: Vec<u32>,
}

impl SuiteResult {
    pub fn passed(&self) -> usize {
        self.tests.iter().filter(|test| test.failure.is_none()).count()
    }

    pub fn failures(&self) -> impl Iterator<Item = (&Outcome, &Failure)> {
        self.tests.iter().filter_map(|test| Some((test, test.failure.as_deref()?)))
    }

    pub fn automarks(&self) -> f64 {
        let passed =
            self.tests.iter().filter(|test| test.failure.is_none()).map(|test| test.weight);
        self.scheme.automarks(passed.sum(), self.weight)
    }

    /// In the order of their first tests, since a suite starts with the basics.
    pub fn causes(&self) -> Vec<Cause<'_>> {
        let mut causes: Vec<Cause<'_>> = Vec::new();
        let mut positions = HashMap::new();
        for (test, failure) in self.failures() {
            let position = *positions.entry(&failure.cause).or_insert(causes.len());
            let Some(cause) = causes.get_mut(position) else {
                causes.push(Cause { example: test, failure, others: Vec::new() });
                continue;
            };
            let mut other = test;
            if failure.size < cause.failure.size {
                (other, cause.example, cause.failure) = (cause.example, test, failure);
            }
            cause.others.push(other.id);
        }
        causes.iter_mut().for_each(|cause| cause.others.sort_unstable());
        causes
    }

    /// Every failure as a cause of its own.
    pub fn each_failure(&self) -> Vec<Cause<'_>> {
        self.failures()
            .map(|(example, failure)| Cause { example, failure, others: Vec::new() })
            .collect()
    }
}
