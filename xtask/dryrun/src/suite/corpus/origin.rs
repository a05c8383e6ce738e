//! Where in its corpus a test comes from, and the variables that follow from that. There may be a
//! million tests, so each holds as little as it can.

use crate::suite::syntax::template::{Template, Value, Variables};
use regex::bytes::Regex;
use std::path::Path;
use std::sync::Arc;

/// The variables that every test of a corpus has.
pub const BUILT_IN: [&str; 5] = ["path", "stem", "name", "file", "dir"];

/// A corpus's own value for one of the suite's variables.
pub struct Given {
    pub name: String,
    /// One, unless it is a list.
    pub templates: Vec<Template>,
    pub is_list: bool,
}

/// What all the tests of one corpus share.
pub struct Shared {
    /// The glob's fixed folders.
    pub prefix: String,
    /// Has a group for each of the glob's wildcards, if the corpus uses them.
    pub wildcards: Option<Regex>,
    /// All the variables that the corpus uses, in order of name.
    pub names: Vec<String>,
    pub given: Vec<Given>,
}

pub struct Origin {
    pub shared: Arc<Shared>,
    /// From the glob's fixed folders.
    pub file: Arc<str>,
    /// Another file differs from it only by its ending.
    pub keeps_ending: bool,
    /// Which match of `each` or `records` it is, from 1.
    pub number: Option<u32>,
    pub record: Option<Box<str>>,
    pub has_unused_neighbours: bool,
    /// What was taken from its text or from `[defaults]`, by position among the shared names.
    pub values: Box<[(usize, Value)]>,
}

pub fn stem(file: &str) -> &str {
    let ending = Path::new(file).extension().map_or(0, |ending| ending.len() + 1);
    &file[..file.len() - ending]
}

impl Origin {
    pub fn name(&self) -> String {
        let start = if self.keeps_ending { &self.file } else { stem(&self.file) };
        self.number.map_or(start.into(), |number| format!("{start}:{number}"))
    }

    fn built_in(&self, name: &str) -> Option<String> {
        let path = || format!("{}{}", self.shared.prefix, self.file);
        Some(match name {
            "path" => path(),
            "stem" => format!("{}{}", self.shared.prefix, stem(&self.file)),
            "name" => self.name(),
            "file" => self.file.rsplit('/').next()?.into(),
            "dir" => path().rsplit_once('/').map_or(".", |(folder, _)| folder).into(),
            _ => {
                let found = self.shared.wildcards.as_ref()?.captures(self.file.as_bytes())?;
                let part = found.get(name.parse().ok()?).map_or(&[][..], |part| part.as_bytes());
                String::from_utf8_lossy(part).into()
            }
        })
    }

    pub fn variables(&self) -> Variables {
        let Shared { names, given, .. } = &*self.shared;
        let built_in = |name: &String| Some((name.clone(), Value::Text(self.built_in(name)?)));
        let mut variables = Variables::from_iter(names.iter().filter_map(built_in));
        variables.extend(self.values.iter().map(|(at, value)| (names[*at].clone(), value.clone())));
        let filled = Vec::from_iter(given.iter().map(|Given { name, templates, is_list }| {
            let value = if *is_list {
                Value::List(templates.iter().map(|item| item.fill(&variables)).collect())
            } else {
                Value::Bytes(templates[0].fill_bytes(&variables))
            };
            (name.clone(), value)
        }));
        variables.extend(filled);
        variables
    }
}
