//! A suite's tests as cases, each with what it expects.

use super::checked::Checked;
use super::rule::Expected;
use super::shared::Session;
use crate::error::{Error, Result};
use crate::golden::Goldens;
use crate::model::{
    Case, CaseKind, Comparison, Entry, Expectation, GoldenProblem, Identity, Unsettled, Verdict,
};
use crate::submission::Program;
use crate::suite::{Root, Suite, Test};
use crate::{explain, judge};
use std::collections::BTreeSet;

pub struct AnswerKey<'a> {
    pub root: &'a Root,
    pub suite: &'a Suite,
    pub goldens: Goldens,
}

impl<'a> AnswerKey<'a> {
    pub fn open(root: &'a Root, suite: &'a Suite) -> Result<Self> {
        root.unpack(&format!("golden/{}/", suite.name))?;
        let goldens = Goldens::open(&root.path, &suite.name, suite.recipe.reference.is_some())?;
        Ok(Self { root, suite, goldens })
    }

    /// A test that has nothing to be compared with is run only if its output may become a snapshot.
    pub fn check(&self, session: &Session, test: &Test) -> Result<Checked> {
        match self.case(test)? {
            (case, Err(problem)) if !self.takes_snapshots(test) => {
                Ok(Checked::without_run(case, Err(problem.clone()), Verdict::Unjudged(problem)))
            }
            (case, expected) if case.invocation.entry == Entry::Main => {
                session.check(case, expected)
            }
            // A shell line or a call can itself be at fault, and then has to be found.
            (case, expected) => session.check(case, expected).map_err(|error| {
                let Identity { id, file, line, .. } = &test.identity;
                error.with(format!("(test {id}, at {}:{line})", self.root.relative(file)))
            }),
        }
    }

    /// With what the test states, which is taken out of the case, or else with its golden.
    pub fn case(&self, test: &Test) -> Result<(Case, Expected)> {
        let mut case = self.suite.case(test)?;
        let expected = if let CaseKind::Script(script) = &case.invocation.kind
            && let Some(damage) = script.damage.clone()
        {
            Err(GoldenProblem::Damaged { file: script.label.clone(), damage })
        } else if let Some(stated) = case.stated.take() {
            if case.rules.comparison == Comparison::Value
                && let Some(limit) = judge::past_a_limit(stated.stdout())
            {
                let Identity { file, line, .. } = &test.identity;
                let problem = explain::unsettled_words(&Unsettled::LargeValue(limit));
                let file = self.root.relative(file);
                return Err(Error::suite(format!("{file}:{line}: {problem}")));
            }
            Ok(stated)
        } else {
            let golden = self.goldens.expected(&test.identity.key(), &case.invocation.hash())?;
            golden.map(|golden| Expectation::recorded(golden, &case.rules))
        };
        Ok((case, expected))
    }

    pub fn takes_snapshots(&self, test: &Test) -> bool {
        test.has_golden() && self.goldens.is_reviewable(&test.identity.key())
    }

    /// The program's own files that it seems to need, that the suite does not declare, and that no test
    /// gives or expects. `looked_for` are names that it did not find in a working folder.
    pub fn undeclared_data(
        &self,
        program: &Program,
        looked_for: &BTreeSet<String>,
    ) -> Result<Vec<String>> {
        let mut names = program.undeclared_data(looked_for);
        for test in &self.suite.tests {
            if names.is_empty() {
                break;
            }
            let case = self.suite.case(test)?;
            names.retain(|name| !case.speaks_of_file(name));
        }
        Ok(names)
    }
}
