//! The tests that inputs are varied from, and what a varied input has to do to count.

use super::carry::carried;
use super::dice::Dice;
use super::input::{self, Input, Texts};
use super::shortcut::Patience;
use super::vary::{Daring, Variations};
use crate::engine::Session;
use crate::error::{Error, Result};
use crate::model::{Case, Ending, Expectation, Finished, Transcript, Verdict};
use crate::parallel;
use crate::suite::{Suite, Test};
use std::collections::BTreeMap;

/// Each costs a run of the reference.
const MOST: usize = 200;
/// A longer part of a test is left as it is.
const LONGEST: usize = 16 << 10;

pub struct Seed {
    /// With what it states, if it does.
    case: Case,
    pub texts: Texts,
    /// The reference's.
    answer: Transcript,
    pub patience: Patience,
}

pub struct Seeds {
    /// By their positions in the suite.
    pub all: BTreeMap<usize, Seed>,
    /// Those that have something to vary.
    pub usable: Vec<usize>,
    /// What is learnt from hidden tests goes only into what is varied from them.
    of_shown: Variations,
    of_all: Variations,
}

/// A paste or a shell transcript holds its input and its output in one text.
pub fn has_own_input(test: &Test) -> bool {
    !test.is_screen && !test.is_script()
}

impl Seeds {
    /// Of the tests that the reference passes, or an even spread of them. `wanted` is taken whole.
    pub fn gather(
        suite: &Suite,
        reference: &Session,
        wanted: Option<usize>,
        jobs: usize,
    ) -> Result<Self> {
        let all = (0..suite.tests.len()).filter(|&at| has_own_input(&suite.tests[at]));
        let step = all.clone().count().div_ceil(MOST).max(1);
        let mut positions = Vec::from_iter(all.step_by(step));
        positions.extend(wanted.filter(|at| !positions.contains(at)));
        let seed = |&at: &usize| {
            let case = suite.case(&suite.tests[at])?;
            let texts =
                input::texts_of(&case, if wanted == Some(at) { usize::MAX } else { LONGEST });
            // Where one test is to be shrunk, the others are only surveyed, and need no run.
            if wanted.is_some_and(|wanted| wanted != at) {
                let (answer, patience) = Default::default();
                return Ok(Some((at, Seed { case, texts, answer, patience })));
            }
            let Ok(run) = reference.answer(&case)? else { return Ok(None) };
            if let Some(stated) = &case.stated
                && !accepts(reference, &case, stated, &run)?
            {
                return Ok(None);
            }
            let patience = Patience::for_runs_like(&run);
            Ok(Some((at, Seed { case, texts, answer: run.transcript, patience })))
        };
        let all = BTreeMap::from_iter(parallel::map(&positions, jobs, seed)?.into_iter().flatten());
        let source = Vec::from_iter(reference.program().own_files().into_values()).concat();
        let source = String::from_utf8_lossy(&source);
        let shown = all.values().filter(|seed| !seed.case.is_hidden);
        let mut seeds = Self {
            of_shown: Variations::of(shown.map(|seed| &seed.texts), &source),
            of_all: Variations::of(all.values().map(|seed| &seed.texts), &source),
            usable: Vec::new(),
            all,
        };
        let can_vary = |at: &usize| seeds.variations(*at).can_vary(&seeds.all[at].texts);
        seeds.usable = seeds.all.keys().copied().filter(can_vary).collect();
        Ok(seeds)
    }

    pub fn variations(&self, like: usize) -> &Variations {
        if self.all[&like].case.is_hidden { &self.of_all } else { &self.of_shown }
    }

    pub fn random(&self, seed: u64, number: u64, daring: Daring) -> Input {
        let mut dice = Dice::for_case(seed, number);
        let like = self.usable[number as usize % self.usable.len()];
        // Half of a class's cases stay near the tests, since only those can show a program to be surely wrong.
        let daring =
            if daring == Daring::Class && dice.one_in(2) { Daring::OneProgram } else { daring };
        let texts = self.variations(like).varied(&self.all[&like].texts, daring, &mut dice);
        Input { like: Some(like), texts, ..Input::default() }
    }
}

impl Seed {
    pub fn case(&self, texts: &Texts) -> Case {
        Case { stated: None, ..input::with_texts(self.case.clone(), texts) }
    }

    pub fn is_stated(&self) -> bool {
        self.case.stated.is_some()
    }

    /// For a case that was varied from it, and the reference's run of that. `None` if the reference
    /// refuses the input where it took the test's, or if what to expect cannot be told.
    pub fn expectation(
        &self,
        reference: &Session,
        case: &Case,
        run: &Finished,
    ) -> Result<Option<Expectation>> {
        let (before, now) = (&self.answer, &run.transcript);
        let ends_worse = now.ending != before.ending && now.ending != Ending::Exit(0);
        if ends_worse || before.stderr.is_empty() && !now.stderr.is_empty() {
            return Ok(None);
        }
        let expected = match &self.case.stated {
            Some(stated) => carried(stated, [before, now], &case.rules),
            None => Some(Expectation::recorded(now.clone(), &case.rules)),
        };
        match expected.as_ref().map(|expected| accepts(reference, case, expected, run)) {
            Some(Ok(true)) => Ok(expected),
            // A checker may well fail on an input that the assignment rules out.
            None | Some(Ok(false) | Err(Error::Suite(_))) => Ok(None),
            Some(Err(error)) => Err(error),
        }
    }
}

fn accepts(
    reference: &Session,
    case: &Case,
    expected: &Expectation,
    run: &Finished,
) -> Result<bool> {
    let checked = reference.judge(case.clone(), Ok(expected.clone()), Ok(run.clone()))?;
    Ok(checked.verdict == Verdict::Passed)
}
