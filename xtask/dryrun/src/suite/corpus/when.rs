//! `[[corpus.when]]`: settings for those tests of a corpus whose text matches.

use super::extract::{Found, Piece};
use crate::error::Result;
use crate::suite::keys::compare;
use crate::suite::keys::settings::{self, Settings};
use crate::suite::syntax::document::{Node, Place};
use crate::suite::syntax::template::{Braces, Value};
use crate::text;
use regex::bytes::Regex;
use std::sync::Arc;

pub const APART: &str = "files are handed out whole, so keep hidden tests in files of their own, under a corpus with hidden = true";

pub struct When {
    pub place: Place,
    regex: Regex,
    pub settings: Arc<Settings>,
}

impl When {
    pub fn read_all(corpus: &Node, settings: &Settings, braces: Braces) -> Result<Vec<Self>> {
        let Some(list) = corpus.get("when") else { return Ok(Vec::new()) };
        let read = |table: &Node| {
            if let Some(hidden) = table.get("hidden") {
                return Err(hidden.error(format!("`when` cannot hide a test; {APART}")));
            }
            table.allow_only(&[&["matches"][..], &settings::KEYS].concat())?;
            let matches = table.require("matches", "'error: (?<message>.+)'")?;
            let mut settings = settings.clone();
            settings.apply(table.entries()?.iter(), braces)?;
            let regex = compare::pattern_by_lines(&matches.place, matches.text()?, false)?;
            Ok(Self { place: table.place.clone(), regex, settings: settings.into() })
        };
        list.tables("corpus.when")?.iter().map(read).collect()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.regex.capture_names().flatten().chain(["line"])
    }

    /// Its variables, if it matches the text.
    pub fn find_in(&self, piece: &Piece<'_>) -> Option<Vec<Found<'_>>> {
        let found = self.regex.captures(piece.text)?;
        let line = piece.line + text::line_number(piece.text, found.get_match().start()) - 1;
        let group = |name| Some((name, Value::Bytes(found.name(name)?.as_bytes().into())));
        let groups = self.regex.capture_names().flatten().filter_map(group);
        Some(groups.chain([("line", Value::Text(line.to_string()))]).collect())
    }
}
