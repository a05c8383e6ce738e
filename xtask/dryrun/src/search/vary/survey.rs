//! What the tests of a suite have in common, in one part of their inputs.

use super::pieces::{self, Number, Pieces};
use crate::search::input::Part;
use std::collections::{BTreeMap, BTreeSet};

/// Lists that chance would leave sorted less than once in this many times are meant to be. Fields on a
/// line need more, since people like to test with 1 2 3.
const ODDS_OF_SORTED_LISTS: f64 = 24.0;
const ODDS_OF_SORTED_FIELDS: f64 = 5000.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Any,
    /// Every test's lists are sorted, which may be chance.
    PerhapsSorted,
    Sorted,
}

/// Counts something in all that follows the number with which a text starts.
type Count = fn(&str) -> usize;

const COUNTS: [Count; 4] = [
    |rest| rest.lines().skip(1).count(),
    |rest| rest.split_whitespace().count(),
    |rest| rest.lines().nth(1).map_or(0, |line| line.split_whitespace().count()),
    |rest| rest.lines().next().map_or(0, |line| line.split_whitespace().count()),
];

pub struct Survey {
    pub part: Part,
    /// Each once.
    pub texts: Vec<String>,
    /// What the first number of every test counts, if anything.
    count: Option<Count>,
    /// The lowest and highest of each number, if every test has as many. Otherwise one range for all.
    ranges: Vec<(f64, f64)>,
    /// Words that the reference looks for, such as commands.
    pub keywords: BTreeSet<String>,
    pub words: Vec<String>,
    pub letters: BTreeMap<char, usize>,
    pub order: Order,
    /// The word with which every test ends, as `quit` or 0 may.
    pub last_word: Option<String>,
    pub layouts: BTreeSet<Vec<String>>,
    pub longest_line: usize,
    pub most_lines: usize,
}

impl Survey {
    /// `quoted` are the words in the strings of the reference's source.
    pub fn of(part: Part, texts: BTreeSet<&str>, quoted: &BTreeSet<String>) -> Self {
        let leading_counts = Vec::from_iter(texts.iter().filter_map(|text| leading_count(text)));
        // A low number may well agree with the rest by chance, the more so in a lone test.
        let highest_by_chance = if texts.len() > 1 { 1.0 } else { 2.0 };
        let may_count = part != Part::Call
            && leading_counts.len() == texts.len()
            && leading_counts.iter().any(|(number, _)| number.value > highest_by_chance);
        let count = COUNTS.into_iter().find(|count| {
            may_count && leading_counts.iter().all(|(one, rest)| one.value == count(rest) as f64)
        });
        let (mut words, mut letters) = (Vec::new(), BTreeMap::new());
        for text in &texts {
            let pieces = Pieces::of(&part, text);
            words.extend(pieces.words(text).map(String::from));
            let numbers = pieces.numbers.iter().map(|one| &text[one.span.clone()]);
            for letter in pieces.words(text).chain(numbers).flat_map(str::chars) {
                *letters.entry(letter).or_default() += 1;
            }
        }
        let lines = texts.iter().flat_map(|text| text.lines());
        let leading =
            Vec::from_iter(lines.filter_map(|line| line.split_once(' ')).map(|(first, _)| first));
        let is_keyword = |word: &&String| {
            let leads = leading.iter().filter(|first| *first == word).count();
            (quoted.contains(*word) && (word.len() > 1 || leads > 0))
                || (leads > 2 && 8 * leads > leading.len())
        };
        let lists = texts.iter().flat_map(|text| number_lists(&part, uncounted(text, count)));
        let lists = Vec::from_iter(lists);
        let odds: f64 = lists.iter().flat_map(|list| 1..=list.len()).map(|n| n as f64).product();
        let enough = if part == Part::Call { ODDS_OF_SORTED_LISTS } else { ODDS_OF_SORTED_FIELDS };
        let order = match odds {
            _ if odds < 4.0 || !lists.iter().all(|values| values.is_sorted()) => Order::Any,
            _ if odds < enough => Order::PerhapsSorted,
            _ => Order::Sorted,
        };
        let last_words =
            BTreeSet::from_iter(texts.iter().map(|text| text.split_whitespace().next_back()));
        let has_own_end = last_words.len() == 1 && texts.len() > 1 && part != Part::Call;
        let mut survey = Self {
            count,
            keywords: BTreeSet::from_iter(&words).into_iter().filter(is_keyword).cloned().collect(),
            order,
            last_word: last_words.into_iter().flatten().find(|_| has_own_end).map(String::from),
            texts: texts.iter().map(|&text| text.into()).collect(),
            ranges: Vec::new(),
            layouts: BTreeSet::new(),
            longest_line: texts.iter().map(|text| longest_line(text)).max().unwrap_or(0),
            most_lines: texts.iter().map(|text| text.lines().count()).max().unwrap_or(0),
            part,
            words,
            letters,
        };
        survey.ranges = survey.find_ranges();
        survey.layouts = survey.texts.iter().map(|text| survey.layout(text)).collect();
        survey
    }

    fn find_ranges(&self) -> Vec<(f64, f64)> {
        let all = Vec::from_iter(self.texts.iter().map(|text| self.free_numbers(text)));
        let joined = |a: (f64, f64), b: (f64, f64)| (a.0.min(b.0), a.1.max(b.1));
        let range = |values: &mut dyn Iterator<Item = &Number>| {
            values.map(|one| (one.value, one.value)).reduce(joined)
        };
        if self.count.is_some()
            || all.len() < 2
            || all.iter().any(|numbers| numbers.len() != all[0].len())
            || all[0].len() > 16
        {
            return Vec::from_iter(range(&mut all.iter().flatten()));
        }
        let own = Vec::from_iter(
            (0..all[0].len()).flat_map(|at| range(&mut all.iter().map(|numbers| &numbers[at]))),
        );
        // A few tests show little of each place, so places of one order of size share their range.
        let size = |range: &(f64, f64)| range.0.abs().max(range.1.abs()).max(1.0);
        let shared = |ours: &(f64, f64)| {
            let alike =
                own.iter().filter(|theirs| (0.125..=8.0).contains(&(size(ours) / size(theirs))));
            alike.copied().fold(*ours, joined)
        };
        own.iter().map(shared).collect()
    }

    /// Of the number at this position among the free ones.
    pub fn range(&self, position: usize) -> (f64, f64) {
        self.ranges.get(position).or(self.ranges.last()).copied().unwrap_or((1.0, 9.0))
    }

    pub fn has_numbers(&self) -> bool {
        !self.ranges.is_empty()
    }

    pub fn is_counted(&self) -> bool {
        self.count.is_some()
    }

    /// Those that are neither a count nor the word that ends every test.
    pub fn free_numbers(&self, text: &str) -> Vec<Number> {
        let mut numbers =
            if self.part == Part::Keys { Vec::new() } else { pieces::numbers_in(text) };
        numbers.retain(|number| {
            self.last_word.is_none() || !text[number.span.end..].trim().is_empty()
        });
        numbers.drain(..numbers.len().min(usize::from(self.is_counted())));
        numbers
    }

    /// For each line, its keywords, with `0` for each number and `a` for each other word.
    pub fn layout(&self, text: &str) -> Vec<String> {
        let kind = |word| self.kind(word);
        let of_line = |line| Vec::from_iter(str::split_whitespace(line).map(kind)).join(" ");
        text.lines().map(of_line).collect()
    }

    fn kind<'a>(&self, word: &'a str) -> &'a str {
        let is_a_name = self.part == Part::Arguments && pieces::is_a_name(word);
        if word.parse::<f64>().is_ok() && word.contains(|sign: char| sign.is_ascii_digit()) {
            "0"
        } else if is_a_name || self.keywords.contains(word) {
            word
        } else {
            "a"
        }
    }

    pub fn is_sorted(&self, text: &str) -> bool {
        number_lists(&self.part, uncounted(text, self.count)).iter().all(|list| list.is_sorted())
    }

    pub fn sorted(&self, whole: &str) -> String {
        let mut text = uncounted(whole, self.count).to_owned();
        let start = &whole[..whole.len() - text.len()];
        let first_unsorted = |text: &str| {
            Pieces::of(&self.part, text).lists.into_iter().find_map(|list| {
                let values = list.values(text).filter(|values| !values.is_sorted())?;
                Some((list, values))
            })
        };
        while let Some((list, values)) = first_unsorted(&text) {
            let mut items = Vec::from_iter(values.into_iter().zip(list.texts(&text)));
            items.sort_by(|a, b| a.0.total_cmp(&b.0));
            text = list.replaced(&text, &Vec::from_iter(items.into_iter().map(|(_, item)| item)));
        }
        start.to_owned() + &text
    }

    /// With its count right again.
    pub fn recounted(&self, text: String) -> String {
        let Some((count, (number, rest))) = self.count.zip(leading_count(&text)) else {
            return text;
        };
        pieces::with(&text, &number.span, &count(rest).to_string())
    }
}

fn number_lists(part: &Part, text: &str) -> Vec<Vec<f64>> {
    Pieces::of(part, text).lists.iter().filter_map(|list| list.values(text)).collect()
}

fn uncounted(text: &str, count: Option<Count>) -> &str {
    count.and(leading_count(text)).map_or(text, |(_, rest)| rest.trim_start())
}

/// The whole number that a text starts with, and all that follows it.
pub fn leading_count(text: &str) -> Option<(Number, &str)> {
    let first = text.split_whitespace().next()?;
    let end = text.find(first)? + first.len();
    let number = pieces::numbers_in(&text[..end])
        .pop()
        .filter(|number| number.span.len() == first.len() && number.places == 0)?;
    Some((number, &text[end..]))
}

pub fn longest_line(text: &str) -> usize {
    text.lines().map(str::len).max().unwrap_or(0)
}
