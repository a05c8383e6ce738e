//! A difference, shrunk and explained.

use super::input::{Drawn, Input};
use super::pair::{Compared, Disagreement, Pair};
use super::shortcut::Start;
use super::shrink::{self, Failing, Shrinker};
use super::source::{Kind, Source};
use crate::error::Result;
use crate::explain::{self, Reason};
use crate::model::{Ending, Expectation, Transcript};
use crate::results::{self, Failure};
use std::collections::BTreeSet;

/// What only seemed to hang is run to its end when it is confirmed, and the next round waits longer.
const MOST_ROUNDS: usize = 3;

pub struct Finding {
    pub input: Input,
    pub expected: Expectation,
    pub failure: Failure,
    /// Equal for findings that look like one mistake.
    pub cause: Cause,
    /// All that both programs did, where the reference complained, or the program alone did not.
    pub both_sides: Vec<String>,
    pub notes: Vec<String>,
    /// Its input has a zero, a sign or the like where no test has.
    pub is_unlike_the_tests: bool,
    /// What may be shown of it instead, if it was varied from a hidden test.
    withheld: Option<Failure>,
}

/// A wrong number looks the same under any option, so the options tell two apart.
pub type Cause = (String, BTreeSet<String>);

impl Disagreement {
    pub fn failure(&self) -> Failure {
        self.checked.explain(&self.fault, false)
    }

    pub fn cause(&self) -> Cause {
        let options = self.checked.case.invocation.args.iter().filter(|word| word.starts_with('-'));
        let names = options.map(|word| word.replace(|letter: char| !letter.is_alphabetic(), ""));
        (self.failure().cause, names.filter(|name| !name.is_empty()).collect())
    }
}

impl Finding {
    /// The smallest input that fails in the same way, and does not slide into a mistake that is `known`.
    /// With it come the inputs by which it was reached.
    pub fn shrunk(
        pair: &Pair<'_>,
        found: Disagreement,
        drawn: &Drawn,
        known: &[Cause],
        jobs: usize,
    ) -> Result<(Self, Vec<Input>)> {
        // An input that the reference refuses shows another mistake than one that it takes, and so does
        // one that ends the program with an exception.
        let kind = |one: &Disagreement| {
            let complains = one.checked.actual().is_some_and(Transcript::complains);
            (Reason::of(&one.fault).kind(), one.reference.complains(), complains)
        };
        let start = match pair.preview(&found.input, Start::Copied)? {
            Compared::Differs(copy) if copy.fault == found.fault => Start::Copied,
            _ => Start::Afresh,
        };
        let looks_known = |one: &Disagreement| {
            let look = one.failure().cause;
            known.iter().any(|(known, _)| *known == look)
        };
        let avoids_known = !known.is_empty() && !looks_known(&found);
        let is_alike = |smaller: &Disagreement| {
            kind(smaller) == kind(&found) && !(avoids_known && looks_known(smaller))
        };
        let still_fails = |input: &Input| {
            let Compared::Differs(smaller) = pair.preview(input, start)? else { return Ok(None) };
            // Nothing but the reference says that a smaller text is still an input at all.
            let is_kept = is_alike(&smaller)
                && (input.texts.is_empty() || pair.source.answer(pair.reference, input)?.is_ok());
            Ok(is_kept.then_some(smaller.reference.stdout))
        };
        for _ in 0..MOST_ROUNDS {
            let start = Failing { drawn: drawn.clone(), expected: found.reference.stdout.clone() };
            let way = shrink_in(pair.source, start, &Shrinker { jobs, still_fails: &still_fails })?;
            let Some(shrunk) = way.last().filter(|shrunk| **shrunk != found.input) else { break };
            if let Compared::Differs(confirmed) = pair.confirm(shrunk)? {
                return Ok((Self::explained(pair, *confirmed), way));
            }
        }
        Ok((Self::explained(pair, found), Vec::new()))
    }

    /// Leaves nothing of a hidden test's input in what is shown.
    pub fn withhold(&mut self) {
        if let Some(withheld) = self.withheld.take() {
            (self.failure, self.both_sides) = (withheld, Vec::new());
            self.notes.push("it comes from a hidden test, so only --reveal shows it".into());
        }
    }

    pub fn explained(pair: &Pair<'_>, mut found: Disagreement) -> Self {
        let (session, cause) = (pair.program.session, found.cause());
        // It fails only if the hunt is being stopped, and the finding is worth showing even then.
        let _ = session.diagnose(&mut [&mut found.checked], false, 1);
        let mut failure = found.failure();
        let Disagreement { input, reference, checked, fault } = found;
        let invocation = &checked.case.invocation;
        // All of a shrunk input matters.
        failure.detail.input = explain::describe_input(invocation, 120, 2000);
        let mut both_sides = Vec::new();
        let ended_well = matches!(reference.ending, Ending::Exit(0) | Ending::Waiting);
        if !ended_well || !reference.stderr.is_empty() {
            both_sides = explain::describe_run("The reference", &reference, invocation.limits);
            if let Some(actual) = checked.actual() {
                both_sides.extend(explain::describe_run("The program", actual, invocation.limits));
            }
        }
        let changes_define = invocation.define != pair.source.suite.recipe.usual_define;
        let mut notes = Vec::from_iter(if changes_define { session.define_caveat() } else { None });
        notes.extend(origin(pair.source, &input));
        let withheld = (pair.source.is_varied() && checked.case.is_hidden)
            .then(|| explain::withhold(&fault, &failure));
        if !pair.source.is_varied()
            && pair.source.seed_of(&input).is_some_and(|seed| seed.texts != input.texts)
        {
            notes.push("the reference takes this smaller input; check that it is allowed".into());
        }
        let is_unlike_the_tests = pair.source.is_bold(&input);
        let expected = checked.expected.unwrap_or_default();
        Self { input, expected, failure, cause, both_sides, notes, is_unlike_the_tests, withheld }
    }
}

fn shrink_in(source: &Source<'_>, start: Failing, shrinker: &Shrinker<'_>) -> Result<Vec<Input>> {
    if let Kind::Generated(generators) = &source.kind {
        shrink::by_choices(generators, start, shrinker)
    } else if let Some((seeds, like)) = source.seeds().zip(start.drawn.input.like) {
        shrink::by_texts(seeds.variations(like), source.is_varied(), start, shrinker)
    } else {
        shrink::by_variables(source.suite, start, shrinker)
    }
}

/// For a varied input, which the assignment may not allow.
pub fn origin(source: &Source<'_>, input: &Input) -> Option<String> {
    let test = source.test_of(input).filter(|_| source.is_varied())?;
    let from = format!("this input was varied from {}", results::mention(&test.identity));
    Some(match source.novelties_in_words(input) {
        None => format!("{from}; check that it is allowed"),
        Some(new) => format!("{from}. Unlike any test, it has {new}, which may not be allowed"),
    })
}
