//! What the tests of a corpus are called, and what they count for.

use super::origin::Origin;
use crate::error::Result;
use crate::model::Identity;
use crate::suite::syntax::document::{Node, Place, Toml};
use crate::suite::syntax::template::{Braces, Template, Variables};
use std::sync::Arc;

pub struct Labels {
    name: Option<Template>,
    topic: Option<Template>,
    tags: Vec<Template>,
    weight: Option<(Template, Node)>,
    pub hidden: bool,
    hint: Option<Arc<str>>,
}

impl Labels {
    pub fn read(table: &Node, braces: Braces) -> Result<Self> {
        let template = |node: &Node| node.text().map(|text| braces.template(text));
        Ok(Self {
            name: table.optional("name", template)?,
            topic: table.optional("topic", template)?,
            tags: table.optional_list("tags", template)?,
            weight: table.optional("weight", |node| Ok((template(node)?, node.clone())))?,
            hint: table.optional("hint", Node::text)?.map(Arc::from),
            hidden: table.flag("hidden")?,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let texts = self.name.iter().chain(&self.topic).chain(&self.tags);
        texts.chain(self.weight.iter().map(|(weight, _)| weight)).flat_map(Template::names)
    }

    /// Whether a test's name is made from that of its file.
    pub fn goes_by_file(&self) -> bool {
        self.name.as_ref().is_none_or(|name| name.names().any(|used| used == "name"))
    }

    /// `folder` is its topic, unless it is given one.
    pub fn identity(&self, origin: &Origin, folder: &str, place: Place) -> Result<Identity> {
        let variables =
            if self.names().next().is_some() { origin.variables() } else { Variables::new() };
        let fill = |template: &Template| template.fill(&variables).trim().to_owned();
        let weight = |(weight, node): &(Template, Node)| {
            Node { toml: Toml::Bare(fill(weight)), ..node.clone() }.amount()
        };
        let topic = self.topic.as_ref().map(fill).filter(|topic| !topic.is_empty());
        Ok(Identity {
            id: 0,
            name: self.name.as_ref().map_or_else(|| origin.name(), fill),
            label: None,
            hint: self.hint.clone(),
            has_id: false,
            is_from_corpus: true,
            file: place.file,
            line: place.line,
            topic: topic.as_deref().unwrap_or(folder).into(),
            tags: self.tags.iter().map(fill).collect(),
            weight: self.weight.as_ref().map_or(Ok(1.0), weight)?,
            hidden: self.hidden,
        })
    }
}
