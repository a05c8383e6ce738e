//! Output that differs: the near miss in words, and the rows around it.

use super::excerpt::{self, Window, most_lines};
use super::miss::quoted;
use super::{near_miss, patterns, spans, step};
use crate::explain::reason::Reason;
use crate::judge::{self, View};
use crate::model::{
    Case, Difference, Ending, Expectation, Feed, Mismatch, Steps, Stream, Transcript,
};
use crate::results::{Detail, Failure};
use crate::text;
use bstr::ByteSlice;

const UNWANTED_STDERR: &str = "the program printed on stderr, which is compared too and should be empty; take out any debugging prints";

pub fn explain(
    reason: Reason,
    found: &Difference,
    case: &Case,
    expectation: &Expectation,
    transcript: &Transcript,
    steps: Option<&Steps>,
    in_full: bool,
) -> Failure {
    let printed = judge::streams(&found.stream, expectation, transcript);
    if found.mismatch != Mismatch::Bytes {
        let ((words, likeness), rows) = match &found.mismatch {
            Mismatch::Unmet(demand) => (
                patterns::describe(demand, &found.actual, printed[1]),
                patterns::rows(demand, &found.actual, printed[1], in_full),
            ),
            _ => {
                (spans::describe(found, printed, case.rules.tolerance), spans::rows(found, printed))
            }
        };
        let failure =
            reason.failure(format!("{}{words}", place(&found.stream)), &(&found.stream, likeness));
        let is_returned = matches!(found.mismatch, Mismatch::Value { is_json: false, .. });
        let trace = Vec::from_iter(is_returned.then(|| printed_on_the_way(printed)).flatten());
        let in_words = found.is_of_a_missing_part().then(|| patterns::what_it_printed(printed[1]));
        return Failure {
            in_words,
            detail: Detail { rows, trace, ..Detail::default() },
            ..failure
        };
    }
    let view = View::new(printed[0], case.rules.ignore);
    let mut actual = View::new(printed[1], case.rules.ignore).text;
    let expected = &*view.text;
    if case.rules.ignore.case {
        actual = with_case_of(expected, &actual).into();
    }
    let at = view.offset_of(found.expected.start);
    let starts = steps.map(|steps| steps.starts(printed[0])).unwrap_or_default();
    let number = starts.partition_point(|&start| start <= found.expected.start);
    let starts: Vec<usize> = starts.into_iter().map(|start| view.offset_of(start)).collect();
    let answer = starts[..number].last().copied().unwrap_or(0);
    let miss = near_miss::find(expected, &actual, answer, at, transcript.ending == Ending::Waiting);

    let step = steps.map(|steps| step::numbered(steps, &case.invocation.input, number));
    let mut detail = Detail { step, ..Detail::default() };
    let mut window = Window::around(expected, &actual, at, in_full);
    if let Some(steps) = steps.filter(|steps| steps.prompt.is_some()) {
        window = step::window(expected, &actual, at, &starts, number, steps);
        detail.before = step::screen_before(&window, expected, &starts, number);
    }
    detail.rows =
        excerpt::rows(expected, &actual, &window, most_lines(24, in_full), case.rules.ignore.case);
    detail.rows.iter_mut().for_each(|row| row.line = view.printed_line(row.line));

    let (words, likeness) = match found.stream {
        Stream::Stderr if expected.is_empty() => (UNWANTED_STDERR.into(), None),
        _ => (format!("{}{}", place(&found.stream), miss.words()), Some(miss.likeness())),
    };
    let mistake = match likeness {
        Some(_) => miss.mistake().map(|words| format!("{}{words}", place(&found.stream))),
        None => Some("the program printed on stderr, which should be empty".into()),
    };
    // What follows a terminal test's first difference, or a game's, comes of it.
    let has_more = miss.is_white_space()
        && steps.is_none()
        && *case.invocation.feed() == Feed::Pipe
        && !text::without_space(&text::lower_case(expected))
            .eq(text::without_space(&text::lower_case(&actual)));
    let words = if has_more { words + "; and more than white space differs" } else { words };
    let mistake = mistake.filter(|_| !has_more);
    let failure = reason.failure(words, &(&found.stream, likeness));
    Failure { only_white_space: miss.is_white_space(), mistake, detail, ..failure }
}

/// Beginners print what they should return, and return what they should print.
fn printed_on_the_way(outputs: [&[u8]; 2]) -> Option<String> {
    match outputs.map(|output| output[..judge::start_of_value(output)].trim_ascii()) {
        [[], []] => None,
        [[], printed] => {
            Some(format!("The function also printed {}, and should print nothing", quoted(printed)))
        }
        [wanted, []] => {
            Some(format!("The function printed nothing, and should print {}", quoted(wanted)))
        }
        _ => None,
    }
}

fn place(stream: &Stream) -> String {
    match stream {
        Stream::Stdout => String::new(),
        Stream::Stderr => "on stderr, ".into(),
        Stream::File(name) => format!("in {}, ", text::visible(name)),
    }
}

/// Where case is ignored, lines that differ in nothing else must not draw the eye.
fn with_case_of(expected: &[u8], actual: &[u8]) -> Vec<u8> {
    let mut models = expected.lines_with_terminator();
    let lines = actual.lines_with_terminator().map(|line| {
        let model = models.next().unwrap_or_default();
        if text::lower_case(model) == text::lower_case(line) {
            return model.to_vec();
        }
        let shared = text::shared_in_any_case(model, line);
        [&model[..shared[0]], &line[shared[1]..]].concat()
    });
    lines.flatten().collect()
}
