//! A suite's description of its inputs, for `hunt`.

use crate::error::Result;
use crate::model::decimal;
use crate::suite::syntax::document::{Node, Toml};
use crate::suite::syntax::template::Template;
use std::collections::HashSet;
use std::sync::Arc;

const KINDS: [&str; 6] = ["min", "one_of", "sequence", "list", "grid", "like"];
const MOST_GENERATORS: usize = 100;

#[derive(Debug)]
pub enum Generator {
    /// Text, which may name variables that were drawn earlier.
    Text(Template),
    /// Text whose variables are drawn anew, in this order, for it alone.
    Fresh {
        parts: Vec<(String, Arc<Generator>)>,
        template: Template,
    },
    /// One word from each, or several from one that gives a list.
    Words(Vec<Arc<Generator>>),
    /// The bounds count in units of its last decimal place.
    Number {
        min: i64,
        max: i64,
        places: usize,
    },
    OneOf(Vec<(u32, Arc<Generator>)>),
    Sequence {
        item: Arc<Generator>,
        length: Arc<Generator>,
        /// Without one, the items stay apart as a list.
        separator: Option<String>,
    },
    Grid(Grid),
}

/// A square of cells: spaces between them, and a line per row.
#[derive(Debug)]
pub struct Grid {
    pub cell: Arc<Generator>,
    /// The variable that holds the side.
    pub size: String,
    /// What shrinking puts in a cell that does not matter.
    pub blank: String,
    /// No cell equals a neighbour.
    pub distinct: bool,
    /// Then one cell is copied to a neighbour.
    pub twin: bool,
    /// Then one cell is replaced by this.
    pub plant: Option<Arc<Generator>>,
    /// Then only the first few cells are kept.
    pub short: bool,
}

impl Generator {
    /// This one and all that it may draw from, each once.
    pub fn family(&self) -> Vec<&Self> {
        let (mut pending, mut seen, mut family) = (vec![self], HashSet::new(), Vec::new());
        while let Some(next) = pending.pop() {
            if !seen.insert(std::ptr::from_ref(next)) {
                continue;
            }
            family.push(next);
            match next {
                Self::Text(_) | Self::Number { .. } => {}
                Self::Fresh { parts, .. } => pending.extend(parts.iter().map(|(_, part)| &**part)),
                Self::Words(words) => pending.extend(words.iter().map(Arc::as_ref)),
                Self::OneOf(choices) => pending.extend(choices.iter().map(|(_, choice)| &**choice)),
                Self::Sequence { item, length, .. } => pending.extend([&**item, &**length]),
                Self::Grid(grid) => {
                    pending.extend(grid.plant.iter().chain([&grid.cell]).map(Arc::as_ref))
                }
            }
        }
        family
    }

    /// The variables that it reads itself.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Text(template) => template.names().collect(),
            Self::Grid(grid) => vec![&grid.size],
            _ => Vec::new(),
        }
    }
}

type Named = [(String, Arc<Generator>)];

pub fn read(table: &Node) -> Result<Vec<(String, Arc<Generator>)>> {
    let mut named = Vec::new();
    for entry in table.entries()? {
        if named.len() == MOST_GENERATORS {
            let problem = format!("a suite may have {MOST_GENERATORS} generators at most");
            return Err(entry.error(problem));
        }
        named.push((entry.key.clone(), generator(entry, &named)?));
    }
    Ok(named)
}

/// Only earlier names may be used, so no generator can depend on itself.
fn earlier<'a>(node: &Node, name: &str, named: &'a Named) -> Result<&'a (String, Arc<Generator>)> {
    let found = named.iter().find(|(known, _)| known == name);
    found.ok_or_else(|| node.error(format!("`{name}` must be described higher up in [generate]")))
}

/// What `like` draws from. A text would otherwise be filled with the same values each time.
fn afresh(generator: &Arc<Generator>, named: &Named) -> Arc<Generator> {
    let Generator::Text(template) = &**generator else { return generator.clone() };
    let used = named.iter().filter(|(name, _)| template.names().any(|used| used == name));
    let parts = Vec::from_iter(used.map(|(name, part)| (name.clone(), afresh(part, named))));
    if parts.is_empty() {
        return generator.clone();
    }
    Generator::Fresh { parts, template: template.clone() }.into()
}

fn bound(node: &Node, places: usize) -> Result<i64> {
    let wanted = match places {
        0 => "a whole number; for fractions, add their decimal places, as in places = 2".into(),
        _ => format!("a number of up to 18 digits, with {places} decimal places at most"),
    };
    decimal::read(node.text()?, places).ok_or_else(|| node.must_be(&wanted))
}

fn generator(node: &Node, named: &Named) -> Result<Arc<Generator>> {
    let inner = |node: &Node| generator(node, named);
    let kind = KINDS.into_iter().find_map(|kind| Some((kind, node.get(kind)?)));
    Ok(Arc::new(match (&node.toml, kind) {
        (Toml::List(_), _) => Generator::Words(match node.texts() {
            // In a list of nothing but text, braces have always been text too.
            Ok(words) => {
                words.iter().map(|word| Generator::Text(Template::literal(word)).into()).collect()
            }
            Err(_) => node.list_of(inner)?,
        }),
        (Toml::Text(text) | Toml::Bare(text), _) => {
            let template = Template::parse(text);
            template.names().try_for_each(|name| earlier(node, name, named).map(drop))?;
            Generator::Text(template)
        }
        (_, Some(("min", min))) => {
            node.allow_only(&["min", "max", "places"])?;
            let decimal_places = |node: &Node| node.within(0..=12, "a whole number from 0 to 12");
            let places = node.get("places").map_or(Ok(0), decimal_places)?;
            let (min, max) = (bound(min, places)?, bound(node.require("max", "9")?, places)?);
            if min > max {
                return Err(node.must_be("a range whose `min` is not above its `max`"));
            }
            Generator::Number { min, max, places }
        }
        (_, Some(("one_of", choices))) => {
            node.allow_only(&["one_of", "weights"])?;
            let choices = choices.list_of(inner)?;
            let weights = match node.get("weights") {
                Some(list) => list.list_of(|weight| weight.parse::<u32>("whole numbers"))?,
                None => vec![1; choices.len()],
            };
            if weights.len() != choices.len() || weights.iter().all(|&weight| weight == 0) {
                let wanted = "at least one choice, with one weight for each, not all 0";
                return Err(node.must_be(wanted));
            }
            Generator::OneOf(weights.into_iter().zip(choices).collect())
        }
        (_, Some((kind @ ("sequence" | "list"), item))) => {
            let is_text = kind == "sequence";
            let keys: &[&str] =
                if is_text { &[kind, "length", "separator"] } else { &[kind, "length"] };
            node.allow_only(keys)?;
            let separator = node.optional("separator", Node::text)?.unwrap_or_default();
            Generator::Sequence {
                item: inner(item)?,
                length: inner(node.require("length", "{ min = 0, max = 20 }")?)?,
                separator: is_text.then(|| separator.into()),
            }
        }
        (_, Some(("grid", cell))) => {
            node.allow_only(&["grid", "size", "blank", "distinct", "twin", "plant", "short"])?;
            let size = node.require("size", "\"{size}\"")?;
            Generator::Grid(Grid {
                cell: inner(cell)?,
                size: earlier(size, size.text()?.trim_matches(['{', '}']), named)?.0.clone(),
                blank: node.optional("blank", Node::text)?.unwrap_or("0").into(),
                distinct: node.flag("distinct")?,
                twin: node.flag("twin")?,
                plant: node.optional("plant", inner)?,
                short: node.flag("short")?,
            })
        }
        (_, Some((_, like))) => {
            node.allow_only(&["like"])?;
            return Ok(afresh(&earlier(like, like.text()?, named)?.1, named));
        }
        (_, None) => {
            return Err(node
                .must_be(&format!("text, a list, or a table with one of: {}", KINDS.join(", "))));
        }
    }))
}
