//! How a class as a whole did in each topic, and the mistakes that it made.

use super::parts::{gauge, table};
use crate::report::markup::escape;
use crate::results::{Class, Groups, SuiteResult};
use crate::text;

#[derive(Default)]
pub struct Lessons {
    /// Submissions that had a program to run. The others say nothing of any topic.
    pub tested: usize,
    topics: Vec<TopicTally>,
    pub groups: Groups,
}

#[derive(Default)]
struct TopicTally {
    name: String,
    weight: f64,
    weight_passed: f64,
    /// Submissions that passed all of it.
    flawless: usize,
}

impl Lessons {
    pub fn add(&mut self, submission: usize, result: &SuiteResult) {
        if result.never_built() {
            return;
        }
        self.tested += 1;
        self.groups.add(submission, result);
        let earnings = result.earnings_by_topic();
        for (at, topic) in result.topics().iter().enumerate() {
            if at == self.topics.len() {
                self.topics.push(TopicTally { name: topic.name.into(), ..TopicTally::default() });
            }
            let tally = &mut self.topics[at];
            tally.flawless += usize::from(topic.passed == topic.total);
            tally.weight += earnings[topic.name].weight;
            tally.weight_passed += earnings[topic.name].earned;
        }
    }

    /// Nothing for a single topic, which would only repeat the mean.
    pub fn topics(&self, out_of: f64) -> String {
        if self.topics.len() < 2 {
            return String::new();
        }
        let all: f64 = self.topics.iter().map(|topic| topic.weight).sum();
        let row = |topic: &TopicTally| {
            let (earned, most) = (out_of * topic.weight_passed / all, out_of * topic.weight / all);
            let mean = mean_mark(topic.weight_passed / topic.weight, earned, most);
            vec![escape(&topic.name), mean, format!("{}%", 100 * topic.flawless / self.tested)]
        };
        let rows = self.topics.iter().filter(|topic| topic.weight > 0.0).map(row);
        format!(
            "<h2>Marks by topic</h2>\n<p>Before any curve, for the {} with a program that ran.</p>\n{}",
            text::count(self.tested, "submission"),
            table(&["Topic", "Mean mark", "All passed"], rows)
        )
    }
}

/// For a lab, with the part that went worst first.
pub fn parts(class: &Class, lessons: &[Lessons]) -> String {
    let mut rows = Vec::new();
    for (at, ((name, worth), lessons)) in class.scheme.parts.iter().zip(lessons).enumerate() {
        let marks = Vec::from_iter(class.rows.iter().filter_map(|row| *row.parts.get(at)?));
        let count = marks.len().max(1);
        let mean = marks.iter().sum::<f64>() / count as f64;
        let share = if *worth > 0.0 { mean / worth } else { 1.0 };
        let full = marks.iter().filter(|&&mark| text::mark(mark) == text::mark(*worth)).count();
        let cells = vec![
            escape(name),
            mean_mark(share, mean, *worth),
            format!("{}%", 100 * full / count),
            marks.len().saturating_sub(lessons.tested).to_string(),
        ];
        rows.push((share, cells));
    }
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut html = String::from("<h2>Marks by part</h2>\n");
    if let Some((_, cells)) = rows.first().filter(|(share, _)| *share < 1.0) {
        html += &format!("<p><b>{}</b> went worst.</p>\n", cells[0]);
    }
    let titles = ["Part", "Mean mark", "Full marks", "Missing or not built"];
    html + &table(&titles, rows.into_iter().map(|(_, cells)| cells))
}

fn mean_mark(share: f64, mean: f64, most: f64) -> String {
    format!("{}{}&nbsp;of&nbsp;{}", gauge("earned", share), text::mark(mean), text::mark(most))
}
