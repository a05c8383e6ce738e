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
use crate::search::input::Drawn;
use crate::search::pair::{Compared, Pair};
use crate::search::pool::Pool;
use crate::search::save::{self, NewTest};
use crate::search::setup::{self, Search};
use crate::search::shortcut::Patience;
use crate::search::source::{Kind, Sample, Source};
use crate::search::vary::Daring;
use crate::suite::{self, Suite};
use crate::{explain, files, parallel, text};
use std::ops::ControlFlow::Continue;
use std::path::PathBuf;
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
    let deadline = Instant::now() + request.time;
    let (seed, jobs) = (setup::seed_or_new(request.seed), project.search_jobs);
    let suite = &project.load(&request.suite)?;
    let is_varied = suite.generators.is_empty();
    if request.save {
        project.root.check_writable()?;
    }
    if request.save && !is_varied {
        save::check_takes_goldens(suite)?;
    }
    let search = Search::open(project, suite, request.reference.as_deref(), &[])?;
    let source = search.source(suite, Daring::Tests, project.jobs)?;
    if request.save && source.is_none() {
        return Err(setup::nothing_to_vary(suite));
    }
    let (reference, original) = (&search.shortcut(&search.reference), search.reference.program());
    let planted = plant(suite, &search, seed, jobs)?;
    let (mistakes, tests) = (planted.len(), suite.tests.len());
    report(Progress::Starting { reference: &original.label, mistakes, tests, seed })?;
    let tests = samples(project, suite, &search.reference)?;
    let count = if is_varied { VARIED_CASES } else { CASES + CASES / 10 };
    let bounds = (count, MOST_TIME_FOR_CASES.min(request.time / 10));
    let pool = match &source {
        Some(source) => Pool::draw(source, reference, |at| draw(source, seed, at), bounds, jobs)?,
        None => Pool::default(),
    };

    let tester = MutantTester { tests: &tests, pool: &pool, wants_all: request.save, deadline };
    let session_of = |one: &Planted| {
        search.engine.session(original.mutated(&one.file, one.mutant.apply(&one.source).into()))
    };
    let work = |at: usize| Ok((at, tester.fate(&search.shortcut(&session_of(&planted[at])))?));
    let (mut caught, mut survivors, mut not_compiled) = (Vec::new(), Vec::new(), 0);
    parallel::in_order(mistakes, jobs, work, |(at, fate)| {
        match fate {
            Fate::Caught(catches) => caught.push(catches),
            Fate::Survived(catches) => survivors.push((&planted[at], catches)),
            Fate::NotCompiled => not_compiled += 1,
            Fate::OutOfTime => {}
        }
        report(Progress::Tried { done: at + 1, total: mistakes }).map(Continue)
    })?;
    let tried = caught.len() + survivors.len() + not_compiled;
    survivors.sort_by_key(|(one, _)| (&one.file, one.mutant.span.start, &one.mutant.new));
    let holes = Vec::from_iter(survivors.iter().filter(|(_, catches)| !catches.by.is_empty()));

    let input_that_shows = |one: &Planted, (source, case): (&Source<'_>, usize)| {
        let (Sample { case, .. }, (number, drawn)) = (&pool.samples[case], &pool.drawn[case]);
        if case.is_hidden && !request.reveal {
            return Ok(vec!["(varied from a hidden test, so only --reveal shows it)".into()]);
        }
        let mut lines = explain::describe_input(&case.invocation, 12, 300);
        let mut input = drawn.input.clone();
        if holes.len() <= MOST_SHRUNK && Instant::now() < deadline {
            let (drawn, session) = (draw(source, seed, *number)?, session_of(one));
            let pair = Pair { source, program: &search.shortcut(&session), reference };
            if let Compared::Differs(found) = pair.confirm(&drawn.input)? {
                let (finding, _) = Finding::shrunk(&pair, *found, &drawn, &[], 1)?;
                (lines, input) = (finding.failure.detail.input, finding.input);
            }
        }
        lines.extend(finding::origin(source, &input).map(|origin| format!("({origin})")));
        Ok::<_, Error>(lines)
    };
    let described = parallel::map(&survivors, jobs, |(one, catches)| {
        let first = source.as_ref().zip(catches.by.first().copied());
        Ok(one.survivor(first.map(|first| input_that_shows(one, first)).transpose()?))
    })?;
    let refused = format!(
        "the reference crashed, hung or varied on {}, which were left out; `hunt` shows one",
        text::count(pool.refused, "generated case")
    );
    let strength = Strength {
        suite: text::visible(&suite.name),
        seed,
        planned: mistakes,
        tried,
        not_compiled,
        caught: caught.len(),
        survivors: described,
        cases: source.as_ref().map(|_| pool.samples.len()),
        is_varied,
        // With mistakes untried, a test that caught nothing may yet have a use.
        redundant: if tried == mistakes { redundant(suite, &caught) } else { Vec::new() },
        notes: Vec::from_iter((pool.refused > 0 && !is_varied).then_some(refused)),
    };
    match &source {
        Some(source) if request.save => Ok((strength, new_tests(source, &pool, &tests, &holes)?)),
        _ => Ok((strength, Vec::new())),
    }
}

fn draw(source: &Source<'_>, seed: u64, case: u64) -> Result<Drawn> {
    let Kind::Generated(generators) = &source.kind else { return source.random(seed, case) };
    // Chance alone would seldom give these. They come between the generator's own cases.
    if case % 11 == 10 {
        return generators.with_ties_and_bounds(seed, case);
    }
    let own = case - case / 11;
    generators.random(seed, own, !own.is_multiple_of(4))
}

/// The ids of tests that could all go, while the others still caught every mutant.
fn redundant(suite: &Suite, caught: &[Catches]) -> Vec<u32> {
    let mut caught_by_test = vec![Vec::new(); suite.tests.len()];
    for (mutant, catches) in caught.iter().enumerate() {
        catches.by.iter().for_each(|&test| caught_by_test[test].push(mutant));
    }
    let needed = cover(&caught_by_test);
    let others = suite.tests.iter().enumerate().filter(|(at, _)| !needed.contains(at));
    others.map(|(_, test)| test.identity.id).collect()
}

/// The suite's tests, each of which the reference must pass.
fn samples(project: &Project<'_>, suite: &Suite, reference: &Session) -> Result<Vec<Sample>> {
    let key = project.answer_key(suite)?;
    parallel::map(&suite.tests, project.jobs, |test| {
        let Checked { verdict, case, expected, run, .. } =
            key.check(reference, test)?.beyond_doubt()?;
        if let (Verdict::Passed, Ok(expected), Some(run)) = (&verdict, expected, run) {
            return Ok(Sample { case, expected, patience: Patience::for_runs_like(&run) });
        }
        if let Verdict::Unjudged(problem) = verdict {
            let record = project.commands.subcommand("record", &suite.name, "");
            return Err(Error::suite(format!("{}; {record}", explain::golden_summary(&problem))));
        }
        let (id, path) = (test.identity.id, text::quote(&files::shown(&reference.program().path)));
        let run = project.commands.run(&suite.name, &format!(" {id} --program {path}"));
        Err(Error::suite(format!(
            "the reference itself does not pass test {id}; to see why: {run}"
        )))
    })
}

/// Only staff are told what each is for, since that quotes the reference.
fn new_tests(
    source: &Source<'_>,
    pool: &Pool,
    tests: &[Sample],
    holes: &[&(&Planted, Catches)],
) -> Result<Vec<NewTest>> {
    let catches = Vec::from_iter(holes.iter().map(|(_, catches)| catches));
    let (mut new, mut times_named) = (Vec::new(), vec![0; holes.len()]);
    for case in choose(source, pool, tests, &catches) {
        let input = &pool.drawn[case].1.input;
        let mut test = NewTest::new(source, input, &pool.samples[case].expected, None)?;
        test.purpose = "is a kind of case that the suite lacks".into();
        let caught = Vec::from_iter((0..holes.len()).filter(|&at| catches[at].by.contains(&case)));
        let ease = |at: usize| 1000 * catches[at].by.len() / catches[at].tried;
        if let Some(&hardest) = caught.iter().min_by_key(|&&at| (times_named[at], ease(at))) {
            times_named[hardest] += 1;
            let Survivor { file, line, change, .. } = holes[hardest].0.survivor(None);
            test.purpose = format!("catches {file}:{line} where {change}");
            if caught.len() > 1 {
                test.purpose += &format!(", and {} more", caught.len() - 1);
            }
        }
        new.push(test);
    }
    Ok(new)
}
