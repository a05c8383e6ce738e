//! Further runs of the failures that will be shown, to say where they went wrong.

use super::check;
use super::examiner::Examiner;
use crate::error::Result;
use crate::model::{Case, Ending, Fault};
use crate::results::{Failure, SuiteResult};
use crate::suite::Test;
use crate::trial::Purpose;
use crate::{explain, parallel};

/// Each may cost a build.
const MOST_SANITIZED: usize = 5;

struct Example<'a> {
    position: usize,
    test: &'a Test,
    fault: &'a Fault,
}

/// `tests` and `faults` have an entry for each of the result's tests, in order of id.
pub fn diagnose(
    examiner: &Examiner<'_>,
    tests: &[&Test],
    faults: &[Option<Fault>],
    result: &mut SuiteResult,
) -> Result<()> {
    let (bench, options) = (examiner.bench, examiner.options);
    let shown = if options.in_full { result.each_failure() } else { result.causes() };
    let examples: Vec<Example<'_>> = shown
        .iter()
        .filter_map(|cause| {
            let position = tests.partition_point(|test| test.identity.id < cause.example.id);
            let (test, fault) = (tests[position], faults[position].as_ref()?);
            (!examiner.is_withheld(test)).then_some(Example { position, test, fault })
        })
        .collect();

    // Placing a hang costs another time limit.
    let abnormal: Vec<&Example<'_>> =
        examples.iter().filter(|one| one.fault.is_abnormal()).collect();
    let placed = parallel::map(&abnormal, options.jobs, |example| {
        let mut case = bench.suite.case(example.test)?;
        let expected =
            check::expectation(bench.goldens, example.test, &mut case)?.unwrap_or_default();
        let mut failure = result.tests[example.position].failure.clone();
        if let Some(failure) = &mut failure {
            check::locate(bench.trial, &case, &expected, example.fault, failure);
        }
        Ok(failure)
    })?;
    for (example, failure) in abnormal.iter().zip(placed) {
        result.tests[example.position].failure = failure;
    }

    let is_wrong =
        |one: &&Example<'_>| !one.fault.is_abnormal() && !matches!(one.fault, Fault::NotBuilt(_));
    let crashes = examples.iter().filter(|one| matches!(one.fault, Fault::Crashed { .. }));
    let suspects = examples.iter().find(is_wrong).into_iter().chain(crashes.take(MOST_SANITIZED));
    let suspects = suspects
        .filter(|_| options.diagnoses)
        .map(|one| Ok((one.position, bench.suite.case(one.test)?)))
        .collect::<Result<Vec<(usize, Case)>>>()?;
    bench.trial.sanitized(|trial| {
        for (position, case) in suspects {
            let purpose =
                Purpose { is_secret: tests[position].identity.hidden, ..Purpose::TENTATIVE };
            let failure: Option<&mut Failure> = result.tests[position].failure.as_deref_mut();
            // Without a sanitizer to be had, the failure is only less well explained.
            if let Some(failure) = failure
                && let Ok(Ok(ran)) = trial.run(&case, purpose)
                && let Ending::Misuse(misuse) = &ran.transcript.ending
            {
                explain::lead_with_misuse(failure, misuse);
                if let Some(Fault::Crashed { signal }) = faults[position] {
                    explain::drop_guesses(failure, signal);
                }
            }
        }
    });
    Ok(())
}
