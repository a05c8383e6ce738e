//! The tests that a corpus makes of its files.

use super::declared::{Declaration, is_wildcard};
use super::entry::{self, BUILT_IN, CorpusTest};
use super::extract::Piece;
use super::records::Record;
use super::when::APART;
use crate::error::{self, AtPath, Result};
use crate::suite::syntax::document::{Node, Place};
use crate::suite::syntax::template::{AS_JSON, Value};
use crate::suite::test::{Test, Values};
use crate::{files, text};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

const MOST_TESTS: usize = 1_000_000;

struct Maker<'a> {
    corpus: &'a Declaration<'a>,
    /// How many more tests the suite may have.
    room: usize,
    tests: Vec<Test>,
    topics: BTreeSet<Arc<str>>,
    /// Those of `collect` that have matched.
    collected: BTreeSet<&'a str>,
}

struct File {
    path: Arc<Path>,
    /// From the glob's fixed folders.
    name: Arc<str>,
    keeps_ending: bool,
    /// The topic of its tests, unless they are given one.
    folder: String,
    /// How many tests came before its own.
    first: usize,
}

pub fn tests(corpus: &Declaration<'_>, made: usize, notes: &mut Vec<String>) -> Result<Vec<Test>> {
    let Declaration { table, matches, extractor, .. } = corpus;
    let (tests, topics, collected) = Default::default();
    let mut maker = Maker { corpus, room: MOST_TESTS - made, tests, topics, collected };
    let mut stems: HashMap<&str, usize> = HashMap::new();
    matches.names.iter().for_each(|name| *stems.entry(entry::stem(name)).or_default() += 1);
    let mut without_tests = Vec::new();
    for name in &matches.names {
        let file = File {
            path: matches.folder.join(name).into(),
            name: name.as_str().into(),
            keeps_ending: stems[entry::stem(name)] > 1 && corpus.labels.goes_by_file(),
            folder: name
                .rsplit_once('/')
                .map_or_else(|| files::name(&matches.folder), |(folder, _)| folder.into()),
            first: maker.tests.len(),
        };
        if let Some(query) = &corpus.records {
            query.each_in(&file.path, |record| {
                let piece =
                    Piece { line: record.line, text: record.text().as_bytes(), groups: Vec::new() };
                maker.add(&file, &piece, Some(record))
            })?;
        } else {
            let is_read = extractor.reads_files() || !corpus.whens.is_empty();
            let text = if is_read { read_file(&file.path, table)? } else { Vec::new() };
            extractor.pieces(&text).try_for_each(|piece| maker.add(&file, &piece, None))?;
        }
        if maker.tests.len() == file.first {
            without_tests.push(files::shown(&file.path));
        }
    }
    maker.check_patterns()?;
    notes.extend(matches.notes.iter().cloned().chain(maker.unused_settings()?));
    if !without_tests.is_empty() {
        notes.push(format!(
            "`{}` finds no test in {}: {}; mend the pattern, or `exclude` what holds none",
            if corpus.records.is_some() { "records" } else { "each" },
            text::count(without_tests.len(), "file"),
            text::shorten(&without_tests.join(", "), 300)
        ));
    }
    Ok(maker.tests)
}

impl Maker<'_> {
    fn add(
        &mut self,
        file: &File,
        piece: &Piece<'_>,
        record: Option<&Record<'_, '_>>,
    ) -> Result<()> {
        let corpus = self.corpus;
        if self.tests.len() == self.room {
            return Err(corpus
                .table
                .place
                .error(format!("a suite may have {MOST_TESTS} tests at most; split this corpus")));
        }
        let says_hidden = record
            .and_then(|record| record.value("hidden"))
            .is_some_and(|said| said.text() == "true");
        if says_hidden
            && !corpus.labels.hidden
            && !corpus.shared.names.iter().any(|name| name == "hidden")
        {
            let place = Place { file: file.path.clone(), line: piece.line };
            return Err(place.error(format!(
                "this record says that it is hidden, but its corpus is not; {APART}"
            )));
        }
        let when = corpus
            .whens
            .iter()
            .find_map(|when| Some((when, when.find_in(piece.text, piece.line)?)));
        let (when, of_when) = when.unzip();
        let settings = when.map_or(&corpus.settings, |when| &when.settings);
        let collected = corpus.extractor.collected(piece);
        self.collected.extend(collected.iter().map(|(name, _)| *name));
        let mut values: Vec<(usize, Value)> = Vec::new();
        for name in corpus.needed_by(settings) {
            let at = corpus.shared.names.partition_point(|other| other.as_str() < name);
            if values.iter().any(|(done, _)| *done == at) {
                continue;
            }
            let mut found = of_when.iter().flatten().chain(&collected).chain(&piece.groups);
            let found = found.find(|(own, _)| *own == name).map(|(_, value)| value.clone());
            let is_group = || {
                corpus
                    .extractor
                    .names()
                    .chain(when.iter().flat_map(|when| when.names()))
                    .any(|own| own == name)
            };
            let value = match (found.or_else(|| record?.value(name)), corpus.defaults.get(name)) {
                (Some(value), _) => value,
                // These three come before [defaults].
                _ if BUILT_IN[..3].contains(&name) && !is_group() => continue,
                (_, Some(default)) => default.clone(),
                _ if corpus.extractor.collects(name) => Value::Lines(Vec::new()),
                _ if is_group() => Value::Bytes(Vec::new()),
                _ if BUILT_IN.contains(&name) || is_wildcard(name) => continue,
                _ => {
                    return Err(lacks_field(
                        Place { file: file.path.clone(), line: piece.line },
                        record,
                        name,
                    ));
                }
            };
            values.push((at, value));
        }
        let is_numbered = record.is_some() || corpus.extractor.splits_files();
        let entry = CorpusTest {
            shared: corpus.shared.clone(),
            file: file.name.clone(),
            keeps_ending: file.keeps_ending,
            number: is_numbered.then_some((self.tests.len() - file.first + 1) as u32),
            record: record.map(|record| record.path.as_str().into()),
            has_unused_neighbours: record.is_some_and(|record| record.has_unused_neighbours),
            values: values.into(),
        };
        let mut identity =
            corpus.labels.identity(&entry, &file.folder, file.path.clone(), piece.line)?;
        self.topics.insert(identity.topic.clone());
        identity.topic = self.topics.get(&identity.topic).cloned().unwrap_or(identity.topic);
        let (values, settings) = (Values::Made(Box::new(entry)), settings.clone());
        self.tests.push(Test { identity, is_screen: false, values, settings });
        Ok(())
    }

    /// A pattern that matches nowhere would leave every test with nothing to expect.
    fn check_patterns(&self) -> Result<()> {
        let Declaration { table, matches, defaults, .. } = self.corpus;
        let files = text::count(matches.names.len(), "file");
        if let (Some(records), []) = (table.get("records"), &self.tests[..]) {
            return Err(records.place.error(format!(
                "`records` matches nothing in {files}; `$[*]` is each item of a list at the top, and `$.cases[*]` each of the list `cases`"
            )));
        }
        let collecting = table.optional("collect", Node::entries)?.unwrap_or_default();
        let is_idle = |node: &&Node| {
            !self.collected.contains(&*node.key) && !defaults.contains_key(&node.key)
        };
        match table.get("each").filter(|_| self.tests.is_empty()).or(collecting.iter().find(is_idle)) {
            Some(node) => Err(node.place.error(format!(
                "the pattern for `{}` matches nowhere in {files}; try it on one of them. ^ and $ work on lines only after (?m), and . takes a newline only after (?s)",
                node.key,
            ))),
            None => Ok(()),
        }
    }

    /// A note for each `when` and each optional file that no test has.
    fn unused_settings(&self) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        for when in &self.corpus.whens {
            if !self.tests.iter().any(|test| Arc::ptr_eq(&test.settings, &when.settings)) {
                notes.push(
                    when.table
                        .place
                        .error("this `when` is laid over no test; mend its pattern, or remove it")
                        .to_string(),
                );
            }
        }
        for content in self.corpus.settings.optional_files() {
            let mut paths = self
                .tests
                .iter()
                .map(|test| content.path(&test.variables_over(&self.corpus.defaults)));
            if let (None, Some(place)) =
                (paths.find_map(Result::transpose).transpose()?, content.optional_place())
            {
                notes.push(
                    place
                        .error("no test has this optional file, so check how it is spelled")
                        .to_string(),
                );
            }
        }
        Ok(notes)
    }
}

fn lacks_field(place: Place, record: Option<&Record<'_, '_>>, variable: &str) -> error::Error {
    let name = variable.trim_end_matches(AS_JSON);
    let (path, fields) =
        record.map(|record| (&*record.path, record.field_names())).unwrap_or_default();
    let fields =
        if fields.is_empty() { "none".into() } else { text::shorten(&fields.join(", "), 200) };
    place.error(text::visible(format!(
        "the record {path} has no `{name}` (its fields: {fields}); add it there or to [defaults], or narrow `records`"
    )))
}

fn read_file(path: &Path, table: &Node) -> Result<Vec<u8>> {
    match files::read_saved(path, files::MAX_TEXT) {
        Err(error) if error::is_about_the_file(&error) => {
            Err(table.place.error(format!("{}: {error}", files::shown(path))))
        }
        read => read.at(path),
    }
}
