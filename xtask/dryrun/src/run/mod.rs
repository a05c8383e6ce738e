//! Schedules a suite's tests and yields their outcomes.

mod check;
mod commands;
mod judge;

pub use check::expected;
pub use commands::Commands;
pub use judge::{build_failure, judge, locate};

use crate::build::Builder;
use crate::error::Result;
use crate::explain::Detail;
use crate::golden::Goldens;
use crate::parallel::{self, lock};
use crate::results::{FailureKind, Outcome, SuiteResult};
use crate::suite::{Root, Test};
use crate::text;
use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Mutex;

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub jobs: usize,
    pub fail_fast: bool,
    /// Explain every failure, at length.
    pub in_full: bool,
    /// Keep every failure's detail, with a diff of the whole transcript.
    pub for_reports: bool,
    pub reveal_hidden: bool,
    pub writes_pending: bool,
    /// Cut the time limit for a program that keeps hanging: see [`Patience`]. Needs one job.
    pub bounds_hangs: bool,
}

pub struct Tester<'a> {
    pub root: &'a Root,
    pub builder: &'a Builder<'a>,
    pub goldens: &'a Goldens,
    pub commands: &'a Commands,
    pub options: Options,
}

impl Tester<'_> {
    /// `announce` gets each outcome as soon as all before it are known.
    pub fn run(
        &self,
        tests: &[&Test],
        mut announce: impl FnMut(&Outcome) -> Result<()> + Send,
    ) -> Result<SuiteResult> {
        let (suite, options) = (self.builder.suite, self.options);
        self.build_all(tests)?;
        let patience = Mutex::new(Patience::default());
        let mut collector =
            Collector { keeps_all: options.in_full || options.for_reports, ..Collector::default() };
        let check = |index: usize| self.check(tests[index], |limit| lock(&patience).allow(limit));
        parallel::in_order(tests.len(), options.jobs, check, |outcome| {
            announce(&outcome)?;
            if options.bounds_hangs {
                lock(&patience).observe(&outcome);
            }
            let stops = options.fail_fast && outcome.failure.is_some();
            collector.push(outcome);
            Ok(if stops { Break(()) } else { Continue(()) })
        })?;
        let mut result = SuiteResult {
            suite: text::visible(&suite.name),
            program: self.builder.program.label.clone(),
            scheme: suite.scheme.clone(),
            weight: tests.iter().map(|test| test.weight).sum(),
            notes: lock(&patience).note().into_iter().collect(),
            tests: collector.outcomes,
        };
        self.locate_examples(tests, &mut result)?;
        result.notes.extend(self.caveat(tests, &result));
        Ok(result)
    }

    /// Left to the tests, every job would wait for the same first build.
    fn build_all(&self, tests: &[&Test]) -> Result<()> {
        if !self.builder.program.is_source() {
            return Ok(());
        }
        let defines = Vec::from_iter(
            tests
                .iter()
                .map(|test| self.builder.suite.define(&test.variables))
                .collect::<BTreeSet<_>>(),
        );
        parallel::in_order(
            defines.len(),
            self.options.jobs,
            |index| self.builder.get(&defines[index]),
            |_| Ok(Continue(())),
        )
    }

    /// Placing a hang costs another time limit, so it is done only for failures that are shown.
    fn locate_examples(&self, tests: &[&Test], result: &mut SuiteResult) -> Result<()> {
        let shown = if self.options.in_full { result.each_failure() } else { result.causes() };
        let is_lost = |kind: FailureKind| {
            matches!(kind, FailureKind::Crash | FailureKind::Time | FailureKind::Limit)
        };
        let lost: Vec<_> = shown
            .iter()
            .filter(|cause| is_lost(cause.failure.kind))
            .map(|cause| (cause.example.id, cause.failure.clone()))
            .collect();
        let work = |index: usize| {
            let (id, mut failure) = lost[index].clone();
            let position = tests.partition_point(|test| test.id < id);
            self.locate(tests[position], &mut failure)?;
            Ok((position, failure))
        };
        parallel::in_order(
            lost.len(),
            self.options.jobs,
            work,
            |(position, failure)| -> Result<ControlFlow<()>> {
                result.tests[position].failure = Some(failure.into());
                Ok(Continue(()))
            },
        )
    }

    /// For an executable it is worth saying only if the tests that change a `define` are what fail.
    fn caveat(&self, tests: &[&Test], result: &SuiteResult) -> Option<String> {
        let suite = self.builder.suite;
        let caveat = self
            .builder
            .caveat()
            .filter(|caveat| result.failures().all(|(_, failure)| failure.summary != *caveat))?;
        let usual = suite.define(&Default::default());
        let mut others = tests
            .iter()
            .zip(&result.tests)
            .filter(|(test, _)| suite.define(&test.variables) != usual)
            .peekable();
        (self.builder.program.is_source()
            || (others.peek().is_some() && others.all(|(_, outcome)| outcome.failure.is_some())))
        .then_some(caveat)
    }
}

/// Keeps a failure's detail only while it is the smallest of its cause.
#[derive(Default)]
struct Collector {
    keeps_all: bool,
    outcomes: Vec<Outcome>,
    smallest: HashMap<String, (usize, usize)>,
}

impl Collector {
    fn push(&mut self, outcome: Outcome) {
        let index = self.outcomes.len();
        let entry = outcome
            .failure
            .as_ref()
            .filter(|_| !self.keeps_all)
            .map(|failure| (failure.cause.clone(), (failure.size, index)));
        self.outcomes.push(outcome);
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

/// Bounds what a hanging program costs. After three time-outs a test gets a twentieth of its
/// limit, or ten times the slowest test that passed if that is more, so the tests that the program
/// can pass still count.
#[derive(Default)]
struct Patience {
    time_outs: usize,
    slowest_pass: f64,
    was_cut: bool,
    cut_short: usize,
}

impl Patience {
    const FULL_TIME_OUTS: usize = 3;

    fn allow(&mut self, milliseconds: u64) -> u64 {
        let reduced = (milliseconds / 20).max((10_000.0 * self.slowest_pass) as u64).max(50);
        self.was_cut = self.time_outs >= Self::FULL_TIME_OUTS && reduced < milliseconds;
        if self.was_cut { reduced } else { milliseconds }
    }

    fn observe(&mut self, outcome: &Outcome) {
        match &outcome.failure {
            None => self.slowest_pass = self.slowest_pass.max(outcome.seconds),
            Some(failure) if failure.kind == FailureKind::Time => {
                self.time_outs += 1;
                self.cut_short += usize::from(self.was_cut);
            }
            Some(_) => {}
        }
    }

    fn note(&self) -> Option<String> {
        let (first, later) = (Self::FULL_TIME_OUTS, self.cut_short);
        (later > 0).then(|| format!("after {first} time-outs the time limit was shortened, and {later} more tests ran out of it"))
    }
}
