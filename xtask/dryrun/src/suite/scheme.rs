//! Reading `[marks]`.

use super::document::Node;
use crate::error::Result;
use crate::model::Scheme;

pub fn read(table: &Node) -> Result<Scheme> {
    table.allow_only(&["out_of", "curve", "other", "late_caps"])?;
    let out_of = table.optional("out_of", Node::amount)?.unwrap_or(100.0);
    let other = table.optional("other", Node::entries)?.unwrap_or_default();
    Ok(Scheme {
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
