//! What a class as a whole got wrong: by topic, and by cause.

use super::parts::{screens, table};
use crate::report::markup::escape;
use crate::results::{Failure, FailureKind, Outcome, SuiteResult};
use crate::text;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

const MOST_CAUSES: usize = 12;
const MOST_TESTS_EACH: usize = 4;

#[derive(Default)]
pub struct Lessons {
    /// Submissions that had a program to run. The others say nothing of any topic.
    tested: usize,
    topics: Vec<TopicTally>,
    causes: HashMap<(String, String), CauseTally>,
}

#[derive(Default)]
struct TopicTally {
    name: String,
    weight: f64,
    weight_passed: f64,
    /// Submissions that passed all of it.
    flawless: usize,
}

struct CauseTally {
    example: Outcome,
    submissions: Vec<usize>,
    /// How many of them fail each test, with its title.
    tests: BTreeMap<u32, (usize, String)>,
}

impl Lessons {
    pub fn add(&mut self, submission: usize, result: &SuiteResult) {
        if result.never_built() {
            return;
        }
        self.tested += 1;
        for (at, topic) in result.topics().iter().enumerate() {
            if at == self.topics.len() {
                self.topics.push(TopicTally { name: topic.name.into(), ..TopicTally::default() });
            }
            let tally = &mut self.topics[at];
            tally.flawless += usize::from(topic.passed == topic.total);
            for test in result.tests.iter().filter(|test| test.topic == topic.name) {
                tally.weight += test.weight;
                tally.weight_passed += if test.failure.is_none() { test.weight } else { 0.0 };
            }
        }
        let titles: HashMap<u32, &Outcome> =
            result.failures().map(|(test, _)| (test.id, test)).collect();
        for cause in result.causes() {
            // A wrong number looks the same in any function, so its first topic tells two apart.
            let topic =
                if cause.failure.kind == FailureKind::Build { "" } else { &cause.example.topic };
            let key = (cause.failure.cause.clone(), topic.into());
            let tally = self.causes.entry(key).or_insert_with(|| CauseTally {
                example: cause.example.clone(),
                submissions: Vec::new(),
                tests: BTreeMap::new(),
            });
            tally.submissions.push(submission);
            for id in cause.others.iter().chain([&cause.example.id]) {
                tally.tests.entry(*id).or_insert_with(|| (0, titles[id].title())).0 += 1;
            }
        }
    }

    pub fn topics(&self, out_of: f64) -> String {
        let all: f64 = self.topics.iter().map(|topic| topic.weight).sum();
        let row = |topic: &TopicTally| {
            let [earned, most] =
                [topic.weight_passed, topic.weight].map(|weight| text::mark(out_of * weight / all));
            let share = topic.weight_passed / topic.weight;
            vec![
                escape(&topic.name),
                format!("{}{earned}&nbsp;of&nbsp;{most}", gauge("earned", share)),
                format!("{}%", 100 * topic.flawless / self.tested),
            ]
        };
        let rows = self.topics.iter().filter(|topic| topic.weight > 0.0).map(row);
        format!(
            "<h2>Marks by topic</h2>\n<p>Before any curve, for the {} with a program that ran.</p>\n{}",
            text::count(self.tested, "submission"),
            table(&["Topic", "Mean mark", "All passed"], rows)
        )
    }

    pub fn causes(&self, link: impl Fn(usize) -> String) -> String {
        let mut ranked = Vec::from_iter(self.causes.values());
        ranked.sort_by_key(|one| {
            (Reverse(one.submissions.len()), one.submissions[0], one.example.id)
        });
        let mut html = String::from("<h2>The most failed tests, by cause</h2>\n");
        for cause in ranked.iter().take(MOST_CAUSES) {
            html.extend(
                cause.example.failure.iter().map(|failure| self.cause(cause, failure, &link)),
            );
        }
        html + &match ranked.len().saturating_sub(MOST_CAUSES) {
            0 if ranked.is_empty() => "<p>No test failed.</p>\n".into(),
            0 => String::new(),
            rest => {
                format!("<p>And {}, under each submission.</p>\n", text::count(rest, "rarer cause"))
            }
        }
    }

    fn cause(
        &self,
        cause: &CauseTally,
        failure: &Failure,
        link: impl Fn(usize) -> String,
    ) -> String {
        let mut tests = Vec::from_iter(cause.tests.values());
        tests.sort_by_key(|(count, _)| Reverse(*count));
        let most_failed = tests.iter().take(MOST_TESTS_EACH);
        let most_failed: String = most_failed
            .map(|(count, title)| format!("<li>{}: {count}</li>", escape(title)))
            .collect();
        let who = Vec::from_iter(cause.submissions.iter().map(|&index| link(index)));
        format!(
            "<details class=\"cause\"><summary>{}<b>{}</b>, from {}, {}: {}</summary>\n\
             <p>The tests that most of them fail:</p><ul>{most_failed}</ul>\n\
             <p>For example, {} in {}:</p>\n{}<p>{}</p></details>\n",
            gauge("failed", who.len() as f64 / self.tested as f64),
            text::count(who.len(), "submission"),
            escape(&cause.example.topic),
            text::count(tests.len(), "test"),
            escape(&failure.headline()),
            who[0],
            escape(&cause.example.title()),
            screens(&failure.detail),
            who.join(", "),
        )
    }
}

fn gauge(class: &str, share: f64) -> String {
    format!("<span class=\"gauge {class}\"><i style=\"width:{:.1}%\"></i></span>", 100.0 * share)
}
