//! Gathers outcomes. A failure keeps its detail, and the run that it came from, only while it is
//! one that will be shown.

use super::tester::Options;
use crate::engine::Checked;
use crate::model::Fault;
use crate::results::{Detail, Outcome, Rank, TopicOrder};
use std::cmp::Ordering;
use std::collections::HashMap;

/// Past this much output, further failures go without a diagnosis.
const MOST_KEPT_BYTES: usize = 32 << 20;

pub const MOST_DIAGNOSED: usize = 40;

pub struct Collector<'a> {
    options: Options,
    order: TopicOrder<'a>,
    outcomes: Vec<Outcome>,
    faults: Vec<Option<Fault>>,
    /// The rank and the position of each cause's plainest failure.
    examples: HashMap<String, (Rank, usize)>,
    kept: HashMap<u32, Checked>,
    kept_bytes: usize,
}

impl<'a> Collector<'a> {
    pub fn new(order: TopicOrder<'a>, options: Options) -> Self {
        let (outcomes, faults, examples, kept, kept_bytes) = Default::default();
        Self { options, order, outcomes, faults, examples, kept, kept_bytes }
    }

    pub fn push(&mut self, outcome: Outcome, checked: Checked) {
        let (id, not_shown) = (outcome.id, self.not_shown_after(&outcome));
        self.outcomes.push(outcome);
        self.faults.push(checked.verdict.fault().cloned());
        if checked.verdict.fault().is_some() && self.kept_bytes < MOST_KEPT_BYTES {
            self.kept_bytes += bytes(&checked);
            self.kept.insert(id, checked);
        }
        let Some(outcome) = not_shown.map(|position| &mut self.outcomes[position]) else { return };
        // Reports show every failure.
        if self.options.for_reports && self.kept.len() <= MOST_DIAGNOSED {
            return;
        }
        self.kept_bytes -= self.kept.remove(&outcome.id).as_ref().map_or(0, bytes);
        if let Some(failure) = outcome.failure.as_mut().filter(|_| !self.options.for_reports) {
            failure.detail = Detail::default();
        }
    }

    /// The outcomes in order of id, the fault of each, and by id the failures that were kept.
    pub fn finish(self) -> (Vec<Outcome>, Vec<Option<Fault>>, HashMap<u32, Checked>) {
        let Self { mut outcomes, mut faults, kept, .. } = self;
        if !outcomes.is_sorted_by_key(|outcome| outcome.id) {
            let mut both = Vec::from_iter(outcomes.into_iter().zip(faults));
            both.sort_by_key(|(outcome, _)| outcome.id);
            (outcomes, faults) = both.into_iter().unzip();
        }
        (outcomes, faults, kept)
    }

    /// The position of a failure that will not be shown: this one, or the example that it replaces.
    fn not_shown_after(&mut self, outcome: &Outcome) -> Option<usize> {
        let (failure, position) = (outcome.failure.as_ref()?, self.outcomes.len());
        if self.options.in_full {
            return None;
        }
        if outcome.is_known() {
            return Some(position);
        }
        let this = (self.order.rank(outcome), position);
        let best = self.examples.entry(failure.cause.clone()).or_insert(this);
        match this.cmp(best) {
            Ordering::Equal => None,
            Ordering::Greater => Some(position),
            Ordering::Less => Some(std::mem::replace(best, this).1),
        }
    }
}

fn bytes(checked: &Checked) -> usize {
    let printed = checked.actual().map_or(0, |actual| actual.stdout.len() + actual.stderr.len());
    let expected = checked.expected.as_ref().map_or(0, |expected| expected.stdout().len());
    size_of::<Checked>() + checked.case.invocation.input.len() + printed + expected
}
