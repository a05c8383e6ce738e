//! `dryrun hunt`, in one program.

use super::finding::{Cause, Finding};
use super::input::Drawn;
use super::pair::{Compared, Pair};
use super::save::NewTest;
use super::seeds;
use super::setup::{self, Search};
use super::shortcut::{Patience, Start};
use super::vary::Daring;
use crate::error::Result;
use crate::explain::Reason;
use crate::model::Fault;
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
/// Of a larger suite, an even spread is tried.
const MOST_OWN_TESTS: usize = 1000;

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
    /// `varied_from` is how many tests the cases are varied from, if there is no generator.
    Starting { program: &'a str, reference: &'a str, seed: u64, varied_from: Option<usize> },
    /// With the command that shrinks that test, if one can.
    FailsOwnTest { test: String, reason: String, command: Option<String> },
    /// `done` of `total` is in cases or in milliseconds, whichever bounds the search.
    Searching { tried: usize, done: usize, total: usize },
    /// Only before the first finding.
    Shrinking { tried: usize },
    /// `number` counts from 1.
    Found { finding: &'a Finding, number: usize },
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
    let given = request.program.as_deref();
    let program = project.program(suite, search.engine.opener(), given, Audience::Author)?;
    let session = search.engine.session(program);
    let (source, test) = if let Some(word) = &request.from {
        let (source, test) = search.given(suite, word, project.jobs)?;
        (source, Some(test))
    } else {
        let source = search.source(suite, Daring::OneProgram, project.jobs)?;
        (source.ok_or_else(|| setup::nothing_to_vary(suite))?, None)
    };
    let seed = setup::seed_or_new(request.seed);
    report(Progress::Starting {
        program: &session.program().label,
        reference: &search.reference.program().label,
        seed,
        varied_from: source.seeds().map(|seeds| seeds.usable.len()),
    })?;
    let (program, reference) = (&search.shortcut(&session), &search.shortcut(&search.reference));
    let pair = Pair { source: &source, program, reference };
    let (hunted, causes, alike) = Default::default();
    let mut hunter = Hunter { project, request, pair, seed, report, hunted, causes, alike };
    if let Some(test) = &test {
        hunter.hunted.tried = 1;
        hunter.look_into(test, pair.confirm(&test.input)?)?;
    } else {
        hunter.try_own_tests()?;
        let started = Instant::now();
        while hunter.wants_more()
            && let Some((drawn, compared)) = hunter.search(started)?
        {
            hunter.look_into(&drawn, compared)?;
        }
    }
    let hunted = hunter.hunted;
    if hunted.dropped == hunted.tried {
        return Err(source.nothing_is_taken());
    }
    if test.is_none() && hunted.tests.is_empty() && hunted.not_built.is_none() {
        pair.check_reference_works(seed, hunted.tried)?;
    }
    Ok(hunted)
}

struct Hunter<'a> {
    project: &'a Project<'a>,
    request: &'a Request,
    pair: Pair<'a>,
    seed: u64,
    report: Report<'a>,
    hunted: Hunted,
    /// Of the findings so far.
    causes: Vec<Cause>,
    /// How many differences of each look have been shrunk.
    alike: HashMap<Cause, usize>,
}

impl Hunter<'_> {
    /// Tells of the first one that the program fails. A program that does not build fails none.
    fn try_own_tests(&mut self) -> Result<()> {
        let (suite, program) = (self.pair.source.suite, self.pair.program);
        let key = self.project.answer_key(suite)?;
        let step = suite.tests.len().div_ceil(MOST_OWN_TESTS).max(1);
        let tests = Vec::from_iter(suite.tests.iter().step_by(step));
        let work = |at: usize| {
            let (case, Ok(expected)) = key.case(tests[at])? else { return Ok(None) };
            let preview = program.preview(
                case.clone(),
                expected.clone(),
                Patience::ENDLESS,
                Start::Copied,
            )?;
            Ok(preview.verdict.fault().is_some().then_some((tests[at], case, expected)))
        };
        parallel::in_order(tests.len(), self.project.search_jobs, work, |suspect| {
            let Some((test, case, expected)) = suspect else { return Ok(Continue(())) };
            let reason = match program.confirm(case, expected)?.verdict.fault() {
                None => return Ok(Continue(())),
                Some(Fault::NotBuilt(_)) => return Ok(Break(())),
                Some(fault) => Reason::of(fault).words(),
            };
            self.hunted.fails_own_test = true;
            let can_be_shrunk = seeds::has_own_input(test) && !test.identity.hidden;
            let command = can_be_shrunk.then(|| self.command(Some(&test.identity.word())));
            let test = results::mention(&test.identity);
            (self.report)(Progress::FailsOwnTest { test, reason, command }).map(Break)
        })
    }

    fn wants_more(&self) -> bool {
        let came_to_nothing_new = self.alike.values().sum::<usize>() - self.causes.len();
        self.causes.len() < self.request.findings.get()
            && came_to_nothing_new < MOST_REPEATS
            && self.hunted.not_built.is_none()
    }

    /// Shrinks a confirmed difference, and reports it unless it turns out to be known.
    fn look_into(&mut self, drawn: &Drawn, compared: Compared) -> Result<()> {
        let found = match compared {
            Compared::Same => return Ok(()),
            Compared::ReferenceFailed(refusal) => {
                return Err(self.pair.blame_reference(&drawn.input, &refusal)?);
            }
            Compared::NotBuilt(fault) => {
                self.hunted.not_built = Some(explain::build_failure(&fault, false).into());
                return Ok(());
            }
            Compared::Differs(found) => *found,
        };
        *self.alike.entry(found.cause()).or_default() += 1;
        if self.causes.is_empty() {
            (self.report)(Progress::Shrinking { tried: self.hunted.tried })?;
        }
        let (mut finding, _) =
            Finding::shrunk(&self.pair, found, drawn, &self.causes, self.project.jobs)?;
        if self.causes.contains(&finding.cause) {
            return Ok(());
        }
        self.causes.push(finding.cause.clone());
        self.hunted.tests.push(NewTest::of_finding(self.pair.source, &finding)?);
        if !self.request.reveal {
            finding.withhold();
        }
        finding.failure.repeat = Some(self.command(self.request.from.as_deref()));
        (self.report)(Progress::Found { finding: &finding, number: self.causes.len() })
    }

    /// The next case that is worth a closer look, with its confirmed comparison.
    /// Cases are taken in order of number, so which one it stops at does not depend on the jobs.
    fn search(&mut self, started: Instant) -> Result<Option<(Drawn, Compared)>> {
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
            let drawn = self.pair.source.random(self.seed, number as u64)?;
            let preview = self.pair.preview(&drawn.input, Start::of_case(number))?;
            let is_refused = matches!(preview, Compared::ReferenceFailed(_));
            Ok((is_refused, is_of_interest(&preview).then_some(drawn)))
        };
        let (jobs, mut found) = (self.project.search_jobs, None);
        parallel::in_order(most - first, jobs, work, |(mut is_refused, suspect)| {
            self.hunted.tried += 1;
            // It is confirmed here and not in `work`, where every job might wait out the same hang.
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
        })?;
        Ok(found)
    }

    /// What shrinks this test, or else what repeats the hunt as far as it has come.
    fn command(&self, test: Option<&str>) -> String {
        let Request { suite, program, reference, .. } = self.request;
        let mut words = match test {
            Some(test) => format!(" --from {}", text::quote(test)),
            None => format!(" --seed {} --cases {}", self.seed, self.hunted.tried),
        };
        if self.causes.len() > 1 {
            words += &format!(" --findings {}", self.causes.len());
        }
        words += &path_flag("--program", program.as_deref());
        words += &path_flag("--reference", reference.as_deref());
        self.project.commands.subcommand("hunt", suite, &words)
    }
}
