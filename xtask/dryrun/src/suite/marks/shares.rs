//! The keys of `[marks]` that name topics.

use crate::error::Result;
use crate::model::Identity;
use crate::suite::syntax::document::Node;
use crate::suite::test::Test;
use crate::text;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Divides each topic's share among its tests, by their weights. Gives a note for topics that earn
/// nothing. A copy that `is_handed_out` lacks the topics whose tests are all hidden.
pub fn apply(marks: &Node, tests: &mut [Test], is_handed_out: bool) -> Result<Option<String>> {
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
        let known = Vec::from_iter(all_topics.iter().copied());
        Err(node
            .place
            .error(format!("no test has the topic `{topic}`; {}", text::suggest(topic, &known))))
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
        return Err(entry.must_be(
            "0, since all the tests of that topic have the weight 0, or a share of their own",
        ));
    }
    if shares.values().all(|&share| share == 0.0) {
        return Err(
            table.must_be("a table with a share above 0, such as { small = 40, large = 60 }")
        );
    }
    for identity in tests.iter_mut().map(|test| &mut test.identity).filter(|test| test.weight > 0.0)
    {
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
