//! How passed tests become marks.

use super::document::Node;
use crate::error::Result;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scheme {
    pub out_of: f64,
    /// Points of (percentage of the weight passed, marks), joined by straight lines.
    pub curve: Vec<(f64, f64)>,
    /// Marks that staff give, each with its maximum.
    pub other: Vec<(String, f64)>,
    /// The highest total after each day of lateness. Later than these, the total is 0.
    pub late_caps: Vec<f64>,
}

impl Default for Scheme {
    fn default() -> Self {
        Self {
            out_of: 100.0,
            curve: vec![(0.0, 0.0), (100.0, 100.0)],
            other: Vec::new(),
            late_caps: Vec::new(),
        }
    }
}

impl Scheme {
    pub(super) fn read(table: &Node) -> Result<Self> {
        table.allow_only(&["out_of", "curve", "other", "late_caps"])?;
        let out_of = table.optional("out_of", Node::amount)?.unwrap_or(100.0);
        let other = table.optional("other", Node::entries)?.unwrap_or_default();
        Ok(Self {
            out_of,
            curve: table
                .optional("curve", |node| curve(node, out_of))?
                .unwrap_or(vec![(0.0, 0.0), (100.0, out_of)]),
            other: other
                .iter()
                .map(|entry| Ok((entry.key.clone(), entry.amount()?)))
                .collect::<Result<_>>()?,
            late_caps: table
                .optional("late_caps", |caps| caps.list_of(Node::amount))?
                .unwrap_or_default(),
        })
    }

    /// To two decimal places, so that a total is the sum of the columns beside it.
    pub fn automarks(&self, weight_passed: f64, weight: f64) -> f64 {
        let percentage =
            if weight > 0.0 { (100.0 * weight_passed / weight).min(100.0) } else { 0.0 };
        let marks =
            self.curve.windows(2).find(|pair| percentage <= pair[1].0).map_or(0.0, |pair| {
                let ((x0, y0), (x1, y1)) = (pair[0], pair[1]);
                y0 + (y1 - y0) * (percentage - x0) / (x1 - x0)
            });
        (marks * 100.0).round() / 100.0
    }

    /// The highest total allowed, if there is one. Part of a day counts as a day.
    pub fn late_cap(&self, days_late: f64) -> Option<f64> {
        let day =
            (days_late.ceil() as usize).checked_sub(1).filter(|_| !self.late_caps.is_empty())?;
        Some(self.late_caps.get(day).copied().unwrap_or(0.0))
    }
}

fn curve(list: &Node, out_of: f64) -> Result<Vec<(f64, f64)>> {
    let wrong = || {
        list.must_be(&format!("[percentage, marks] points that rise from 0% to 100%, such as [[0, 0], [100, {out_of}]]"))
    };
    let points = list.list_of(|point| match point.list_of(Node::amount)?[..] {
        [percentage, marks] if marks <= out_of => Ok((percentage, marks)),
        _ => Err(wrong()),
    })?;
    let rises = points.windows(2).all(|pair| pair[0].0 < pair[1].0 && pair[0].1 <= pair[1].1);
    match points[..] {
        [(0.0, _), .., (100.0, _)] if rises => Ok(points),
        _ => Err(wrong()),
    }
}
