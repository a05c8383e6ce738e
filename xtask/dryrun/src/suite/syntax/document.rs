//! TOML as a tree in which every value knows its file and line, so that any error can name them.

use super::template::Value;
use crate::error::{Error, Result};
use crate::{files, text};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

#[derive(Debug, Clone)]
pub struct Place {
    pub file: Arc<Path>,
    pub line: usize,
}

impl Place {
    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::suite(format!("{}:{}: {message}", files::shown(&self.file), self.line))
    }
}

#[derive(Debug, Clone)]
pub enum Content {
    Text(String),
    /// A number, a truth value or a date.
    Bare(String),
    /// Lists and tables alike; a list's items carry its own key.
    List(Vec<Node>),
    Table(Vec<Node>),
}

#[derive(Debug, Clone)]
pub struct Node {
    pub key: String,
    pub place: Place,
    pub content: Content,
}

pub fn read(path: &Path) -> Result<Node> {
    parse(files::read_text(path)?, path.into())
}

pub fn parse(source: String, file: Arc<Path>) -> Result<Node> {
    check_bulk(&source).map_err(|(offset, problem)| {
        Place { file: file.clone(), line: text::line_number(source.as_bytes(), offset) }
            .error(problem)
    })?;
    let breaks = memchr::memchr_iter(b'\n', source.as_bytes());
    let line_starts = Vec::from_iter([0].into_iter().chain(breaks.map(|at| at + 1)));
    let place = |offset: usize| Place {
        file: file.clone(),
        line: line_starts.partition_point(|&start| start <= offset),
    };
    let table = DeTable::parse(&source).map_err(|error| {
        let place = place(error.span().map_or(0, |span| span.start));
        let line = source.split('\n').nth(place.line - 1).unwrap_or_default();
        let unseen =
            line.chars().find(|&character| character != '\t' && text::is_invisible(character));
        let hint = unseen.map(|character| {
            format!("; the line holds the invisible U+{:04X}, so retype it", u32::from(character))
        });
        place.error(format!(
            "this is not valid TOML: {}{}",
            error.message(),
            hint.unwrap_or_default()
        ))
    })?;
    Ok(Node {
        key: String::new(),
        place: place(0),
        content: convert_table(table.into_inner(), &place),
    })
}

fn convert_table(table: DeTable<'_>, place: &dyn Fn(usize) -> Place) -> Content {
    let mut entries: Vec<_> = table.into_iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    let nodes = entries
        .into_iter()
        .map(|(key, value)| convert(key.get_ref(), key.span().start, value, place));
    Content::Table(nodes.collect())
}

fn convert(
    key: &str,
    offset: usize,
    value: Spanned<DeValue<'_>>,
    place: &dyn Fn(usize) -> Place,
) -> Node {
    let content = match value.into_inner() {
        DeValue::String(text) => Content::Text(text.into_owned()),
        DeValue::Integer(number) => Content::Bare(
            i128::from_str_radix(number.as_str(), number.radix())
                .map_or_else(|_| number.to_string(), |n| n.to_string()),
        ),
        DeValue::Float(number) => Content::Bare(number.as_str().into()),
        DeValue::Boolean(truth) => Content::Bare(truth.to_string()),
        DeValue::Datetime(date) => Content::Bare(date.to_string()),
        DeValue::Array(items) => Content::List(
            items.into_iter().map(|item| convert(key, item.span().start, item, place)).collect(),
        ),
        DeValue::Table(table) => convert_table(table, place),
    };
    Node { key: key.into(), place: place(offset), content }
}

impl Node {
    pub fn must_be(&self, wanted: &str) -> Error {
        self.place.error(format!("`{}` must be {wanted}", self.key))
    }

    pub fn unknown(&self, known: &[&str]) -> Error {
        self.place.error(format!("unknown key `{}`; {}", self.key, text::suggest(&self.key, known)))
    }

    pub fn text(&self) -> Result<&str> {
        match &self.content {
            Content::Text(text) | Content::Bare(text) => Ok(text),
            _ => Err(self.must_be("text in quotes")),
        }
    }

    pub fn parse<T: std::str::FromStr>(&self, wanted: &str) -> Result<T> {
        self.text().ok().and_then(|text| text.parse().ok()).ok_or_else(|| self.must_be(wanted))
    }

    pub fn truth(&self) -> Result<bool> {
        self.parse("true or false")
    }

    pub fn amount(&self) -> Result<f64> {
        const WANTED: &str = "a number from 0 to 1000000";
        Some(self.parse(WANTED)?)
            .filter(|number| (0.0..=1e6).contains(number))
            .ok_or_else(|| self.must_be(WANTED))
    }

    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let found = choices.iter().find(|(name, _)| self.text().is_ok_and(|text| text == *name));
        found.map(|(_, value)| *value).ok_or_else(|| {
            self.must_be(&format!(
                "one of: {}",
                choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
            ))
        })
    }

    /// Relative to the file that names it.
    pub fn path(&self) -> Result<PathBuf> {
        Ok(self.place.file.with_file_name("").join(self.text()?))
    }

    pub fn items(&self) -> Result<&[Node]> {
        match &self.content {
            Content::List(items) => Ok(items),
            _ => Err(self.must_be("a list in square brackets")),
        }
    }

    pub fn list_of<T>(&self, read: impl FnMut(&Node) -> Result<T>) -> Result<Vec<T>> {
        self.items()?.iter().map(read).collect()
    }

    pub fn texts(&self) -> Result<Vec<String>> {
        self.list_of(|item| item.text().map(String::from))
    }

    pub fn value(&self) -> Result<Value> {
        match &self.content {
            Content::List(_) => self.texts().map(Value::List),
            _ => Ok(Value::Text(self.text()?.into())),
        }
    }

    pub fn entries(&self) -> Result<&[Node]> {
        match &self.content {
            Content::Table(entries) => Ok(entries),
            _ => Err(self.must_be("a table, such as { name = \"value\" }")),
        }
    }

    pub fn allow_only(&self, known: &[&str]) -> Result<()> {
        let entries = self
            .entries()
            .map_err(|_| self.must_be(&format!("a table, with keys from: {}", known.join(", "))))?;
        let stray = entries.iter().find(|entry| !known.contains(&entry.key.as_str()));
        stray.map_or(Ok(()), |entry| Err(entry.unknown(known)))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().ok()?.iter().find(|entry| entry.key == key)
    }

    pub fn optional<'a, T>(
        &'a self,
        key: &str,
        read: impl FnOnce(&'a Node) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Empty if the key is absent.
    pub fn optional_list<T>(
        &self,
        key: &str,
        read: impl FnMut(&Node) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.get(key).map_or(Ok(Vec::new()), |list| list.list_of(read))
    }

    pub fn require(&self, key: &str, example: &str) -> Result<&Node> {
        self.get(key).ok_or_else(|| {
            self.place.error(format!("`{key}` is missing; add a line such as {key} = {example}"))
        })
    }

    pub fn take(&mut self, key: &str) -> Option<Node> {
        let Content::Table(entries) = &mut self.content else { return None };
        Some(entries.remove(entries.iter().position(|entry| entry.key == key)?))
    }

    /// Lays `over` on this node: tables are merged to `depth` levels, and all else is replaced.
    pub fn overlay(&mut self, over: Node, depth: usize) {
        match (&mut self.content, over.content) {
            (Content::Table(entries), Content::Table(overriding)) if depth > 0 => {
                for node in overriding {
                    match entries.iter_mut().find(|entry| entry.key == node.key) {
                        Some(entry) => entry.overlay(node, depth - 1),
                        None => entries.push(node),
                    }
                }
            }
            (ours, theirs) => *ours = theirs,
        }
        self.place = over.place;
    }
}

pub const MOST_TESTS: usize = 100_000;
const MOST_TABLES: usize = 600_000;
const MOST_TOKENS: usize = 6_000_000;

/// Refuses a file that would take too much memory, with the offset at which it passes a limit. Parsing
/// costs up to a kilobyte for each table, so the limit on its bytes is not enough.
fn check_bulk(source: &str) -> std::result::Result<(), (usize, String)> {
    // Each of the things counted takes a byte at least, and a test nine.
    if source.len() <= MOST_TABLES {
        return Ok(());
    }
    let (mut tests, mut tables) = (0, 0);
    for (tokens, token) in Source::new(source).lex().enumerate() {
        let offset = token.span().start();
        match token.kind() {
            TokenKind::LeftSquareBracket if source[offset..].starts_with("[[test]]") => tests += 1,
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket | TokenKind::Dot => {
                tables += 1;
            }
            _ => {}
        }
        if tests > MOST_TESTS {
            return Err((offset, too_many_tests()));
        }
        if tables > MOST_TABLES || tokens > MOST_TOKENS {
            let problem = format!(
                "a file may hold {MOST_TABLES} tables and lists, and {MOST_TOKENS} words and signs, at most; split it"
            );
            return Err((offset, problem));
        }
    }
    Ok(())
}

pub fn too_many_tests() -> String {
    format!("a suite may hold {MOST_TESTS} [[test]] tables at most; split it into several suites")
}
