//! The tests that a corpus makes of its files.

use super::declaration::{Declaration, Inherited, is_wildcard};
use super::extract::{Found, Piece};
use super::origin::{self, BUILT_IN, Origin};
use super::records::Record;
use super::when::{APART, When};
use crate::error::{AtPath, Error, Result};
use crate::suite::syntax::content::Kind;
use crate::suite::syntax::document::{Node, Place};
use crate::suite::syntax::template::{AS_JSON, Value, Variables};
use crate::suite::test::Test;
use crate::{files, text};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

const MOST_TESTS: usize = 1_000_000;

struct Maker<'a> {
    corpus: &'a Declaration,
    /// How many more tests the suite may have.
    room: usize,
    tests: Vec<Test>,
    /// Those of `collect` that have matched.
    collected: BTreeSet<&'a str>,
}

struct File<'a> {
    path: Arc<Path>,
    /// From the glob's fixed folders.
    name: Arc<str>,
    keeps_ending: bool,
    /// The topic of its tests, unless they are given one.
    folder: &'a str,
    /// How many tests came before its own.
    first: usize,
}

/// The tests have no numbers yet. `made` is how many the suite has already. `notes` gets what looks
/// like a mistake, but may be meant.
pub fn tests(
    table: &Node,
    inherited: Inherited<'_>,
    made: usize,
    notes: &mut Vec<String>,
) -> Result<Vec<Test>> {
    let corpus = &Declaration::read(table, inherited)?;
    if corpus.records.is_none() {
        corpus.check_names()?;
    }
    let (matches, room) = (&corpus.matches, MOST_TESTS - made);
    let mut maker = Maker { corpus, room, tests: Vec::new(), collected: BTreeSet::new() };
    let mut stems: HashMap<&str, usize> = HashMap::new();
    matches.names.iter().for_each(|name| *stems.entry(origin::stem(name)).or_default() += 1);
    let (top, mut without_tests) = (files::name(&matches.folder), Vec::new());
    for name in &matches.names {
        let file = File {
            path: matches.folder.join(name).into(),
            name: name.as_str().into(),
            keeps_ending: stems[origin::stem(name)] > 1 && corpus.labels.goes_by_file(),
            folder: name.rsplit_once('/').map_or(&top, |(folder, _)| folder),
            first: maker.tests.len(),
        };
        maker.add_file(&file)?;
        if maker.tests.len() == file.first {
            without_tests.push(files::shown(&file.path));
        }
    }
    maker.check_patterns()?;
    notes.extend(matches.notes.iter().cloned().chain(maker.unused_settings()));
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
    fn add_file(&mut self, file: &File<'_>) -> Result<()> {
        let Declaration { table, records, extractor, whens, .. } = self.corpus;
        if let Some(query) = records {
            return query.each_in(&file.path, |record| {
                let text = record.text().as_bytes();
                self.add(file, Piece { line: record.line, text, groups: Vec::new() }, Some(record))
            });
        }
        let mut text = Vec::new();
        if extractor.reads_files() || !whens.is_empty() {
            text = text::as_typed(&table.place.read(&file.path, files::MAX_TEXT)?).at(&file.path)?;
        }
        extractor.pieces(&text).try_for_each(|piece| self.add(file, piece, None))
    }

    fn add(
        &mut self,
        file: &File<'_>,
        piece: Piece<'_>,
        record: Option<&Record<'_, '_>>,
    ) -> Result<()> {
        let Declaration { table, extractor, whens, labels, shared, .. } = self.corpus;
        if self.tests.len() == self.room {
            let problem = format!("a suite may have {MOST_TESTS} tests at most; split this corpus");
            return Err(table.error(problem));
        }
        let place = Place { file: file.path.clone(), line: piece.line };
        let hidden = record.and_then(|record| record.value("hidden"));
        let is_heeded = || labels.hidden || shared.names.iter().any(|name| name == "hidden");
        if hidden.is_some_and(|said| said.text() == "true") && !is_heeded() {
            let problem =
                format!("this record says that it is hidden, but its corpus is not; {APART}");
            return Err(place.error(problem));
        }
        let (when, of_when) =
            whens.iter().find_map(|when| Some((when, when.find_in(&piece)?))).unzip();
        let collected = extractor.collected(&piece);
        self.collected.extend(collected.iter().map(|(name, _)| *name));
        let found =
            Vec::from_iter(of_when.into_iter().flatten().chain(collected).chain(piece.groups));
        let is_numbered = record.is_some() || extractor.splits_files();
        let origin = Origin {
            shared: shared.clone(),
            file: file.name.clone(),
            keeps_ending: file.keeps_ending,
            number: is_numbered.then_some((self.tests.len() - file.first + 1) as u32),
            record: record.map(|record| record.path.as_str().into()),
            has_unused_neighbours: record.is_some_and(|record| record.has_unused_neighbours),
            values: self.values(when, &found, record, &place)?.into(),
        };
        let mut identity = labels.identity(&origin, file.folder, place)?;
        // Neighbours that have one topic share its text, to save room.
        if let Some(last) = self.tests.last().filter(|last| last.identity.topic == identity.topic) {
            identity.topic = last.identity.topic.clone();
        }
        let (given, origin) = (Variables::new(), Some(origin.into()));
        let settings = self.corpus.settings_under(when).clone();
        self.tests.push(Test { identity, is_screen: false, given, origin, settings });
        Ok(())
    }

    /// The values that a test must keep, which are all but those that follow from its path.
    fn values(
        &self,
        when: Option<&When>,
        found: &[Found<'_>],
        record: Option<&Record<'_, '_>>,
        place: &Place,
    ) -> Result<Vec<(usize, Value)>> {
        let (corpus, mut values) = (self.corpus, Vec::new());
        for name in corpus.needed_under(when) {
            let at = corpus.shared.names.partition_point(|other| other.as_str() < name);
            if values.iter().any(|(done, _)| *done == at) {
                continue;
            }
            let own = found.iter().find(|(own, _)| *own == name).map(|(_, value)| value.clone());
            let is_group = || corpus.groups_under(when).any(|group| group == name);
            let value = match (own.or_else(|| record?.value(name)), corpus.defaults.get(name)) {
                (Some(value), _) => value,
                // These three come before [defaults].
                _ if ["path", "stem", "name"].contains(&name) && !is_group() => continue,
                (_, Some(default)) => default.clone(),
                _ if corpus.extractor.collects(name) => Value::Lines(Vec::new()),
                _ if is_group() => Value::Bytes(Vec::new()),
                _ if BUILT_IN.contains(&name) || is_wildcard(name) => continue,
                _ => return Err(lacks_field(place, record, name)),
            };
            values.push((at, value));
        }
        Ok(values)
    }

    /// A pattern that matches nowhere would leave every test with nothing to expect.
    fn check_patterns(&self) -> Result<()> {
        let Declaration { table, matches, defaults, .. } = self.corpus;
        let files = text::count(matches.names.len(), "file");
        if let (Some(records), []) = (table.get("records"), &self.tests[..]) {
            return Err(records.error(format!(
                "`records` matches nothing in {files}; `$[*]` is each item of a list at the top, and `$.cases[*]` each of the list `cases`"
            )));
        }
        let collecting = table.optional_entries("collect")?;
        let is_idle = |node: &&Node| {
            !self.collected.contains(&*node.key) && !defaults.contains_key(&node.key)
        };
        let each = table.get("each").filter(|_| self.tests.is_empty());
        let Some(node) = each.or(collecting.iter().find(is_idle)) else { return Ok(()) };
        Err(node.error(format!(
            "the pattern for `{}` matches nowhere in {files}; try it on one of them. ^ and $ work on lines only after (?m), and . takes a newline only after (?s)",
            node.key,
        )))
    }

    /// A note for each `when` and each optional file that no test has.
    fn unused_settings(&self) -> Vec<String> {
        let Declaration { whens, settings, defaults, .. } = self.corpus;
        let mut notes = Vec::new();
        for When { place, settings, .. } in whens {
            if !self.tests.iter().any(|test| Arc::ptr_eq(&test.settings, settings)) {
                let problem = "this `when` is laid over no test; mend its pattern, or remove it";
                notes.push(format!("{place}: {problem}"));
            }
        }
        for file in settings.contents().filter(|content| content.kind == Kind::OptionalFile) {
            let is_absent = |test: &Test| file.is_absent(&test.variables_over(defaults));
            // An error in looking for the file comes up again when each test's files are checked.
            if self.tests.iter().all(|test| is_absent(test).unwrap_or(false)) {
                let problem = "no test has this optional file, so check how it is spelled";
                notes.push(format!("{}: {problem}", file.place));
            }
        }
        notes
    }
}

fn lacks_field(place: &Place, record: Option<&Record<'_, '_>>, variable: &str) -> Error {
    let name = variable.trim_end_matches(AS_JSON);
    let (path, fields) =
        record.map(|record| (&*record.path, record.field_names())).unwrap_or_default();
    let fields =
        if fields.is_empty() { "none".into() } else { text::shorten(&fields.join(", "), 200) };
    place.error(text::visible(format!(
        "the record {path} has no `{name}` (its fields: {fields}); add it there or to [defaults], or narrow `records`"
    )))
}
