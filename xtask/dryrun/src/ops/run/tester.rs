//! Schedules a suite's tests and gathers their outcomes.

use super::check::{self, Bench};
use super::examiner::{Checked, Examiner};
use super::hangs;
use crate::error::Result;
use crate::model::{BuildFault, Fault, Limit, Sanitize};
use crate::results::{Detail, Outcome, SuiteResult};
use crate::suite::{Suite, Test};
use crate::trial::{self, Trial};
use crate::{explain, parallel, text};
use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow::{Break, Continue};

pub struct Tested {
    pub result: SuiteResult,
    /// One for each of the result's tests.
    pub faults: Vec<Option<Fault>>,
}

/// `announce` gets each outcome as soon as all before it are known.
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
    let mut collector =
        Collector { keeps_all: options.in_full || options.for_reports, ..Collector::default() };
    let mut take = |checked: Checked| {
        announce(&checked)?;
        let stops = options.fail_fast && checked.outcome.fails_the_run();
        collector.push(checked);
        Ok(if stops { Break(()) } else { Continue(()) })
    };
    let mut notes = Vec::new();
    if options.bounds_hangs {
        let bounded = check_bounding_hangs(examiner, tests)?;
        notes.extend(hangs::note(bounded.cut_short));
        bounded.results.into_iter().try_for_each(|checked| take(checked).map(drop))?;
    } else {
        parallel::in_order(
            tests.len(),
            options.jobs,
            |index| examiner.check(tests[index], None),
            take,
        )?;
    }
    let result = SuiteResult {
        suite: text::visible(&suite.name),
        program: trial.program.label.clone(),
        scheme: suite.scheme.clone(),
        weight: tests.iter().map(|test| test.identity.weight).sum(),
        notes,
        tests: collector.outcomes,
    };
    let mut tested = Tested { result, faults: collector.faults };
    locate_examples(examiner, tests, &mut tested)?;
    tested.result.notes.extend(caveats(examiner, tests, &tested.faults));
    Ok(tested)
}

fn check_bounding_hangs(
    examiner: &Examiner<'_>,
    tests: &[&Test],
) -> Result<hangs::Bounded<Checked>> {
    let limits: Vec<u64> =
        tests.iter().map(|test| examiner.bench.suite.limits(test).milliseconds).collect();
    hangs::run_all(&limits, |position, short| {
        let checked = examiner.check(tests[position], short)?;
        let timed_out = checked.verdict.fault() == Some(&Fault::Stopped(Limit::Time));
        let took = (!timed_out).then_some(checked.milliseconds);
        Ok((checked, took))
    })
}

/// Placing a hang costs another time limit, so it is done only for failures that are shown.
fn locate_examples(examiner: &Examiner<'_>, tests: &[&Test], tested: &mut Tested) -> Result<()> {
    let Tested { result, faults } = tested;
    let shown = if examiner.options.in_full { result.each_failure() } else { result.causes() };
    let located = parallel::map(&shown, examiner.options.jobs, |cause| {
        let position = tests.partition_point(|test| test.identity.id < cause.example.id);
        let test = tests[position];
        let Some(fault) = faults[position]
            .as_ref()
            .filter(|fault| fault.is_abnormal() && !examiner.is_withheld(test))
        else {
            return Ok(None);
        };
        let (mut case, mut failure) = (examiner.bench.suite.case(test)?, cause.failure.clone());
        let expected =
            check::expectation(examiner.bench.goldens, test, &mut case)?.unwrap_or_default();
        check::locate(examiner.bench.trial, &case, &expected, fault, &mut failure);
        Ok(Some((position, failure)))
    })?;
    for (position, failure) in located.into_iter().flatten() {
        result.tests[position].failure = Some(failure.into());
    }
    Ok(())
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

/// Keeps a failure's detail only while it is the smallest of its cause.
#[derive(Default)]
struct Collector {
    keeps_all: bool,
    outcomes: Vec<Outcome>,
    faults: Vec<Option<Fault>>,
    smallest: HashMap<String, (usize, usize)>,
}

impl Collector {
    fn push(&mut self, Checked { verdict, mut outcome, .. }: Checked) {
        if let Some(failure) =
            outcome.failure.as_mut().filter(|_| outcome.is_listed && !self.keeps_all)
        {
            failure.detail = Detail::default();
        }
        let failure = outcome.failure.as_ref().filter(|_| !self.keeps_all && !outcome.is_listed);
        let entry =
            failure.map(|failure| (failure.cause.clone(), (failure.size, self.outcomes.len())));
        self.outcomes.push(outcome);
        self.faults.push(verdict.fault().cloned());
        let Some((cause, this)) = entry else { return };
        let best = self.smallest.entry(cause).or_insert(this);
        if *best != this {
            let (_, larger) = this.max(*best);
            *best = this.min(*best);
            if let Some(failure) = &mut self.outcomes[larger].failure {
                failure.detail = Detail::default();
            }
        }
    }
}
