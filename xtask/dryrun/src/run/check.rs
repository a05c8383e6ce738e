//! One test, from its golden to its outcome.

use super::{Tester, build_failure, judge, locate};
use crate::error::Result;
use crate::explain::{self, Detail, Explanation};
use crate::golden::{Goldens, Kind, Unusable};
use crate::results::{Failure, FailureKind, Outcome};
use crate::suite::{Case, Test};
use crate::text;
use crate::transcript::{Ending, Transcript};
use std::time::Instant;

const MOST_DIFF_LINES: usize = 300;

impl Tester<'_> {
    /// `allow` turns the test's time limit into the one to use.
    pub(super) fn check(&self, test: &Test, allow: impl FnOnce(u64) -> u64) -> Result<Outcome> {
        let started = Instant::now();
        let suite = self.builder.suite;
        let mut case = suite.case(test);
        let full_limit = case.invocation.limits.milliseconds;
        case.invocation.limits.milliseconds = allow(full_limit);
        let mut failure = self.failure_of(test, &case)?;
        if let Some(failure) = &mut failure {
            failure.repeat = Some(self.commands.repeat(&suite.name, test.id));
            if failure.kind == FailureKind::Time {
                // The sentence names the limit, which varies; the mistake does not.
                failure.cause = failure.reason.clone();
                if case.invocation.limits.milliseconds < full_limit {
                    // A test that had its full time makes the better example.
                    failure.size = u32::MAX as usize;
                }
            }
            if self.is_withheld(test) {
                withhold(failure);
            }
        }
        Ok(Outcome::of(self.root, test, failure, started.elapsed().as_secs_f64()))
    }

    pub(super) fn locate(&self, test: &Test, failure: &mut Failure) -> Result<()> {
        let case = self.builder.suite.case(test);
        match expected(self.goldens, test, &case) {
            Ok(expected) if !self.is_withheld(test) => {
                locate(self.builder, &case, &expected, failure)
            }
            _ => Ok(()),
        }
    }

    fn is_withheld(&self, test: &Test) -> bool {
        test.hidden && !self.options.reveal_hidden
    }

    fn failure_of(&self, test: &Test, case: &Case) -> Result<Option<Failure>> {
        let (suite, options) = (self.builder.suite, self.options);
        let executable = match self.builder.get(&case.invocation.define)? {
            Ok(executable) => executable,
            Err(not_built) => return Ok(Some(build_failure(&not_built, options.in_full))),
        };
        let expected = expected(self.goldens, test, case);
        let is_snapshot =
            !test.is_screen && self.goldens.is_reviewable(test.id, suite.reference.is_some());
        if let (Err(unusable), false) = (&expected, is_snapshot) {
            return Ok(Some(self.golden_failure(test, unusable, false)));
        }
        let actual = self.builder.executor.run(&executable, &case.invocation)?.transcript;
        let nothing = Transcript::empty(Ending::Exit(0));
        let baseline = expected.as_ref().unwrap_or(&nothing);
        let mut failure = match &expected {
            Err(unusable) if !actual.ending.is_abnormal() => {
                Some(self.golden_failure(test, unusable, true))
            }
            _ => {
                judge(suite, case, baseline, &actual).map(|judged| judged.failure(options.in_full))
            }
        };
        let is_pending = is_snapshot && failure.is_some() && !actual.ending.is_abnormal();
        if let Some(failure) = failure
            .as_mut()
            .filter(|_| options.for_reports && !test.is_screen && !actual.ending.is_abnormal())
        {
            failure.detail.diff = self.diff(test, expected.as_ref().ok(), &actual);
        }
        // A verdict does not depend on the golden folder being writable, so these may fail.
        if options.writes_pending && is_pending {
            let (fixture, encoded) =
                (self.root.relative(&test.place.file), actual.encode(&case.invocation.hash()));
            let written = self.goldens.write_pending(test.id, &fixture, &test.name, &encoded);
            if let Some(failure) = &mut failure {
                match written {
                    Ok(()) => {
                        failure.mend = Some(self.commands.subcommand("review", &suite.name, ""))
                    }
                    Err(error) => failure
                        .detail
                        .messages
                        .push(text::visible(format!("the new snapshot was not saved: {error}"))),
                }
            }
        } else if options.writes_pending {
            let _ = self.goldens.remove(test.id, Kind::Pending);
        }
        Ok(failure)
    }

    /// A snapshot of other input is still what a reviewer wants to compare with.
    fn diff(&self, test: &Test, expected: Option<&Transcript>, actual: &Transcript) -> Vec<String> {
        let stale = || {
            self.goldens
                .read(test.id, Kind::Snapshot)
                .map(|(_, old)| old.body())
                .unwrap_or_default()
        };
        explain::unified(
            &expected.map_or_else(stale, Transcript::body),
            &actual.body(),
            MOST_DIFF_LINES,
        )
    }

    fn golden_failure(&self, test: &Test, unusable: &Unusable, is_snapshot: bool) -> Failure {
        let suite = self.builder.suite;
        let (reason, mut summary) =
            self.goldens.describe(test.id, unusable, |path| self.root.relative(path));
        if is_snapshot && matches!(unusable, Unusable::Missing) {
            summary = "this test is new, and has no snapshot yet".into();
        }
        let mut failure =
            Failure::new(FailureKind::Golden, Explanation::plain(reason, text::visible(summary)));
        failure.cause = reason.into();
        if !is_snapshot {
            let reference = if suite.reference.is_some() { "" } else { " --reference PATH" };
            failure.mend = Some(self.commands.subcommand(
                "record",
                &suite.name,
                &format!(" {}{reference}", test.id),
            ));
        }
        failure
    }
}

/// What a test must print: its golden, or for a pasted screen, the paste.
pub fn expected(
    goldens: &Goldens,
    test: &Test,
    case: &Case,
) -> std::result::Result<Transcript, Unusable> {
    if test.is_screen {
        return Ok(Transcript {
            stdout: case.invocation.input.clone().into(),
            ..Transcript::empty(Ending::Waiting)
        });
    }
    goldens.expected(test.id, &case.invocation.hash())
}

/// Even a summary quotes the output, so a hidden test keeps only the kind of its failure.
fn withhold(failure: &mut Failure) {
    match failure.kind {
        // The compiler never saw the test.
        FailureKind::Build => return,
        FailureKind::Golden => {}
        _ => {
            failure.summary = format!(
                "{} in a hidden test, whose input and output are not shown",
                failure.reason
            );
            (failure.cause, failure.size, failure.repeat) = (failure.summary.clone(), 0, None);
        }
    }
    failure.detail = Detail::default();
}
