//! Reading `[compare]` and `ignore`.

use crate::error::Result;
use crate::model::{Checker, Comparison, Demand, Ignore, Masks, Protocol, Rules, Tolerance};
use crate::suite::syntax::document::{Content, Node, Place};
use regex::bytes::Regex;

/// Lays the table over the rules that are inherited.
pub fn apply(rules: &mut Rules, table: &Node) -> Result<()> {
    table.allow_only(&["as", "tolerance", "mask", "wildcards", "stderr", "styles", "checker"])?;
    let ways = [
        ("bytes", Comparison::Bytes),
        ("tokens", Comparison::Tokens),
        ("unordered", Comparison::Unordered),
        ("json", Comparison::Json),
        ("value", Comparison::Value),
    ];
    if let Some(way) = table.optional("as", |node| node.choice(&ways))? {
        let takes_numbers =
            matches!(way, Comparison::Tokens | Comparison::Json | Comparison::Value);
        (rules.is_chosen, rules.has_value) = (true, way == Comparison::Value);
        (rules.comparison, rules.tolerance, rules.checker) =
            (way, rules.tolerance.filter(|_| takes_numbers), None);
    }
    if let Some(node) = table.get("tolerance") {
        rules.tolerance = Some(tolerance(node)?);
        match rules.comparison {
            Comparison::Tokens | Comparison::Json | Comparison::Value => {}
            _ if table.get("as").is_none() => {
                (rules.comparison, rules.is_chosen) = (Comparison::Tokens, false)
            }
            _ => {
                return Err(
                    node.must_be("used with `as` of \"tokens\", \"json\" or \"value\", or alone")
                );
            }
        }
    }
    if let Some(node) = table.get("wildcards") {
        let is_own = table.get("as").or(table.get("tolerance")).is_some();
        rules.comparison = match (node.truth()?, rules.comparison) {
            (true, way) if is_own && way != Comparison::Bytes => {
                return Err(node.must_be("used without `as` and `tolerance`"));
            }
            (true, _) => Comparison::Wildcards,
            (false, Comparison::Wildcards) => Comparison::Bytes,
            (false, other) => other,
        };
    }
    if let Some(node) = table.get("mask") {
        let own = node
            .entries()?
            .iter()
            .map(|entry| Ok((pattern(entry, &entry.key)?, entry.text()?.to_owned())));
        let kept = rules.masks.0.iter().filter(|(pattern, _)| node.get(pattern.as_str()).is_none());
        rules.masks = Masks(kept.cloned().map(Ok).chain(own).collect::<Result<_>>()?);
    }
    if let Some(node) = table.get("stderr") {
        rules.ignores_stderr = node.choice(&[("same", false), ("ignore", true)])?;
    }
    rules.styles = table.optional("styles", Node::truth)?.or(rules.styles);
    if let Some(node) = table.get("checker") {
        rules.checker = Some(checker(node)?);
    }
    Ok(())
}

pub fn ignore(list: &Node) -> Result<Ignore> {
    let chosen = list
        .list_of(|item| item.choice(&[("trailing-space", 0), ("blank-lines", 1), ("case", 2)]))?;
    Ok(Ignore {
        trailing_space: chosen.contains(&0),
        blank_lines: chosen.contains(&1),
        case: chosen.contains(&2),
    })
}

/// The regex crate has no backtracking, so a search takes linear time.
pub fn pattern(node: &Node, text: &str) -> Result<Regex> {
    checked(&node.place, text, Regex::new(text))
}

pub fn pattern_by_lines(place: &Place, text: &str, ignores_case: bool) -> Result<Regex> {
    checked(place, text, Demand::regex(text, ignores_case))
}

fn checked(
    place: &Place,
    text: &str,
    compiled: std::result::Result<Regex, regex::Error>,
) -> Result<Regex> {
    compiled.map_err(|error| {
        let said = error.to_string();
        let problem = said.lines().last().unwrap_or_default().trim_start_matches("error: ");
        place.error(format!("`{}` is no regular expression: {problem}; put it in 'single quotes', and a \\ before a sign that is meant as text", crate::text::shorten(text, 80)))
    })
}

fn tolerance(node: &Node) -> Result<Tolerance> {
    let amount = |node: &Node| {
        let number = node.parse::<f64>("a number such as 1e-6")?;
        if number.is_finite() && number >= 0.0 {
            Ok(number)
        } else {
            Err(node.must_be("a number that is not negative"))
        }
    };
    if !matches!(node.content, Content::Table(_)) {
        return amount(node).map(|both| Tolerance { absolute: both, relative: both });
    }
    node.allow_only(&["absolute", "relative"])?;
    let [absolute, relative] = ["absolute", "relative"]
        .map(|key| node.optional(key, amount).map(Option::unwrap_or_default));
    Ok(Tolerance { absolute: absolute?, relative: relative? })
}

pub fn checker(table: &Node) -> Result<Checker> {
    table.allow_only(&["program", "protocol"])?;
    let program = table.require("program", "\"check.py\"")?;
    if !program.path()?.exists() {
        return Err(program.must_be("a file or a folder that exists, relative to this file"));
    }
    let protocol = table
        .require("protocol", "\"kattis\"")?
        .choice(&[("kattis", Protocol::Kattis), ("testlib", Protocol::Testlib)])?;
    Ok(Checker { program: program.path()?, protocol })
}
