//! A run: each suite's outcomes.

use super::failure::{Failure, FailureKind};
use crate::model::{Identity, Lab, Scheme, Shard, Spoilt};
use crate::text;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    pub shard: Shard,
    /// Equal for the shards of one run.
    pub plan: String,
    pub passed: usize,
    pub failed: usize,
    /// Left out by `--fail-fast`, or after time-outs.
    pub not_run: usize,
    /// If its suites are all the parts of one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lab: Option<Lab>,
    #[serde(skip)]
    pub suites: Vec<SuiteResult>,
}

impl Run {
    pub fn empty(shard: Shard, plan: String, lab: Option<Lab>) -> Self {
        Self { shard, plan, passed: 0, failed: 0, not_run: 0, lab, suites: Vec::new() }
    }

    /// With these results in place of any that it had.
    pub fn with(self, suites: Vec<SuiteResult>) -> Self {
        let passed = suites.iter().map(SuiteResult::passed).sum();
        let failed = suites.iter().map(|suite| suite.failures().count()).sum();
        Self { passed, failed, suites, ..self }
    }

    pub fn tests(&self) -> impl Iterator<Item = &Outcome> {
        self.suites.iter().flat_map(|suite| &suite.tests)
    }

    pub fn is_success(&self) -> bool {
        !self.tests().any(Outcome::fails_the_run)
            && self.suites.iter().all(|suite| suite.orphans.is_none())
    }

    /// Whether no test passed or failed. Of one shard among several, that says nothing of the run.
    pub fn tested_nothing(&self) -> bool {
        self.shard == Shard::WHOLE && self.passed + self.failed == 0
    }

    /// What the total leaves unsaid: skipped tests, what a baseline makes of the failures, and goldens
    /// that have no test.
    pub fn beside_total(&self) -> Vec<String> {
        let count = |is: fn(&Outcome) -> bool| self.tests().filter(|test| is(test)).count();
        let mut lines = Vec::new();
        if let Some(Lab { name, scheme }) = self.lab.as_ref().filter(|_| self.shard == Shard::WHOLE)
        {
            let (mark, most) = (text::mark(self.automarks()), text::mark(scheme.out_of));
            lines.push(format!("{name}: {mark} out of {most}"));
        }
        if let known @ 1.. = count(Outcome::is_known) {
            let new = self.failed - known;
            lines.push(format!("The baseline knows {known} of the failures; {new} new"));
        }
        if let fixed @ 1.. = count(Outcome::is_fixed) {
            let tests = text::count(fixed, "test");
            lines.push(format!(
                "The baseline lists {tests} that passed; take them out with --update-baseline"
            ));
        }
        if let skipped @ 1.. = count(|test| test.is_skipped) {
            lines.push(format!("{} skipped", text::count(skipped, "test")));
        }
        if self.tested_nothing() {
            lines.push("Nothing was tested, which is no pass".into());
        }
        lines.extend(self.suites.iter().filter_map(|suite| suite.orphans.clone()));
        lines
    }

    pub fn total(&self) -> String {
        total(self.passed, self.failed)
    }
}

pub fn title(test: &Identity) -> String {
    titled(test.id, &text::visible(test.label.as_deref().unwrap_or(&test.name)))
}

/// For the middle of a sentence.
pub fn mention(test: &Identity) -> String {
    title(test).replacen("Test", "test", 1)
}

fn titled(id: u32, name: &str) -> String {
    format!("Test {id} ({name})")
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
    /// The compiler's, each as its lines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Vec<String>>,
    /// Says which goldens have no test, if any have none. That fails the run, since a test may be lost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub orphans: Option<String>,
    /// The topics that the suite puts first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topic_order: Vec<String>,
    /// How many tests of each topic were left when the run stopped. No saved result has it.
    #[serde(skip)]
    pub not_run: Vec<(String, usize)>,
    #[serde(skip)]
    pub tests: Vec<Outcome>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    pub id: u32,
    pub name: String,
    /// The start of its input, if it has no name of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Where the test is written, from the root.
    pub file: String,
    pub line: usize,
    #[serde(default)]
    pub topic: String,
    #[serde(default)]
    pub tags: Vec<String>,
    pub weight: f64,
    pub hidden: bool,
    /// The baseline has an entry for it.
    #[serde(skip)]
    pub is_listed: bool,
    /// It neither passed nor failed.
    #[serde(skip)]
    pub is_skipped: bool,
    pub seconds: f64,
    /// In bytes, if the program ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peak_memory: Option<u64>,
    /// Why each run of it but the last did not count.
    #[serde(default)]
    pub repeats: Vec<Spoilt>,
    /// Only under `--repeat`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<Runs>,
    /// It failed, but earns the scheme's share for being wrong only in white space.
    #[serde(rename = "nearly_right", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_nearly_right: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Box<Failure>>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Runs {
    pub passed: usize,
    pub total: usize,
}

impl Outcome {
    pub fn title(&self) -> String {
        titled(self.id, self.shown_name())
    }

    pub fn shown_name(&self) -> &str {
        self.label.as_ref().unwrap_or(&self.name)
    }

    pub fn has_passed(&self) -> bool {
        self.failure.is_none() && !self.is_skipped
    }

    pub fn was_not_built(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::Build)
    }

    /// Whether it failed in a way that a baseline may excuse. A bad golden or a build that fails
    /// leaves the test untried.
    pub fn can_be_known(&self) -> bool {
        let untried = [FailureKind::Build, FailureKind::Golden, FailureKind::Sandbox];
        self.failure.as_ref().is_some_and(|failure| !untried.contains(&failure.kind))
    }

    pub fn is_known(&self) -> bool {
        self.is_listed && self.can_be_known()
    }

    pub fn is_fixed(&self) -> bool {
        self.is_listed && self.has_passed()
    }

    pub fn fails_the_run(&self) -> bool {
        self.is_fixed() || (self.failure.is_some() && !self.is_known())
    }

    pub fn verdict(&self) -> String {
        let words = match &self.failure {
            Some(failure) if self.is_known() => format!("known failure ({})", failure.reason),
            Some(failure) => format!("failed ({})", failure.reason),
            None if self.is_skipped => "skipped".into(),
            None if self.is_fixed() => "passed, but the baseline lists it".into(),
            None => "passed".into(),
        };
        match self.runs {
            Some(Runs { passed, total }) => format!("{words}; {passed} of {total} runs passed"),
            None => words,
        }
    }
}

/// The suite's own order, and after that the order of first tests.
pub struct TopicOrder<'a>(HashMap<&'a str, usize>);

/// The lowest is the example to show.
pub type Rank = (usize, bool, (bool, usize), u32);

impl<'a> TopicOrder<'a> {
    pub fn new(declared: &'a [String], of_tests: impl Iterator<Item = &'a str>) -> Self {
        let mut positions = HashMap::new();
        for topic in declared.iter().map(String::as_str).chain(of_tests) {
            let next = positions.len();
            positions.entry(topic).or_insert(next);
        }
        Self(positions)
    }

    pub fn position(&self, topic: &str) -> usize {
        self.0.get(topic).copied().unwrap_or(usize::MAX)
    }

    pub fn rank(&self, test: &Outcome) -> Rank {
        let size = test.failure.as_ref().map(|failure| (failure.changes_define, failure.size));
        (self.position(&test.topic), test.hidden, size.unwrap_or_default(), test.id)
    }
}

/// More causes than this get a line each, not a screen each.
pub const MOST_EXPLAINED: usize = 3;

/// Failures that look like one mistake.
pub struct Cause<'a> {
    /// The plainest of them, in their earliest topic.
    pub example: &'a Outcome,
    pub failure: &'a Failure,
    pub others: Vec<u32>,
}

impl SuiteResult {
    /// Adds other tests of the same suite and program.
    pub fn join(&mut self, mut other: Self) {
        self.weight += other.weight;
        other.notes.retain(|note| !self.notes.contains(note));
        self.notes.extend(other.notes);
        if self.warnings.is_empty() {
            self.warnings = other.warnings;
        }
        self.orphans = self.orphans.take().or(other.orphans);
        self.not_run.extend(other.not_run);
        self.tests.extend(other.tests);
        self.tests.sort_by_key(|test| test.id);
    }

    pub fn passed(&self) -> usize {
        self.tests.iter().filter(|test| test.has_passed()).count()
    }

    pub fn failures(&self) -> impl Iterator<Item = (&Outcome, &Failure)> {
        self.tests.iter().filter_map(|test| Some((test, test.failure.as_deref()?)))
    }

    /// Those that the baseline does not know.
    pub fn new_failures(&self) -> impl Iterator<Item = (&Outcome, &Failure)> {
        self.failures().filter(|(test, _)| !test.is_known())
    }

    /// In the order of mending: a compile error, and then by topic, since a suite starts with
    /// the basics.
    pub fn causes(&self) -> Vec<Cause<'_>> {
        let order = TopicOrder::new(&self.topic_order, self.tests.iter().map(|test| &*test.topic));
        let mut causes: Vec<Cause<'_>> = Vec::new();
        let mut positions = HashMap::new();
        for (test, failure) in self.new_failures() {
            let position = *positions.entry(&failure.cause).or_insert(causes.len());
            let Some(cause) = causes.get_mut(position) else {
                causes.push(Cause { example: test, failure, others: Vec::new() });
                continue;
            };
            let mut other = test;
            if order.rank(test) < order.rank(cause.example) {
                (other, cause.example, cause.failure) = (cause.example, test, failure);
            }
            cause.others.push(other.id);
        }
        causes.iter_mut().for_each(|cause| cause.others.sort_unstable());
        let is_compile_error =
            |one: &Failure| one.kind == FailureKind::Build && !one.detail.messages.is_empty();
        causes.sort_by_key(|cause| (!is_compile_error(cause.failure), order.rank(cause.example)));
        causes
    }

    /// Whether no test had a program to run.
    pub fn never_built(&self) -> bool {
        !self.tests.is_empty() && self.tests.iter().all(Outcome::was_not_built)
    }

    /// Every failure as a cause of its own.
    pub fn each_failure(&self) -> Vec<Cause<'_>> {
        self.failures()
            .map(|(example, failure)| Cause { example, failure, others: Vec::new() })
            .collect()
    }
}
