//! What the tests of a corpus are called, and what they count for.

use super::entry::CorpusTest;
use crate::error::Result;
use crate::model::Identity;
use crate::suite::syntax::document::{Content, Node};
use crate::suite::syntax::template::{Reading, Template, Variables};
use crate::suite::test::MakesVariables;
use std::path::Path;
use std::sync::Arc;

pub struct Labels<'a> {
    name: Option<Template>,
    topic: Option<Template>,
    tags: Vec<Template>,
    weight: Option<(Template, &'a Node)>,
    pub hidden: bool,
    hint: Option<Arc<str>>,
}

impl<'a> Labels<'a> {
    pub fn read(table: &'a Node, reading: Reading) -> Result<Self> {
        let key = |name: &str| table.get(name);
        let template = |node: &Node| node.text().map(|text| reading.template(text));
        Ok(Self {
            name: table.optional("name", template)?,
            topic: key("topic").map(template).transpose()?,
            tags: key("tags").map(|tags| tags.list_of(template)).transpose()?.unwrap_or_default(),
            weight: key("weight")
                .map(|node| template(node).map(|weight| (weight, node)))
                .transpose()?,
            hint: table.optional("hint", Node::text)?.map(Arc::from),
            hidden: table.optional("hidden", Node::truth)?.unwrap_or(false),
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let templates = self
            .name
            .iter()
            .chain(&self.topic)
            .chain(&self.tags)
            .chain(self.weight.iter().map(|(weight, _)| weight));
        templates.flat_map(Template::names)
    }

    /// Whether a test's name is made from that of its file.
    pub fn goes_by_file(&self) -> bool {
        self.name.as_ref().is_none_or(|name| name.names().any(|used| used == "name"))
    }

    pub fn identity(
        &self,
        entry: &CorpusTest,
        folder: &str,
        file: Arc<Path>,
        line: usize,
    ) -> Result<Identity> {
        let variables =
            if self.names().next().is_some() { entry.variables() } else { Variables::new() };
        let fill = |template: &Template| template.fill(&variables).trim().to_owned();
        let weight = |(weight, node): &(Template, &Node)| {
            Node { content: Content::Bare(fill(weight)), ..(*node).clone() }.amount()
        };
        Ok(Identity {
            id: 0,
            name: self.name.as_ref().map_or_else(|| entry.name(), fill),
            label: None,
            hint: self.hint.clone(),
            has_id: false,
            is_from_corpus: true,
            file,
            line,
            topic: self
                .topic
                .as_ref()
                .map(fill)
                .filter(|topic| !topic.is_empty())
                .as_deref()
                .unwrap_or(folder)
                .into(),
            tags: self.tags.iter().map(fill).collect(),
            weight: self.weight.as_ref().map_or(Ok(1.0), weight)?,
            hidden: self.hidden,
        })
    }
}
