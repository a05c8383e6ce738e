//! JSON format 1, frozen. Other people's scripts read these names: a field may be added if it has
//! a default, but none may be renamed or removed, whatever becomes of the types in `results`.

use crate::results::FailureKind;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Run<S> {
    pub shard: Shard,
    pub plan: String,
    pub passed: usize,
    pub failed: usize,
    pub not_run: usize,
    pub suites: S,
}

#[derive(Serialize, Deserialize)]
pub struct Class<S> {
    pub suite: String,
    pub shard: Shard,
    pub plan: String,
    pub scheme: Scheme,
    pub has_roster: bool,
    pub warnings: Vec<String>,
    pub rows: Vec<ClassRow>,
    /// A suite for each row, in the same order.
    pub results: S,
}

#[derive(Serialize, Deserialize)]
pub struct ClassRow {
    pub submission: String,
    pub passed: Option<usize>,
    pub failed: Option<usize>,
    pub automarks: Option<f64>,
    pub note: String,
    pub other: Vec<Option<f64>>,
    pub days_late: Option<f64>,
    pub total: Option<f64>,
    pub id: Option<String>,
    #[serde(default)]
    pub ambiguous: bool,
    #[serde(default)]
    pub has_later_file: bool,
    #[serde(default)]
    pub blank: Option<Blank>,
    #[serde(default)]
    pub draft: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blank {
    Trouble,
    Refused,
    Unread,
    Ambiguous,
    UndeclaredData,
    LaterFile,
    LatenessUnknown,
}

#[derive(Serialize, Deserialize)]
pub struct Shard {
    pub index: u16,
    pub count: u16,
}

#[derive(Serialize, Deserialize)]
pub struct Scheme {
    pub out_of: f64,
    pub curve: Vec<(f64, f64)>,
    pub other: Vec<(String, f64)>,
    pub late_caps: Vec<f64>,
    pub due: Option<String>,
    #[serde(default)]
    pub late_penalty: f64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_by_topic: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub all_or_nothing: Vec<String>,
    #[serde(default)]
    pub white_space: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Suite {
    pub suite: String,
    pub program: String,
    pub scheme: Scheme,
    pub weight: f64,
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Vec<String>>,
    #[serde(default)]
    pub topics: Vec<Topic>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topic_order: Vec<String>,
    pub tests: Vec<Test>,
}

#[derive(Serialize, Deserialize)]
pub struct Topic {
    pub topic: String,
    pub passed: usize,
    pub failed: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Test {
    pub id: u32,
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    pub file: String,
    pub line: usize,
    pub weight: f64,
    pub hidden: bool,
    pub topic: Option<String>,
    #[serde(default)]
    pub tags: Vec<String>,
    pub status: Status,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub known: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fixed: bool,
    pub seconds: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peak_memory: Option<u64>,
    #[serde(default)]
    pub repeats: Vec<Repeat>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub nearly_right: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Box<Failure>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Repeat {
    Overload,
    Killed,
    Redirect,
    Interrupted,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Failed,
    Skipped,
}

#[derive(Serialize, Deserialize)]
pub struct Failure {
    #[serde(with = "Kind")]
    pub kind: FailureKind,
    pub reason: String,
    pub summary: String,
    pub cause: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mistake: Option<String>,
    #[serde(default)]
    pub behaviour: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    pub only_white_space: bool,
    pub size: usize,
    #[serde(default)]
    pub changes_define: bool,
    pub repeat: Option<String>,
    pub mend: Option<String>,
    pub detail: Detail,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "FailureKind", rename_all = "snake_case")]
enum Kind {
    Output,
    Exit,
    Crash,
    Time,
    Limit,
    Build,
    Golden,
    Sandbox,
    Sanitizer,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    pub input: Vec<String>,
    pub step: Option<Step>,
    pub before: Vec<String>,
    pub rows: Vec<Row>,
    pub messages: Vec<String>,
    pub diff: Vec<String>,
    pub source: Vec<String>,
    pub trace: Vec<String>,
    pub exchanges: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Step {
    pub number: usize,
    pub input: Option<String>,
    pub label: String,
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    pub line: usize,
    pub expected: Option<Vec<Span>>,
    pub actual: Option<Vec<Span>>,
}

#[derive(Serialize, Deserialize)]
pub struct Span {
    pub text: String,
    pub changed: bool,
}
