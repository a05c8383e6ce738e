//! Schedules a suite's tests, gathers their outcomes, and diagnoses the failures that will be shown.

use super::caveats::Caveats;
use super::collector::{Collector, MOST_DIAGNOSED};
use super::tester::{Tester, outcome};
use crate::engine::Checked;
use crate::error::Result;
use crate::model::{BuildFault, Fault, Limit};
use crate::results::{MOST_EXPLAINED, Outcome, SuiteResult, TopicOrder};
use crate::suite::{Root, Suite, Test};
use crate::{exec, explain, parallel, text};
use std::collections::{BTreeMap, HashMap};
use std::ops::ControlFlow::{Break, Continue};

/// When only one failure of each cause is shown.
const MOST_CAUSES_DIAGNOSED: usize = 8;
/// No further failure is diagnosed once those before it took this long to run.
const MOST_MILLISECONDS_REPEATED: u64 = 3000;

pub struct Tested {
    pub result: SuiteResult,
    /// One for each of the result's tests.
    pub faults: Vec<Option<Fault>>,
    /// The note which asks the suite to state `data`. No mark can be given until it does.
    pub undeclared_data: Option<String>,
}

/// `announce` gets each outcome as soon as all before it are known. After Ctrl-C, the result has
/// those that were.
pub fn run_tests(
    tester: &Tester<'_>,
    tests: &[&Test],
    mut announce: impl FnMut(&Outcome, &Checked) -> Result<()> + Send,
) -> Result<Tested> {
    let (session, suite, options) = (tester.session, tester.key.suite, tester.options);
    let mut by_id = tests.to_vec();
    by_id.sort_by_key(|test| test.identity.id);
    let order = TopicOrder::new(&suite.topic_order, by_id.iter().map(|test| &*test.identity.topic));
    let mut collector = Collector::new(order, options);
    let (mut streaks, mut caveats) = (Streaks::default(), Caveats::default());
    let check = |at: usize| {
        let checked = tester.check(tests[at])?;
        Ok((tests[at], tester.outcome(tests[at], &checked)?, checked))
    };
    let take = |(test, outcome, checked): (&Test, Outcome, Checked)| {
        // What Ctrl-C cut short is no failure of the program's.
        if exec::interrupted().is_some() {
            return Ok(Break(()));
        }
        announce(&outcome, &checked)?;
        caveats.add(&outcome, &checked, tester.is_withheld(test));
        let timed_out = checked.verdict.fault() == Some(&Fault::Stopped(Limit::Time));
        let keeps_hanging = streaks.add(&outcome.topic, timed_out);
        let stops = (options.fail_fast && outcome.fails_the_run())
            || (options.stops_at_hangs && keeps_hanging);
        collector.push(outcome, checked);
        Ok(if stops { Break(()) } else { Continue(()) })
    };
    unless_interrupted(parallel::in_order(tests.len(), options.jobs, check, take))?;
    let (outcomes, faults, kept) = collector.finish();
    let has_run =
        |test: &&Test| outcomes.binary_search_by_key(&test.identity.id, |one| one.id).is_ok();
    let mut not_run: BTreeMap<String, usize> = BTreeMap::new();
    for test in by_id.extract_if(.., |test| !has_run(test)) {
        *not_run.entry(text::visible(&*test.identity.topic)).or_default() += 1;
    }
    let undeclared_data = caveats.undeclared_data(tester)?;
    let mut result = SuiteResult {
        program: session.program().label.clone(),
        weight: tests.iter().map(|test| test.identity.weight).sum(),
        notes: caveats.notes(tester, &by_id, &faults),
        not_run: not_run.into_iter().collect(),
        tests: outcomes,
        ..empty_result(suite)
    };
    unless_interrupted(diagnose(tester, &by_id, kept, &mut result))?;
    result.notes.extend(undeclared_data.clone());
    let undeclared_data = undeclared_data.filter(|_| suite.recipe.data.is_none());
    Ok(Tested { result, faults, undeclared_data })
}

fn unless_interrupted(result: Result<()>) -> Result<()> {
    if exec::interrupted().is_some() { Ok(()) } else { result }
}

/// `tests` are those of the result, in order of id.
fn diagnose(
    tester: &Tester<'_>,
    tests: &[&Test],
    mut kept: HashMap<u32, Checked>,
    result: &mut SuiteResult,
) -> Result<()> {
    let Tester { session, options, .. } = *tester;
    let mut causes = result.causes();
    let shows_all = options.in_full || options.for_reports;
    let most = if shows_all { MOST_DIAGNOSED } else { MOST_CAUSES_DIAGNOSED };
    let each_failure = result.each_failure().into_iter();
    causes.extend(each_failure.filter(|one| options.in_full || !one.example.is_known()));
    let (mut shown, mut milliseconds) = (Vec::<(usize, Checked)>::new(), 0);
    for cause in causes {
        let position = tests.partition_point(|test| test.identity.id < cause.example.id);
        let Some(checked) = kept.remove(&cause.example.id) else { continue };
        let Some(run) = checked.run.as_ref().filter(|_| !tester.is_withheld(tests[position]))
        else {
            continue;
        };
        // The first few get a screen each, whatever they cost.
        let is_dear = shown.len() >= MOST_EXPLAINED && milliseconds > MOST_MILLISECONDS_REPEATED;
        if shown.len() == most || is_dear {
            break;
        }
        milliseconds += run.milliseconds;
        shown.push((position, checked));
    }
    let has_failed = result.new_failures().any(|(test, _)| !test.was_not_built());
    let mut failed = Vec::from_iter(shown.iter_mut().map(|(_, one)| one));
    session.diagnose(&mut failed, true, options.jobs)?;
    for (position, checked) in shown {
        result.tests[position] = tester.outcome(tests[position], &checked)?;
    }
    if has_failed {
        result.warnings = session.builder().warnings(true)?.lines();
    }
    Ok(())
}

/// For when there is no program to put the tests to.
pub fn untested(root: &Root, suite: &Suite, tests: &[&Test], fault: &BuildFault) -> Tested {
    let failure = explain::build_failure(fault, false);
    let outcomes = tests.iter().map(|test| outcome(root, &test.identity, Some(failure.clone())));
    let weight = tests.iter().map(|test| test.identity.weight).sum();
    Tested {
        result: SuiteResult { tests: outcomes.collect(), weight, ..empty_result(suite) },
        faults: vec![Some(Fault::from(fault.clone())); tests.len()],
        undeclared_data: None,
    }
}

/// For the whole suite, with no test in it yet.
pub fn empty_result(suite: &Suite) -> SuiteResult {
    SuiteResult {
        suite: text::visible(&suite.name),
        program: text::visible(&suite.recipe.program),
        scheme: suite.scheme.clone(),
        weight: suite.tests.iter().map(|test| test.identity.weight).sum(),
        notes: Vec::new(),
        warnings: Vec::new(),
        orphans: None,
        not_run: Vec::new(),
        topic_order: suite.topic_order.iter().map(text::visible).collect(),
        tests: Vec::new(),
    }
}

/// Time-outs in a row, in a run that may give up. They count within each topic too, since the tests
/// of one function that hangs may take turns with those of others.
#[derive(Default)]
struct Streaks {
    overall: usize,
    by_topic: HashMap<String, usize>,
}

impl Streaks {
    const LONGEST: usize = 3;

    /// Says whether that is enough.
    fn add(&mut self, topic: &str, timed_out: bool) -> bool {
        if !timed_out {
            self.overall = 0;
            self.by_topic.remove(topic);
            return false;
        }
        let own = self.by_topic.entry(topic.into()).or_default();
        (*own, self.overall) = (*own + 1, self.overall + 1);
        self.overall.max(*own) >= Self::LONGEST
    }
}
