//! `dryrun hunt`, in one program.

use super::finding::{Cause, Finding};
use super::generate::{Drawn, Inputs};
use super::pair::{Compared, Pair};
use super::save::NewTest;
use super::setup::{self, Search};
use super::shortcut::Start;
use crate::error::{Error, Result};
use crate::project::{Project, path_flag};
use crate::results::Failure;
use crate::submission::Audience;
use crate::suite::{Suite, Test};
use crate::{explain, parallel, text};
use std::collections::HashMap;
use std::ops::ControlFlow::{Break, Continue};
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
    let search = Search::open(project, suite, request.reference, &[])?;
    setup::check_generators(suite)?;
    let like = request.from.map(|word| test_to_shrink(suite, word)).transpose()?;
    let program =
        project.program(suite, search.engine.opener(), request.program, Audience::Author)?;
    let session = search.engine.session(program);
    let (program, reference) = (&search.shortcut(&session), &search.shortcut(&search.reference));
    let (seed, inputs) = match like {
        Some(_) => (None, Inputs::of(suite)),
        None => (Some(setup::seed_or_new(request.seed)), setup::inputs_of(suite)?),
    };
    report(Progress::Starting {
        program: &session.program().label,
        reference: &search.reference.program().label,
        seed,
    })?;
    let mut hunter = Hunter {
        project,
        request,
        pair: Pair { suite, like, program, reference },
        inputs,
        seed,
        report,
        hunted: Hunted::default(),
        alike: HashMap::new(),
        repeats: 0,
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
}

impl Hunter<'_> {
    fn run(&mut self) -> Result<()> {
        let (pair, started, mut causes) = (self.pair, Instant::now(), Vec::new());
        while causes.len() < self.request.findings && self.repeats < MOST_REPEATS {
            let Some((drawn, comparison)) = self.next(started)? else { break };
            let found = match comparison {
                Compared::Same => continue,
                Compared::ReferenceFailed(refusal) => {
                    return Err(pair.blame_reference(&drawn.variables, &refusal)?);
                }
                Compared::NotBuilt(fault) => {
                    self.hunted.not_built = Some(explain::build_failure(&fault, false).into());
                    break;
                }
                Compared::Differs(found) => *found,
            };
            *self.alike.entry(found.cause()).or_default() += 1;
            if causes.is_empty() {
                (self.report)(Progress::Shrinking { tried: self.hunted.tried })?;
            }
            let origin = if pair.like.is_none() { Some((&self.inputs, &drawn)) } else { None };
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

    /// The next case that is worth a closer look, with its confirmed comparison.
    fn next(&mut self, started: Instant) -> Result<Option<(Drawn, Compared)>> {
        match (self.seed, self.pair.like) {
            (Some(seed), _) => self.search(seed, started),
            (None, Some(test)) if self.hunted.tried == 0 => {
                self.hunted.tried = 1;
                let variables = self.pair.suite.variables_of(test);
                let comparison = self.pair.confirm(&variables)?;
                Ok(Some((Drawn { variables, ..Drawn::default() }, comparison)))
            }
            _ => Ok(None),
        }
    }

    /// Cases are taken in order of number, so which one it stops at does not depend on the jobs.
    fn search(&mut self, seed: u64, started: Instant) -> Result<Option<(Drawn, Compared)>> {
        let time = self.request.time.or(self.request.cases.is_none().then_some(USUAL_TIME));
        let (most, first) = (self.request.cases.unwrap_or(usize::MAX), self.hunted.tried);
        if first > 0 && time.is_some_and(|time| started.elapsed() > time) {
            return Ok(None);
        }
        let is_of_interest = |comparison: &Compared| match comparison {
            Compared::Same => false,
            Compared::Differs(found) => {
                self.alike.get(&found.cause()).is_none_or(|&count| count < MOST_ALIKE)
            }
            Compared::NotBuilt(_) | Compared::ReferenceFailed(_) => true,
        };
        let work = |offset: usize| {
            let number = first + offset;
            let drawn = self.inputs.random(seed, number as u64, false)?;
            let preview = self.pair.preview(&drawn.variables, Start::of_case(number))?;
            Ok(is_of_interest(&preview).then_some(drawn))
        };
        let mut found = None;
        parallel::in_order(most - first, self.project.search_jobs, work, |suspect| {
            self.hunted.tried += 1;
            // Here and not in `work`, where every job might wait out the same hang.
            if let Some(drawn) = suspect {
                let confirmed = self.pair.confirm(&drawn.variables)?;
                found = is_of_interest(&confirmed).then_some((drawn, confirmed));
            }
            let tried = self.hunted.tried;
            let (done, total) = time.map_or((tried, most), |time| {
                (started.elapsed().as_millis() as usize, time.as_millis() as usize)
            });
            (self.report)(Progress::Searching { tried, done, total })?;
            Ok(if found.is_none() && done < total { Continue(()) } else { Break(()) })
        })?;
        Ok(found)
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
