//! The programs of a class, each put beside the reference, and the tests that catch those who differ.

use super::outcome::Standing;
use crate::class::downloads::discover::Found;
use crate::engine::{AnswerKey, Checked, Luck, Session};
use crate::error::{Error, Result};
use crate::model::Verdict;
use crate::search::{Compared, Input, NewTest, Pair, Pool, Search, Source, cover};
use crate::suite::Test;
use crate::{exec, explain, parallel, text};

pub struct Students<'a> {
    pub search: &'a Search,
    pub source: &'a Source<'a>,
    pub found: &'a Found,
    pub key: AnswerKey<'a>,
    pub jobs: usize,
}

impl Students<'_> {
    /// `None` for a submission that has no program.
    pub fn with_pair<T>(
        &self,
        student: usize,
        work: impl FnOnce(&Pair<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        let (folder, opener) = (exec::new_folder()?, self.search.engine.opener());
        let Ok(program) = self.found.submissions[student]
            .fetch(&self.found.download, folder.path())?
            .open(opener)?
        else {
            return Ok(None);
        };
        let session = self.search.engine.session(program);
        let [program, reference] =
            &[&session, &self.search.reference].map(|one| self.search.shortcut(one));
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

    /// For each input, the positions among `students` of those who fail it when it is run as a test.
    pub fn who_fails(&self, students: &[usize], inputs: &[&Input]) -> Result<Vec<Vec<usize>>> {
        let reference = self.search.shortcut(&self.search.reference);
        let answers =
            parallel::map(inputs, self.jobs, |input| self.source.answer(&reference, input))?;
        let rows = parallel::map(students, self.jobs, |&student| {
            let fails = |pair: &Pair<'_>| {
                let each = inputs.iter().zip(&answers);
                each.map(|(input, answer)| {
                    Ok(matches!(pair.against(input, answer.clone())?, Compared::Differs(_)))
                })
                .collect()
            };
            self.with_pair::<Vec<bool>>(student, fails)
        })?;
        let failing = |at: usize| {
            (0..students.len())
                .filter(|&row| rows[row].as_ref().is_some_and(|row| row[at]))
                .collect()
        };
        Ok((0..inputs.len()).map(failing).collect())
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
                let place = misuse
                    .place
                    .as_ref()
                    .map(|line| format!(", at {}:{}", text::visible(&line.file), line.line));
                format!(
                    "in test {id}, it {}{}",
                    explain::misuse_deed(misuse.kind),
                    place.unwrap_or_default()
                )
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
        let name =
            format!("found by hunt: catches {}", text::count(by_case[case].len(), "submission"));
        tests.push(NewTest::new(
            students.source,
            &pool.drawn[case].1.input,
            &pool.samples[case].expected,
            Some(name),
        )?);
    }
    let mut seen = std::collections::HashSet::new();
    tests.retain(|test| seen.insert(test.input.clone()));
    let caught =
        students.who_fails(&wrong, &Vec::from_iter(tests.iter().map(|test| &test.input)))?;
    for (test, rows) in tests.iter_mut().zip(&caught).filter(|_| students.source.is_varied()) {
        let names = rows.iter().map(|&row| &*students.found.submissions[wrong[row]].name);
        test.purpose = format!("catches {}", text::shorten(&Vec::from_iter(names).join(", "), 200));
    }
    let kept = cover(&caught);
    Ok(tests
        .into_iter()
        .zip(0..)
        .filter_map(|(test, at)| kept.contains(&at).then_some(test))
        .collect())
}
