//! Reading `[marks]`: what each test and topic is worth.

use crate::error::Result;
use crate::model::{Identity, Moment, Scheme};
use crate::suite::syntax::document::Node;
use crate::suite::test::Test;
use crate::text;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The keys that concern a whole lab.
pub const OF_THE_WHOLE: [&str; 6] =
    ["out_of", "curve", "other", "late_caps", "due", "late_penalty"];
/// Those that concern tests, and so belong in a lab's parts.
const OF_TESTS: [&str; 3] = ["topics", "all_or_nothing", "white_space"];

pub fn scheme(table: &Node, usual_out_of: f64) -> Result<Scheme> {
    table.allow_only(&[&OF_THE_WHOLE[..], &OF_TESTS].concat())?;
    let out_of = table.optional("out_of", Node::amount)?.unwrap_or(usual_out_of);
    let straight = vec![(0.0, 0.0), (100.0, out_of)];
    let with_its_most = |entry: &Node| Ok((entry.key.clone(), entry.amount()?));
    let topic = |item: &Node| item.text().map(text::visible);
    let share = |node: &Node| {
        node.within(0.0..=1.0, "the share of its mark that such a test earns, from 0 to 1")
    };
    Ok(Scheme {
        out_of,
        parts: Vec::new(),
        is_by_topic: table.get("topics").is_some(),
        all_or_nothing: table.optional_list("all_or_nothing", topic)?,
        white_space: table.optional("white_space", share)?.unwrap_or(0.0),
        due: table.optional("due", due)?,
        late_penalty: table.optional("late_penalty", percentage)?.unwrap_or(0.0),
        curve: table.optional("curve", |node| curve(node, out_of))?.unwrap_or(straight),
        other: table.optional_entries("other")?.iter().map(with_its_most).collect::<Result<_>>()?,
        late_caps: table.optional_list("late_caps", Node::amount)?,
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

/// Divides each topic's share among its tests, by their weights. Gives a note for topics that earn
/// nothing. A copy that `is_handed_out` lacks the topics whose tests are all hidden.
pub fn share_out(marks: &Node, tests: &mut [Test], is_handed_out: bool) -> Result<Option<String>> {
    let mut weights: BTreeMap<Arc<str>, f64> = BTreeMap::new();
    for test in tests.iter() {
        *weights.entry(test.identity.topic.clone()).or_default() += test.identity.weight;
    }
    let all_topics =
        BTreeSet::from_iter(weights.keys().flat_map(|topic| Identity::topics_around(topic)));
    let check = |node: &Node, topic: &str| {
        if is_handed_out || all_topics.contains(topic) {
            return Ok(());
        }
        let advice = text::suggest(topic, &Vec::from_iter(all_topics.iter().copied()));
        Err(node.error(format!("no test has the topic `{topic}`; {advice}")))
    };
    marks.optional_list("all_or_nothing", |item| check(item, item.text()?))?;
    let Some(table) = marks.get("topics") else { return Ok(None) };
    let mut shares = BTreeMap::new();
    for entry in table.entries()? {
        check(entry, &entry.key)?;
        shares.insert(&*entry.key, entry.amount()?);
    }
    // A subfolder's tests divide the share of the nearest topic around them that has one.
    let owner =
        |topic: &str| Identity::topics_around(topic).find_map(|one| shares.get_key_value(one));
    let mut owned: BTreeMap<&str, f64> = BTreeMap::new();
    for (topic, weight) in &weights {
        if let Some((name, _)) = owner(topic) {
            *owned.entry(name).or_default() += weight;
        }
    }
    let has_no_weight = |entry: &&Node| {
        shares[&*entry.key] > 0.0 && owned.get(&*entry.key).is_none_or(|weight| *weight == 0.0)
    };
    if let Some(entry) = table.entries()?.iter().find(has_no_weight).filter(|_| !is_handed_out) {
        let wanted =
            "0, since all the tests of that topic have the weight 0, or a share of their own";
        return Err(entry.must_be(wanted));
    }
    if shares.values().all(|&share| share == 0.0) {
        let wanted = "a table with a share above 0, such as { small = 40, large = 60 }";
        return Err(table.must_be(wanted));
    }
    for Test { identity, .. } in tests.iter_mut().filter(|test| test.identity.weight > 0.0) {
        identity.weight *= owner(&identity.topic).map_or(0.0, |(name, share)| share / owned[name]);
    }
    let unlisted =
        Vec::from_iter(weights.keys().map(|topic| &**topic).filter(|topic| owner(topic).is_none()));
    Ok((!unlisted.is_empty()).then(|| {
        format!(
            "`topics` in [marks] has no share for {}, so those tests earn nothing; give a share, or 0",
            text::shorten(&unlisted.join(", "), 300)
        )
    }))
}
