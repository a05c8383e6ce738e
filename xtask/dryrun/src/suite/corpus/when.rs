//! `[[corpus.when]]`: settings for those tests of a corpus whose text matches.

use super::extract::Found;
use crate::error::Result;
use crate::suite::keys::compare;
use crate::suite::keys::settings::{self, Settings};
use crate::suite::syntax::document::Node;
use crate::suite::syntax::template::{Reading, Value};
use crate::text;
use regex::bytes::Regex;
use std::sync::Arc;

pub const APART: &str = "files are handed out whole, so keep hidden tests in files of their own, under a corpus with hidden = true";

pub struct When<'a> {
    pub table: &'a Node,
    regex: Regex,
    pub settings: Arc<Settings>,
}

impl<'a> When<'a> {
    pub fn read_all(corpus: &'a Node, settings: &Settings, reading: Reading) -> Result<Vec<Self>> {
        let Some(list) = corpus.get("when") else { return Ok(Vec::new()) };
        let tables =
            list.items().map_err(|_| list.must_be("written [[corpus.when]], with two brackets"))?;
        let read = |table: &'a Node| {
            if let Some(hidden) = table.get("hidden") {
                return Err(hidden.place.error(format!("`when` cannot hide a test; {APART}")));
            }
            table.allow_only(&[&["matches"][..], &settings::KEYS].concat())?;
            let matches = table.require("matches", "'error: (?<message>.+)'")?;
            let mut settings = settings.clone();
            settings.apply(table.entries()?.iter(), reading)?;
            let regex = compare::pattern_by_lines(&matches.place, matches.text()?, false)?;
            Ok(Self { table, regex, settings: settings.into() })
        };
        tables.iter().map(read).collect()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.regex.capture_names().flatten().chain(["line"])
    }

    /// Its variables, if it matches this text, which starts on `first_line` of its file.
    pub fn find_in(&self, text: &[u8], first_line: usize) -> Option<Vec<Found<'_>>> {
        let found = self.regex.captures(text)?;
        let line = first_line + text::line_number(text, found.get_match().start()) - 1;
        let groups = self.regex.capture_names().flatten();
        let groups = groups
            .filter_map(|name| Some((name, Value::Bytes(found.name(name)?.as_bytes().into()))));
        Some(groups.chain([("line", Value::Text(line.to_string()))]).collect())
    }
}
