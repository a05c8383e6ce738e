//! `dryrun hunt`, in one program.

use super::finding::{Cause, Finding};
use super::generate::Inputs;
use super::grounds::{self, Grounds};
use super::probe::{Pair, Probe, Starts};
use super::save::NewTest;
use crate::error::{Error, Result};
use crate::ops::commands::path_flag;
use crate::ops::project::Project;
use crate::ops::referee::Referee;
use crate::results::Failure;
use crate::suite::{Suite, Test};
use crate::trial::Trial;
use crate::{explain, parallel, text};
use std::collections::HashMap;
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

const USUAL_TIME: Duration = Duration::from_secs(10);
/// A case may shrink to a mistake that is known already, so a few that look alike are tried.
const MOST_ALIKE: usize = 3;
const MOST_REPEATS: usize = 100;

pub struct Request<'a> {
    pub suite: &'a str,
    pub program: Option<&'a Path>,
    pub reference: Option<&'a Path>,
    pub seed: Option<u64>,
    pub time: Option<Duration>,
    pub cases: Option<usize>,
    pub findings: usize,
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
    /// Only before the first finding.
    Shrinking {
        tried: usize,
    },
    Found {
        finding: &'a Finding,
        number: usize,
    },
}

#[derive(Default)]
pub struct Hunted {
    pub tried: usize,
    /// A test for each finding.
    pub tests: Vec<NewTest>,
    pub not_built: Option<Box<Failure>>,
}

type Report<'a> = &'a mut (dyn FnMut(Progress<'_>) -> Result<()> + Send);

pub fn hunt(project: &Project<'_>, request: &Request<'_>, report: Report<'_>) -> Result<Hunted> {
    let suite = &project.load(request.suite)?;
    let grounds = Grounds::open(project, suite, request.reference, &[])?;
    grounds::check_generators(suite)?;
    let like = request.from.map(|word| test_to_shrink(suite, word)).transpose()?;
    let program = project.program(suite, &grounds.workshop, request.program)?;
    let pair = Pair {
        suite,
        like,
        program: &Trial::new(&grounds.workshop, &program, &grounds.executor),
        reference: &grounds.reference(),
        referee: &Referee::new(&grounds.checkers),
    };
    let seed = like.is_none().then(|| grounds::seed_or_new(request.seed));
    let inputs = if like.is_none() { grounds::inputs_of(suite)? } else { Inputs::of(suite) };
    report(Progress::Starting {
        program: &program.label,
        reference: &grounds.reference.label,
        seed,
    })?;
    let mut hunter = Hunter {
        project,
        request,
        pair,
        inputs,
        seed,
        report,
        hunted: Hunted::default(),
        alike: HashMap::new(),
        repeats: 0,
        starts: Starts::default(),
    };
    hunter.run()?;
    Ok(hunter.hunted)
}

fn test_to_shrink<'a>(suite: &'a Suite, word: &str) -> Result<&'a Test> {
    match suite.select(&[word.into()])?[..] {
        [test]
            if test.identity.is_from_corpus
                || test.is_screen
                || suite.variables_of(test).is_empty() =>
        {
            Err(Error::Usage(format!(
                "test {} gives its input literally, so there are no variables to shrink; choose another",
                test.identity.id
            )))
        }
        [test] => Ok(test),
        _ => Err(Error::Usage(format!(
            "`{word}` matches several tests; give --from one test's number"
        ))),
    }
}

struct Hunter<'a> {
    project: &'a Project<'a>,
    request: &'a Request<'a>,
    pair: Pair<'a>,
    inputs: Inputs<'a>,
    seed: Option<u64>,
    report: Report<'a>,
    hunted: Hunted,
    /// How many differences of each look have been shrunk.
    alike: HashMap<Cause, usize>,
    /// How many of them came to nothing new.
    repeats: usize,
    starts: Starts,
}

impl Hunter<'_> {
    fn run(&mut self) -> Result<()> {
        let (pair, seed, started, mut causes) = (self.pair, self.seed, Instant::now(), Vec::new());
        while causes.len() < self.request.findings && self.repeats < MOST_REPEATS {
            let drawn = match seed {
                Some(seed) if self.search(seed, started)? => {
                    Some(self.inputs.random(seed, self.hunted.tried as u64 - 1, false)?)
                }
                None if self.hunted.tried == 0 => None,
                _ => break,
            };
            self.hunted.tried += usize::from(drawn.is_none());
            let of_test =
                || pair.like.map(|test| pair.suite.variables_of(test)).unwrap_or_default();
            let variables = drawn.as_ref().map_or_else(of_test, |drawn| drawn.variables.clone());
            let found = match pair.confirm(&variables)? {
                Probe::Same => {
                    if seed.is_some() && causes.is_empty() && self.starts.distrust() {
                        self.hunted.tried = 0;
                    }
                    continue;
                }
                Probe::ReferenceFailed(refusal) => {
                    return Err(pair.blame_reference(&variables, &refusal)?);
                }
                Probe::NotBuilt(fault) => {
                    self.hunted.not_built = Some(explain::build_failure(&fault, false).into());
                    break;
                }
                Probe::Differs(found) => *found,
            };
            *self.alike.entry(found.cause()).or_default() += 1;
            if causes.is_empty() {
                (self.report)(Progress::Shrinking { tried: self.hunted.tried })?;
            }
            let origin = drawn.as_ref().map(|drawn| (&self.inputs, drawn));
            let mut finding = Finding::shrunk(&pair, found, origin, &causes, self.project.jobs)?;
            if causes.contains(&finding.cause) {
                self.repeats += 1;
                continue;
            }
            causes.push(finding.cause.clone());
            finding.failure.repeat = Some(self.command(causes.len()));
            (self.report)(Progress::Found { finding: &finding, number: causes.len() })?;
            self.hunted.tests.push(NewTest::of_finding(pair.suite, pair.like, &finding)?);
        }
        Ok(())
    }

    /// Goes on to the next case that is worth a closer look, and says whether there was one. Cases
    /// are judged in order of number, so which it is does not depend on the jobs.
    fn search(&mut self, seed: u64, started: Instant) -> Result<bool> {
        let time = self.request.time.or(self.request.cases.is_none().then_some(USUAL_TIME));
        let (most, first) = (self.request.cases.unwrap_or(usize::MAX), self.hunted.tried);
        if first > 0 && time.is_some_and(|time| started.elapsed() > time) {
            return Ok(false);
        }
        let is_of_interest = |probe: Probe| match probe {
            Probe::Same => false,
            Probe::Differs(found) => {
                self.alike.get(&found.cause()).is_none_or(|&count| count < MOST_ALIKE)
            }
            Probe::NotBuilt(_) | Probe::ReferenceFailed(_) => true,
        };
        let work = |batch: Range<usize>| {
            let (cases, purpose) = self.starts.alike(first + batch.start..first + batch.end);
            let draw = |case: usize| Ok(self.inputs.random(seed, case as u64, false)?.variables);
            let inputs = parallel::leading(cases.map(draw))?;
            let probes = self.pair.probe_batch(&inputs, purpose, None)?;
            Ok(probes.into_iter().map(is_of_interest).collect())
        };
        let mut is_found = false;
        parallel::in_batches(most - first, self.project.search_jobs, work, |is_of_interest| {
            (self.hunted.tried, is_found) = (self.hunted.tried + 1, is_of_interest);
            let tried = self.hunted.tried;
            let (done, total) = time.map_or((tried, most), |time| {
                (started.elapsed().as_millis() as usize, time.as_millis() as usize)
            });
            (self.report)(Progress::Searching { tried, done, total })?;
            Ok(if !is_found && done < total { Continue(()) } else { Break(()) })
        })?;
        Ok(is_found)
    }

    /// What finds this many again.
    fn command(&self, findings: usize) -> String {
        let Request { suite, program, reference, from, .. } = *self.request;
        let origin = match self.seed {
            Some(seed) => format!(" --seed {seed} --cases {}", self.hunted.tried),
            None => format!(" --from {}", text::quote(from.unwrap_or_default())),
        };
        let findings = if findings > 1 { format!(" --findings {findings}") } else { String::new() };
        let flags = path_flag("--program", program) + &path_flag("--reference", reference);
        self.project.commands.subcommand("hunt", suite, &(origin + &findings + &flags))
    }
}
