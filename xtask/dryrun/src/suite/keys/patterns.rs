//! Reading `contains`, `lacks` and `matches`.

use super::compare;
use crate::error::Result;
use crate::model::Demand;
use crate::suite::syntax::document::{Content, Node, Place};
use crate::suite::syntax::template::{Reading, Template, Value, Variables};
use bstr::ByteSlice;
use regex::bytes::Regex;
use std::sync::{Arc, OnceLock};

pub const KEYS: [&str; 3] = ["contains", "lacks", "matches"];

#[derive(Debug, Clone)]
pub struct Wanted {
    key: &'static str,
    template: Template,
    place: Place,
    /// A regular expression with no variable is compiled once for either way of taking letter case.
    compiled: Arc<[OnceLock<Regex>; 2]>,
}

impl Wanted {
    pub fn read_all(table: &Node, reading: Reading) -> Result<Vec<Self>> {
        table.allow_only(&KEYS)?;
        let mut all = Vec::new();
        for (key, node) in KEYS.into_iter().filter_map(|key| Some((key, table.get(key)?))) {
            let items = match &node.content {
                Content::List(items) if items.is_empty() => {
                    return Err(node.must_be("text, or a list that is not empty"));
                }
                Content::List(items) => &items[..],
                _ => std::slice::from_ref(node),
            };
            // In a regular expression, {2} is a repetition.
            let reading =
                if key == "matches" { Reading { wildcards: 0, ..reading } } else { reading };
            for item in items {
                let (template, place) = (reading.template(item.text()?), item.place.clone());
                let wanted = Self { key, template, place, compiled: Arc::default() };
                if wanted.names().next().is_none() {
                    wanted.fill(&Variables::new(), false)?;
                }
                all.push(wanted);
            }
        }
        Ok(all)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.template.names()
    }

    /// A list or what was collected, standing alone, gives one for each item.
    pub fn fill(&self, variables: &Variables, ignores_case: bool) -> Result<Vec<Demand>> {
        let mut texts: Vec<Vec<u8>> = match self.template.lone_value(variables) {
            Some(Value::List(items)) => items.iter().map(|item| item.clone().into()).collect(),
            Some(Value::Lines(all)) => all
                .lines_with_terminator()
                .map(|line| line.strip_suffix(b"\n").unwrap_or(line).into())
                .collect(),
            None if self.key == "matches" => {
                vec![
                    self.template
                        .fill_with(variables, |_, value| regex::escape(&value.text()).into()),
                ]
            }
            _ => vec![self.template.fill_bytes(variables)],
        };
        if texts.is_empty() && self.key != "lacks" {
            texts.push(Vec::new());
        }
        let demand = |text: Vec<u8>| {
            match self.key {
            _ if text.is_empty() => Err(self.place.error(format!(
                "`{}` is empty for a test, and so says nothing of its output; mend that test, or `exclude` it",
                self.key
            ))),
            "contains" => Ok(Demand::Contains(text)),
            "lacks" => Ok(Demand::Lacks(text)),
            _ => self.regex(&String::from_utf8_lossy(&text), ignores_case).map(Demand::Matches),
        }
        };
        texts.into_iter().map(demand).collect()
    }

    fn regex(&self, text: &str, ignores_case: bool) -> Result<Regex> {
        let kept = &self.compiled[usize::from(ignores_case)];
        if let Some(regex) = kept.get() {
            return Ok(regex.clone());
        }
        let regex = compare::pattern_by_lines(&self.place, text, ignores_case)?;
        if self.names().next().is_none() {
            kept.get_or_init(|| regex.clone());
        }
        Ok(regex)
    }
}
