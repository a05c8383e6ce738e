//! `dryrun hunt`, in one program.

use super::finding::{Cause, Finding};
use super::input::Drawn;
use super::new_test::NewTest;
use super::own_tests::{self, given_test};
use super::pair::{Compared, Pair};
use super::seeds;
use super::setup::{self, Search};
use super::shortcut::Start;
use super::vary::Daring;
use crate::error::Result;
use crate::project::{Project, path_flag};
use crate::results::{self, Failure};
use crate::submission::Audience;
use crate::{explain, parallel, suite, text};
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::ops::ControlFlow::{Break, Continue};
use std::path::PathBuf;
use std::time::{Duration, Instant};

const USUAL_TIME: Duration = Duration::from_secs(10);
/// A case may shrink to a mistake that is known already, so a few that look alike are tried.
const MOST_ALIKE: usize = 3;
const MOST_REPEATS: usize = 100;

#[derive(clap::Args)]
pub struct Request {
    /// The suite
    pub suite: String,
    /// An executable, a source file or a folder [default: the suite's program, in this folder]
    #[arg(long, value_name = "PATH")]
    pub program: Option<PathBuf>,
    /// Compare with this program instead of the suite's reference
    #[arg(long, value_name = "PATH")]
    pub reference: Option<PathBuf>,
    /// Repeat the hunt that had this seed [default: a new one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Give up after this long [default: 10s, unless --cases is given]
    #[arg(long, value_parser = suite::duration)]
    pub time: Option<Duration>,
    /// Give up after this many cases
    #[arg(long, value_name = "N")]
    pub cases: Option<NonZeroUsize>,
    /// Shrink this failing test instead of searching
    #[arg(long, value_name = "TEST")]
    pub from: Option<String>,
    /// Go on until this many distinct causes are found
    #[arg(long, value_name = "N", default_value = "1")]
    pub findings: NonZeroUsize,
    /// Hunt in those of a class that pass every test
    #[arg(long, value_name = "FOLDER_OR_ZIP", conflicts_with_all = ["program", "from", "findings"])]
    pub class: Option<PathBuf>,
    /// Show what was varied from hidden tests
    #[arg(long)]
    pub reveal: bool,
    /// Add the findings to the suite as its next tests
    #[arg(long)]
    pub save: bool,
}

pub enum Progress<'a> {
    /// There is no seed when a given test is shrunk.
    Starting {
        program: &'a str,
        reference: &'a str,
        seed: Option<u64>,
        /// How many tests its cases are varied from, if there is no generator.
        varied_from: Option<usize>,
    },
    /// With the command that shrinks that test, if one can.
    FailsOwnTest {
        test: &'a str,
        reason: &'a str,
        command: Option<&'a str>,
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
    /// Those of the varied cases that the reference did not take.
    pub dropped: usize,
    pub fails_own_test: bool,
    /// A test for each finding.
    pub tests: Vec<NewTest>,
    pub not_built: Option<Box<Failure>>,
}

type Report<'a> = &'a mut (dyn FnMut(Progress<'_>) -> Result<()> + Send);

pub fn hunt(project: &Project<'_>, request: &Request, report: Report<'_>) -> Result<Hunted> {
    let suite = &project.load(&request.suite)?;
    let search = Search::open(project, suite, request.reference.as_deref(), &[])?;
    let program = project.program(
        suite,
        search.engine.opener(),
        request.program.as_deref(),
        Audience::Author,
    )?;
    let session = search.engine.session(program);
    let (program, reference) = (&search.shortcut(&session), &search.shortcut(&search.reference));
    let (source, given) = match &request.from {
        Some(word) => given_test(suite, &search, word, project.jobs)
            .map(|(source, drawn)| (source, Some(drawn)))?,
        None => (
            search
                .source(suite, Daring::OneProgram, project.jobs)?
                .ok_or_else(|| setup::nothing_to_vary(suite))?,
            None,
        ),
    };
    let seed = given.is_none().then(|| setup::seed_or_new(request.seed));
    report(Progress::Starting {
        program: &session.program().label,
        reference: &search.reference.program().label,
        seed,
        varied_from: source.seeds().map(|seeds| seeds.usable.len()),
    })?;
    let mut hunter = Hunter {
        project,
        request,
        pair: Pair { source: &source, program, reference },
        given,
        seed,
        report,
        hunted: Hunted::default(),
        alike: HashMap::new(),
        repeats: 0,
    };
    if seed.is_some() {
        hunter.try_own_tests()?;
    }
    hunter.run()?;
    if hunter.hunted.dropped == hunter.hunted.tried {
        return Err(source.nothing_is_taken());
    }
    if let (Some(seed), Hunted { tests, not_built: None, tried, .. }) = (seed, &hunter.hunted)
        && tests.is_empty()
    {
        hunter.pair.check_reference_works(seed, *tried)?;
    }
    Ok(hunter.hunted)
}

struct Hunter<'a> {
    project: &'a Project<'a>,
    request: &'a Request,
    pair: Pair<'a>,
    /// The test to shrink, until it is taken.
    given: Option<Drawn>,
    seed: Option<u64>,
    report: Report<'a>,
    hunted: Hunted,
    /// How many differences of each look have been shrunk.
    alike: HashMap<Cause, usize>,
    /// How many of them came to nothing new.
    repeats: usize,
}

impl Hunter<'_> {
    fn try_own_tests(&mut self) -> Result<()> {
        let key = self.project.answer_key(self.pair.source.suite)?;
        let Some((test, reason)) =
            own_tests::first_failed(&key, self.pair.program, self.project.search_jobs)?
        else {
            return Ok(());
        };
        self.hunted.fails_own_test = true;
        let command = (seeds::has_own_input(test) && !test.identity.hidden)
            .then(|| self.with_programs(format!(" --from {}", text::quote(&test.identity.word()))));
        (self.report)(Progress::FailsOwnTest {
            test: &results::mention(&test.identity),
            reason: &reason,
            command: command.as_deref(),
        })
    }

    fn run(&mut self) -> Result<()> {
        let (pair, started, mut causes) = (self.pair, Instant::now(), Vec::new());
        while causes.len() < self.request.findings.get() && self.repeats < MOST_REPEATS {
            let Some((drawn, comparison)) = self.next(started)? else { break };
            let found = match comparison {
                Compared::Same => continue,
                Compared::ReferenceFailed(refusal) => {
                    return Err(pair.blame_reference(&drawn.input, &refusal)?);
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
            let mut finding = Finding::shrunk(&pair, found, &drawn, &causes, self.project.jobs)?;
            if causes.contains(&finding.cause) {
                self.repeats += 1;
                continue;
            }
            causes.push(finding.cause.clone());
            self.hunted.tests.push(NewTest::of_finding(pair.source, &finding)?);
            if !self.request.reveal {
                finding.withhold();
            }
            finding.failure.repeat = Some(self.command(causes.len()));
            (self.report)(Progress::Found { finding: &finding, number: causes.len() })?;
        }
        Ok(())
    }

    /// The next case that is worth a closer look, with its confirmed comparison.
    fn next(&mut self, started: Instant) -> Result<Option<(Drawn, Compared)>> {
        if let Some(seed) = self.seed {
            return self.search(seed, started);
        }
        let Some(drawn) = self.given.take() else { return Ok(None) };
        self.hunted.tried = 1;
        let comparison = self.pair.confirm(&drawn.input)?;
        Ok(Some((drawn, comparison)))
    }

    /// Cases are taken in order of number, so which one it stops at does not depend on the jobs.
    fn search(&mut self, seed: u64, started: Instant) -> Result<Option<(Drawn, Compared)>> {
        let time = self.request.time.or(self.request.cases.is_none().then_some(USUAL_TIME));
        let (most, first) = (self.request.cases.map_or(usize::MAX, usize::from), self.hunted.tried);
        if first > 0 && time.is_some_and(|time| started.elapsed() > time) {
            return Ok(None);
        }
        let is_of_interest = |comparison: &Compared| match comparison {
            Compared::Same => false,
            Compared::Differs(found) => {
                self.alike.get(&found.cause()).is_none_or(|&count| count < MOST_ALIKE)
            }
            Compared::NotBuilt(_) => true,
            Compared::ReferenceFailed(_) => !self.pair.source.is_varied(),
        };
        let work = |offset: usize| {
            let number = first + offset;
            let drawn = self.pair.source.random(seed, number as u64, false)?;
            let preview = self.pair.preview(&drawn.input, Start::of_case(number))?;
            Ok((
                matches!(preview, Compared::ReferenceFailed(_)),
                is_of_interest(&preview).then_some(drawn),
            ))
        };
        let mut found = None;
        parallel::in_order(
            most - first,
            self.project.search_jobs,
            work,
            |(mut is_refused, suspect)| {
                self.hunted.tried += 1;
                // Here and not in `work`, where every job might wait out the same hang.
                if let Some(drawn) = suspect {
                    let confirmed = self.pair.confirm(&drawn.input)?;
                    is_refused = matches!(confirmed, Compared::ReferenceFailed(_));
                    found = is_of_interest(&confirmed).then_some((drawn, confirmed));
                }
                self.hunted.dropped += usize::from(is_refused && found.is_none());
                let tried = self.hunted.tried;
                let (done, total) = time.map_or((tried, most), |time| {
                    (started.elapsed().as_millis() as usize, time.as_millis() as usize)
                });
                (self.report)(Progress::Searching { tried, done, total })?;
                Ok(if found.is_none() && done < total { Continue(()) } else { Break(()) })
            },
        )?;
        Ok(found)
    }

    /// What finds this many again.
    fn command(&self, findings: usize) -> String {
        let origin = match self.seed {
            Some(seed) => format!(" --seed {seed} --cases {}", self.hunted.tried),
            None => {
                format!(" --from {}", text::quote(self.request.from.as_deref().unwrap_or_default()))
            }
        };
        let findings = if findings > 1 { format!(" --findings {findings}") } else { String::new() };
        self.with_programs(origin + &findings)
    }

    fn with_programs(&self, words: String) -> String {
        let Request { suite, program, reference, .. } = self.request;
        let flags = path_flag("--program", program.as_deref())
            + &path_flag("--reference", reference.as_deref());
        self.project.commands.subcommand("hunt", suite, &(words + &flags))
    }
}
