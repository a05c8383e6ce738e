//! `each`, `collect` and `replace`: taking values out of a corpus file.

use crate::error::Result;
use crate::suite::compare::pattern;
use crate::suite::document::Node;
use regex::bytes::Regex;

pub struct Extractor {
    each: Option<Regex>,
    collect: Vec<(String, Regex)>,
    replace: Vec<(String, String)>,
}

/// What one test takes from its file.
#[derive(Default)]
pub struct Piece {
    pub line: usize,
    /// In the order of [`Extractor::names`].
    pub values: Vec<Vec<u8>>,
}

impl Extractor {
    pub fn read(table: &Node) -> Result<Self> {
        let entries = |key: &str| table.optional(key, Node::entries).map(Option::unwrap_or_default);
        let collecting = |entry: &Node| match pattern(entry, entry.text()?)? {
            regex if regex.captures_len() > 1 => Ok((entry.key.clone(), regex)),
            _ => Err(entry
                .must_be("a pattern with a group in round brackets, which is what it collects")),
        };
        let replacing = |entry: &Node| match entry.key.as_str() {
            "" => Err(entry.place.error("`replace` cannot replace empty text")),
            old => Ok((old.to_owned(), entry.text()?.to_owned())),
        };
        Ok(Self {
            each: table.optional("each", |node| pattern(node, node.text()?))?,
            collect: entries("collect")?.iter().map(collecting).collect::<Result<_>>()?,
            replace: entries("replace")?.iter().map(replacing).collect::<Result<_>>()?,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let groups = self.each.iter().flat_map(|each| each.capture_names().flatten());
        groups.chain(self.collect.iter().map(|(name, _)| name.as_str()))
    }

    pub fn splits_files(&self) -> bool {
        self.each.is_some()
    }

    pub fn reads_files(&self) -> bool {
        self.each.is_some() || !self.collect.is_empty()
    }

    pub fn pieces<'a>(&'a self, text: &'a [u8]) -> Box<dyn Iterator<Item = Piece> + 'a> {
        let Some(each) = &self.each else {
            return Box::new(std::iter::once(Piece {
                line: 1,
                values: self.collected(text).collect(),
            }));
        };
        let (mut line, mut counted) = (1, 0);
        Box::new(each.captures_iter(text).map(move |found| {
            let whole = found.get_match();
            line += memchr::memchr_iter(
                b'\n',
                &text[std::mem::replace(&mut counted, whole.start())..whole.start()],
            )
            .count();
            let group =
                |name: &str| self.replaced(found.name(name).map_or(&[], |group| group.as_bytes()));
            Piece {
                line,
                values: each
                    .capture_names()
                    .flatten()
                    .map(group)
                    .chain(self.collected(whole.as_bytes()))
                    .collect(),
            }
        }))
    }

    /// The first group that took part in each match, a line each.
    fn collected(&self, text: &[u8]) -> impl Iterator<Item = Vec<u8>> {
        self.collect.iter().map(move |(_, regex)| {
            let line = |found: regex::bytes::Captures<'_>| {
                [
                    found.iter().skip(1).flatten().next().map_or(&[][..], |group| group.as_bytes()),
                    b"\n",
                ]
                .concat()
            };
            self.replaced(&regex.captures_iter(text).flat_map(line).collect::<Vec<_>>())
        })
    }

    fn replaced(&self, value: &[u8]) -> Vec<u8> {
        self.replace.iter().fold(value.to_vec(), |value, (old, new)| {
            crate::text::replaced(&value, old.as_bytes(), new.as_bytes())
        })
    }
}
