//! One input, given to both programs.

use crate::error::{Error, Result};
use crate::model::{BuildFault, Case, Expectation, Fault, Transcript};
use crate::ops::record::{Reference, Refusal};
use crate::ops::referee::Referee;
use crate::suite::{Suite, Test, Variables};
use crate::trial::{Purpose, Trial};
use crate::{explain, text};
use std::sync::Arc;

/// In milliseconds.
const SHORTEST_LIMIT: u64 = 30;

/// How a search starts a program. One that reads memory which it never set may do otherwise as a
/// fork server's copy, so some cases get a plain start, and all do once the two have disagreed.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Starts {
    #[default]
    MostlyServed,
    Plain,
}

impl Starts {
    const ONE_PLAIN_IN: usize = 64;

    pub fn purpose(self, case: usize) -> Purpose {
        if self == Self::Plain || case.is_multiple_of(Self::ONE_PLAIN_IN) {
            Purpose::TENTATIVE
        } else {
            Purpose::SEARCH
        }
    }

    /// For when a plain start has not borne a finding out. Says whether the search should begin again.
    pub fn distrust(&mut self) -> bool {
        std::mem::replace(self, Self::Plain) != Self::Plain
    }
}

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub suite: &'a Suite,
    /// The test whose own settings each input keeps.
    pub like: Option<&'a Test>,
    pub program: &'a Trial<'a>,
    pub reference: &'a Reference<'a>,
    pub referee: &'a Referee<'a>,
}

#[derive(Clone)]
pub struct Difference {
    pub variables: Variables,
    pub case: Case,
    pub fault: Fault,
    pub reference: Transcript,
    pub expected: Expectation,
    pub actual: Transcript,
    pub milliseconds: u64,
}

pub enum Probe {
    Same,
    Differs(Box<Difference>),
    NotBuilt(Arc<BuildFault>),
    ReferenceFailed(Box<Refusal>),
}

impl Pair<'_> {
    /// As a test would run. Only this can be a finding.
    pub fn confirm(&self, variables: &Variables) -> Result<Probe> {
        self.probe(variables, Purpose::VERDICT, None)
    }

    /// With the input, and all that each side made of it.
    pub fn blame_reference(&self, variables: &Variables, refusal: &Refusal) -> Result<Error> {
        let case = self.suite.case_of(self.like, variables)?;
        let actual = self.program.run(&case, Purpose::TENTATIVE)?.ok().map(|ran| ran.transcript);
        let mut lines = vec![format!(
            "the reference itself failed ({}) on this input; mend it, or narrow [generate]:",
            refusal.reason
        )];
        lines.extend(crate::suite::write::variables(variables).lines().map(text::visible));
        for (name, transcript) in
            [("The reference", refusal.transcript.as_deref()), ("The program", actual.as_ref())]
        {
            lines.extend(
                transcript
                    .into_iter()
                    .flat_map(|one| explain::describe_run(name, one, case.invocation.limits)),
            );
        }
        Ok(Error::suite(lines.join("\n")))
    }

    /// `purpose`, and `short_limit` in milliseconds, are for the program under test alone.
    pub fn probe(
        &self,
        variables: &Variables,
        purpose: Purpose,
        short_limit: Option<u64>,
    ) -> Result<Probe> {
        let mut case = self.suite.case_of(self.like, variables)?;
        let reference = match self
            .reference
            .run_for(&case, Purpose { is_search: purpose.is_tentative, ..purpose })?
        {
            Ok(transcript) => transcript,
            Err(refusal) => return Ok(Probe::ReferenceFailed(refusal.into())),
        };
        let limits = case.invocation.limits;
        shorten_limit(&mut case, short_limit);
        let ran = match self.program.run(&case, purpose)? {
            Ok(ran) => ran,
            Err(fault) => return Ok(Probe::NotBuilt(fault)),
        };
        if ran.transcript == reference {
            return Ok(Probe::Same);
        }
        case.invocation.limits = limits;
        let (mut expected, actual) =
            (Expectation::recorded(reference.clone(), &case.rules), ran.transcript);
        Ok(self.referee.fault(&case, &mut expected, &actual)?.map_or(Probe::Same, |fault| {
            let (variables, milliseconds) = (variables.clone(), ran.milliseconds);
            Probe::Differs(
                Difference { variables, case, fault, reference, expected, actual, milliseconds }
                    .into(),
            )
        }))
    }
}

pub fn shorten_limit(case: &mut Case, short_limit: Option<u64>) {
    let limit = &mut case.invocation.limits.milliseconds;
    *limit = short_limit.map_or(*limit, |short| short.max(SHORTEST_LIMIT).min(*limit));
}
