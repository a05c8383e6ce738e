//! One input, given to both programs.

use crate::error::{Error, Result};
use crate::model::{BuildFault, Case, Expectation, Fault, Transcript};
use crate::ops::record::{Reference, Refusal};
use crate::ops::referee::Referee;
use crate::parallel::leading;
use crate::suite::{Suite, Test, Variables};
use crate::trial::{Purpose, Ran, Trial};
use crate::{explain, text};
use std::borrow::Cow;
use std::ops::Range;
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

    fn purpose(self, case: usize) -> Purpose {
        if self == Self::Plain || case.is_multiple_of(Self::ONE_PLAIN_IN) {
            Purpose::TENTATIVE
        } else {
            Purpose::SEARCH
        }
    }

    /// The start of a batch, as far as its cases have one purpose.
    pub fn alike(self, cases: Range<usize>) -> (Range<usize>, Purpose) {
        let purpose = self.purpose(cases.start);
        let count = cases.clone().take_while(|&case| self.purpose(case) == purpose).count();
        (cases.start..cases.start + count, purpose)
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

    pub fn probe(
        &self,
        variables: &Variables,
        purpose: Purpose,
        short_limit: Option<u64>,
    ) -> Result<Probe> {
        Ok(self.probe_batch(std::slice::from_ref(variables), purpose, short_limit)?.swap_remove(0))
    }

    /// Probes the first of the inputs, and some of those after it. `purpose`, and `short_limit` in
    /// milliseconds, are for the program under test alone.
    pub fn probe_batch(
        &self,
        inputs: &[Variables],
        purpose: Purpose,
        short_limit: Option<u64>,
    ) -> Result<Vec<Probe>> {
        let cases =
            leading(inputs.iter().map(|variables| self.suite.case_of(self.like, variables)))?;
        let cases = Vec::from_iter(&cases);
        let runs = self.reference.0.run_batch(&cases, purpose.for_reference())?;
        let mut references = Vec::new();
        for answer in leading(
            runs.into_iter().zip(&cases).map(|(ran, case)| self.reference.answer(case, ran)),
        )? {
            match answer {
                Ok(transcript) => references.push(transcript),
                Err(_) if !references.is_empty() => break,
                Err(refusal) => return Ok(vec![Probe::ReferenceFailed(refusal.into())]),
            }
        }
        let shortened = cases[..references.len()].iter().map(|case| shortened(case, short_limit));
        let shortened = Vec::from_iter(shortened);
        let runs =
            self.program.run_batch(&Vec::from_iter(shortened.iter().map(Cow::as_ref)), purpose)?;
        let compare = |(at, (reference, ran)): (usize, (Transcript, Ran))| {
            self.compare(&inputs[at], cases[at], reference, ran)
        };
        leading(references.into_iter().zip(runs).enumerate().map(compare))
    }

    fn compare(
        &self,
        variables: &Variables,
        case: &Case,
        reference: Transcript,
        ran: Ran,
    ) -> Result<Probe> {
        let ran = match ran {
            Ok(ran) if ran.transcript == reference => return Ok(Probe::Same),
            Ok(ran) => ran,
            Err(fault) => return Ok(Probe::NotBuilt(fault)),
        };
        let (mut expected, actual) =
            (Expectation::recorded(reference.clone(), &case.rules), ran.transcript);
        Ok(self.referee.fault(case, &mut expected, &actual)?.map_or(Probe::Same, |fault| {
            let (variables, case, milliseconds) =
                (variables.clone(), case.clone(), ran.milliseconds);
            Probe::Differs(
                Difference { variables, case, fault, reference, expected, actual, milliseconds }
                    .into(),
            )
        }))
    }
}

pub fn shortened(case: &Case, short_limit: Option<u64>) -> Cow<'_, Case> {
    let mut case = Cow::Borrowed(case);
    if let Some(short) = short_limit {
        let limit = &mut case.to_mut().invocation.limits.milliseconds;
        *limit = short.max(SHORTEST_LIMIT).min(*limit);
    }
    case
}
