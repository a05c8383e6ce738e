//! Why a test failed, in words and rows that any report can show.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    #[default]
    Output,
    Exit,
    Crash,
    Time,
    /// Any limit but time.
    Limit,
    /// A memory error, undefined behaviour or a leak.
    Sanitizer,
    Build,
    Golden,
    /// It failed after the sandbox refused it something, and so may be right.
    Sandbox,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// A few words, for the test's own line.
    pub reason: String,
    pub summary: String,
    /// A key, equal for failures that look like one mistake.
    pub cause: String,
    /// Words for what went wrong that hold for anyone who makes this mistake, if it is of a known kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mistake: Option<String>,
    /// Where the summary quotes a pattern: what the program did, without that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_words: Option<String>,
    /// A key, equal for programs that printed the same but for white space.
    #[serde(default)]
    pub behaviour: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// Staff's own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    pub only_white_space: bool,
    /// The lower, the plainer an example: bytes of input and expected output.
    pub size: usize,
    /// Its test needs a `#define` changed, so a student cannot repeat it with their usual build.
    #[serde(default)]
    pub changes_define: bool,
    /// Commands: to run this test again, and to mend or review its golden.
    pub repeat: Option<String>,
    pub mend: Option<String>,
    /// It left something for `review` to accept.
    #[serde(default, rename = "pending", skip_serializing_if = "std::ops::Not::not")]
    pub is_pending: bool,
    pub detail: Detail,
}

/// The one line of the student's source that a failure shows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Location {
    /// By its name in the submission.
    pub file: String,
    pub line: usize,
    /// From the working directory, if the file lies below that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl Failure {
    /// What is likely to lie behind it, if anything, and then the summary with its step.
    pub fn sentences(&self) -> Vec<String> {
        let step = self.detail.step.as_ref();
        let summary =
            step.map_or(self.summary.clone(), |step| format!("{}: {}", step.label, self.summary));
        self.detail.lead.iter().cloned().chain([summary]).collect()
    }

    pub fn headline(&self) -> String {
        self.sentences().join("; ")
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    /// What lies behind the failure, such as an exception or a memory error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead: Option<String>,
    /// The line of the program that the first sentence speaks of.
    pub source: Vec<String>,
    /// Which line printed what is wrong, and what the program did with its input.
    pub trace: Vec<String>,
    /// How it got there: the program's lines, each with what it did.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<String>,
    /// The command and its input.
    pub input: Vec<String>,
    /// The last that the program and its interactor said.
    pub exchanges: Vec<String>,
    pub step: Option<Step>,
    /// The screen before the step.
    pub before: Vec<String>,
    /// Expected and actual, side by side.
    pub rows: Vec<Row>,
    /// What the program printed, where no row shows it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub output: Vec<String>,
    /// The program's stderr, or the compiler's.
    pub messages: Vec<String>,
    /// A unified diff of the whole transcript.
    pub diff: Vec<String>,
}

impl Detail {
    /// Whether it would push the difference out of sight, and so comes after that.
    pub fn has_long_input(&self) -> bool {
        self.input.iter().map(|line| 1 + line.len() / 80).sum::<usize>() > 7
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Step {
    /// From 1; 0 is everything before the first step.
    pub number: usize,
    /// What was typed, if that is known.
    pub input: Option<String>,
    /// Such as "at move 40 (`h`)".
    pub label: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Span {
    pub text: String,
    pub changed: bool,
}

impl Span {
    /// A whole line with nothing marked.
    pub fn plain(text: impl Into<String>) -> Vec<Self> {
        vec![Self { text: text.into(), changed: false }]
    }
}

/// A side is `None` where it has no such line.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Row {
    /// The line's number in the expected output.
    pub line: usize,
    pub expected: Option<Vec<Span>>,
    pub actual: Option<Vec<Span>>,
}

impl Row {
    pub fn is_changed(&self) -> bool {
        [&self.expected, &self.actual].into_iter().flatten().flatten().any(|span| span.changed)
    }
}
