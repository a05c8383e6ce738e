//! Passes by topic, for one program or for several side by side.

use super::run::{Outcome, Run, SuiteResult, TopicOrder};
use std::collections::{HashMap, HashSet};

pub struct Topic<'a> {
    pub name: &'a str,
    pub passed: usize,
    pub total: usize,
}

impl Topic<'_> {
    pub fn fraction(&self) -> String {
        format!("{}/{}", self.passed, self.total)
    }
}

impl SuiteResult {
    pub fn topics(&self) -> Vec<Topic<'_>> {
        self.tally(&[])
    }

    /// So that a topic whose first few tests passed does not look finished.
    pub fn topics_with_those_not_run(&self) -> Vec<Topic<'_>> {
        self.tally(&self.not_run)
    }

    fn tally<'a>(&'a self, not_run: &'a [(String, usize)]) -> Vec<Topic<'a>> {
        let (mut topics, mut positions) = (Vec::new(), HashMap::new());
        let mut add = |name: &'a str, passed: usize, total: usize| {
            let position = *positions.entry(name).or_insert(topics.len());
            if position == topics.len() {
                topics.push(Topic { name, passed: 0, total: 0 });
            }
            topics[position].passed += passed;
            topics[position].total += total;
        };
        for test in self.tests.iter().filter(|test| !test.is_skipped) {
            add(&test.topic, usize::from(test.has_passed()), 1);
        }
        not_run.iter().for_each(|(name, count)| add(name, 0, *count));
        let order = TopicOrder::new(&self.topic_order, std::iter::empty());
        topics.sort_by_key(|topic| order.position(topic.name));
        topics
    }

    /// Rows of cells, the first of them a heading.
    pub fn topic_table(&self) -> Vec<Vec<String>> {
        let mut rows = vec![vec![format!("Topic of {}", self.suite), "Passed".into()]];
        rows.extend(self.topics().iter().map(|topic| vec![topic.name.into(), topic.fraction()]));
        rows
    }
}

/// One suite on several programs.
pub struct Contest<'a>(&'a [SuiteResult]);

impl Run {
    pub fn contests(&self) -> Vec<Contest<'_>> {
        let by_suite = self.suites.chunk_by(|a, b| a.suite == b.suite);
        by_suite.filter(|results| results.len() > 1).map(Contest).collect()
    }
}

impl Contest<'_> {
    pub fn suite(&self) -> &str {
        &self.0[0].suite
    }

    /// Rows of cells, the first with the programs' names and the last with the totals.
    pub fn by_topic(&self) -> Vec<Vec<String>> {
        let of_programs = Vec::from_iter(self.0.iter().map(SuiteResult::topics));
        let mut rows = vec![self.heading("Topic")];
        for (at, topic) in of_programs[0].iter().enumerate() {
            let cell = |own: &Vec<Topic<'_>>| own.get(at).map_or("not run".into(), Topic::fraction);
            rows.push(row(topic.name, of_programs.iter().map(cell)));
        }
        let total = |result: &SuiteResult| format!("{}/{}", result.passed(), result.tests.len());
        rows.push(row("All", self.0.iter().map(total)));
        rows
    }

    /// As [`Self::by_topic`], with a row for each test that some programs pass and others fail.
    pub fn disagreements(&self) -> Vec<Vec<String>> {
        let cell = |test: &Outcome| match &test.failure {
            Some(failure) => failure.reason.clone(),
            None if test.is_skipped => "skipped".into(),
            None => "passed".into(),
        };
        let mut rows = vec![self.heading("They disagree on")];
        for at in 0..self.0.iter().map(|result| result.tests.len()).min().unwrap_or(0) {
            let tests = Vec::from_iter(self.0.iter().map(|result| &result.tests[at]));
            if tests.iter().any(|test| test.failure.is_some() != tests[0].failure.is_some()) {
                rows.push(row(&tests[0].title(), tests.into_iter().map(cell)));
            }
        }
        rows
    }

    /// Only what tells the programs' paths apart is kept.
    fn heading(&self, title: &str) -> Vec<String> {
        let mut paths =
            Vec::from_iter(self.0.iter().map(|one| Vec::from_iter(one.program.split('/'))));
        while paths.iter().all(|path| path.len() > 1 && path.first() == paths[0].first()) {
            paths.iter_mut().for_each(|path| _ = path.remove(0));
        }
        while paths.iter().all(|path| path.len() > 1 && path.last() == paths[0].last()) {
            paths.iter_mut().for_each(|path| _ = path.pop());
        }
        let names = Vec::from_iter(paths.iter().map(|path| path[path.len() - 1]));
        if HashSet::<&&str>::from_iter(&names).len() == names.len() {
            return row(title, names.into_iter().map(String::from));
        }
        row(title, paths.iter().map(|path| path.join("/")))
    }
}

fn row(title: &str, cells: impl Iterator<Item = String>) -> Vec<String> {
    [title.to_owned()].into_iter().chain(cells).collect()
}
