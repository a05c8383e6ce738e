//! `--json`: results written, and read back. The types here are what format 1 has beyond the fields
//! of `results`, or in another shape.

use super::kinds;
use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::guard::{self, Holds};
use crate::model::Identity;
use crate::results::{Blank, Class, ClassRow, Outcome, ResultOf, Run, Score, SuiteResult, Topic};
use serde::ser::{Error as _, SerializeSeq};
use serde::{Deserialize, Serialize, Serializer};
use std::path::Path;

const FORMAT: u64 = 1;

#[derive(Serialize)]
struct Envelope<T> {
    format: u64,
    #[serde(flatten)]
    contents: T,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Contents<Results = Vec<StoredSuite>> {
    Run {
        #[serde(flatten)]
        run: Run,
        suites: Results,
    },
    Class {
        #[serde(flatten)]
        class: Class,
        rows: Vec<Row>,
        /// A suite for each row, in the same order. In a lab, one for each part of each row.
        results: Results,
    },
}

pub enum Saved {
    Run(Run),
    /// With the results of each row.
    Class(Class, Vec<Vec<SuiteResult>>),
}

/// A class's results, which are loaded only as they are written.
struct OneAtATime<'a>(&'a Class, ResultOf<'a>);

impl Serialize for OneAtATime<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        for row in &self.0.rows {
            for result in self.1(row).map_err(S::Error::custom)? {
                list.serialize_element(&StoredSuite::from(result))?;
            }
        }
        list.end()
    }
}

pub fn write_run(path: &Path, run: &Run) -> Result<()> {
    let mut run = run.clone();
    let suites: Vec<StoredSuite> = converted(run.suites.drain(..));
    write(path, kinds::RUN_JSON, Contents::Run { run, suites })
}

pub fn write_class(path: &Path, class: &Class, result_of: ResultOf<'_>) -> Result<()> {
    let (results, mut class) = (OneAtATime(class, result_of), class.clone());
    let rows = converted(class.rows.drain(..));
    write(path, kinds::CLASS_JSON, Contents::Class { class, rows, results })
}

fn write(path: &Path, holds: Holds<'_>, contents: Contents<impl Serialize>) -> Result<()> {
    guard::write_with(path, holds, |output| {
        serde_json::to_writer(&mut *output, &Envelope { format: FORMAT, contents }).at(path)?;
        output.write_all(b"\n").at(path)
    })
}

pub fn read(path: &Path) -> Result<Saved> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    let bytes = files::read_saved(path, 4096 * files::MIB).at(path)?;
    let damaged = |error: serde_json::Error| {
        let problem = format!("{error}; give a whole file that --json wrote");
        Error::input(files::shown(path), error.line().max(1), problem)
    };
    let Version { format } = serde_json::from_slice(&bytes).map_err(damaged)?;
    if format != FORMAT {
        let problem =
            format!("this is format {format}, but this dryrun reads {FORMAT}; install a newer one");
        return Err(Error::input(files::shown(path), 1, problem));
    }
    match serde_json::from_slice::<Contents>(&bytes).map_err(damaged)? {
        Contents::Run { run, suites } => Ok(Saved::Run(run.with(converted(suites)))),
        Contents::Class { mut class, rows, results } => {
            let (mut results, mut of_rows) = (results.into_iter(), Vec::new());
            for row in rows {
                let own = converted(results.by_ref().take(class.scheme.parts.len().max(1)));
                class.rows.push(row.restored(&own));
                of_rows.push(own);
            }
            Ok(Saved::Class(class, of_rows))
        }
    }
}

fn converted<A, B: From<A>>(items: impl IntoIterator<Item = A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

#[derive(Serialize, Deserialize)]
pub struct StoredSuite {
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

impl From<SuiteResult> for StoredSuite {
    fn from(mut result: SuiteResult) -> Self {
        let tally = |Topic { name, passed, total }| Tally {
            topic: name.into(),
            passed,
            failed: total - passed,
        };
        let topics = result.topics().into_iter().map(tally).collect();
        Self { topics, tests: converted(std::mem::take(&mut result.tests)), result }
    }
}

impl From<StoredSuite> for SuiteResult {
    fn from(stored: StoredSuite) -> Self {
        Self { tests: converted(stored.tests), ..stored.result }
    }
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

/// A row, with its score spelled out.
#[derive(Serialize, Deserialize)]
struct Row {
    #[serde(flatten)]
    row: ClassRow,
    passed: Option<usize>,
    failed: Option<usize>,
    automarks: Option<f64>,
    #[serde(default)]
    ambiguous: bool,
    #[serde(default)]
    has_later_file: bool,
    blank: Option<Blank>,
}

impl From<ClassRow> for Row {
    fn from(row: ClassRow) -> Self {
        let (score, blank) = (row.score.ok(), row.score.err());
        Self {
            row,
            passed: score.map(|score| score.passed),
            failed: score.map(|score| score.failed),
            automarks: score.map(|score| score.automarks),
            ambiguous: blank == Some(Blank::Ambiguous),
            has_later_file: blank == Some(Blank::LaterFile),
            blank,
        }
    }
}

impl Row {
    fn restored(self, results: &[SuiteResult]) -> ClassRow {
        let has_run = !results.iter().all(SuiteResult::never_built);
        let score = match (self.blank, self.passed, self.failed, self.automarks) {
            (Some(blank), ..) => Err(blank),
            // A file with no `blank` has these flags beside a mark that nobody had decided on.
            _ if self.ambiguous => Err(Blank::Ambiguous),
            _ if self.has_later_file => Err(Blank::LaterFile),
            (None, Some(passed), Some(failed), Some(automarks)) => {
                Ok(Score { passed, failed, automarks, has_run })
            }
            _ => Err(Blank::Trouble),
        };
        let total = self.row.total.filter(|_| score.is_ok() || self.row.staffs_mark.is_some());
        ClassRow { score, total, ..self.row }
    }
}
