//! From two transcripts to a failure. Tests and hunts share this, so their verdicts agree.

use crate::build::{Builder, NotBuilt};
use crate::compare::{self, Mismatch, Rules};
use crate::error::Result;
use crate::explain::{self, Evidence, Explanation};
use crate::invocation::{Delivery, Invocation};
use crate::results::{Failure, FailureKind};
use crate::suite::{Case, Suite};
use crate::text;
use crate::transcript::{Ending, Limit, Transcript};

pub struct Judged<'a> {
    pub evidence: Evidence<'a>,
    pub mismatch: Mismatch,
}

pub fn judge<'a>(
    suite: &'a Suite,
    case: &'a Case,
    expected: &'a Transcript,
    actual: &'a Transcript,
) -> Option<Judged<'a>> {
    let rules = Rules::new(case, suite.ignore);
    let mismatch = compare::compare(expected, actual, case, rules)?;
    Some(Judged {
        evidence: Evidence {
            case,
            steps: suite.steps.as_ref(),
            rules,
            expected,
            actual,
            in_full: false,
        },
        mismatch,
    })
}

impl Judged<'_> {
    pub fn kind(&self) -> FailureKind {
        match (&self.mismatch, self.evidence.actual.ending) {
            (Mismatch::Abnormal, Ending::Stopped(Limit::Time)) => FailureKind::Time,
            (Mismatch::Abnormal, Ending::Stopped(_)) => FailureKind::Limit,
            (Mismatch::Abnormal, _) => FailureKind::Crash,
            (Mismatch::Ending, _) => FailureKind::Exit,
            _ => FailureKind::Output,
        }
    }

    pub fn failure(mut self, in_full: bool) -> Failure {
        self.evidence.in_full = in_full;
        let size = self.evidence.case.invocation.input.len() + self.evidence.expected.stdout.len();
        Failure { size, ..Failure::new(self.kind(), self.evidence.explain(&self.mismatch)) }
    }
}

pub fn build_failure(not_built: &NotBuilt, in_full: bool) -> Failure {
    let mut explanation = Explanation::plain("did not compile", not_built.summary.clone());
    explanation.detail.messages =
        text::visible_lines(&not_built.messages, explain::most_lines(25, in_full));
    Failure::new(FailureKind::Build, explanation)
}

/// A program that dies on a pipe takes its buffered output with it. So it is run again in a
/// terminal, a step at a time; if it ends the same way there, the last step typed is the one.
pub fn locate(
    builder: &Builder<'_>,
    case: &Case,
    expected: &Transcript,
    failure: &mut Failure,
) -> Result<()> {
    if case.invocation.delivery != Delivery::Pipe || failure.detail.step.is_some() {
        return Ok(());
    }
    let Ok(executable) = builder.get(&case.invocation.define)? else { return Ok(()) };
    let invocation = Invocation { delivery: explain::pacing(case), ..case.invocation.clone() };
    // Without a terminal to be had, the verdict stands; it is only less well explained.
    let Ok(paced) = builder.executor.run(&executable, &invocation) else { return Ok(()) };
    let ending = paced.transcript.ending;
    let reads_for_ever = failure.kind == FailureKind::Time && ending == Ending::Waiting;
    if reads_for_ever || explain::ending_words(ending, invocation.limits).0 == failure.reason {
        explain::place(case, builder.suite.steps.as_ref(), expected, &paced, &mut failure.detail);
        failure.detail.rows.clear();
    }
    Ok(())
}
