//! A suite's own tests in a hunt: whether the program passes them, and one of them to shrink.

use super::input::{Drawn, Input};
use super::seeds::{self, Seeds};
use super::setup::Search;
use super::shortcut::{Patience, Shortcut, Start};
use super::source::{self, Kind, Source};
use crate::engine::AnswerKey;
use crate::error::{Error, Result};
use crate::explain::Reason;
use crate::model::Fault;
use crate::parallel;
use crate::suite::{Suite, Test};
use std::ops::ControlFlow::{Break, Continue};

/// Of a larger suite, an even spread is tried.
const MOST: usize = 1000;

/// The first test that it fails, with a few words on why. A program that does not build fails none.
pub fn first_failed<'a>(
    key: &AnswerKey<'a>,
    program: &Shortcut<'_>,
    jobs: usize,
) -> Result<Option<(&'a Test, String)>> {
    let all = &key.suite.tests;
    let tests = Vec::from_iter(all.iter().step_by(all.len().div_ceil(MOST).max(1)));
    let work = |at: usize| {
        let (case, Ok(expected)) = key.case(tests[at])? else { return Ok(None) };
        let preview =
            program.preview(case.clone(), expected.clone(), Patience::ENDLESS, Start::Copied)?;
        Ok(preview.verdict.fault().is_some().then_some((tests[at], case, expected)))
    };
    let mut failed = None;
    parallel::in_order(tests.len(), jobs, work, |suspect| {
        let Some((test, case, expected)) = suspect else { return Ok(Continue(())) };
        Ok(match program.confirm(case, expected)?.verdict.fault() {
            None => Continue(()),
            Some(Fault::NotBuilt(_)) => Break(()),
            Some(fault) => {
                failed = Some((test, Reason::of(fault).words()));
                Break(())
            }
        })
    })?;
    Ok(failed)
}

/// The test that `--from` names, as an input to shrink.
pub fn given_test<'a>(
    suite: &'a Suite,
    search: &Search,
    word: &str,
    jobs: usize,
) -> Result<(Source<'a>, Drawn)> {
    let [test] = suite.select(&[word.into()])?[..] else {
        return Err(Error::Usage(format!(
            "`{word}` matches several tests; give --from one test's number"
        )));
    };
    let (id, at) = (
        test.identity.id,
        suite.tests.partition_point(|other| other.identity.id < test.identity.id),
    );
    if !seeds::has_own_input(test) {
        return Err(Error::Usage(format!(
            "test {id} is a paste or a shell transcript, whose input is not apart from its output, so it cannot be shrunk; write it as a test with `stdin` or `shell`"
        )));
    }
    if suite.is_described_by_generators(test) {
        let input =
            Input { like: Some(at), variables: suite.variables_of(test), ..Input::default() };
        return Ok((
            Source { suite, kind: Kind::Given(None) },
            Drawn { input, ..Drawn::default() },
        ));
    }
    let seeds = Seeds::gather(suite, &search.reference, Some(at), jobs)?;
    let Some(seed) = seeds.all.get(&at) else {
        return Err(Error::suite(format!(
            "the reference itself does not pass test {id}, so there is nothing to hold a smaller input against"
        )));
    };
    let drawn =
        source::of_texts(Input { like: Some(at), texts: seed.texts.clone(), ..Input::default() });
    Ok((Source { suite, kind: Kind::Given(Some(seeds.into())) }, drawn))
}
