//! `records`: each match of a JSONPath, in a file of JSON or TOML, is a test.

use super::datum::Datum;
use crate::error::Result;
use crate::suite::syntax::content::MAX_FILE;
use crate::suite::syntax::document::{self, Node, Place};
use crate::suite::syntax::template::{AS_JSON, Value};
use crate::suite::syntax::write::Json;
use crate::{files, text};
use jsonpath_rust::parser::model::JpQuery;
use jsonpath_rust::parser::parse_json_path;
use jsonpath_rust::query::js_path_process;
use jsonpath_rust::query::queryable::Queryable;
use serde_json::value::RawValue;
use std::path::Path;
use std::sync::Arc;

/// A search goes as deep as the file, on the stack.
const DEEPEST: usize = 128;

pub struct Query(JpQuery);

pub struct Record<'a, 'json> {
    pub line: usize,
    /// Such as `$.cases[3]`.
    pub path: String,
    /// Some list on the way to it has an object that is no record, and holds none.
    pub has_unused_neighbours: bool,
    own: Datum<'json>,
    /// The outermost first.
    around: Vec<&'a Datum<'json>>,
}

impl Query {
    pub fn read(node: &Node) -> Result<Self> {
        if has_nested_filter(node.text()?) {
            return Err(node.must_be("a JSONPath with no filter inside a filter; choose among its records with [[corpus.when]]"));
        }
        let query = parse_json_path(node.text()?);
        query.map(Self).map_err(|_| node.must_be("a JSONPath, such as \"$.cases[*]\""))
    }

    /// Gives `take` each record of the file, in the order in which they are written.
    pub fn each_in(
        &self,
        file: &Arc<Path>,
        mut take: impl FnMut(&Record<'_, '_>) -> Result<()>,
    ) -> Result<()> {
        let at = |line: usize| Place { file: file.clone(), line };
        let Json { text: json, lines } = match file.extension() {
            Some(ending) if ending.eq_ignore_ascii_case("toml") => Json::of(&document::read(file)?),
            _ => Json { text: files::read_text_within(file, MAX_FILE)?, lines: Vec::new() },
        };
        let root: &RawValue = serde_json::from_str(&json).map_err(|error| {
            let said = error.to_string();
            let problem = said.split(" at line ").next().unwrap_or_default();
            at(error.line()).error(format!(
                "this is not valid JSON: {problem}, at column {}; mend it, or `exclude` the file",
                error.column()
            ))
        })?;
        if let Some(offset) = too_deep(&json) {
            let line = text::line_number(json.as_bytes(), offset);
            return Err(at(line).error(format!("records may be nested {DEEPEST} deep at most")));
        }
        let root = Datum::of(root);
        let mut found = js_path_process(&self.0, &root).unwrap_or_default();
        found.sort_by_key(|one| one.val.json.as_ptr());
        found.dedup_by_key(|one| one.val.json.as_ptr());
        let starts = Vec::from_iter(found.iter().map(|one| one.val.json.as_ptr()));
        let has_unused_neighbours = has_unused(&root, &starts);
        let (mut line, mut counted) = (1, 0);
        for one in found {
            let offset = one.val.json.as_ptr().addr() - json.as_ptr().addr();
            line += memchr::memchr_iter(b'\n', &json.as_bytes()[counted..offset]).count();
            counted = offset;
            let marked = lines[..lines.partition_point(|(start, _)| *start <= offset)].last();
            let outer = std::iter::successors(Some(&root), |outer| outer.towards(one.val));
            let around = outer.take_while(|outer| !std::ptr::eq(*outer, one.val));
            take(&Record {
                line: marked.map_or(line, |(_, line)| *line),
                has_unused_neighbours,
                path: dotted(&one.path),
                // What is taken apart of a copy goes with it.
                own: one.val.clone(),
                around: around.filter(|outer| outer.json.starts_with('{')).collect(),
            })?;
        }
        Ok(())
    }
}

impl Record<'_, '_> {
    pub fn text(&self) -> &str {
        &self.own.json
    }

    /// From the nearest object that has it. `record` is the whole match.
    pub fn value(&self, variable: &str) -> Option<Value> {
        let name = variable.trim_end_matches(AS_JSON);
        let mut nearest_first = [&self.own].into_iter().chain(self.around.iter().rev().copied());
        let found = nearest_first.find_map(|object| object.field(name)).or_else(|| match name {
            "record" => Some(&self.own),
            _ => self.own.field(name.strip_prefix("record.")?),
        })?;
        Some(if name == variable { found.value() } else { Value::Text(found.compact()) })
    }

    pub fn field_names(&self) -> Vec<&str> {
        self.own.as_object().unwrap_or_default().into_iter().map(|(name, _)| name).collect()
    }
}

/// Whether some list holds both an item that leads to one of these records, and an object that does not.
fn has_unused(datum: &Datum<'_>, starts: &[*const u8]) -> bool {
    let first_in = |part: &Datum<'_>| {
        let span = part.json.as_bytes().as_ptr_range();
        let next = starts.get(starts.partition_point(|start| *start < span.start));
        next.copied().filter(|start| span.contains(start))
    };
    if first_in(datum).is_none_or(|start| start == datum.json.as_ptr()) {
        return false;
    }
    let is_unused =
        |item: &Datum<'_>| item.json.starts_with(['{', '[']) && first_in(item).is_none();
    if let Some(items) = datum.as_array() {
        return items.iter().any(|item| is_unused(item) || has_unused(item, starts));
    }
    datum.as_object().unwrap_or_default().iter().any(|(_, field)| has_unused(field, starts))
}

/// The library finds nothing with one of those, and does not say so.
fn has_nested_filter(path: &str) -> bool {
    // For each bracket that is open, whether it holds a filter.
    let (mut brackets, mut quote, mut signs) = (Vec::new(), None, path.chars());
    while let Some(sign) = signs.next() {
        match sign {
            '\\' => _ = signs.next(),
            _ if quote.is_some() => _ = quote.take_if(|open| *open == sign),
            '\'' | '"' => quote = Some(sign),
            '[' => brackets.push(false),
            ']' => _ = brackets.pop(),
            '?' => match brackets.split_last_mut() {
                Some((_, outer)) if outer.contains(&true) => return true,
                Some((own, _)) => *own = true,
                None => {}
            },
            _ => {}
        }
    }
    false
}

/// `$.cases[3]`, for `$['cases'][3]`.
fn dotted(path: &str) -> String {
    let mut pieces = path.split("['");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |path, piece| match piece.split_once("']") {
        Some((name, rest)) if name.chars().all(|sign| sign.is_alphanumeric() || sign == '_') => {
            format!("{path}.{name}{rest}")
        }
        _ => format!("{path}['{piece}"),
    })
}

fn too_deep(json: &str) -> Option<usize> {
    let (mut depth, mut is_in_string, mut is_escaped) = (0, false, false);
    json.bytes().position(|byte| {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            b'[' | b'{' if !is_in_string => depth += 1,
            b']' | b'}' if !is_in_string => depth -= 1,
            _ => {}
        }
        depth > DEEPEST
    })
}
