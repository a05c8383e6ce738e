//! A difference under any rule but bytes: its words, and rows that mark only the judge's own spans,
//! so that nothing forgiven draws the eye.

use super::miss::{letters, quoted};
use crate::model::{Difference, Mismatch, Tolerance, WrongPart};
use crate::results::{Row, Span};
use crate::text;
use std::ops::Range;

/// How much of a line is shown on either side of a span.
const MARGIN: usize = 30;
const LONGEST_SPAN: usize = 200;

/// The words, and what failures must share to count as one mistake.
pub fn describe(
    found: &Difference,
    [expected, actual]: [&[u8]; 2],
    tolerance: Option<Tolerance>,
) -> (String, Vec<u8>) {
    let (wanted, got) = (&expected[found.expected.clone()], &actual[found.actual.clone()]);
    let line = |text: &[u8]| if text.is_empty() { "an empty line".into() } else { quoted(text) };
    let against = |off_by: Option<f64>| {
        format!("expected {}, got {}{}", quoted(wanted), quoted(got), distance(off_by, tolerance))
    };
    let shape = vec![u8::from(wanted.is_empty()), u8::from(got.is_empty())];
    match &found.mismatch {
        _ if actual.is_empty() => ("nothing was printed".into(), Vec::new()),
        Mismatch::Token { number, .. } if got.is_empty() => {
            (format!("the output stops early, before word {number}, {}", quoted(wanted)), shape)
        }
        Mismatch::Token { number, .. } if wanted.is_empty() => {
            (format!("the output goes on too long, with word {number}, {}", quoted(got)), shape)
        }
        Mismatch::Token { number, off_by } => {
            let line = text::line_number(actual, found.actual.start);
            let words = format!("at word {number}, on line {line}: {}", against(*off_by));
            (words, [letters(wanted), shape, letters(got)].concat())
        }
        Mismatch::Lines { missing, extra } => {
            let told = |times: [usize; 2], text: &[u8], absent: &str| match times {
                [_, 0] | [0, _] => format!("{absent}: {}", line(text)),
                [wanted, got] => {
                    format!("{} should come {}, not {got}", line(text), text::count(wanted, "time"))
                }
            };
            let missing = missing.map(|times| told(times, wanted, "a line is missing"));
            let extra = extra.map(|times| told(times, got, "there is an extra line"));
            let both = Vec::from_iter(missing.into_iter().chain(extra)).join("; ");
            (format!("in any order, {both}"), shape)
        }
        Mismatch::Value { path, part, is_json } => {
            let shown = text::visible_start(path, 200);
            let whole = if *is_json { "the JSON" } else { "the value" };
            let set = if path == "$" { "the set".into() } else { format!("the set at {shown}") };
            let words = match *part {
                WrongPart::Value { off_by } if path == "$" && !is_json => against(off_by),
                WrongPart::Value { off_by } => {
                    format!("at {shown} in {whole}: {}", against(off_by))
                }
                WrongPart::Item if got.is_empty() => {
                    format!("{whole} has no {shown}, which should be {}", quoted(wanted))
                }
                WrongPart::Item => {
                    format!("{whole} has an extra {shown}, which is {}", quoted(got))
                }
                WrongPart::Member if got.is_empty() => format!("{set} lacks {}", quoted(wanted)),
                WrongPart::Member => format!("{set} has an extra {}", quoted(got)),
            };
            (words, [letters(path.as_bytes()), shape].concat())
        }
        Mismatch::NotJson { problem } => {
            let (problem, line) =
                (text::visible(problem), text::line_number(actual, found.actual.start));
            (format!("the output is not JSON: {problem} on line {line}"), b"not json".into())
        }
        Mismatch::Pattern | Mismatch::Bytes | Mismatch::Unmet(_) => {
            let has_expected_ended = found.expected.start == expected.len();
            let words = match (has_expected_ended, found.actual.start == actual.len()) {
                (true, true) if expected.ends_with(b"\n") => "the final newline is missing".into(),
                (true, true) => "there is an extra final newline".into(),
                (true, false) => format!("the output goes on too long, with {}", line(got)),
                (false, true) => format!("no line is left that matches {}", line(wanted)),
                (false, false) => format!("{} does not match {}", line(got), line(wanted)),
            };
            (words, letters(wanted))
        }
    }
}

fn distance(off_by: Option<f64>, tolerance: Option<Tolerance>) -> String {
    let Some((off_by, Tolerance { absolute, relative })) = off_by.zip(tolerance) else {
        return String::new();
    };
    let mut allowed = Vec::new();
    allowed.extend((absolute > 0.0).then(|| short(absolute)));
    allowed.extend((relative > 0.0).then(|| short(relative) + " of the expected value"));
    let allowed = if allowed.is_empty() { "0".into() } else { allowed.join(", or ") };
    format!(", which is off by {}; the tolerance is {allowed}", short(off_by))
}

/// To six digits, and without a long run of zeros.
fn short(number: f64) -> String {
    let rounded: f64 = format!("{number:.5e}").parse().unwrap_or(number);
    if (1e-4..1e9).contains(&rounded) { rounded.to_string() } else { format!("{rounded:e}") }
}

pub fn rows(found: &Difference, [expected, actual]: [&[u8]; 2]) -> Vec<Row> {
    let is_pattern = found.mismatch == Mismatch::Pattern;
    let is_returned = matches!(found.mismatch, Mismatch::Value { is_json: false, .. });
    let (wanted, got) = (&expected[found.expected.clone()], &actual[found.actual.clone()]);
    let [ours, theirs] =
        if is_pattern { unmatched(wanted, got) } else { [0..wanted.len(), 0..got.len()] };
    let within =
        |span: &Range<usize>, part: Range<usize>| span.start + part.start..span.start + part.end;
    let side = |output: &[u8], whole: &Range<usize>, part: Range<usize>| {
        (is_returned || !whole.is_empty()).then(|| marked(output, within(whole, part)))
    };
    let end = actual.trim_ascii_end().len();
    let stops_early = matches!(found.mismatch, Mismatch::Token { .. }) && end > 0;
    let row = Row {
        line: text::line_number(expected, found.expected.start),
        expected: side(expected, &found.expected, ours),
        actual: side(actual, &found.actual, theirs)
            .or_else(|| stops_early.then(|| marked(actual, end..end))),
    };
    Vec::from_iter((row.expected.is_some() || row.actual.is_some()).then_some(row))
}

/// The first fixed part of a pattern's line that is not there. What a wildcard might have matched
/// is left unmarked, so the actual side is marked only where it must start differently.
fn unmatched(pattern: &[u8], line: &[u8]) -> [Range<usize>; 2] {
    let (mut start, mut rest) = (0, line);
    for end in memchr::memmem::find_iter(pattern, b"[..]").chain([pattern.len()]) {
        let fixed = &pattern[start..end];
        let shared = fixed.iter().zip(line).take_while(|(a, b)| a == b).count();
        if start == 0 && (shared < fixed.len() || end == pattern.len()) {
            let line_end = if end == pattern.len() { line.len() } else { end.min(line.len()) };
            return [shared..end, shared..line_end];
        }
        match memchr::memmem::find(rest, fixed).filter(|_| end < pattern.len()) {
            Some(at) => (start, rest) = (end + 4, &rest[at + fixed.len()..]),
            None => return [start..end, line.len()..line.len()],
        }
    }
    [0..pattern.len(), 0..0]
}

pub fn marked(output: &[u8], span: Range<usize>) -> Vec<Span> {
    let start = text::line_start(output, span.start);
    let end = memchr::memchr(b'\n', &output[span.end..]).map_or(output.len(), |at| span.end + at);
    let (from, to) = (start.max(span.start.saturating_sub(MARGIN)), end.min(span.end + MARGIN));
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    let middle = &output[span.start..span.end.min(span.start + 4 * LONGEST_SPAN + 1)];
    let parts = [
        (format!("{}{}", dots(from > start), text::visible(&output[from..span.start])), false),
        (text::visible_start(middle, LONGEST_SPAN), true),
        (format!("{}{}", text::visible(&output[span.end..to]), dots(to < end)), false),
    ];
    let spans = parts.into_iter().map(|(text, changed)| Span { text, changed });
    spans.filter(|span| !span.text.is_empty()).collect()
}

/// The starts of both outputs with nothing marked, for when only a checker knows what is wrong.
pub fn unmarked_rows(expected: &[u8], actual: &[u8], most: usize) -> Vec<Row> {
    let [expected, actual] = [expected, actual].map(|output| text::visible_lines(output, most));
    let row = |at: usize| Row {
        line: at + 1,
        expected: expected.get(at).map(Span::plain),
        actual: actual.get(at).map(Span::plain),
    };
    (0..expected.len().max(actual.len())).map(row).collect()
}
