//! Schedules a suite's tests and gathers their outcomes.

use super::check::Bench;
use super::collector::Collector;
use super::diagnose::diagnose;
use super::examiner::{Checked, Examiner};
use super::hangs;
use super::streaks::Streaks;
use crate::error::Result;
use crate::model::{BuildFault, Fault, Sanitize};
use crate::parallel::{self, Ahead};
use crate::results::{SuiteResult, TopicOrder};
use crate::suite::{Suite, Test};
use crate::trial::{self, Trial};
use crate::{exec, explain, text};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

pub struct Tested {
    pub result: SuiteResult,
    /// One for each of the result's tests.
    pub faults: Vec<Option<Fault>>,
}

/// `announce` gets each outcome as soon as all before it are known. After Ctrl-C, the result has
/// those that were.
pub fn run_tests(
    examiner: &Examiner<'_>,
    tests: &[&Test],
    mut announce: impl FnMut(&Checked) -> Result<()> + Send,
) -> Result<Tested> {
    let Examiner { bench: Bench { suite, trial, .. }, options, .. } = *examiner;
    if trial.program.is_c() {
        let defines: BTreeSet<_> = tests.iter().map(|test| suite.define_of(test)).collect();
        trial.build_ahead(&Vec::from_iter(defines), options.jobs)?;
    }
    let mut by_id = tests.to_vec();
    by_id.sort_by_key(|test| test.identity.id);
    let order = TopicOrder::new(&suite.topic_order, by_id.iter().map(|test| &*test.identity.topic));
    let mut collector = Collector::new(order, options.in_full || options.for_reports);
    let (mut streaks, mut notes, mut passed_over) = (Streaks::default(), Vec::new(), Vec::new());
    let mut take = |checked: Checked| {
        // What Ctrl-C cut short is no failure of the program's.
        if exec::interrupted().is_some() {
            return Ok(Break(()));
        }
        announce(&checked)?;
        passed_over.extend(checked.passed_over.clone());
        let keeps_hanging = streaks.add(&checked.outcome.topic, checked.timed_out());
        let stops = (options.fail_fast && checked.outcome.fails_the_run())
            || (options.stops_at_hangs && keeps_hanging);
        collector.push(checked);
        Ok(if stops { Break(()) } else { Continue(()) })
    };
    if options.bounds_hangs {
        let bounded = check_bounding_hangs(examiner, tests)?;
        notes.extend(hangs::note(bounded.cut_short));
        bounded.results.into_iter().try_for_each(|checked| take(checked).map(drop))?;
    } else {
        let check = |batch: Range<usize>| examiner.check_batch(&tests[batch], None);
        unless_interrupted(parallel::in_batches(tests.len(), options.jobs, check, take))?;
    }
    notes.extend((!passed_over.is_empty()).then(|| {
        format!(
            "these are not installed, marked skipped or out of place, and were not run: {}",
            text::shorten(&passed_over.join(", "), 300)
        )
    }));
    let (outcomes, faults) = collector.finish();
    let has_run =
        |test: &&Test| outcomes.binary_search_by_key(&test.identity.id, |one| one.id).is_ok();
    let mut not_run: BTreeMap<String, usize> = BTreeMap::new();
    for test in by_id.extract_if(.., |test| !has_run(test)) {
        *not_run.entry(text::visible(&*test.identity.topic)).or_default() += 1;
    }
    let mut result = SuiteResult {
        suite: text::visible(&suite.name),
        program: trial.program.label.clone(),
        scheme: suite.scheme.clone(),
        weight: tests.iter().map(|test| test.identity.weight).sum(),
        notes,
        topic_order: suite.topic_order.iter().map(text::visible).collect(),
        not_run: not_run.into_iter().collect(),
        tests: outcomes,
    };
    unless_interrupted(diagnose(examiner, &by_id, &faults, &mut result))?;
    result.notes.extend(caveats(examiner, &by_id, &faults));
    Ok(Tested { result, faults })
}

fn unless_interrupted(result: Result<()>) -> Result<()> {
    if exec::interrupted().is_some() { Ok(()) } else { result }
}

fn check_bounding_hangs(
    examiner: &Examiner<'_>,
    tests: &[&Test],
) -> Result<hangs::Bounded<Checked>> {
    let limits: Vec<u64> =
        tests.iter().map(|test| examiner.bench.suite.limits(test).milliseconds).collect();
    let mut ahead = Ahead::default();
    hangs::run_all(&limits, |position, short| {
        let end = if short.is_some() { position + 1 } else { tests.len() };
        let checked =
            ahead.take(position..end, |batch| examiner.check_batch(&tests[batch], short))?;
        let took = (!checked.timed_out()).then_some(checked.milliseconds);
        Ok((checked, took))
    })
}

/// What may lie behind the failures, beside the mistakes that they show.
fn caveats(examiner: &Examiner<'_>, tests: &[&Test], faults: &[Option<Fault>]) -> Vec<String> {
    let Bench { suite, trial, .. } = examiner.bench;
    let is_told = faults.iter().flatten().any(|fault| {
        matches!(fault, Fault::NotBuilt(fault) if matches!(**fault, BuildFault::NoDefine { .. }))
    });
    // For an executable it is worth saying only if the tests that change a `define` are what fail.
    let changes_define =
        |(test, _): &(&&Test, _)| suite.define_of(test) != suite.recipe.usual_define;
    let explains_failures = || {
        let mut others = tests.iter().zip(faults).filter(changes_define).peekable();
        others.peek().is_some() && others.all(|(_, fault)| fault.is_some())
    };
    let define = define_caveat(suite, trial)
        .filter(|_| !is_told && (trial.program.is_c() || explains_failures()));
    let program = trial.program;
    let unsanitized = (suite.recipe.sanitize != Sanitize::Off && !program.is_built()).then(|| {
        format!(
            "{} is already built, so no sanitizer watches it; --program also takes the source",
            program.label
        )
    });
    let first_fault =
        tests.iter().zip(faults).find_map(|(test, fault)| Some((test, fault.as_ref()?)));
    let doubt = first_fault.and_then(|(test, fault)| trial::doubt(fault, &suite.limits(test)));
    define
        .into_iter()
        .chain(unsanitized)
        .chain(doubt.map(|doubt| format!("the machine may be to blame: {doubt}")))
        .collect()
}

/// Why the suite's `define`s do nothing to this program, if they do nothing.
pub fn define_caveat(suite: &Suite, trial: &Trial<'_>) -> Option<String> {
    if trial.program.is_c() {
        return trial.absent_define().map(|fault| explain::build_summary(&fault));
    }
    let (program, name) = (&trial.program.label, suite.recipe.usual_define.keys().next()?);
    if trial.program.is_built() {
        return Some(format!(
            "{program} is not C or C++, so it gets no #define {name}; give it the value through `env`"
        ));
    }
    Some(format!(
        "{program} is already built, so its {name} is not changed for each test; --program also takes the source"
    ))
}
