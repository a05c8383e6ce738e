//! A `contains`, `lacks` or `matches` that is not met, in its own terms.

use super::miss::{letters, quoted};
use super::spans;
use crate::explain::evidence::most_lines;
use crate::model::Demand;
use crate::results::{Row, Span};
use crate::text;
use bstr::ByteSlice;
use std::ops::Range;

/// The words, and what failures must share to count as one mistake. `span` is the judge's.
pub fn describe(demand: &Demand, span: &Range<usize>, output: &[u8]) -> (String, Vec<u8>) {
    let (key, written) = demand.written();
    let line = text::line_number(output, span.start);
    let rule = format!("the output should {}", in_words(demand));
    let holds = |change: fn(&[u8]) -> Vec<u8>| change(output).contains_str(change(written));
    let words = match demand {
        Demand::Lacks(_) => format!("{rule}, but line {line} does"),
        _ if output.is_empty() => format!("{rule}, but nothing was printed"),
        Demand::Matches(_) => format!("{rule}, but no part of it does"),
        _ if holds(text::lower_case) => format!("{rule}, but has it only in another letter case"),
        _ if holds(text::squeezed) => format!("{rule}, but has it only with other white space"),
        _ if span.is_empty() => format!("{rule}, but does not"),
        _ => format!("{rule}; line {line} comes nearest"),
    };
    (words, [key.as_bytes(), &letters(written)].concat())
}

/// For an output that lacks what a pattern asks for.
pub fn what_it_printed(output: &[u8]) -> String {
    match output.trim_ascii_end().lines().next_back() {
        Some(last) => {
            format!("the output ends with {}, and lacks what the test looks for", quoted(last))
        }
        None => "nothing was printed".into(),
    }
}

/// What follows "should".
pub fn in_words(demand: &Demand) -> String {
    match demand {
        Demand::Contains(wanted) => format!("contain {}", quoted(wanted)),
        Demand::Lacks(unwanted) => format!("not contain {}", quoted(unwanted)),
        Demand::Matches(regex) => {
            format!("match the regular expression `{}`", text::visible_start(regex.as_str(), 200))
        }
    }
}

/// The line that the judge's span is in, or else the start of the output.
pub fn rows(demand: &Demand, span: &Range<usize>, output: &[u8], in_full: bool) -> Vec<Row> {
    let mut rows = match span.is_empty() {
        true => spans::unmarked_rows(b"", output, most_lines(12, in_full)),
        false => vec![Row {
            line: text::line_number(output, span.start),
            expected: None,
            actual: Some(spans::marked(output, span.clone())),
        }],
    };
    if let Some(first) = rows.first_mut() {
        let (key, written) = demand.written();
        let text = format!("({key}) {}", text::visible_start(written, 200));
        first.expected = Some(Span::plain(text));
    }
    rows
}
