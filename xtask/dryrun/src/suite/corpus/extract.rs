//! `each`, `collect` and `replace`: taking values out of a corpus file.

use crate::error::Result;
use crate::suite::keys::compare::pattern;
use crate::suite::syntax::document::Node;
use crate::suite::syntax::template::{Template, Value, Variables};
use bstr::ByteSlice;
use regex::bytes::{Captures, Regex};

pub struct Extractor {
    each: Option<Regex>,
    collect: Vec<Collecting>,
    replace: Vec<(String, String)>,
}

struct Collecting {
    name: String,
    regex: Regex,
    /// What each match gives. Without it, the first group that took part.
    spelling: Option<Template>,
}

/// A variable that matched something.
pub type Found<'a> = (&'a str, Value);

/// The part of a file that one test is made from.
pub struct Piece<'a> {
    pub line: usize,
    pub text: &'a [u8],
    pub groups: Vec<Found<'a>>,
}

impl Extractor {
    pub fn read(table: &Node) -> Result<Self> {
        let replacing = |entry: &Node| match entry.key.as_str() {
            "" => Err(entry.error("`replace` cannot replace empty text")),
            old => Ok((old.to_owned(), entry.text()?.to_owned())),
        };
        let collect = table.optional_entries("collect")?;
        Ok(Self {
            each: table.optional("each", |node| pattern(node, node.text()?))?,
            collect: collect.iter().map(Collecting::read).collect::<Result<_>>()?,
            replace: table
                .optional_entries("replace")?
                .iter()
                .map(replacing)
                .collect::<Result<_>>()?,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let groups = self.each.iter().flat_map(|each| each.capture_names().flatten());
        groups.chain(self.collect.iter().map(|one| one.name.as_str()))
    }

    pub fn collects(&self, name: &str) -> bool {
        self.collect.iter().any(|one| one.name == name)
    }

    pub fn splits_files(&self) -> bool {
        self.each.is_some()
    }

    pub fn reads_files(&self) -> bool {
        self.each.is_some() || !self.collect.is_empty()
    }

    pub fn pieces<'a>(&'a self, text: &'a [u8]) -> Box<dyn Iterator<Item = Piece<'a>> + 'a> {
        let Some(each) = &self.each else {
            return Box::new(std::iter::once(Piece { line: 1, text, groups: Vec::new() }));
        };
        Box::new(with_lines(each, text, 1).map(move |(line, found)| {
            let group =
                |name| Some((name, Value::Bytes(self.replaced(found.name(name)?.as_bytes()))));
            let groups = each.capture_names().flatten().filter_map(group).collect();
            Piece { line, text: found.get_match().as_bytes(), groups }
        }))
    }

    /// Those of `collect` that match, with a line for each match.
    pub fn collected(&self, piece: &Piece<'_>) -> Vec<Found<'_>> {
        let all = self.collect.iter().filter_map(|one| {
            let matches = with_lines(&one.regex, piece.text, piece.line);
            let lines = Vec::from_iter(matches.flat_map(|(line, found)| one.spelled(&found, line)));
            (!lines.is_empty()).then(|| (&*one.name, Value::Lines(self.replaced(&lines))))
        });
        all.collect()
    }

    fn replaced(&self, value: &[u8]) -> Vec<u8> {
        self.replace.iter().fold(value.to_vec(), |value, (old, new)| value.replace(old, new))
    }
}

impl Collecting {
    fn read(entry: &Node) -> Result<Self> {
        let name = entry.key.clone();
        if !entry.is_table() {
            let regex = pattern(entry, entry.text()?)?;
            if regex.captures_len() == 1 {
                let wanted = "a pattern with a group in round brackets, which is what it collects";
                return Err(entry.must_be(wanted));
            }
            return Ok(Self { name, regex, spelling: None });
        }
        entry.allow_only(&["each", "as"])?;
        let each = entry.require("each", "'// (?<error>.*)'")?;
        let spelling = entry.require("as", "\"{line}: {error}\"")?;
        let (regex, template) = (pattern(each, each.text()?)?, Template::parse(spelling.text()?));
        let is_known =
            |name: &str| name == "line" || regex.capture_names().any(|group| group == Some(name));
        if let Some(unknown) = template.names().find(|name| !is_known(name)) {
            let problem =
                format!("the pattern has no group (?<{unknown}>…) for {{{unknown}}}; add one");
            return Err(spelling.error(problem));
        }
        Ok(Self { name, regex, spelling: Some(template) })
    }

    fn spelled(&self, found: &Captures<'_>, line: usize) -> Vec<u8> {
        let Some(spelling) = &self.spelling else {
            let first = found.iter().skip(1).flatten().next();
            return [first.map_or(&[][..], |group| group.as_bytes()), b"\n"].concat();
        };
        let mut variables = Variables::from([("line".into(), Value::Text(line.to_string()))]);
        let group =
            |name: &str| Some((name.into(), Value::Bytes(found.name(name)?.as_bytes().into())));
        variables.extend(spelling.names().filter_map(group));
        [&spelling.fill_bytes(&variables)[..], b"\n"].concat()
    }
}

/// Each match, with the line on which it starts.
fn with_lines<'a>(
    regex: &'a Regex,
    text: &'a [u8],
    mut line: usize,
) -> impl Iterator<Item = (usize, Captures<'a>)> {
    let mut counted = 0;
    regex.captures_iter(text).map(move |found| {
        let start = found.get_match().start();
        line += memchr::memchr_iter(b'\n', &text[counted..start]).count();
        counted = start;
        (line, found)
    })
}
