//! `dryrun hunt`.

use super::probe::{Difference, Pair, Probe, shorten_limit};
use super::{generate, shrink};
use crate::error::{Error, Result};
use crate::explain::{self, Evidence, Reason};
use crate::model::{Fault, Limit};
use crate::ops::commands::path_flag;
use crate::ops::project::Project;
use crate::ops::record::Reference;
use crate::ops::referee::{Checkers, Referee};
use crate::ops::run;
use crate::results::Failure;
use crate::suite::{Suite, Variables};
use crate::trial::Trial;
use crate::{parallel, text};
use std::hash::{BuildHasher, RandomState};
use std::ops::ControlFlow::{Break, Continue};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const USUAL_TIME: Duration = Duration::from_secs(10);

pub struct Request<'a> {
    pub suite: &'a str,
    pub program: Option<&'a Path>,
    pub reference: Option<&'a Path>,
    pub seed: Option<u64>,
    pub time: Option<Duration>,
    pub cases: Option<usize>,
    /// A test to shrink, in place of a search.
    pub from: Option<&'a str>,
}

pub enum Progress<'a> {
    /// There is no seed when a given test is shrunk.
    Starting {
        program: &'a str,
        reference: &'a str,
        seed: Option<u64>,
    },
    /// `done` of `total` is in cases or in milliseconds, whichever bounds the search.
    Searching {
        tried: usize,
        done: usize,
        total: usize,
    },
    Shrinking {
        tried: usize,
    },
}

pub enum Found {
    Nothing { tried: usize },
    NotBuilt(Box<Failure>),
    Difference(Box<Finding>),
}

pub struct Finding {
    pub variables: Variables,
    pub failure: Failure,
    /// It was shrunk from a hidden test, and so may still give that away.
    pub is_hidden: bool,
    pub notes: Vec<String>,
}

pub fn hunt(
    project: &Project<'_>,
    request: &Request<'_>,
    mut report: impl FnMut(Progress<'_>) -> Result<()> + Send,
) -> Result<Found> {
    let suite = &project.load(request.suite)?;
    let given = Vec::from_iter(request.reference.map(PathBuf::from));
    let workshop = project.workshop(suite, &given);
    let reference = project.reference(suite, &workshop, request.reference)?;
    check_generators(suite, request.from.is_some())?;
    let program = project.program(suite, &workshop, request.program)?;
    let executor = project.executor(suite, &given)?;
    // Nothing of the reference may be left where the program runs next.
    let apart = executor.sibling();
    let checkers = Checkers::open(project, suite, &executor)?;
    let pair = Pair {
        referee: Referee::new(&checkers),
        suite,
        program: Trial::new(&workshop, &program, &executor),
        reference: Reference(Trial::new(&workshop, &reference, &apart)),
    };
    let starting = |seed: Option<u64>| Progress::Starting {
        program: &program.label,
        reference: &reference.label,
        seed,
    };
    let (tried, probe, origin) = if let Some(word) = request.from {
        report(starting(None))?;
        (1, pair.probe(&variables_of(suite, word)?, None)?, format!("--from {}", text::quote(word)))
    } else {
        let seed = request.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000);
        report(starting(Some(seed)))?;
        let (tried, probe) = search(&pair, seed, request, project.jobs, &mut report)?;
        (tried, probe, format!("--seed {seed} --cases {tried}"))
    };
    let found = match probe {
        Probe::Same => return Ok(Found::Nothing { tried }),
        Probe::ReferenceFailed(error) => return Err(error),
        Probe::NotBuilt(fault) => {
            return Ok(Found::NotBuilt(explain::build_failure(&fault, false).into()));
        }
        Probe::Differs(found) => *found,
    };
    report(Progress::Shrinking { tried })?;
    let (variables, mut failure) = shrink_and_explain(&pair, found, project.jobs)?;
    let flags =
        path_flag("--program", request.program) + &path_flag("--reference", request.reference);
    failure.repeat =
        Some(project.commands.subcommand("hunt", &suite.name, &format!(" {origin}{flags}")));
    let is_hidden = request.from.is_some_and(|word| {
        suite.select(&[word.into()]).is_ok_and(|tests| tests[0].identity.hidden)
    });
    let caveat = run::define_caveat(suite, &pair.program)
        .filter(|_| suite.define(&variables) != suite.recipe.usual_define);
    Ok(Found::Difference(
        Finding { variables, failure, is_hidden, notes: Vec::from_iter(caveat) }.into(),
    ))
}

fn check_generators(suite: &Suite, has_start: bool) -> Result<()> {
    let name = &suite.name;
    if suite.generators.is_empty() {
        return Err(Error::suite(format!(
            "suite {name} does not describe its inputs; add a [generate] table to its suite.toml"
        )));
    }
    let known = suite.with_defaults(&generate::variables(suite, 0, 0)?);
    match suite.variable_names().find(|&variable| !has_start && !known.contains_key(variable)) {
        Some(variable) => Err(Error::suite(format!(
            "suite {name} has no value for `{variable}`; add it to [generate] or [defaults]"
        ))),
        None => Ok(()),
    }
}

fn variables_of(suite: &Suite, word: &str) -> Result<Variables> {
    match suite.select(&[word.into()])?[..] {
        [test] if suite.has_own_input(test) => Err(Error::Usage(format!(
            "test {} gives its input literally, so there are no variables to shrink; choose another",
            test.identity.id
        ))),
        [test] => Ok(suite.with_defaults(&test.variables())),
        _ => Err(Error::Usage(format!(
            "`{word}` matches several tests; give --from one test's number"
        ))),
    }
}

/// Returns how many cases were tried, and what the last one showed. Cases are judged in order of
/// number, so the finding does not depend on the jobs.
fn search(
    pair: &Pair<'_>,
    seed: u64,
    request: &Request<'_>,
    jobs: usize,
    mut report: impl FnMut(Progress<'_>) -> Result<()> + Send,
) -> Result<(usize, Probe)> {
    let time = request.time.or(request.cases.is_none().then_some(USUAL_TIME));
    let (most, started) = (request.cases.unwrap_or(usize::MAX), Instant::now());
    let (mut tried, mut last) = (0, Probe::Same);
    let work = |case: usize| pair.probe(&generate::variables(pair.suite, seed, case as u64)?, None);
    parallel::in_order(most, jobs, work, |probe| {
        (tried, last) = (tried + 1, probe);
        let elapsed = started.elapsed();
        let (done, total) = time.map_or((tried, most), |time| {
            (elapsed.as_millis() as usize, time.as_millis() as usize)
        });
        report(Progress::Searching { tried, done, total })?;
        Ok(if matches!(last, Probe::Same) && done < total { Continue(()) } else { Break(()) })
    })?;
    Ok((tried, last))
}

/// The smallest input that fails in the same way, and its explanation.
fn shrink_and_explain(
    pair: &Pair<'_>,
    found: Difference,
    jobs: usize,
) -> Result<(Variables, Failure)> {
    // Many smaller inputs may hang, and each would wait out the time limit, so shrinking uses a far
    // shorter one. Its result must then fail under the real limit too.
    let full = pair.suite.case_of(&found.variables)?.invocation.limits.milliseconds;
    let hangs = found.fault == Fault::Stopped(Limit::Time);
    let short_limits = if hangs { vec![full / 40, full / 4] } else { vec![4 * found.milliseconds] };
    let (mut smallest, mut limit_used) = (found.clone(), None);
    let kind = |difference: &Difference| Reason::of(&difference.fault).kind();
    for limit in short_limits {
        let still_fails = |variables: &Variables| {
            Ok(match pair.probe(variables, Some(limit))? {
                Probe::Differs(smaller) if kind(&smaller) == kind(&found) => {
                    Some(smaller.expected.stdout().into())
                }
                _ => None,
            })
        };
        let start = shrink::Failing {
            variables: found.variables.clone(),
            expected: found.expected.stdout().into(),
        };
        let shrunk = shrink::shrink(pair.suite, start, jobs, still_fails)?;
        if let Probe::Differs(confirmed) = pair.probe(&shrunk, None)? {
            (smallest, limit_used) = (*confirmed, Some(limit));
            break;
        }
    }
    let Difference { variables, fault, expected, actual, .. } = smallest;
    let mut case = pair.suite.case_of(&variables)?;
    let mut failure =
        Evidence { case: &case, expected: &expected, actual: &actual, in_full: false }
            .explain(&fault);
    shorten_limit(&mut case, limit_used);
    run::locate(&pair.program, &case, &expected, &fault, &mut failure);
    Ok((variables, failure))
}
