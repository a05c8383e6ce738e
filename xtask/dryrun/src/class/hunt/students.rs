//! The programs of a class, each put beside the reference, and the tests that catch those who differ.

use super::outcome::Standing;
use crate::class::downloads::discover::Found;
use crate::engine::{AnswerKey, Checked, Luck, Session};
use crate::error::{Error, Result};
use crate::model::Verdict;
use crate::search::{Compared, Input, NewTest, Pair, Pool, Search, Source, cover};
use crate::suite::Test;
use crate::{explain, parallel, text};
use std::collections::HashSet;

pub struct Students<'a> {
    pub search: &'a Search,
    pub source: &'a Source<'a>,
    pub found: &'a Found,
    pub key: AnswerKey<'a>,
    pub jobs: usize,
}

impl Students<'_> {
    pub fn name(&self, student: usize) -> &str {
        &self.found.submissions[student].name
    }

    /// `None` for a submission that has no program.
    pub fn with_pair<T>(
        &self,
        student: usize,
        work: impl FnOnce(&Pair<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        let fetched = self.found.submissions[student].fetch(&self.found.download)?;
        let Ok(program) = fetched.open(self.search.engine.opener())? else { return Ok(None) };
        let session = self.search.engine.session(program);
        let program = &self.search.shortcut(&session);
        let reference = &self.search.shortcut(&self.search.reference);
        work(&Pair { source: self.source, program, reference }).map(Some)
    }

    /// `None` if it fails one.
    pub fn passes(&self, pair: &Pair<'_>) -> Result<Option<Vec<(&Test, Checked)>>> {
        let mut passed = Vec::new();
        for test in &self.source.suite.tests {
            let checked = self.key.check(pair.program.session, test)?.beyond_doubt()?;
            checked.check_undenied()?;
            match &checked.verdict {
                Verdict::Passed | Verdict::Skipped { .. } => passed.push((test, checked)),
                Verdict::Failed(_) => return Ok(None),
                Verdict::Unjudged(problem) => {
                    return Err(Error::suite(explain::golden_summary(problem)));
                }
            }
        }
        Ok(Some(passed))
    }

    /// For each input, those of the `students` who fail it when it is run as a test.
    pub fn who_fails(&self, students: &[usize], inputs: &[&Input]) -> Result<Vec<Vec<usize>>> {
        let reference = self.search.shortcut(&self.search.reference);
        let answers =
            parallel::map(inputs, self.jobs, |input| self.source.answer(&reference, input))?;
        let inputs_failed = |pair: &Pair<'_>| {
            let mut failed = Vec::new();
            for (at, answer) in answers.iter().enumerate() {
                if let Compared::Differs(_) = pair.against(inputs[at], answer.clone())? {
                    failed.push(at);
                }
            }
            Ok(failed)
        };
        let failed = parallel::map(students, self.jobs, |&one| self.with_pair(one, inputs_failed))?;
        let mut by_input = vec![Vec::new(); inputs.len()];
        for (&student, failed) in students.iter().zip(failed) {
            failed.into_iter().flatten().for_each(|at| by_input[at].push(student));
        }
        Ok(by_input)
    }
}

/// In words, the first of its passes that rests on luck.
pub fn first_luck(session: &Session, passed: &[(&Test, Checked)]) -> Result<Option<String>> {
    for (test, checked) in passed {
        let Some(luck) = session.luck_in(checked)? else { continue };
        let id = test.identity.id;
        return Ok(Some(match luck {
            Luck::UnsetVariable => {
                format!("it fails test {id} if variables that it never set start at 0")
            }
            Luck::Misuse(misuse) => {
                let place =
                    misuse.place.as_ref().map(|line| format!(", at {}", explain::at_line(line)));
                let deed = explain::misuse_deed(misuse.kind);
                format!("in test {id}, it {deed}{}", place.unwrap_or_default())
            }
        }));
    }
    Ok(None)
}

/// A few tests, of which every wrong submission fails one.
/// Shrunk findings come first, as the plainer tests. A case of the pool wins only by catching more.
pub fn fewest_tests(
    students: &Students<'_>,
    pool: &Pool,
    standings: &[Standing],
) -> Result<Vec<NewTest>> {
    let (mut wrong, mut tests) = (Vec::new(), Vec::new());
    let mut by_case = vec![Vec::new(); pool.samples.len()];
    for (student, standing) in standings.iter().enumerate() {
        let Standing::Wrong(finding, failed) = standing else { continue };
        failed.iter().for_each(|&case| by_case[case].push(student));
        tests.push(NewTest::of_finding(students.source, finding)?);
        wrong.push(student);
    }
    for case in cover(&by_case) {
        let (input, expected) = (&pool.drawn[case].1.input, &pool.samples[case].expected);
        let caught = text::count(by_case[case].len(), "submission");
        let name = format!("found by hunt: catches {caught}");
        tests.push(NewTest::new(students.source, input, expected, Some(name))?);
    }
    let mut seen = HashSet::new();
    tests.retain(|test| seen.insert(test.input.clone()));
    let inputs = Vec::from_iter(tests.iter().map(|test| &test.input));
    let caught = students.who_fails(&wrong, &inputs)?;
    if students.source.is_varied() {
        for (test, caught) in tests.iter_mut().zip(&caught) {
            let names = Vec::from_iter(caught.iter().map(|&one| students.name(one))).join(", ");
            test.purpose = format!("catches {}", text::shorten(&names, 200));
        }
    }
    let needed = cover(&caught);
    let kept = tests.into_iter().enumerate().filter(|(at, _)| needed.contains(at));
    Ok(kept.map(|(_, test)| test).collect())
}
