//! What comes of putting a case to a program.

use super::rule::{self, Expected};
use crate::error::{Error, MachineError, Result};
use crate::explain::Evidence;
use crate::judge;
use crate::model::{
    Case, Diagnosis, Ending, Exception, Expectation, Fault, Finished, Transcript, Unsettled,
    Verdict,
};
use crate::results::{Failure, Runs};

/// A verdict, with all that it was reached from.
pub struct Checked {
    /// With the time limit that this program got.
    pub case: Case,
    /// Masked if it had to be, since a fault's spans point into it.
    pub expected: Expected,
    /// `None` if the program was never started.
    pub run: Option<Finished>,
    pub verdict: Verdict,
    /// What the machine lacks that might have caused a failure.
    pub doubt: Option<MachineError>,
    pub diagnosis: Diagnosis,
    /// Of all the runs, if the test was asked for several times. This is then the first that failed.
    pub runs: Option<Runs>,
    /// Whether those runs printed different things.
    pub is_unsteady: bool,
}

impl Checked {
    pub fn without_run(case: Case, expected: Expected, verdict: Verdict) -> Self {
        Self {
            case,
            expected,
            run: None,
            verdict,
            doubt: None,
            diagnosis: Diagnosis::default(),
            runs: None,
            is_unsteady: false,
        }
    }

    pub fn actual(&self) -> Option<&Transcript> {
        self.run.as_ref().map(|run| &run.transcript)
    }

    /// `fault` is its own.
    pub fn explain(&self, fault: &Fault, in_full: bool) -> Failure {
        let (nothing, silence) = (Expectation::default(), Transcript::empty(Ending::Waiting));
        let evidence = Evidence {
            case: &self.case,
            expected: self.expected.as_ref().unwrap_or(&nothing),
            actual: self.actual().unwrap_or(&silence),
            run: self.run.as_ref(),
            diagnosis: &self.diagnosis,
            in_full,
        };
        evidence.explain(fault)
    }

    /// Whether the program was kept from something that it needed: by the sandbox, or by running as a copy.
    pub fn was_hindered(&self) -> bool {
        let has_met_the_sandbox =
            |run: &Finished| run.seen.denial.is_some() || run.seen.closed.is_some();
        self.run.as_ref().is_some_and(has_met_the_sandbox)
            || self.diagnosis.exception.as_ref().is_some_and(Exception::is_of_a_missing_module)
    }

    /// What the suite has yet to say before this run can become a golden.
    pub fn unsettled(&self) -> Option<Unsettled> {
        rule::unsettled(&self.case, self.run.as_ref()?)
    }

    pub fn is_wrong_only_in_white_space(&self) -> bool {
        match (self.verdict.fault(), &self.expected, self.actual()) {
            (Some(Fault::Differs(_) | Fault::Command { .. }), Ok(expected), Some(actual)) => {
                judge::differs_only_in_white_space(&self.case, expected, actual)
            }
            _ => false,
        }
    }

    /// For an accusation. A failure after the sandbox has refused something proves nothing.
    pub fn check_undenied(&self) -> Result<()> {
        match self.verdict.fault().filter(|fault| fault.denial().is_some()) {
            Some(fault) => Err(Error::machine(self.explain(fault, false).summary)),
            None => Ok(()),
        }
    }

    /// For a mark or an accusation, which may rest on nothing but the program.
    pub fn beyond_doubt(self) -> Result<Self> {
        if let Verdict::Skipped { file } = &self.verdict {
            return Err(Error::suite(format!("{file} skipped itself, and so cannot count")));
        }
        match self.doubt {
            Some(doubt) => Err(doubt.into()),
            None => Ok(self),
        }
    }
}
