//! A corpus as it is declared, and the variables that it needs.

use super::entry::{BUILT_IN, Shared};
use super::extract::Extractor;
use super::glob::Matches;
use super::labels::Labels;
use super::records::Query;
use super::when::When;
use crate::error::Result;
use crate::suite::keys::settings::Settings;
use crate::suite::syntax::document::Node;
use crate::suite::syntax::template::{Template, Variables};
use std::sync::Arc;

pub struct Declaration<'a> {
    pub table: &'a Node,
    pub matches: Matches,
    pub extractor: Extractor,
    pub records: Option<Query>,
    pub settings: Arc<Settings>,
    pub whens: Vec<When<'a>>,
    pub labels: Labels<'a>,
    pub shared: Arc<Shared>,
    pub defaults: Variables,
}

impl Declaration<'_> {
    /// Those that a test with these settings must have a value for, beside what the corpus gives.
    pub fn needed_by<'a>(&'a self, settings: &'a Settings) -> impl Iterator<Item = &'a str> {
        let given = &self.shared.given;
        let in_given =
            given.iter().flat_map(|(_, templates, _)| templates).flat_map(Template::names);
        let used = settings.names().chain(self.labels.names());
        used.filter(|name| given.iter().all(|(own, ..)| own != name)).chain(in_given)
    }

    pub fn check_names(&self) -> Result<()> {
        let of_whens = self
            .whens
            .iter()
            .map(|when| (when.table, &when.settings, Vec::from_iter(when.names())));
        let all =
            Vec::from_iter([(self.table, &self.settings, Vec::new())].into_iter().chain(of_whens));
        for (table, settings, more) in all {
            let own =
                Vec::from_iter(BUILT_IN.into_iter().chain(self.extractor.names()).chain(more));
            let is_known = |name: &str| {
                own.contains(&name) || self.defaults.contains_key(name) || is_wildcard(name)
            };
            if let Some(name) = self.needed_by(settings).find(|name| !is_known(name)) {
                return Err(table.place.error(format!(
                    "this corpus has no value for {{{name}}}; it has {}. For the text itself, write {{{{{name}}}}}",
                    own.join(", ")
                )));
            }
        }
        Ok(())
    }
}

pub fn is_wildcard(name: &str) -> bool {
    name.starts_with(|sign: char| sign.is_ascii_digit())
}
