//! Puts the first difference between two outputs into words.

use crate::{compare, text};

/// Enough of a line to judge it by; a flood may be one line of megabytes.
const REACH: usize = 1000;

pub struct Finding {
    pub summary: String,
    /// The summary without what varies from test to test.
    pub cause: String,
    pub is_about_values: bool,
    pub is_white_space: bool,
}

impl Finding {
    fn general(summary: &str) -> Self {
        Self::with_cause(summary.into(), summary.into())
    }

    fn with_cause(summary: String, cause: String) -> Self {
        Self { summary, cause, is_about_values: false, is_white_space: false }
    }
}

/// The outputs agree up to `at`, and not there. A line counts as starting no earlier than `answer`,
/// where the last prompt ends.
pub fn describe(
    expected: &[u8],
    actual: &[u8],
    answer: usize,
    at: usize,
    was_left_waiting: bool,
) -> Finding {
    if actual.is_empty() && !expected.trim_ascii().is_empty() {
        return Finding::general("nothing was printed");
    }
    if let Some(finding) = white_space(expected, actual, at, was_left_waiting) {
        return Finding { is_white_space: true, ..finding };
    }
    let start = line_start(expected, at).max(at.saturating_sub(REACH)).max(answer);
    let (wanted, got) = (line_at(expected, start), line_at(actual, start));
    let about_line = |words: &str, line: &[u8]| {
        Finding::with_cause(
            format!("{words} {}", quoted(line)),
            format!("{words} {}", letters(line)),
        )
    };
    let slashes = |line: &[u8]| {
        line.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect::<Vec<_>>()
    };
    let precedes = |line: &[u8], output: &[u8], other: &[u8]| {
        let next = start + line.len() + 1;
        // Rows of numbers repeat by chance, so only words are taken as a line gone or added.
        !letters(line).is_empty()
            && line_at(output, next) == other
            && output.get(next..).is_some_and(|rest| !rest.is_empty())
    };
    if at == actual.len() {
        about_line("the output stops early, before", line_at(expected[at..].trim_ascii_start(), 0))
    } else if at == expected.len() {
        about_line("the output goes on too long, with", line_at(actual[at..].trim_ascii_start(), 0))
    } else if compare::fold_case(wanted) == compare::fold_case(got) {
        let [wanted, got] = differing_words([expected, actual], at).map(quoted);
        Finding::general(&format!("the letter case differs: expected {wanted}, got {got}"))
    } else if slashes(wanted) == slashes(got) {
        Finding::general(if actual[at] == b'\\' {
            "there is a backslash (\\) where a slash (/) belongs"
        } else {
            "there is a slash (/) where a backslash (\\) belongs"
        })
    } else if precedes(wanted, expected, got) && precedes(got, actual, wanted) {
        about_line("two lines are in the wrong order; first should come", wanted)
    } else if precedes(wanted, expected, got) {
        about_line("a line is missing:", wanted)
    } else if precedes(got, actual, wanted) {
        about_line("there is an extra line:", got)
    } else if at == start
        && [wanted, got].iter().any(|line| line.contains(&b' ') && !letters(line).is_empty())
    {
        // Lines that differ from their first character are likely to be different messages.
        let summary = format!("expected {}, got {}", quoted(wanted), quoted(got));
        Finding::with_cause(summary, format!("line {} for {}", letters(got), letters(wanted)))
    } else {
        words(expected, actual, start, at)
    }
}

fn words(expected: &[u8], actual: &[u8], line_start: usize, at: usize) -> Finding {
    let [wanted, got] = differing_words([expected, actual], at);
    let mut earlier = expected[line_start..at].rsplit(|byte| !byte.is_ascii_alphabetic()).skip(1);
    let context = text::visible(earlier.find(|word| !word.is_empty()).unwrap_or_default());
    let is_about_values = [wanted, got].iter().all(|word| letters(word).is_empty())
        && [wanted, got].iter().any(|word| word.iter().any(u8::is_ascii_digit));
    let shape = if is_about_values {
        "a number ".into()
    } else {
        format!("{} {}", masked(wanted), masked(got))
    };
    Finding {
        summary: format!("expected {}, got {}", quoted(wanted), quoted(got)),
        cause: format!("after `{context}`: {shape}"),
        is_about_values,
        is_white_space: false,
    }
}

fn white_space(
    expected: &[u8],
    actual: &[u8],
    at: usize,
    was_left_waiting: bool,
) -> Option<Finding> {
    let start = expected[..at].trim_ascii_end().len();
    let (after_wanted, after_got) =
        (expected[start..].trim_ascii_start(), actual[start..].trim_ascii_start());
    let wanted = &expected[start..expected.len() - after_wanted.len()];
    let got = &actual[start..actual.len() - after_got.len()];
    // A pasted screen stops at a prompt that lacks its space, so nothing follows to compare.
    let stopped_at_space = was_left_waiting && after_got.is_empty() && wanted == b" ";
    let next_line = ink(line_at(after_wanted, 0)).count().max(1);
    let goes_on_alike = ink(after_wanted).take(next_line).eq(ink(after_got).take(next_line));
    if wanted == got || !(goes_on_alike || stopped_at_space) {
        return None;
    }
    let count = |run: &[u8], byte: u8| run.iter().filter(|&&found| found == byte).count();
    let (wanted_breaks, got_breaks) = (count(wanted, b'\n'), count(got, b'\n'));
    let (at_end, is_extra) = (after_wanted.is_empty(), got.len() > wanted.len());
    let before_break = |run: &'_ [u8]| line_at(run, 0).len();
    let previous = if start == 0 { &[] } else { word_at(expected, start - 1) };
    let placed = |words: &str| {
        let place =
            if start == 0 { "at the start".into() } else { format!("after {}", quoted(previous)) };
        Finding::with_cause(format!("{words} {place}"), format!("{words} {}", letters(previous)))
    };
    Some(if count(got, b'\r') > count(wanted, b'\r') {
        Finding::general("a line ends in CRLF (\\r\\n, as on Windows) instead of a plain newline")
    } else if count(got, b'\r') < count(wanted, b'\r') {
        Finding::general("a line should end in CRLF (\\r\\n), but the carriage return is missing")
    } else if wanted_breaks != got_breaks {
        let is_blank_line = start == 0 || wanted_breaks.min(got_breaks) > 0;
        match (is_blank_line, at_end, got_breaks > wanted_breaks) {
            (true, _, true) => Finding::general("there is an extra blank line"),
            (true, _, false) => Finding::general("a blank line is missing"),
            (false, true, true) => Finding::general("there is an extra final newline"),
            (false, true, false) => Finding::general("the final newline is missing"),
            (false, false, true) => placed("there is an extra newline"),
            (false, false, false) => placed("a newline is missing"),
        }
    } else if count(got, b'\t') != count(wanted, b'\t') {
        placed(if count(got, b'\t') > count(wanted, b'\t') {
            "there is an extra tab"
        } else {
            "a tab is missing"
        })
    } else if (at_end || wanted_breaks > 0) && before_break(wanted) != before_break(got) {
        let is_extra = before_break(got) > before_break(wanted);
        Finding::general(if is_extra {
            "a line ends in an extra trailing space"
        } else {
            "a trailing space is missing at the end of a line"
        })
    } else if wanted_breaks > 0 {
        Finding::general(if is_extra {
            "a line starts with an extra space"
        } else {
            "a space is missing at the start of a line"
        })
    } else {
        placed(if is_extra { "there is an extra space" } else { "a space is missing" })
    })
}

/// Everything but white space.
pub fn ink(bytes: &[u8]) -> impl Iterator<Item = u8> {
    bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace())
}

pub fn line_start(output: &[u8], at: usize) -> usize {
    output[..at].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1)
}

fn line_at(output: &[u8], start: usize) -> &[u8] {
    let rest = output.get(start..).unwrap_or_default();
    rest[..rest.len().min(2 * REACH)].split(|&byte| byte == b'\n').next().unwrap_or_default()
}

pub fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// The word or single sign at `at`.
fn word_at(output: &[u8], at: usize) -> &[u8] {
    let length = |bytes: &mut dyn Iterator<Item = &u8>| {
        bytes.take(REACH).take_while(|byte| is_word(byte)).count()
    };
    match length(&mut output[at..].iter()) {
        0 => &output[at..output.len().min(at + 1)],
        after => &output[at - length(&mut output[..at].iter().rev())..at + after],
    }
}

/// The word that each output has where they part: the one that they are in, or else the next.
fn differing_words(outputs: [&[u8]; 2], at: usize) -> [&[u8]; 2] {
    let is_inside = outputs[0][..at].last().is_some_and(is_word)
        && outputs.iter().any(|output| output.get(at).is_some_and(is_word));
    outputs.map(|output| {
        let spaces = output[at..].iter().take_while(|&&byte| byte == b' ').count();
        word_at(output, if is_inside { at - 1 } else { at + spaces })
    })
}

fn quoted(bytes: &[u8]) -> String {
    match bytes {
        b"" | b"\n" => "the end of the line".into(),
        _ => format!("`{}`", text::shorten(&text::visible(bytes), 50)),
    }
}

fn letters(line: &[u8]) -> String {
    line.iter()
        .filter(|byte| byte.is_ascii_alphabetic())
        .take(50)
        .map(|&byte| char::from(byte))
        .collect()
}

fn masked(word: &[u8]) -> String {
    if word.iter().any(u8::is_ascii_digit) {
        format!("#{}", letters(word))
    } else {
        text::shorten(&text::visible(word), 50)
    }
}
