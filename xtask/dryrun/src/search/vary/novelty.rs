//! How a text departs from all of a suite's tests.

use super::pieces::Pieces;
use super::survey::{Order, Survey, leading_count, longest_line};
use crate::search::input::Part;
use std::collections::BTreeSet;

/// Something that no test has, and that the assignment therefore may not allow.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Novelty {
    OutOfRange,
    Unsorted,
    Zero,
    Negative,
    Nothing,
    EmptyLine,
    LongLine,
    ManyLines,
    NoLastNewline,
    Spaces,
    Character,
    /// Other fields than the tests have, or another ending. Such an input is never tried.
    Malformed,
}

/// How far from the tests a varied input may go, by who can tell if it is allowed.
#[derive(Clone, Copy, PartialEq)]
pub enum Daring {
    /// It may become a test with nobody's say.
    Tests,
    /// A person reads the finding.
    OneProgram,
    Class,
}

impl Novelty {
    pub fn is_tried(self, daring: Daring) -> bool {
        match self {
            Self::Malformed => false,
            Self::OutOfRange => true,
            Self::Unsorted => daring != Daring::Tests,
            _ => daring == Daring::Class,
        }
    }

    /// Whether a program that goes wrong only on this may well be right.
    pub fn is_bold(self) -> bool {
        self != Self::OutOfRange
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::OutOfRange => "a number outside the range of the tests",
            Self::Unsorted => "numbers that are not in order",
            Self::Zero => "a zero",
            Self::Negative => "a negative number",
            Self::Nothing => "an empty list or text",
            Self::EmptyLine => "an empty line",
            Self::LongLine => "a long line",
            Self::ManyLines => "many lines",
            Self::NoLastNewline => "no newline at its end",
            Self::Spaces => "extra spaces",
            Self::Character => "a new kind of character",
            Self::Malformed => "another layout",
        }
    }
}

type Sign = fn(&str) -> bool;

const IN_PROSE: [(Novelty, Sign); 4] = [
    (Novelty::Nothing, |text| text.is_empty()),
    (Novelty::EmptyLine, |text| text.lines().any(|line| line.trim().is_empty())),
    (Novelty::NoLastNewline, |text| !text.is_empty() && !text.ends_with('\n')),
    (Novelty::Spaces, |text| {
        text.lines().any(|line| line.contains("  ") || line.trim_matches(' ') != line)
    }),
];
const IN_CODE: [(Novelty, Sign); 2] = [
    (Novelty::Nothing, |text| {
        ["[]", "{}", "''", "\"\"", " ()", ",()", "(()"].iter().any(|empty| text.contains(empty))
    }),
    (Novelty::Spaces, |text| text.contains("  ")),
];

/// Tells how texts depart from some tests.
pub struct Precedents {
    pub survey: Survey,
    /// Those that no test shows.
    signs: Vec<(Novelty, Sign)>,
}

impl Precedents {
    pub fn of(survey: Survey) -> Self {
        let mut signs = match survey.part {
            Part::Call => IN_CODE.to_vec(),
            Part::Keys => IN_PROSE[..1].to_vec(),
            _ => IN_PROSE.to_vec(),
        };
        signs.retain(|(_, has)| !survey.texts.iter().any(|text| has(text)));
        Self { survey, signs }
    }

    pub fn novelties(&self, text: &str) -> BTreeSet<Novelty> {
        let Self { survey, signs } = self;
        let shown = signs.iter().filter(|(_, has)| has(text));
        let mut found = BTreeSet::from_iter(shown.map(|(novelty, _)| *novelty));
        let numbers = survey.free_numbers(text);
        for (position, number) in numbers.iter().enumerate() {
            let (low, high) = survey.range(position);
            found.extend(match number.value {
                value if (low..=high).contains(&value) => None,
                0.0 => Some(Novelty::Zero),
                ..0.0 if low >= 0.0 => Some(Novelty::Negative),
                _ => Some(Novelty::OutOfRange),
            });
        }
        let pieces = Pieces::of(&survey.part, text);
        let digits = numbers.iter().map(|one| text[one.span.clone()].trim_start_matches('-'));
        let mut letters = pieces.words(text).chain(digits).flat_map(str::chars);
        let counts_zero = |text: &str| text.split_whitespace().next() == Some("0");
        let is_empty_list = survey.is_counted() && counts_zero(text);
        let others = [
            (Novelty::LongLine, longest_line(text) > 2 * survey.longest_line + 8),
            (Novelty::ManyLines, text.lines().count() > 2 * survey.most_lines + 2),
            (Novelty::Character, letters.any(|letter| is_new(survey, letter))),
            (Novelty::Nothing, is_empty_list && !survey.texts.iter().any(|own| counts_zero(own))),
            (Novelty::Unsorted, survey.order == Order::PerhapsSorted && !survey.is_sorted(text)),
            (Novelty::Malformed, survey.order == Order::Sorted && !survey.is_sorted(text)),
            (Novelty::Malformed, is_malformed(survey, text)),
        ];
        found.extend(others.into_iter().filter(|(_, holds)| *holds).map(|(novelty, _)| novelty));
        found
    }
}

/// Any letter or digit will do if the tests have its kind, unless they keep to a few, as in DNA or binary.
fn is_new(survey: &Survey, letter: char) -> bool {
    if survey.letters.contains_key(&letter) {
        return false;
    }
    let kinds = ['a'..='z', 'A'..='Z', '0'..='9'];
    let Some(kind) = kinds.into_iter().find(|kind| kind.contains(&letter)) else { return true };
    let seen = Vec::from_iter(survey.letters.range(kind.clone()).map(|(_, &times)| times));
    let are_few = 4 * seen.len() <= kind.count();
    are_few && seen.iter().sum::<usize>() >= 6 * seen.len()
}

fn is_malformed(survey: &Survey, text: &str) -> bool {
    if matches!(survey.part, Part::Call | Part::Keys) {
        return false;
    }
    if survey.is_counted() && leading_count(text).is_none() {
        return true;
    }
    let (layout, seen) = (survey.layout(text), &survey.layouts);
    let has_other_end = survey.last_word.is_some()
        && text.split_whitespace().next_back() != survey.last_word.as_deref();
    if survey.part == Part::Arguments {
        let kinds = BTreeSet::from_iter(seen.iter().flatten().chain(&layout));
        let is_a_list =
            kinds.len() == 1 && (seen.len() > 1 || survey.texts.len() == 1) && !layout.is_empty();
        return !seen.contains(&layout) && !is_a_list;
    }
    let is_several = survey.texts.len() > 1;
    let lines = BTreeSet::from_iter(seen.iter().flatten());
    let is_prose =
        lines.iter().all(|line| line.split(' ').all(|kind| kind == "a" || kind.is_empty()));
    // With a count, each line of one number may be an item of the list.
    let grows_by_lines = survey.is_counted() && seen.iter().any(|own| own.len() > 2);
    let line_counts = BTreeSet::from_iter(seen.iter().map(Vec::len));
    let has_other_lines = is_several
        && line_counts.len() == 1
        && !line_counts.contains(&layout.len())
        && !grows_by_lines;
    // A line may be of another length only where the tests' lines differ in length, or a count says how long it is.
    let fields = |line: &str| line.split_whitespace().count();
    let is_plain = |line: &str| line.split_whitespace().all(|kind| kind == "a" || kind == "0");
    let may_vary = |at: usize, line: &str| {
        let own = seen.iter().flat_map(|own| {
            if line_counts.len() == 1 {
                own.get(at..=at).unwrap_or_default()
            } else {
                &own[usize::from(survey.is_counted())..]
            }
        });
        let own = Vec::from_iter(own.filter(|own| is_prose || is_plain(own) == is_plain(line)));
        let kinds = BTreeSet::from_iter(own.iter().flat_map(|own| own.split_whitespace()));
        let lengths = BTreeSet::from_iter(own.iter().map(|own| fields(own)));
        let is_listed = survey.is_counted() && !grows_by_lines && at + 1 == layout.len();
        let is_a_list =
            is_plain(line) && kinds.len() == 1 && (lengths.len() > 1 || is_listed || !is_several);
        // Words of both kinds in no fixed order are running text.
        let is_running = is_plain(line) && lengths.len() > 2 && kinds.contains("a");
        (is_a_list || is_running) && line.split_whitespace().all(|kind| kinds.contains(kind))
    };
    let is_known = |at: usize, line: &String| match line_counts.len() {
        1 if is_several && !grows_by_lines => seen.iter().any(|own| own.get(at) == Some(line)),
        _ => lines.contains(line),
    };
    let has_other_fields = layout.iter().enumerate().any(|(at, line)| {
        !(is_known(at, line) || may_vary(at, line) || line.is_empty() && !survey.has_numbers())
    });
    has_other_end || has_other_lines && !(is_prose && text.is_empty()) || has_other_fields
}
