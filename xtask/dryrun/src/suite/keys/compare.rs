//! Reading `[compare]` and `ignore`.

use crate::error::{Error, Result};
use crate::model::{Checker, Comparison, Demand, Ignore, Masks, Protocol, Rules, Tolerance};
use crate::suite::syntax::document::{Node, Place};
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
    let takes_numbers =
        |way| matches!(way, Comparison::Tokens | Comparison::Json | Comparison::Value);
    if let Some(way) = table.optional("as", |node| node.choice(&ways))? {
        rules.comparison = way;
        rules.is_chosen = true;
        rules.has_value = way == Comparison::Value;
        rules.tolerance = rules.tolerance.filter(|_| takes_numbers(way));
        rules.checker = None;
    }
    if let Some(node) = table.get("tolerance") {
        rules.tolerance = Some(tolerance(node)?);
        if !takes_numbers(rules.comparison) {
            if table.get("as").is_some() {
                let wanted = r#"used with `as` of "tokens", "json" or "value", or alone"#;
                return Err(node.must_be(wanted));
            }
            (rules.comparison, rules.is_chosen) = (Comparison::Tokens, false);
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
        let mask = |entry: &Node| Ok((pattern(entry, &entry.key)?, entry.text()?.to_owned()));
        let own = node.entries()?.iter().map(mask);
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
    let names = ["trailing-space", "blank-lines", "case"];
    let chosen = list.list_of(|item| item.choice(&names.map(|name| (name, name))))?;
    let [trailing_space, blank_lines, case] = names.map(|name| chosen.contains(&name));
    Ok(Ignore { trailing_space, blank_lines, case })
}

/// The regex crate has no backtracking, so a search takes linear time.
pub fn pattern(node: &Node, text: &str) -> Result<Regex> {
    Regex::new(text).map_err(|error| no_pattern(&node.place, text, &error))
}

pub fn pattern_by_lines(place: &Place, text: &str, ignores_case: bool) -> Result<Regex> {
    Demand::regex(text, ignores_case).map_err(|error| no_pattern(place, text, &error))
}

fn no_pattern(place: &Place, text: &str, error: &regex::Error) -> Error {
    let (text, said) = (crate::text::shorten(text, 80), error.to_string());
    let problem = said.lines().last().unwrap_or_default().trim_start_matches("error: ");
    place.error(format!(
        "`{text}` is no regular expression: {problem}; put it in 'single quotes', and a \\ before a sign that is meant as text"
    ))
}

fn tolerance(node: &Node) -> Result<Tolerance> {
    let amount =
        |node: &Node| node.within(0.0..=f64::MAX, "a number that is not negative, such as 1e-6");
    if !node.is_table() {
        return amount(node).map(|both| Tolerance { absolute: both, relative: both });
    }
    node.allow_only(&["absolute", "relative"])?;
    let part = |key: &str| node.get(key).map_or(Ok(0.0), amount);
    Ok(Tolerance { absolute: part("absolute")?, relative: part("relative")? })
}

pub fn checker(table: &Node) -> Result<Checker> {
    table.allow_only(&["program", "protocol"])?;
    let program = table.require("program", "\"check.py\"")?;
    if !program.path()?.exists() {
        return Err(program.must_be("a file or a folder that exists, relative to this file"));
    }
    let protocols = [("kattis", Protocol::Kattis), ("testlib", Protocol::Testlib)];
    let protocol = table.require("protocol", "\"kattis\"")?.choice(&protocols)?;
    Ok(Checker { program: program.path()?, protocol })
}
