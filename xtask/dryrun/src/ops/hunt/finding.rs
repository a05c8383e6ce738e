//! A difference, shrunk and explained.

use super::generate::{Drawn, Inputs};
use super::probe::{Difference, Pair, Probe, shortened};
use super::{reduce, shrink};
use crate::error::Result;
use crate::explain::{self, Evidence, Reason};
use crate::model::{Ending, Fault, Limit};
use crate::ops::run;
use crate::results::Failure;
use crate::suite::Variables;
use crate::trial::Purpose;

pub struct Finding {
    pub variables: Variables,
    pub failure: Failure,
    /// Equal for findings that look like one mistake.
    pub cause: Cause,
    /// All that both programs did, where the reference complained, or the program alone did not.
    pub both_sides: Vec<String>,
    pub notes: Vec<String>,
}

/// A wrong number looks the same under any option, so the options tell two apart.
pub type Cause = (String, Vec<String>);

impl Difference {
    pub fn failure(&self) -> Failure {
        Evidence {
            case: &self.case,
            expected: &self.expected,
            actual: &self.actual,
            in_full: false,
        }
        .explain(&self.fault)
    }

    pub fn cause(&self) -> Cause {
        let options = self.case.invocation.args.iter().filter(|word| word.starts_with('-'));
        let mut options = Vec::from_iter(
            options.map(|word| word.replace(|letter: char| !letter.is_alphabetic(), "")),
        );
        options.retain(|option| !option.is_empty());
        options.sort();
        options.dedup();
        (self.failure().cause, options)
    }
}

impl Finding {
    /// The smallest input that fails in the same way, and does not slide into a mistake that is
    /// `known`. A generated one comes with its choices.
    pub fn shrunk(
        pair: &Pair<'_>,
        found: Difference,
        drawn: Option<(&Inputs<'_>, &Drawn)>,
        known: &[Cause],
        jobs: usize,
    ) -> Result<Self> {
        // Many smaller inputs may hang, and each would wait out the time limit, so shrinking uses a far
        // shorter one. Its result must then fail under the real limit too.
        let full = found.case.invocation.limits.milliseconds;
        let hangs = found.fault == Fault::Stopped(Limit::Time);
        let short_limits =
            if hangs { vec![full / 40, full / 4] } else { vec![4 * found.milliseconds] };
        // An input that the reference refuses shows another mistake than one that it takes.
        let kind = |one: &Difference| (Reason::of(&one.fault).kind(), one.reference.complains());
        let served = pair.probe(&found.variables, Purpose::SEARCH, Some(short_limits[0]))?;
        let is_served_alike = matches!(served, Probe::Differs(one) if one.actual == found.actual);
        let purpose = if is_served_alike { Purpose::SEARCH } else { Purpose::TENTATIVE };
        let looks_known = |one: &Difference| {
            let look = one.failure().cause;
            known.iter().any(|(known, _)| *known == look)
        };
        let avoids_known = !known.is_empty() && !looks_known(&found);
        let is_alike = |smaller: &Difference| {
            kind(smaller) == kind(&found) && !(avoids_known && looks_known(smaller))
        };
        for limit in short_limits {
            let still_fails = |variables: &Variables| {
                Ok(match pair.probe(variables, purpose, Some(limit))? {
                    Probe::Differs(smaller) if is_alike(&smaller) => Some(smaller.reference.stdout),
                    _ => None,
                })
            };
            let (variables, expected) = (found.variables.clone(), found.reference.stdout.clone());
            let shrunk = match drawn {
                Some((inputs, drawn)) => {
                    reduce::reduce(inputs, drawn, expected, jobs, &still_fails)?
                }
                None => shrink::shrink(
                    pair.suite,
                    shrink::Failing { variables, expected },
                    jobs,
                    &still_fails,
                )?,
            };
            if let Probe::Differs(confirmed) = pair.confirm(&shrunk)? {
                return Ok(Self::explained(pair, *confirmed, Some(limit)));
            }
        }
        Ok(Self::explained(pair, found, None))
    }

    fn explained(pair: &Pair<'_>, found: Difference, short_limit: Option<u64>) -> Self {
        let (mut failure, cause) = (found.failure(), found.cause());
        let Difference { variables, case, fault, reference, expected, actual, .. } = found;
        let failed = reference.ending != Ending::Exit(0) && reference.ending != Ending::Waiting;
        let sides = [("The reference", &reference), ("The program", &actual)].into_iter();
        let sides = sides.filter(|_| failed || !reference.stderr.is_empty());
        let both_sides = sides
            .flat_map(|(name, one)| explain::describe_run(name, one, case.invocation.limits))
            .collect();
        // All of a shrunk input matters.
        failure.detail.input = explain::describe_input(&case.invocation, 120, 2000);
        run::locate(pair.program, &shortened(&case, short_limit), &expected, &fault, &mut failure);
        let caveat = run::define_caveat(pair.suite, pair.program)
            .filter(|_| case.invocation.define != pair.suite.recipe.usual_define);
        Self { variables, failure, cause, both_sides, notes: Vec::from_iter(caveat) }
    }
}
