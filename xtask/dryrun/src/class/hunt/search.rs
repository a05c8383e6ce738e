//! The course of a hunt in a class: every case to every student, and then a finding for each who is wrong.

use super::outcome::{ClassHunt, Standing};
use super::students::{Students, fewest_tests, first_luck};
use super::votes::{self, Votes};
use crate::class::downloads::discover::discover;
use crate::class::marking::marker::check_sandbox;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::search::hunt::Request;
use crate::search::{self, Compared, Daring, Finding, Input, Pair, Pool, Search, Sweep};
use crate::{exec, parallel};
use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::ControlFlow::Continue;
use std::path::Path;
use std::time::Duration;

const USUAL_CASES: usize = 2000;
/// Each is run under the sanitizers too, and few tests give few that differ.
const USUAL_VARIED_CASES: usize = 600;
const USUAL_TIME: Duration = Duration::from_secs(10);
/// A program is given no more cases once it has run into a limit this often.
const MOST_OVERRUNS: usize = 3;
/// Varied inputs may hang it where they are not allowed, and so need more.
const MOST_VARIED_OVERRUNS: usize = 40;

pub enum ClassProgress<'a> {
    Starting { submissions: usize, cases: usize, seed: u64, varied_from: Option<usize> },
    Tried { done: usize, total: usize },
    NotTried { name: &'a str, why: &'a Error },
}

/// How a submission that passes every test did on the pool.
struct Swept {
    student: usize,
    failed: Vec<usize>,
    tried: usize,
    luck: Option<String>,
}

pub fn hunt_class(
    project: &Project<'_>,
    request: &Request,
    download: &Path,
    mut report: impl FnMut(ClassProgress<'_>) -> Result<()> + Send,
) -> Result<ClassHunt> {
    let (suite, seed) = (&project.load(&request.suite)?, search::seed_or_new(request.seed));
    let found = &discover(download, &[], &suite.recipe.program)?;
    let search = &Search::open(project, suite, request.reference.as_deref(), &[download.into()])?;
    check_sandbox(&search.engine.executor)?;
    let source = &search
        .source(suite, Daring::Class, project.jobs)?
        .ok_or_else(|| search::nothing_to_vary(suite))?;
    let (count, time) = match (request.cases, request.time) {
        (Some(cases), time) => (cases.into(), time.unwrap_or(Duration::MAX)),
        (None, Some(time)) => (50 * USUAL_CASES, time),
        (None, None) if source.is_varied() => (USUAL_VARIED_CASES, USUAL_TIME),
        (None, None) => (USUAL_CASES, USUAL_TIME),
    };
    let (draw, jobs) = (|case: u64| source.random(seed, case), project.search_jobs);
    let pool = &Pool::draw(source, &search.shortcut(&search.reference), draw, (count, time), jobs)?;
    let (total, cases) = (found.submissions.len(), pool.samples.len());
    let varied_from = source.seeds().map(|seeds| seeds.usable.len());
    report(ClassProgress::Starting { submissions: total, cases, seed, varied_from })?;
    let students = Students { search, source, found, key: project.answer_key(suite)?, jobs };

    let (mut standings, mut swept) = (Vec::new(), Vec::new());
    let work = |student: usize| {
        unless_interrupted(
            students.with_pair(student, |pair| sweep(&students, student, pair, pool)),
        )
    };
    parallel::in_order(total, jobs, work, |tried| {
        standings.push(match tried {
            Ok(None) => Standing::NoProgram,
            Ok(Some(Some(one))) => {
                swept.push(one);
                Standing::NoDifference
            }
            Ok(Some(None)) => Standing::FailsTests,
            Err(error) => Standing::Unknown(error),
        });
        report(ClassProgress::Tried { done: standings.len(), total }).map(Continue)
    })?;
    let mut votes = vec![Votes::default(); pool.samples.len()];
    for Swept { failed, tried, .. } in &swept {
        for (case, votes) in votes.iter_mut().enumerate().take(*tried) {
            match failed.binary_search(&case) {
                Ok(_) => votes.differ += 1,
                Err(_) => votes.agree += 1,
            }
        }
    }
    let is_allowed = |case: usize| votes[case].allow(source, &pool.drawn[case].1.input);
    let allowed = Vec::from_iter((0..cases).map(is_allowed));
    let (mut passing, mut lucky) = (Vec::new(), Vec::new());
    for Swept { student, failed, luck, .. } in &mut swept {
        passing.push(*student);
        lucky.extend(luck.take().map(|how| (students.name(*student).into(), how)));
        failed.retain(|&case| allowed[case]);
    }
    swept.retain(|one| !one.failed.is_empty());

    let hunter = Hunter { students: &students, pool, votes: &votes, seed };
    let mut findings = parallel::map(&swept, jobs, |one| {
        let findings = students.with_pair(one.student, |pair| hunter.findings(pair, &one.failed));
        unless_interrupted(findings.map(Option::unwrap_or_default))
    })?;
    if source.is_varied() {
        hunter.put_to_the_class(&passing, findings.iter_mut().flatten().collect())?;
    }
    for (Swept { student, failed, .. }, findings) in swept.into_iter().zip(findings) {
        standings[student] = match findings.map(|all| all.into_iter().next()) {
            Ok(Some(finding)) => Standing::Wrong(finding.into(), failed),
            Ok(None) => Standing::NoDifference,
            Err(error) => Standing::Unknown(error),
        };
    }
    let tests = if request.save { fewest_tests(&students, pool, &standings)? } else { Vec::new() };
    for (standing, submission) in standings.iter_mut().zip(&found.submissions) {
        match standing {
            Standing::Wrong(finding, _) if !request.reveal => finding.withhold(),
            Standing::Unknown(why) => {
                report(ClassProgress::NotTried { name: &submission.name, why })?
            }
            _ => {}
        }
    }
    let names = found.submissions.iter().map(|submission| submission.name.clone());
    Ok(ClassHunt {
        standings: names.zip(standings).collect(),
        disputed: votes::disputed(source, pool, &votes, request.reveal),
        tests,
        lucky,
        is_varied: source.is_varied(),
    })
}

/// One student's trouble does not stop the others' hunts.
fn unless_interrupted<T>(tried: Result<T>) -> Result<Result<T>> {
    if exec::interrupted().is_some() { tried.map(Ok) } else { Ok(tried) }
}

/// `None` if it fails a test.
fn sweep(
    students: &Students<'_>,
    student: usize,
    pair: &Pair<'_>,
    pool: &Pool,
) -> Result<Option<Swept>> {
    let Some(passed) = students.passes(pair)? else { return Ok(None) };
    let luck = first_luck(pair.program.session, &passed)?;
    let most_overruns = if pair.source.is_varied() { MOST_VARIED_OVERRUNS } else { MOST_OVERRUNS };
    let mut sweep = Sweep::new(pair.program);
    let mut swept = Swept { student, failed: Vec::new(), tried: 0, luck };
    for (at, sample) in pool.samples.iter().enumerate() {
        if sweep.overruns() >= most_overruns {
            break;
        }
        swept.failed.extend(sweep.fault(at, sample)?.map(|_| at));
        swept.tried += 1;
    }
    Ok(Some(swept))
}

struct Hunter<'a> {
    students: &'a Students<'a>,
    pool: &'a Pool,
    votes: &'a [Votes],
    seed: u64,
}

impl Hunter<'_> {
    /// One finding, shrunk. If it is varied, larger forms of it follow, since the class has yet to allow it.
    fn findings(&self, pair: &Pair<'_>, failed: &[usize]) -> Result<Vec<Finding>> {
        let (source, mut cases) = (pair.source, failed.to_vec());
        if source.is_varied() {
            cases.sort_by_cached_key(|&at| {
                let novelties = source.novelties(&self.pool.drawn[at].1.input);
                let bold = novelties.iter().filter(|novelty| novelty.is_bold()).count();
                let is_hidden = self.pool.samples[at].case.is_hidden;
                (bold, is_hidden, novelties.len(), Reverse(self.votes[at].agree))
            });
        }
        for at in cases {
            let drawn = source.random(self.seed, self.pool.drawn[at].0)?;
            let Compared::Differs(found) = pair.confirm(&drawn.input)? else { continue };
            let (smallest, way) = Finding::shrunk(pair, *found, &drawn, &[], 1)?;
            let mut findings = vec![smallest];
            let larger =
                [way.len() / 2, 0].map(|step| way.get(step).filter(|_| source.is_varied()));
            for input in larger.into_iter().flatten() {
                if findings.iter().all(|one| one.input != *input)
                    && let Compared::Differs(found) = pair.confirm(input)?
                {
                    findings.push(Finding::explained(pair, *found));
                }
            }
            return Ok(findings);
        }
        Ok(Vec::new())
    }

    /// Keeps of each student's findings those that the class allows, and says how many agree.
    fn put_to_the_class(
        &self,
        passing: &[usize],
        mut of_students: Vec<&mut Vec<Finding>>,
    ) -> Result<()> {
        let mut votes: HashMap<Input, Votes> = HashMap::new();
        // Only a finding whose smaller form was voted down needs a vote of its own.
        loop {
            let mut open = Vec::new();
            for input in of_students.iter().filter_map(|findings| Some(&findings.first()?.input)) {
                if !votes.contains_key(input) && !open.contains(&input) {
                    open.push(input);
                }
            }
            if open.is_empty() {
                break;
            }
            for (input, failing) in open.iter().zip(self.students.who_fails(passing, &open)?) {
                let differ = failing.len();
                votes.insert((*input).clone(), Votes { agree: passing.len() - differ, differ });
            }
            let source = self.students.source;
            let is_open = |Finding { input, .. }: &Finding| {
                votes.get(input).is_none_or(|votes| votes.allow(source, input))
            };
            of_students.iter_mut().for_each(|findings| findings.retain(is_open));
        }
        for finding in of_students.iter_mut().filter_map(|findings| findings.first_mut()) {
            finding.notes.push(votes[&finding.input].words());
        }
        Ok(())
    }
}
