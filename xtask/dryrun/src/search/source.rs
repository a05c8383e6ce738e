//! Where the inputs of a search come from, and how each becomes a case with its right answer.

use super::generate::Generators;
use super::input::{Drawn, Input};
use super::seeds::{Seed, Seeds};
use super::shortcut::{Patience, Shortcut};
use super::shrink::sized_by_texts;
use super::vary::{Daring, Novelty};
use crate::engine::Answer;
use crate::error::{Error, Result};
use crate::model::{Case, Expectation, Refusal, Transcript};
use crate::suite::{Suite, Test};
use std::collections::BTreeSet;

pub struct Source<'a> {
    pub suite: &'a Suite,
    pub kind: Kind<'a>,
}

pub enum Kind<'a> {
    Generated(Generators<'a>),
    Varied {
        seeds: Box<Seeds>,
        daring: Daring,
    },
    /// One test, which is only to be shrunk: by its texts if there are seeds, or else by its variables.
    Given(Option<Box<Seeds>>),
}

#[derive(Clone)]
pub struct Sample {
    pub case: Case,
    pub expected: Expectation,
    /// For the reference's run of it.
    pub patience: Patience,
}

/// With what the reference printed.
pub type Answered = std::result::Result<(Sample, Transcript), Refusal>;

impl Source<'_> {
    pub fn seeds(&self) -> Option<&Seeds> {
        match &self.kind {
            Kind::Varied { seeds, .. } | Kind::Given(Some(seeds)) => Some(seeds),
            Kind::Generated(_) | Kind::Given(None) => None,
        }
    }

    pub fn is_varied(&self) -> bool {
        matches!(self.kind, Kind::Varied { .. })
    }

    pub fn nothing_is_taken(&self) -> Error {
        Error::suite(format!(
            "the reference failed on every input that was varied from the tests of suite {}; describe its inputs in a [generate] table",
            self.suite.name
        ))
    }

    pub fn test_of(&self, input: &Input) -> Option<&Test> {
        input.like.map(|at| &self.suite.tests[at])
    }

    pub fn seed_of(&self, input: &Input) -> Option<&Seed> {
        self.seeds()?.all.get(&input.like?)
    }

    /// The same for a seed and a number.
    pub fn random(&self, seed: u64, number: u64) -> Result<Drawn> {
        match &self.kind {
            Kind::Generated(generators) => generators.random(seed, number, false),
            Kind::Varied { seeds, daring } => {
                Ok(sized_by_texts(seeds.random(seed, number, *daring)))
            }
            Kind::Given(_) => Err(Error::Usage("a given test is only shrunk".into())),
        }
    }

    /// What a varied input has that no test has.
    pub fn novelties(&self, input: &Input) -> BTreeSet<Novelty> {
        let varied = self.seeds().filter(|_| self.is_varied()).zip(input.like);
        varied.map_or(BTreeSet::new(), |(seeds, at)| seeds.variations(at).novelties(&input.texts))
    }

    pub fn is_bold(&self, input: &Input) -> bool {
        self.novelties(input).iter().any(|novelty| novelty.is_bold())
    }

    /// Such as "a zero and an empty line", unless it has none.
    pub fn novelties_in_words(&self, input: &Input) -> Option<String> {
        let all = Vec::from_iter(self.novelties(input).into_iter().map(Novelty::words));
        (!all.is_empty()).then(|| all.join(" and "))
    }

    pub fn case(&self, input: &Input) -> Result<Case> {
        match self.seed_of(input) {
            Some(seed) => Ok(seed.case(&input.texts)),
            None => self.suite.case_of(self.test_of(input), &input.variables),
        }
    }

    /// By the shortcut, so it is only a guess at what [`Self::answer`] would say.
    pub fn preview(&self, reference: &Shortcut<'_>, input: &Input) -> Result<Answered> {
        let (case, seed) = (self.case(input)?, self.seed_of(input));
        let mut brief = reference.session.plan(case.clone());
        // A reference may hang on an input that it was not written for.
        if let Some(seed) = seed {
            seed.patience.narrow(&mut brief.invocation.limits);
        }
        let answer = match reference.preview_answer(&brief) {
            // An interactor may likewise fail on such an input.
            Err(Error::Suite(_)) if seed.is_some() => Err(Refusal::Rejected),
            answer => answer?,
        };
        self.answered(reference, input, case, answer)
    }

    /// With the reference run as `record` would run it.
    pub fn answer(&self, reference: &Shortcut<'_>, input: &Input) -> Result<Answered> {
        let case = self.case(input)?;
        if self.seed_of(input).is_some_and(|seed| seed.texts != input.texts) {
            if let Err(refusal) = self.preview(reference, input)? {
                return Ok(Err(refusal));
            }
            if !reference.session.is_well_defined(&case)? {
                return Ok(Err(Refusal::Rejected));
            }
        }
        let answer = reference.session.answer(&case)?;
        self.answered(reference, input, case, answer)
    }

    fn answered(
        &self,
        reference: &Shortcut<'_>,
        input: &Input,
        case: Case,
        answer: Answer,
    ) -> Result<Answered> {
        let run = match answer {
            Ok(run) => run,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let expected = match self.seed_of(input) {
            Some(seed) => seed.expectation(reference.session, &case, &run)?,
            None => Some(Expectation::recorded(run.transcript.clone(), &case.rules)),
        };
        let patience = Patience::for_runs_like(&run);
        Ok(match expected {
            Some(expected) => Ok((Sample { case, expected, patience }, run.transcript)),
            None => Err(Refusal::Failed(run.transcript.into(), case.invocation.limits)),
        })
    }
}
