//! Reading `contains`, `lacks` and `matches`.

use super::compare;
use crate::error::Result;
use crate::model::Demand;
use crate::suite::syntax::document::{Node, Place};
use crate::suite::syntax::template::{Braces, Template, Value, Variables};
use bstr::ByteSlice;
use regex::bytes::Regex;
use std::sync::{Arc, OnceLock};

pub const KEYS: [&str; 3] = ["contains", "lacks", "matches"];

#[derive(Debug, Clone)]
pub struct Wanted {
    key: &'static str,
    pub template: Template,
    place: Place,
    /// A regular expression with no variable is compiled once for either way of taking letter case.
    compiled: Arc<[OnceLock<Regex>; 2]>,
}

impl Wanted {
    pub fn read_all(table: &Node, braces: Braces) -> Result<Vec<Self>> {
        // `file` is never there, but may be what a misspelled key means.
        table.allow_only(&[&KEYS[..], &["file"]].concat())?;
        let mut all = Vec::new();
        for (key, node) in KEYS.into_iter().filter_map(|key| Some((key, table.get(key)?))) {
            if node.one_or_more().is_empty() {
                return Err(node.must_be("text, or a list that is not empty"));
            }
            // In a regular expression, {2} is a repetition.
            let braces = if key == "matches" { Braces { wildcards: 0, ..braces } } else { braces };
            for item in node.one_or_more() {
                let (template, place) = (braces.template(item.text()?), item.place.clone());
                let wanted = Self { key, template, place, compiled: Arc::default() };
                if !wanted.template.has_variables() {
                    wanted.fill(&Variables::new(), false)?;
                }
                all.push(wanted);
            }
        }
        Ok(all)
    }

    /// A list or what was collected, standing alone, gives one for each item.
    pub fn fill(&self, variables: &Variables, ignores_case: bool) -> Result<Vec<Demand>> {
        let escaped = |_: &[u8], value: &Value| regex::escape(&value.text()).into();
        let without_newline = |line: &[u8]| line.strip_suffix(b"\n").unwrap_or(line).to_vec();
        let texts: Vec<Vec<u8>> = match self.template.lone_value(variables) {
            Some(Value::List(items)) => items.iter().map(|item| item.clone().into()).collect(),
            Some(Value::Lines(all)) => all.lines_with_terminator().map(without_newline).collect(),
            None if self.key == "matches" => vec![self.template.fill_with(variables, escaped)],
            _ => vec![self.template.fill_bytes(variables)],
        };
        if texts.iter().any(Vec::is_empty) || (texts.is_empty() && self.key != "lacks") {
            return Err(self.place.error(format!(
                "`{}` is empty for a test, and so says nothing of its output; mend that test, or `exclude` it",
                self.key
            )));
        }
        let demand = |text: Vec<u8>| match self.key {
            "contains" => Ok(Demand::Contains(text)),
            "lacks" => Ok(Demand::Lacks(text)),
            _ => self.regex(&String::from_utf8_lossy(&text), ignores_case).map(Demand::Matches),
        };
        texts.into_iter().map(demand).collect()
    }

    fn regex(&self, text: &str, ignores_case: bool) -> Result<Regex> {
        let kept = &self.compiled[usize::from(ignores_case)];
        if let Some(regex) = kept.get() {
            return Ok(regex.clone());
        }
        let regex = compare::pattern_by_lines(&self.place, text, ignores_case)?;
        if !self.template.has_variables() {
            kept.get_or_init(|| regex.clone());
        }
        Ok(regex)
    }
}
