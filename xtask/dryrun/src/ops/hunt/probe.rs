//! One input, given to both programs.

use crate::error::{Error, Result};
use crate::model::{BuildFault, Case, Expectation, Fault, Transcript};
use crate::ops::record::Reference;
use crate::ops::referee::Referee;
use crate::suite::{Suite, Variables, write};
use crate::trial::{Purpose, Trial};
use std::sync::Arc;

/// In milliseconds.
const SHORTEST_LIMIT: u64 = 30;

pub struct Pair<'a> {
    pub suite: &'a Suite,
    pub program: Trial<'a>,
    pub reference: Reference<'a>,
    pub referee: Referee<'a>,
}

#[derive(Clone)]
pub struct Difference {
    pub variables: Variables,
    pub fault: Fault,
    pub expected: Expectation,
    pub actual: Transcript,
    pub milliseconds: u64,
}

pub enum Probe {
    Same,
    Differs(Box<Difference>),
    NotBuilt(Arc<BuildFault>),
    ReferenceFailed(Error),
}

impl Pair<'_> {
    /// `short_limit` is a time limit, in milliseconds, for the program under test alone.
    pub fn probe(&self, variables: &Variables, short_limit: Option<u64>) -> Result<Probe> {
        let mut case = self.suite.case_of(variables)?;
        let mut expected = match self.reference.run(&case)? {
            Ok(transcript) => Expectation::recorded(transcript, &case.rules),
            Err(refusal) => {
                return Ok(Probe::ReferenceFailed(Error::suite(format!(
                    "the reference itself failed ({}) on this input; mend it, or narrow [generate]:\n{}{}",
                    refusal.reason,
                    write::variables(variables),
                    refusal.stderr.join("\n")
                ))));
            }
        };
        shorten_limit(&mut case, short_limit);
        let purpose = if short_limit.is_some() { Purpose::TENTATIVE } else { Purpose::VERDICT };
        let ran = match self.program.run(&case, purpose)? {
            Ok(ran) => ran,
            Err(fault) => return Ok(Probe::NotBuilt(fault)),
        };
        let (actual, milliseconds) = (ran.transcript, ran.milliseconds);
        Ok(self.referee.fault(&case, &mut expected, &actual)?.map_or(Probe::Same, |fault| {
            Probe::Differs(
                Difference { variables: variables.clone(), fault, expected, actual, milliseconds }
                    .into(),
            )
        }))
    }
}

pub fn shorten_limit(case: &mut Case, short_limit: Option<u64>) {
    let limit = &mut case.invocation.limits.milliseconds;
    *limit = short_limit.map_or(*limit, |short| short.max(SHORTEST_LIMIT).min(*limit));
}
