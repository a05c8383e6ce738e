//! Output that differs: the near miss in words, and the rows around it.

use super::excerpt::{self, Window};
use super::miss::{Miss, quoted};
use super::{near_miss, patterns, spans, step};
use crate::explain::evidence::{Evidence, most_lines};
use crate::explain::reason::Reason;
use crate::judge::{self, View};
use crate::model::{Difference, Ending, Feed, Mismatch, Steps, Stream};
use crate::results::{Detail, Failure};
use crate::text;
use bstr::ByteSlice;

const UNWANTED_STDERR: &str = "the program printed on stderr, which is compared too and should be empty; take out any debugging prints";

/// With `steps`, a difference of bytes is placed in one of them.
pub fn explain(evidence: &Evidence<'_>, found: &Difference, steps: Option<&Steps>) -> Failure {
    let outputs @ [_, printed] = judge::streams(&found.stream, evidence.expected, evidence.actual);
    let ((words, likeness), rows) = match &found.mismatch {
        Mismatch::Bytes => return of_bytes(evidence, found, outputs, steps),
        Mismatch::Unmet(demand) => (
            patterns::describe(demand, &found.actual, printed),
            patterns::rows(demand, &found.actual, printed, evidence.in_full),
        ),
        _ => (
            spans::describe(found, outputs, evidence.case.rules.tolerance),
            spans::rows(found, outputs),
        ),
    };
    let summary = place(&found.stream) + &words;
    let mut failure = Reason::of_stream(&found.stream).failure(summary, &(&found.stream, likeness));
    failure.in_words = found.is_of_a_missing_part().then(|| patterns::what_it_printed(printed));
    failure.detail.rows = rows;
    if matches!(found.mismatch, Mismatch::Value { is_json: false, .. }) {
        failure.detail.trace.extend(printed_on_the_way(outputs));
    }
    failure
}

fn of_bytes(
    evidence: &Evidence<'_>,
    found: &Difference,
    [wanted, printed]: [&[u8]; 2],
    steps: Option<&Steps>,
) -> Failure {
    let Evidence { case, in_full, .. } = *evidence;
    let view = View::new(wanted, case.rules.ignore);
    let mut actual = View::new(printed, case.rules.ignore).text;
    let expected = &*view.text;
    if case.rules.ignore.case {
        actual = with_case_of(expected, &actual).into();
    }
    let at = view.offset_of(found.expected.start);
    let starts = steps.map(|steps| steps.starts(wanted)).unwrap_or_default();
    let number = starts.partition_point(|&start| start <= found.expected.start);
    let starts: Vec<usize> = starts.into_iter().map(|start| view.offset_of(start)).collect();
    let answer = starts[..number].last().copied().unwrap_or(0);
    let was_left_waiting = evidence.actual.ending == Ending::Waiting;
    let miss = near_miss::find(expected, &actual, answer, at, was_left_waiting);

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

    let (stream, reason) = (&found.stream, Reason::of_stream(&found.stream));
    let mut failure = if *stream == Stream::Stderr && expected.is_empty() {
        let mistake = Some("the program printed on stderr, which should be empty".into());
        Failure { mistake, ..reason.failure(UNWANTED_STDERR.into(), &(stream, None::<Miss>)) }
    } else {
        let mistake = miss.mistake().map(|words| place(stream) + &words);
        let summary = place(stream) + &miss.words();
        Failure { mistake, ..reason.failure(summary, &(stream, Some(miss.likeness()))) }
    };
    // What follows a terminal test's first difference, or a game's, comes of it.
    let has_more = miss.is_white_space()
        && steps.is_none()
        && *case.invocation.feed() == Feed::Pipe
        && !text::without_space(&text::lower_case(expected))
            .eq(text::without_space(&text::lower_case(&actual)));
    if has_more {
        failure.summary += "; and more than white space differs";
        failure.mistake = None;
    }
    Failure { only_white_space: miss.is_white_space(), detail, ..failure }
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
