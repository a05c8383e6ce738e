//! A text as lists of lines, words and letters, with the numbers among them.

use crate::model::decimal;
use crate::search::input::Part;
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Level {
    Lines,
    /// Also the items of a list in a call, and keys.
    Words,
    Letters,
}

#[derive(Debug, Clone)]
pub struct List {
    pub level: Level,
    /// Never empty.
    pub items: Vec<Range<usize>>,
    separator: &'static str,
    /// In Python, a tuple of one needs its comma.
    is_tuple: bool,
}

#[derive(Debug, Clone)]
pub struct Number {
    pub span: Range<usize>,
    pub value: f64,
    pub places: usize,
    /// The digits before the point, if it is padded with zeros.
    width: usize,
}

pub struct Pieces {
    pub lists: Vec<List>,
    pub numbers: Vec<Number>,
}

fn spans<'a>(
    regex: &'a Option<Regex>,
    text: &'a str,
    within: Range<usize>,
) -> impl Iterator<Item = Range<usize>> {
    let (from, part) = (within.start, &text[within]);
    let found = regex.iter().flat_map(move |regex| regex.find_iter(part));
    found.map(move |one| from + one.start()..from + one.end())
}

macro_rules! regex {
    ($pattern:literal) => {{
        static REGEX: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new($pattern).ok());
        &*REGEX
    }};
}

/// Digits that are part of a name are no number, and a dash after a word or a number is no sign.
pub fn numbers_in(text: &str) -> Vec<Number> {
    let number = |mut span: Range<usize>| {
        let follows_a_word =
            |at: usize| text[..at].ends_with(|sign: char| sign.is_alphanumeric() || sign == '_');
        if text[span.clone()].starts_with('-') && follows_a_word(span.start) {
            span.start += 1;
        }
        let written = &text[span.clone()];
        let digits = written.trim_start_matches('-');
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        // A float holds no more digits than this exactly.
        if follows_a_word(span.start) || whole.len() + fraction.len() > 15 {
            return None;
        }
        let width = if whole.starts_with('0') { whole.len() } else { 0 };
        Some(Number { span, value: written.parse().ok()?, places: fraction.len(), width })
    };
    spans(regex!(r"-?[0-9]+(\.[0-9]+)?"), text, 0..text.len()).filter_map(number).collect()
}

impl Number {
    /// Another value, spelled like this one.
    pub fn spell(&self, value: f64) -> String {
        let written =
            decimal::written((value * 10_f64.powi(self.places as i32)).round() as i64, self.places);
        let (sign, digits) = written.split_at(usize::from(written.starts_with('-')));
        format!("{sign}{digits:0>0$}", self.width + self.places + usize::from(self.places > 0))
    }

    /// The least that it can change by.
    pub fn step(&self) -> f64 {
        0.1_f64.powi(self.places as i32)
    }
}

impl Pieces {
    pub fn of(part: &Part, text: &str) -> Self {
        let mut pieces = Self { lists: Vec::new(), numbers: numbers_in(text) };
        match part {
            Part::Keys => {
                pieces.numbers.clear();
                let keys = spans(regex!(r"(?s)<[A-Za-z0-9-]+>|."), text, 0..text.len());
                pieces.add(Level::Words, keys.collect(), "");
            }
            Part::Call => pieces.add_code(text),
            Part::Arguments | Part::Stdin | Part::File(_) => {
                let lines = Vec::from_iter(spans(regex!(r"[^\n]*\n|[^\n]+"), text, 0..text.len()));
                pieces.add(Level::Lines, lines.clone(), "");
                for line in lines {
                    if *part != Part::Arguments || !is_a_name(&text[line.clone()]) {
                        pieces.add_prose(text, line);
                    }
                }
            }
        }
        pieces
    }

    pub fn at(&self, level: Level) -> impl Iterator<Item = &List> {
        self.lists.iter().filter(move |list| list.level == level)
    }

    /// Those that are no numbers, in the `text` that was taken apart.
    pub fn words<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.at(Level::Letters).map(move |word| &text[word.span()])
    }

    fn add(&mut self, level: Level, items: Vec<Range<usize>>, separator: &'static str) {
        if !items.is_empty() {
            self.lists.push(List { level, items, separator, is_tuple: false });
        }
    }

    fn add_prose(&mut self, text: &str, within: Range<usize>) {
        let words = Vec::from_iter(spans(regex!(r"\S+"), text, within));
        for word in &words {
            let at = self.numbers.binary_search_by_key(&word.start, |one| one.span.start);
            if at.is_ok_and(|at| self.numbers[at].span == *word) {
                continue;
            }
            // An escape is one letter.
            self.add(Level::Letters, spans(regex!(r"\\.|."), text, word.clone()).collect(), "");
        }
        self.add(Level::Words, words, " ");
    }

    /// Only the values in it can change: the insides of strings, and the items of lists that are no call's arguments.
    fn add_code(&mut self, text: &str) {
        // For each bracket that is open: where it is, and then where its commas are.
        let mut open: Vec<Vec<usize>> = Vec::new();
        let strings_and_signs = regex!(r#"(?s)"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|[\[\](){},]"#);
        for span in spans(strings_and_signs, text, 0..text.len()) {
            match text.as_bytes()[span.start] {
                b'"' | b'\'' => self.add_prose(text, span.start + 1..span.end - 1),
                b'(' | b'[' | b'{' => open.push(vec![span.start]),
                b',' => open.last_mut().into_iter().for_each(|cuts| cuts.push(span.start)),
                _ => {
                    let Some(mut cuts) = open.pop() else { continue };
                    let is_tuple = text.as_bytes()[cuts[0]] == b'(';
                    let follows_a_value = text[..cuts[0]]
                        .ends_with(|sign: char| sign.is_alphanumeric() || "_)]".contains(sign));
                    if follows_a_value || is_tuple && cuts.len() == 1 {
                        continue;
                    }
                    cuts.push(span.start);
                    let items = cuts.windows(2).flat_map(|pair| {
                        spans(regex!(r"(?s)\S(.*\S)?"), text, pair[0] + 1..pair[1])
                    });
                    let items = Vec::from_iter(items);
                    if !items.is_empty() {
                        self.lists.push(List {
                            level: Level::Words,
                            items,
                            separator: ", ",
                            is_tuple,
                        });
                    }
                }
            }
        }
    }
}

impl List {
    pub fn span(&self) -> Range<usize> {
        self.items[0].start..self.items[self.items.len() - 1].end
    }

    pub fn texts<'a>(&self, text: &'a str) -> Vec<&'a str> {
        self.items.iter().map(|item| &text[item.clone()]).collect()
    }

    /// The whole text, with these in place of the list's items.
    pub fn replaced(&self, text: &str, items: &[&str]) -> String {
        let (before, mut after) = (&text[..self.span().start], &text[self.span().end..]);
        if self.level == Level::Lines {
            // Each line ends as a line, and the last as the text did.
            let mut all = String::from_iter(
                items.iter().flat_map(|line| [line.strip_suffix('\n').unwrap_or(line), "\n"]),
            );
            all.truncate(all.len() - usize::from(!all.is_empty() && !text.ends_with('\n')));
            return all;
        }
        let mut own = items.join(self.separator);
        if self.separator == ", " {
            after = after.trim_start().strip_prefix(',').unwrap_or(after);
            own.extend((self.is_tuple && items.len() == 1).then_some(','));
        }
        [before, &own, after].concat()
    }

    /// If all its items are numbers.
    pub fn values(&self, text: &str) -> Option<Vec<f64>> {
        if self.level == Level::Letters {
            return None;
        }
        let value = |item: &str| item.trim().parse().ok().filter(|value: &f64| value.is_finite());
        self.texts(text).into_iter().map(value).collect()
    }
}

/// The letters of an option or a path mean nothing once they are changed.
pub fn is_a_name(argument: &str) -> bool {
    argument.starts_with('-') || argument.contains(['.', '/'])
}

pub fn with(text: &str, span: &Range<usize>, new: &str) -> String {
    [&text[..span.start], new, &text[span.end..]].concat()
}
