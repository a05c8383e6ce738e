//! Gathers outcomes, and keeps a failure's detail only while it is the example of its cause.

use super::examiner::Checked;
use crate::model::Fault;
use crate::results::{Detail, Outcome, Rank, TopicOrder};
use std::collections::HashMap;

pub struct Collector<'a> {
    keeps_all: bool,
    order: TopicOrder<'a>,
    outcomes: Vec<Outcome>,
    faults: Vec<Option<Fault>>,
    examples: HashMap<String, (Rank, usize)>,
}

impl<'a> Collector<'a> {
    pub fn new(order: TopicOrder<'a>, keeps_all: bool) -> Self {
        let (outcomes, faults, examples) = Default::default();
        Self { keeps_all, order, outcomes, faults, examples }
    }

    pub fn push(&mut self, Checked { verdict, outcome, .. }: Checked) {
        let this = (self.order.rank(&outcome), self.outcomes.len());
        let passed_over = match &outcome.failure {
            Some(_) if self.keeps_all => None,
            Some(_) if outcome.is_listed => Some(this.1),
            Some(failure) => {
                let best = self.examples.entry(failure.cause.clone()).or_insert(this);
                let (_, worse) = this.max(*best);
                *best = this.min(*best);
                (worse != best.1).then_some(worse)
            }
            None => None,
        };
        self.outcomes.push(outcome);
        self.faults.push(verdict.fault().cloned());
        if let Some(failure) = passed_over.and_then(|at| self.outcomes[at].failure.as_mut()) {
            failure.detail = Detail::default();
        }
    }

    /// In order of id, whatever the order of running.
    pub fn finish(self) -> (Vec<Outcome>, Vec<Option<Fault>>) {
        if self.outcomes.is_sorted_by_key(|outcome| outcome.id) {
            return (self.outcomes, self.faults);
        }
        let mut both = Vec::from_iter(self.outcomes.into_iter().zip(self.faults));
        both.sort_by_key(|(outcome, _)| outcome.id);
        both.into_iter().unzip()
    }
}
