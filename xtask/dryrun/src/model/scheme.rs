//! How passed tests become marks.

use super::moment::Moment;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, borsh::BorshSerialize, Serialize, Deserialize)]
pub struct Scheme {
    pub out_of: f64,
    /// Points of (percentage of the weight passed, marks), joined by straight lines.
    pub curve: Vec<(f64, f64)>,
    /// Marks that staff give, each with its maximum.
    pub other: Vec<(String, f64)>,
    /// The highest total after each day of lateness. Later than these, the total is 0.
    pub late_caps: Vec<f64>,
    /// Neither this nor the penalty bears on a test's result, so a change reruns nothing.
    #[borsh(skip)]
    pub due: Option<Moment>,
    /// The percentage of the mark earned that each day costs.
    #[borsh(skip)]
    #[serde(default)]
    pub late_penalty: f64,
    /// Whether the tests' weights were made from shares for their topics.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_by_topic: bool,
    /// Topics that earn nothing unless all their tests pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub all_or_nothing: Vec<String>,
    /// The share of its weight that a test earns if it is wrong only in white space.
    #[serde(default)]
    pub white_space: f64,
    /// For a lab: each part's suite, and what it is worth.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<(String, f64)>,
}

/// A suite that is made of others. Its scheme lists them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lab {
    pub name: String,
    pub scheme: Scheme,
}

impl Default for Scheme {
    fn default() -> Self {
        Self {
            out_of: 100.0,
            curve: vec![(0.0, 0.0), (100.0, 100.0)],
            other: Vec::new(),
            late_caps: Vec::new(),
            due: None,
            late_penalty: 0.0,
            is_by_topic: false,
            all_or_nothing: Vec::new(),
            white_space: 0.0,
            parts: Vec::new(),
        }
    }
}

impl Scheme {
    /// To two decimal places, so that a total is the sum of the columns beside it.
    pub fn automarks(&self, weight_passed: f64, weight: f64) -> f64 {
        let percentage =
            if weight > 0.0 { (100.0 * weight_passed / weight).min(100.0) } else { 0.0 };
        match self.curve.windows(2).find(|pair| percentage <= pair[1].0) {
            Some(&[(x0, y0), (x1, y1)]) => rounded(y0 + (y1 - y0) * (percentage - x0) / (x1 - x0)),
            _ => 0.0,
        }
    }

    /// From the mark of each part, or from the one mark of a suite that is no lab.
    pub fn joined(&self, marks: impl Iterator<Item = f64>) -> f64 {
        let (earned, most) = (marks.sum(), self.parts.iter().map(|(_, worth)| worth).sum());
        if self.parts.is_empty() { earned } else { self.automarks(earned, most) }
    }

    /// For a part of a lab. What concerns the whole is the lab's to say.
    pub fn into_a_part(self, worth: f64) -> Self {
        let scaled = |marks: f64| if self.out_of > 0.0 { marks / self.out_of * worth } else { 0.0 };
        let curve = self.curve.iter().map(|&(percentage, marks)| (percentage, scaled(marks)));
        Self {
            out_of: worth,
            curve: curve.collect(),
            is_by_topic: self.is_by_topic,
            all_or_nothing: self.all_or_nothing,
            white_space: self.white_space,
            ..Self::default()
        }
    }

    pub fn minds_lateness(&self) -> bool {
        !self.late_caps.is_empty() || self.late_penalty > 0.0
    }

    /// The percentage that is taken off. Part of a day counts as a day.
    pub fn penalty(&self, days_late: f64) -> f64 {
        (self.late_penalty * days_late.ceil()).min(100.0)
    }

    /// What is left of a mark: the penalty comes first, and then the cap.
    pub fn after_lateness(&self, earned: f64, days_late: f64) -> f64 {
        let left = earned * (100.0 - self.penalty(days_late)) / 100.0;
        rounded(self.late_cap(days_late).map_or(left, |cap| cap.min(left)))
    }

    /// The highest total allowed, if there is one. Part of a day counts as a day.
    pub fn late_cap(&self, days_late: f64) -> Option<f64> {
        let day =
            (days_late.ceil() as usize).checked_sub(1).filter(|_| !self.late_caps.is_empty())?;
        Some(self.late_caps.get(day).copied().unwrap_or(0.0))
    }
}

fn rounded(marks: f64) -> f64 {
    (marks * 100.0).round() / 100.0
}
