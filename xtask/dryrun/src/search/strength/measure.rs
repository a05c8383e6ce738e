//! From a suite to its strength, and to the tests that would add to it.

use super::choose::choose;
use super::fate::{Catches, Fate, MutantTester};
use super::planting::{Planted, plant};
use crate::engine::{Checked, Session};
use crate::error::{Error, Result};
use crate::model::Verdict;
use crate::project::Project;
use crate::results::{Strength, Survivor};
use crate::search::cover::cover;
use crate::search::finding::{self, Finding};
use crate::search::new_test::NewTest;
use crate::search::pair::{Compared, Pair};
use crate::search::pool::Pool;
use crate::search::save;
use crate::search::setup::{self, Search};
use crate::search::shortcut::Patience;
use crate::search::source::{Kind, Sample, Source};
use crate::search::vary::Daring;
use crate::suite::{self, Suite};
use crate::{explain, parallel, text};
use std::ops::ControlFlow::Continue;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

const CASES: usize = 2000;
const VARIED_CASES: usize = 600;
/// Each survivor costs as much again, so a slow reference gets fewer cases.
const MOST_TIME_FOR_CASES: Duration = Duration::from_secs(5);
/// Shrinking serves only the report, and nobody reads more inputs than this.
const MOST_SHRUNK: usize = 20;

#[derive(clap::Args)]
pub struct Request {
    /// The suite
    pub suite: String,
    /// Plant the mistakes in this source instead of the suite's reference
    #[arg(long, value_name = "PATH")]
    pub reference: Option<PathBuf>,
    /// Add tests that close the holes
    #[arg(long)]
    pub save: bool,
    /// Show what was varied from hidden tests
    #[arg(long)]
    pub reveal: bool,
    /// Start on no further mistake after this long
    #[arg(long, value_parser = suite::duration, default_value = "10m")]
    pub time: Duration,
    /// Repeat the measurement that had this seed [default: a new one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
}

pub enum Progress<'a> {
    Starting { reference: &'a str, mistakes: usize, tests: usize, seed: u64 },
    Tried { done: usize, total: usize },
}

pub fn measure(
    project: &Project<'_>,
    request: &Request,
    mut report: impl FnMut(Progress<'_>) -> Result<()> + Send,
) -> Result<(Strength, Vec<NewTest>)> {
    let (deadline, seed, jobs) =
        (Instant::now() + request.time, setup::seed_or_new(request.seed), project.search_jobs);
    let suite = &project.load(&request.suite)?;
    if request.save {
        project.root.check_writable()?;
    }
    if request.save && !suite.generators.is_empty() {
        save::check_takes_goldens(suite)?;
    }
    let search = Search::open(project, suite, request.reference.as_deref(), &[])?;
    let inputs = search.source(suite, Daring::Tests, project.jobs)?;
    if request.save && inputs.is_none() {
        return Err(setup::nothing_to_vary(suite));
    }
    let (reference, source) = (&search.shortcut(&search.reference), search.reference.program());
    let planted = plant(suite, &search, seed, jobs)?;
    let total = planted.len();
    report(Progress::Starting {
        reference: &source.label,
        mistakes: total,
        tests: suite.tests.len(),
        seed,
    })?;
    let tests = samples(project, suite, &search.reference)?;
    let draw = |inputs: &Source<'_>, case: u64| match &inputs.kind {
        // Chance alone would seldom give these. They come between the generator's own cases.
        Kind::Generated(inputs) if case % 11 == 10 => inputs.with_ties_and_bounds(seed, case),
        Kind::Generated(_) => {
            let own = case - case / 11;
            inputs.random(seed, own, !own.is_multiple_of(4))
        }
        _ => inputs.random(seed, case, false),
    };
    let count = if suite.generators.is_empty() { VARIED_CASES } else { CASES + CASES / 10 };
    let bounds = (count, MOST_TIME_FOR_CASES.min(request.time / 10));
    let pool = inputs
        .as_ref()
        .map(|inputs| Pool::draw(inputs, reference, |case| draw(inputs, case), bounds, jobs));
    let pool = pool.transpose()?.unwrap_or_default();
    let tester = MutantTester { tests: &tests, pool: &pool, wants_all: request.save, deadline };
    let session_of = |one: &Planted| {
        search.engine.session(source.mutated(&one.file, one.mutant.apply(&one.source).into()))
    };
    let (mut fates, done) = (Vec::new(), AtomicUsize::new(0));
    let work = |at: usize| {
        let fate = tester.fate(&search.shortcut(&session_of(&planted[at])));
        done.fetch_add(1, Relaxed);
        fate
    };
    parallel::in_order(total, jobs, work, |fate| {
        fates.push(fate);
        report(Progress::Tried { done: done.load(Relaxed), total }).map(Continue)
    })?;

    let (mut caught, mut survivors) = (Vec::new(), Vec::new());
    for (one, fate) in planted.iter().zip(&fates) {
        match fate {
            Fate::Caught(catches) => caught.push(catches),
            Fate::Survived(catches) => survivors.push((one, catches)),
            Fate::NotCompiled | Fate::OutOfTime => {}
        }
    }
    survivors.sort_by_key(|(one, _)| (&one.file, one.mutant.span.start, &one.mutant.new));
    let holes =
        Vec::from_iter(survivors.iter().copied().filter(|(_, catches)| !catches.by.is_empty()));
    let described = parallel::map(&survivors, jobs, |&(one, catches)| {
        let Some((&first, inputs)) = catches.by.first().zip(inputs.as_ref()) else {
            return Ok(one.survivor(None));
        };
        let mut input = explain::describe_input(&pool.samples[first].case.invocation, 12, 300);
        let mut shown = pool.drawn[first].1.input.clone();
        if pool.samples[first].case.is_hidden && !request.reveal {
            return Ok(one.survivor(Some(vec![
                "(varied from a hidden test, so only --reveal shows it)".into(),
            ])));
        }
        if holes.len() <= MOST_SHRUNK && Instant::now() < deadline {
            let drawn = draw(inputs, pool.drawn[first].0)?;
            let session = session_of(one);
            let pair = Pair { source: inputs, program: &search.shortcut(&session), reference };
            if let Compared::Differs(found) = pair.confirm(&drawn.input)? {
                let finding = Finding::shrunk(&pair, *found, &drawn, &[], 1)?;
                (input, shown) = (finding.failure.detail.input, finding.input);
            }
        }
        input.extend(finding::origin(inputs, &shown).map(|origin| format!("({origin})")));
        Ok(one.survivor(Some(input)))
    })?;
    let count = |is: fn(&Fate) -> bool| fates.iter().filter(|fate| is(fate)).count();
    let tried = total - count(|fate| matches!(fate, Fate::OutOfTime));
    let mut redundant = Vec::new();
    // With mistakes untried, a test that caught nothing may yet have a use.
    if tried == total {
        let mut caught_by_test = vec![Vec::new(); tests.len()];
        for (mutant, catches) in caught.iter().enumerate() {
            catches.by.iter().for_each(|&test| caught_by_test[test].push(mutant));
        }
        let needed = cover(&caught_by_test);
        let others = suite.tests.iter().enumerate().filter(|(at, _)| !needed.contains(at));
        redundant.extend(others.map(|(_, test)| test.identity.id));
    }
    let refused = format!(
        "the reference crashed, hung or varied on {}, which were left out; `hunt` shows one",
        text::count(pool.refused, "generated case")
    );
    let strength = Strength {
        suite: text::visible(&suite.name),
        seed,
        planned: total,
        tried,
        not_compiled: count(|fate| matches!(fate, Fate::NotCompiled)),
        caught: caught.len(),
        survivors: described,
        cases: inputs.as_ref().map(|_| pool.samples.len()),
        is_varied: suite.generators.is_empty(),
        redundant,
        notes: Vec::from_iter(
            (pool.refused > 0 && !suite.generators.is_empty()).then_some(refused),
        ),
    };
    let grown = inputs
        .as_ref()
        .filter(|_| request.save)
        .map(|inputs| new_tests(inputs, &pool, &tests, &holes));
    Ok((strength, grown.transpose()?.unwrap_or_default()))
}

/// The suite's tests, each of which the reference must pass.
fn samples(project: &Project<'_>, suite: &Suite, reference: &Session) -> Result<Vec<Sample>> {
    let key = project.answer_key(suite)?;
    parallel::map(&suite.tests, project.jobs, |test| {
        match key.check(reference, test)?.beyond_doubt()? {
            Checked {
                verdict: Verdict::Passed,
                case,
                expected: Ok(expected),
                run: Some(run),
                ..
            } => Ok(Sample { case, expected, patience: Patience::for_runs_like(&run) }),
            Checked { verdict: Verdict::Unjudged(problem), .. } => Err(Error::suite(format!(
                "{}; {}",
                explain::golden_summary(&problem),
                project.commands.subcommand("record", &suite.name, "")
            ))),
            _ => {
                let (id, path) = (test.identity.id, crate::files::shown(&reference.program().path));
                let rest = format!(" {id} --program {}", text::quote(&path));
                Err(Error::suite(format!(
                    "the reference itself does not pass test {id}; to see why: {}",
                    project.commands.run(&suite.name, &rest)
                )))
            }
        }
    })
}

/// Only staff are told what each is for, since that quotes the reference.
fn new_tests(
    source: &Source<'_>,
    pool: &Pool,
    tests: &[Sample],
    holes: &[(&Planted, &Catches)],
) -> Result<Vec<NewTest>> {
    let chosen =
        choose(source, pool, tests, &Vec::from_iter(holes.iter().map(|(_, catches)| *catches)));
    let mut times_named = vec![0; holes.len()];
    let test = |case: usize| {
        let caught = Vec::from_iter((0..holes.len()).filter(|&at| holes[at].1.by.contains(&case)));
        let hardest = caught
            .iter()
            .min_by_key(|&&at| (times_named[at], 1000 * holes[at].1.by.len() / holes[at].1.tried));
        let purpose = hardest.map_or("is a kind of case that the suite lacks".into(), |&at| {
            times_named[at] += 1;
            let Survivor { file, line, change, .. } = holes[at].0.survivor(None);
            let more = if caught.len() > 1 {
                format!(", and {} more", caught.len() - 1)
            } else {
                String::new()
            };
            format!("catches {file}:{line} where {change}{more}")
        });
        let mut test =
            NewTest::new(source, &pool.drawn[case].1.input, &pool.samples[case].expected, None)?;
        test.purpose = purpose;
        Ok(test)
    };
    chosen.into_iter().map(test).collect()
}
