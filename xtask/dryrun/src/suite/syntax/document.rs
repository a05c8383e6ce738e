//! TOML as a tree in which every value knows its file and line, so that any error can name them.

use super::template::Value;
use crate::error::{self, AtPath, Error, Result};
use crate::{files, text};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;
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

impl Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{}", files::shown(&self.file), self.line)
    }
}

impl Place {
    pub fn error(&self, message: impl Display) -> Error {
        Error::suite(format!("{self}: {message}"))
    }

    pub fn no_glob(&self, glob: &str, error: &globset::Error) -> Error {
        self.error(format!("`{glob}` is no glob: {}", error.kind()))
    }

    /// A path in a suite is relative to the file that names it.
    pub fn beside(&self, path: impl AsRef<Path>) -> PathBuf {
        self.file.with_file_name("").join(path)
    }

    /// Reads a file that is named here. If the file is to blame for an error, so is this place.
    pub fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        match files::read(path, limit) {
            Err(error) if error::is_about_the_file(&error) => {
                Err(self.error(format!("{}: {error}", files::shown(&files::tidy(path)))))
            }
            read => read.at(path),
        }
    }
}

#[derive(Debug, Clone)]
pub enum Toml {
    Text(String),
    /// A number, a truth value or a date.
    Bare(String),
    /// Its items carry its own key.
    List(Vec<Node>),
    Table(Vec<Node>),
}

#[derive(Debug, Clone)]
pub struct Node {
    pub key: String,
    pub place: Place,
    pub toml: Toml,
}

pub fn read(path: &Path) -> Result<Node> {
    parse(files::read_text(path)?, path.into())
}

pub fn parse(source: String, file: Arc<Path>) -> Result<Node> {
    check_bulk(&source, &file)?;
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
        let mut problem = format!("this is not valid TOML: {}", error.message());
        if let Some(code) = unseen.map(u32::from) {
            problem += &format!("; the line holds the invisible U+{code:04X}, so retype it");
        }
        place.error(problem)
    })?;
    Ok(convert("", 0, DeValue::Table(table.into_inner()), &place))
}

/// `offset` is that of its key, or of the value itself in a list.
fn convert(key: &str, offset: usize, value: DeValue<'_>, place: &dyn Fn(usize) -> Place) -> Node {
    let toml = match value {
        DeValue::String(text) => Toml::Text(text.into_owned()),
        DeValue::Integer(number) => Toml::Bare(
            i128::from_str_radix(number.as_str(), number.radix())
                .map_or_else(|_| number.to_string(), |n| n.to_string()),
        ),
        DeValue::Float(number) => Toml::Bare(number.as_str().into()),
        DeValue::Boolean(truth) => Toml::Bare(truth.to_string()),
        DeValue::Datetime(date) => Toml::Bare(date.to_string()),
        DeValue::Array(items) => {
            let node = |item: Spanned<_>| convert(key, item.span().start, item.into_inner(), place);
            Toml::List(items.into_iter().map(node).collect())
        }
        DeValue::Table(table) => {
            let mut entries = Vec::from_iter(table);
            entries.sort_by_key(|(key, _)| key.span().start);
            let nodes = entries.into_iter().map(|(key, value)| {
                convert(key.get_ref(), key.span().start, value.into_inner(), place)
            });
            Toml::Table(nodes.collect())
        }
    };
    Node { key: key.into(), place: place(offset), toml }
}

impl Node {
    pub fn error(&self, message: impl Display) -> Error {
        self.place.error(message)
    }

    pub fn must_be(&self, wanted: &str) -> Error {
        self.error(format!("`{}` must be {wanted}", self.key))
    }

    pub fn unknown(&self, known: &[&str]) -> Error {
        self.error(format!("unknown key `{}`; {}", self.key, text::suggest(&self.key, known)))
    }

    pub fn text(&self) -> Result<&str> {
        match &self.toml {
            Toml::Text(text) | Toml::Bare(text) => Ok(text),
            _ => Err(self.must_be("text in quotes")),
        }
    }

    pub fn parse<T: FromStr>(&self, wanted: &str) -> Result<T> {
        self.text().ok().and_then(|text| text.parse().ok()).ok_or_else(|| self.must_be(wanted))
    }

    pub fn truth(&self) -> Result<bool> {
        self.parse("true or false")
    }

    pub fn within<T>(&self, range: RangeInclusive<T>, wanted: &str) -> Result<T>
    where
        T: FromStr + PartialOrd,
    {
        let number = self.parse(wanted)?;
        if range.contains(&number) { Ok(number) } else { Err(self.must_be(wanted)) }
    }

    pub fn amount(&self) -> Result<f64> {
        self.within(0.0..=1e6, "a number from 0 to 1000000")
    }

    pub fn choice<T: Clone>(&self, choices: &[(&str, T)]) -> Result<T> {
        let found = choices.iter().find(|(name, _)| self.text().is_ok_and(|text| text == *name));
        found.map(|(_, value)| value.clone()).ok_or_else(|| {
            let names = Vec::from_iter(choices.iter().map(|(name, _)| *name));
            self.must_be(&format!("one of: {}", names.join(", ")))
        })
    }

    pub fn path(&self) -> Result<PathBuf> {
        Ok(self.place.beside(self.text()?))
    }

    /// A list's items, or else the value alone.
    pub fn one_or_more(&self) -> &[Node] {
        if let Toml::List(items) = &self.toml { items } else { std::slice::from_ref(self) }
    }

    /// The items of a list that is written as `[[header]]`.
    pub fn tables(&self, header: &str) -> Result<&[Node]> {
        self.items().map_err(|_| self.must_be(&format!("written [[{header}]], with two brackets")))
    }

    pub fn items(&self) -> Result<&[Node]> {
        match &self.toml {
            Toml::List(items) => Ok(items),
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
        match &self.toml {
            Toml::List(_) => self.texts().map(Value::List),
            _ => Ok(Value::Text(self.text()?.into())),
        }
    }

    pub fn is_table(&self) -> bool {
        matches!(self.toml, Toml::Table(_))
    }

    pub fn entries(&self) -> Result<&[Node]> {
        match &self.toml {
            Toml::Table(entries) => Ok(entries),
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
        let Toml::Table(entries) = &self.toml else { return None };
        entries.iter().find(|entry| entry.key == key)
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

    /// Empty if the key is absent.
    pub fn optional_entries(&self, key: &str) -> Result<&[Node]> {
        self.get(key).map_or(Ok(&[]), Node::entries)
    }

    /// False if the key is absent.
    pub fn flag(&self, key: &str) -> Result<bool> {
        self.get(key).map_or(Ok(false), Node::truth)
    }

    pub fn require(&self, key: &str, example: &str) -> Result<&Node> {
        self.get(key).ok_or_else(|| {
            self.error(format!("`{key}` is missing; add a line such as {key} = {example}"))
        })
    }

    pub fn take(&mut self, key: &str) -> Option<Node> {
        let Toml::Table(entries) = &mut self.toml else { return None };
        Some(entries.remove(entries.iter().position(|entry| entry.key == key)?))
    }

    /// Lays `over` on this node: tables are merged to `depth` levels, and all else is replaced.
    pub fn overlay(&mut self, over: Node, depth: usize) {
        match (&mut self.toml, over.toml) {
            (Toml::Table(entries), Toml::Table(overriding)) if depth > 0 => {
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

/// Refuses a file that would take too much memory. Parsing costs up to a kilobyte for each table, so
/// the limit on its bytes is not enough.
fn check_bulk(source: &str, file: &Arc<Path>) -> Result<()> {
    // Each of the things counted takes a byte at least, and a test nine.
    if source.len() <= MOST_TABLES {
        return Ok(());
    }
    let place = |at| Place { file: file.clone(), line: text::line_number(source.as_bytes(), at) };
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
            return Err(place(offset).error(too_many_tests()));
        }
        if tables > MOST_TABLES || tokens > MOST_TOKENS {
            return Err(place(offset).error(format!(
                "a file may hold {MOST_TABLES} tables and lists, and {MOST_TOKENS} words and signs, at most; split it"
            )));
        }
    }
    Ok(())
}

pub fn too_many_tests() -> String {
    format!("a suite may hold {MOST_TESTS} [[test]] tables at most; split it into several suites")
}
