//! Reading `[marks]`.

use crate::error::Result;
use crate::model::{Moment, Scheme};
use crate::suite::syntax::document::Node;
use crate::text;

pub fn read(table: &Node, usual_out_of: f64) -> Result<Scheme> {
    table.allow_only(&[
        "out_of",
        "curve",
        "other",
        "late_caps",
        "due",
        "late_penalty",
        "topics",
        "all_or_nothing",
        "white_space",
    ])?;
    let out_of = table.optional("out_of", Node::amount)?.unwrap_or(usual_out_of);
    let other = table.optional("other", Node::entries)?.unwrap_or_default();
    Ok(Scheme {
        out_of,
        parts: Vec::new(),
        is_by_topic: table.get("topics").is_some(),
        all_or_nothing: table
            .optional_list("all_or_nothing", |item| item.text().map(text::visible))?,
        white_space: table.optional("white_space", fraction)?.unwrap_or(0.0),
        due: table.optional("due", due)?,
        late_penalty: table.optional("late_penalty", percentage)?.unwrap_or(0.0),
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

fn due(node: &Node) -> Result<Moment> {
    Moment::read(node.text()?)
        .ok_or_else(|| node.must_be("a date with its time of day, such as 2026-03-01T17:00:00"))
}

fn percentage(node: &Node) -> Result<f64> {
    let number = node.text()?.trim_end_matches('%').trim().parse().ok();
    number
        .filter(|number| (0.0..=100.0).contains(number))
        .ok_or_else(|| node.must_be("a percentage for each day, from 0 to 100"))
}

fn fraction(node: &Node) -> Result<f64> {
    let number = node.amount().ok().filter(|number| *number <= 1.0);
    number.ok_or_else(|| node.must_be("the share of its mark that such a test earns, from 0 to 1"))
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
