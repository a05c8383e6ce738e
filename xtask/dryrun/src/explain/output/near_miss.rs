//! Recognises what kind of miss the first difference between two outputs is.

use super::miss::{LineMiss, Miss, Spacing, letters};
use crate::text::{self, line_start, without_space};
use bstr::ByteSlice;

/// Enough of a line to judge it by; a flood may be one line of megabytes.
const REACH: usize = 1000;

/// The outputs agree up to `at`, and not there. A line counts as starting no earlier than `answer`,
/// where the last prompt ends.
pub fn find(
    expected: &[u8],
    actual: &[u8],
    answer: usize,
    at: usize,
    was_left_waiting: bool,
) -> Miss {
    if actual.is_empty() && !expected.trim_ascii().is_empty() {
        return Miss::NothingPrinted;
    }
    let [is_wanted, is_extra] =
        [expected, actual].map(|side| side.starts_with(text::BYTE_ORDER_MARK));
    if is_wanted != is_extra {
        return Miss::ByteOrderMark { is_extra };
    }

    let start = line_start(expected, at).max(at.saturating_sub(REACH)).max(answer);
    let (wanted, got) = (line_at(expected, start), line_at(actual, start));
    // In a picture, the place of a sign is the answer, and no matter of layout.
    let is_a_picture = |line: &[u8]| !line.trim_ascii().is_empty() && !line.iter().any(is_word);
    if is_a_picture(wanted)
        && is_a_picture(got)
        && wanted.trim_ascii_end() != got.trim_ascii_end()
        && !is_only_spaced(expected, actual)
    {
        return Miss::OtherLine { wanted: wanted.into(), got: got.into() };
    }
    if let Some(miss) = white_space(expected, actual, at, was_left_waiting) {
        return miss;
    }
    let times =
        |line: &[u8], output: &[u8]| output.lines().filter(|one| one.ends_with(line)).count();
    let precedes = |line: &[u8], output: &[u8], other: &[u8]| {
        let next = start + line.len() + 1;
        // Rows of numbers repeat by chance, so only words are taken as a line gone or added.
        !letters(line).is_empty()
            && line_at(output, next) == other
            && output.get(next..).is_some_and(|rest| !rest.is_empty())
    };
    let [wanted_word, got_word] = differing_words([expected, actual], at).map(Vec::from);
    if at == actual.len() {
        Miss::Line(LineMiss::StopsBefore, line_at(expected[at..].trim_ascii_start(), 0).into())
    } else if at == expected.len() {
        Miss::Line(LineMiss::GoesOnWith, line_at(actual[at..].trim_ascii_start(), 0).into())
    } else if text::lower_case(wanted) == text::lower_case(got) {
        Miss::LetterCase { wanted: wanted_word, got: got_word }
    } else if wanted.replace("\\", "/") == got.replace("\\", "/") {
        Miss::Slash { got_backslash: actual[at] == b'\\' }
    } else if let Some(text) = text_before(wanted, got) {
        Miss::TextBefore { text: text.into(), answer: wanted.into() }
    } else if start == 0 && is_preamble(expected, actual) {
        let text = &actual[..actual.trim_ascii_end().len() - expected.trim_ascii_end().len()];
        let text = text.strip_suffix(b"\n").unwrap_or(text);
        Miss::TextBefore { text: text.into(), answer: wanted.into() }
    } else if are_one_number(&wanted_word, &got_word) {
        Miss::SameNumber { wanted: wanted_word, got: got_word }
    } else if sorted_lines(expected) == sorted_lines(actual) && !letters(wanted).is_empty()
        || precedes(wanted, expected, got) && precedes(got, actual, wanted)
    {
        Miss::Line(LineMiss::Swapped, wanted.into())
    } else if precedes(wanted, expected, got) && times(wanted, actual) < times(wanted, expected) {
        Miss::Line(LineMiss::Missing, wanted.into())
    } else if precedes(got, actual, wanted) && times(got, actual) > times(got, expected) {
        Miss::Line(LineMiss::Extra, got.into())
    } else if at == start
        && (got_word.len() < got.len() && !got_word.iter().any(is_word)
            || [wanted, got].iter().any(|line| line.contains(&b' ') && !letters(line).is_empty()))
    {
        // Lines that differ from their first character are likely to be different messages.
        Miss::OtherLine { wanted: wanted.into(), got: got.into() }
    } else {
        let mut earlier = expected[start..at].rsplit(|byte| !byte.is_ascii_alphabetic()).skip(1);
        let after = earlier.find(|word| !word.is_empty()).unwrap_or_default().into();
        Miss::OtherWord { wanted: wanted_word, got: got_word, after }
    }
}

fn sorted_lines(output: &[u8]) -> Vec<&[u8]> {
    let mut lines = Vec::from_iter(output.lines());
    lines.sort_unstable();
    lines
}

/// Whether every row of a picture has the same signs on both sides, and the first is shifted as the rest are.
fn is_only_spaced(expected: &[u8], actual: &[u8]) -> bool {
    let indent = |line: &[u8]| line.len() as isize - line.trim_ascii_start().len() as isize;
    let rows = || {
        expected.lines().zip(actual.lines()).filter(|(wanted, _)| !wanted.trim_ascii().is_empty())
    };
    let mut shifts = rows().map(|(wanted, got)| indent(wanted) - indent(got));
    let first = shifts.next();
    without_space(expected).eq(without_space(actual)) && shifts.all(|shift| Some(shift) == first)
}

/// It must end as a prompt or a label does, since `not prime` is no label before `prime`.
fn text_before<'a>(wanted: &[u8], got: &'a [u8]) -> Option<&'a [u8]> {
    let text = got.strip_suffix(wanted).filter(|_| !wanted.trim_ascii().is_empty())?;
    let ends_so = text.trim_ascii_end().last().is_some_and(|last| b":?>=".contains(last));
    let is_before_a_number = text.ends_with(b" ")
        && number(wanted).is_some()
        && !text.trim_ascii_end().last().is_some_and(u8::is_ascii_digit);
    (letters(text).len() > 1 && (ends_so || is_before_a_number)).then_some(text)
}

/// Whether only lines of words, such as prompts, come before the whole of the right output.
fn is_preamble(expected: &[u8], actual: &[u8]) -> bool {
    let (expected, actual) = (expected.trim_ascii_end(), actual.trim_ascii_end());
    let answer = line_at(expected, 0);
    let Some(text) = actual.strip_suffix(expected).filter(|_| !answer.is_empty()) else {
        return false;
    };
    let is_words = |line: &[u8]| {
        let line = line.trim_ascii();
        line.is_empty() || letters(line).len() > 3 && !line.last().is_some_and(u8::is_ascii_digit)
    };
    let last = line_at(actual, line_start(actual, text.len()));
    line_at(text, 0).contains(&b' ')
        && text.lines_with_terminator().all(is_words)
        && (text.ends_with(b"\n") || text_before(answer, last).is_some())
}

fn are_one_number(wanted: &[u8], got: &[u8]) -> bool {
    // Longer ones may differ by less than a float can tell.
    let read = |word: &[u8]| number(word).filter(|_| word.len() <= 15);
    wanted != got && read(wanted).is_some() && read(wanted) == read(got)
}

fn number(word: &[u8]) -> Option<f64> {
    let is_plain = word.iter().all(|byte| b"0123456789.-".contains(byte));
    std::str::from_utf8(word).ok().filter(|_| is_plain)?.parse().ok()
}

fn white_space(expected: &[u8], actual: &[u8], at: usize, was_left_waiting: bool) -> Option<Miss> {
    let start = expected[..at].trim_ascii_end().len();
    let (after_wanted, after_got) =
        (expected[start..].trim_ascii_start(), actual[start..].trim_ascii_start());
    let wanted = &expected[start..expected.len() - after_wanted.len()];
    let got = &actual[start..actual.len() - after_got.len()];
    // A pasted screen stops at a prompt that lacks its space, so nothing follows to compare.
    let stopped_at_space = was_left_waiting && after_got.is_empty() && wanted == b" ";
    let next_line = without_space(line_at(after_wanted, 0)).count().max(1);
    let goes_on_alike =
        without_space(after_wanted).take(next_line).eq(without_space(after_got).take(next_line));
    if wanted == got || !(goes_on_alike || stopped_at_space) {
        return None;
    }
    if let ([wanted], [got]) = (wanted, got)
        && [wanted, got].iter().all(|byte| b" \t\n".contains(byte))
    {
        return Some(Miss::Separator { wanted: *wanted, got: *got });
    }
    let count =
        |byte: u8| [wanted, got].map(|run| run.iter().filter(|&&found| found == byte).count());
    let (returns, breaks, tabs) = (count(b'\r'), count(b'\n'), count(b'\t'));
    let before_break = [wanted, got].map(|run| line_at(run, 0).len());
    let (lengths, at_end) = ([wanted.len(), got.len()], after_wanted.is_empty());
    let differ = |[wanted, got]: [usize; 2]| wanted != got;
    let (what, [wanted, got]) = if differ(returns) {
        (Spacing::CarriageReturn, returns)
    } else if differ(breaks) && (start == 0 || !breaks.contains(&0)) {
        (Spacing::BlankLine, breaks)
    } else if differ(breaks) {
        (if at_end { Spacing::FinalNewline } else { Spacing::Newline }, breaks)
    } else if differ(tabs) {
        (Spacing::Tab, tabs)
    } else if (at_end || breaks[0] > 0) && differ(before_break) {
        (Spacing::TrailingSpace, before_break)
    } else {
        (if breaks[0] > 0 { Spacing::LeadingSpace } else { Spacing::Space }, lengths)
    };
    let previous = if start == 0 { &[] } else { word_at(expected, start - 1) };
    let is_within_a_line = matches!(what, Spacing::Newline | Spacing::Tab | Spacing::Space);
    let after = is_within_a_line.then(|| previous.into());
    Some(Miss::Spacing { what, is_extra: got > wanted, after })
}

fn line_at(output: &[u8], start: usize) -> &[u8] {
    let rest = output.get(start..).unwrap_or_default();
    rest[..rest.len().min(2 * REACH)].split(|&byte| byte == b'\n').next().unwrap_or_default()
}

pub fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// Whether this byte belongs to a word. A number keeps its decimal point and its minus sign.
fn is_in_word(output: &[u8], at: usize) -> bool {
    let is_digit = |at: usize| output.get(at).is_some_and(u8::is_ascii_digit);
    let before = at.checked_sub(1);
    match output.get(at) {
        Some(b'.') => is_digit(at + 1) && before.is_some_and(is_digit),
        Some(b'-') => is_digit(at + 1) && !before.is_some_and(|at| is_word(&output[at])),
        byte => byte.is_some_and(is_word),
    }
}

/// The word or single sign at `at`.
fn word_at(output: &[u8], at: usize) -> &[u8] {
    let length = |places: &mut dyn Iterator<Item = usize>| {
        places.take(REACH).take_while(|&at| is_in_word(output, at)).count()
    };
    match length(&mut (at..)) {
        0 => &output[at..output.len().min(at + 1)],
        after => &output[at - length(&mut (0..at).rev())..at + after],
    }
}

/// The word that each output has where they part: the one that they are in, or else the next.
fn differing_words(outputs: [&[u8]; 2], at: usize) -> [&[u8]; 2] {
    let is_inside =
        at > 0 && outputs.iter().any(|output| is_in_word(output, at - 1) && is_in_word(output, at));
    outputs.map(|output| {
        let spaces = output[at..].iter().take_while(|&&byte| byte == b' ').count();
        word_at(output, if is_inside { at - 1 } else { at + spaces })
    })
}
