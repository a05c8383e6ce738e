//! What each test earns, and how that adds up to a mark.

use super::run::{Outcome, Run, SuiteResult};
use super::topics::Topic;
use crate::model::Identity;
use crate::text;
use std::collections::{HashMap, HashSet};

#[derive(Default, Clone, Copy)]
pub struct TopicEarnings {
    pub earned: f64,
    pub weight: f64,
    nearly_right: usize,
    /// Some test passed, and earned nothing.
    is_lost: bool,
}

impl Run {
    pub fn automarks(&self) -> f64 {
        let marks = self.suites.iter().map(SuiteResult::automarks);
        match &self.lab {
            Some(lab) => lab.scheme.joined(marks),
            None => marks.sum(),
        }
    }
}

impl SuiteResult {
    /// Each test, with how much of its weight it earns.
    pub fn earnings(&self) -> impl Iterator<Item = (&Outcome, f64)> {
        let failed = self.tests.iter().filter(|test| !test.has_passed()).map(|test| &test.topic);
        let unfinished = failed.chain(self.not_run.iter().map(|(topic, _)| topic));
        let whole = self.all_or_nothing();
        let around = unfinished.flat_map(|topic| Identity::topics_around(topic));
        let lost: HashSet<&str> = around.filter(|topic| whole.contains(topic)).collect();
        self.tests.iter().map(move |test| {
            let share = match test {
                _ if Identity::topics_around(&test.topic).any(|topic| lost.contains(topic)) => 0.0,
                _ if test.has_passed() => 1.0,
                _ if test.is_nearly_right => self.scheme.white_space,
                _ => 0.0,
            };
            (test, share * test.weight)
        })
    }

    fn all_or_nothing(&self) -> HashSet<&str> {
        self.scheme.all_or_nothing.iter().map(String::as_str).collect()
    }

    fn weight_earned(&self) -> f64 {
        self.earnings().map(|(_, earned)| earned).sum()
    }

    pub fn automarks(&self) -> f64 {
        self.scheme.automarks(self.weight_earned(), self.weight)
    }

    /// By the topic's name.
    pub fn earnings_by_topic(&self) -> HashMap<&str, TopicEarnings> {
        let mut all: HashMap<&str, TopicEarnings> = HashMap::new();
        for (test, earned) in self.earnings() {
            let own = all.entry(&test.topic).or_default();
            own.earned += earned;
            own.weight += test.weight;
            own.nearly_right += usize::from(test.is_nearly_right);
            own.is_lost |= test.has_passed() && earned < test.weight;
        }
        all
    }

    /// A line for each topic, if the mark is anything but the share of the tests that passed.
    pub fn how_the_mark_came_about(&self) -> Vec<String> {
        let scheme = &self.scheme;
        let is_uneven = self.tests.iter().any(|test| test.weight != self.tests[0].weight);
        let is_plain = !is_uneven
            && !scheme.is_by_topic
            && scheme.curve == [(0.0, 0.0), (100.0, scheme.out_of)]
            && scheme.all_or_nothing.is_empty()
            && scheme.white_space == 0.0;
        if is_plain || self.weight == 0.0 || self.never_built() {
            return Vec::new();
        }
        let marks = |weight: f64| text::mark(scheme.out_of * weight / self.weight);
        let (earnings, whole) = (self.earnings_by_topic(), self.all_or_nothing());
        let mut lines = vec!["How the mark came about:".to_owned()];
        for Topic { name, passed, total } in self.topics() {
            let TopicEarnings { earned, weight, nearly_right, is_lost } = earnings[name];
            let outermost = Identity::topics_around(name).filter(|one| whole.contains(one)).last();
            let mut how = format!("{passed} of {} passed", text::count(total, "test"));
            if let Some(topic) = outermost.filter(|_| is_lost || passed < total) {
                let topic = if topic == name { "this topic" } else { topic };
                how += &format!("; {topic} earns nothing unless all of its tests pass");
            } else if nearly_right > 0 {
                let share = text::mark(100.0 * scheme.white_space);
                how += &format!("; {nearly_right} wrong only in white space, which earns {share}%");
            }
            lines.push(format!("  {name}: {} out of {} ({how})", marks(earned), marks(weight)));
        }
        let (sum, mark) = (marks(self.weight_earned()), text::mark(self.automarks()));
        let curved =
            if sum == mark { String::new() } else { format!(", which the curve makes {mark}") };
        lines.push(format!("  In all: {sum} out of {}{curved}", text::mark(scheme.out_of)));
        lines.extend(is_uneven.then(|| "  Some tests count for more than others.".into()));
        lines
    }
}
