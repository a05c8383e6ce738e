//! Which step went wrong, and which part of the output belongs to it.

use super::excerpt::{Window, after_lines, before_lines};
use crate::model::{Case, Finished, Steps};
use crate::results::{Detail, Step};
use crate::text::{self, line_start};
use bstr::ByteSlice;

const MOST_SCREEN_LINES: usize = 24;

pub fn numbered(steps: &Steps, input: &[u8], number: usize) -> Step {
    let typed = number.checked_sub(1).and_then(|index| steps.inputs.as_ref()?.get(index));
    let is_past_the_end = steps.inputs.as_ref().is_some_and(|inputs| number > inputs.len());
    let typed = typed.map(|range| &input[range.clone()]);
    named(&text::visible(&steps.name), number, typed, steps.are_keys, is_past_the_end)
}

fn named(
    name: &str,
    number: usize,
    input: Option<&[u8]>,
    is_key: bool,
    is_past_the_end: bool,
) -> Step {
    let input = input.map(|input| text::visible_start(input.trim_ascii(), 40));
    let label = match &input {
        _ if is_past_the_end => "at the end of the input".into(),
        _ if number == 0 => format!("before the first {name}"),
        Some(key) if is_key && key.chars().count() == 1 => {
            format!("at {name} {number} (key {key})")
        }
        Some(input) => format!("at {name} {number} (`{input}`)"),
        None => format!("at {name} {number}"),
    };
    Step { number, input, label }
}

pub fn screen_before(
    window: &Window,
    expected: &[u8],
    starts: &[usize],
    number: usize,
) -> Vec<String> {
    let Some(&prompt_end) = starts[..number].last() else { return Vec::new() };
    let mut screen = last_screen(&expected[..prompt_end], starts, number);
    // The first screen follows the greeting, and is likely to be as tall as the second.
    let second = expected[window.start..window.expected_end].trim_ascii_start();
    let height = second.lines_with_terminator().count();
    if number == 1 && height > 3 && window.start == prompt_end {
        screen.drain(..screen.len().saturating_sub(height));
    }
    screen
}

/// From the prompt before the difference, which is in step `number`, to the prompt after it.
pub fn window(
    expected: &[u8],
    actual: &[u8],
    at: usize,
    starts: &[usize],
    number: usize,
    steps: &Steps,
) -> Window {
    let start = starts[..number].last().copied().unwrap_or(0);
    let expected_end = starts.get(number).copied().unwrap_or(expected.len());
    let prompt_length = steps.prompt.as_ref().map_or(0, String::len);
    if number < starts.len()
        && at + prompt_length >= expected_end
        && actual.get(at - 1.min(at)) != Some(&b'\n')
    {
        // The prompt itself is wrong, which shows only beside what follows it.
        return Window {
            start: Window::around(expected, actual, at, false).start.max(start),
            expected_end: after_lines(expected, at, 1),
            actual_end: after_lines(actual, at, 1),
        };
    }
    let furthest =
        after_lines(actual, at, expected[at..expected_end].lines_with_terminator().count() + 3);
    let mut prompts =
        steps.starts(&actual[start..furthest]).into_iter().map(|offset| start + offset);
    Window { start, expected_end, actual_end: prompts.find(|&end| end > at).unwrap_or(furthest) }
}

/// What was on the screen when step `number` was read, to the end of `output`.
pub fn last_screen(output: &[u8], starts: &[usize], number: usize) -> Vec<String> {
    let start = number.checked_sub(2).and_then(|index| starts.get(index)).copied().unwrap_or(0);
    let screen = output.get(start..).unwrap_or_default();
    let kept = &screen[before_lines(screen, screen.len(), MOST_SCREEN_LINES)..];
    let mut lines = text::visible_lines(kept, MOST_SCREEN_LINES);
    lines.drain(..lines.iter().take_while(|line| line.is_empty()).count());
    lines
}

/// Places a crash or a hang from a paced run, in which no output was lost in a buffer.
pub fn place(case: &Case, expected: &[u8], paced: &Finished, detail: &mut Detail) {
    // A terminal shows stderr too, but that has a heading of its own.
    let screen = &paced.transcript.stdout;
    let said = screen.lines_with_terminator().rev().zip(detail.messages.iter().rev());
    let repeated =
        said.take_while(|(line, one)| text::visible(line.trim_ascii_end()) == one.trim_end());
    let screen = &screen[..before_lines(screen, screen.len(), repeated.count())];
    detail.rows.clear();
    let Some(steps @ Steps { inputs: Some(ranges), .. }) = &case.steps else {
        let typed = Vec::from_iter(case.invocation.input[..paced.typed].lines_with_terminator());
        let last = typed.last().copied();
        detail.step = Some(named("input line", typed.len(), last, false, paced.exhausted));
        detail.before = last_screen(screen, &[], 0);
        return;
    };
    let mut number =
        ranges.partition_point(|step| step.start < paced.typed) + usize::from(paced.exhausted);
    if steps.prompt.is_some() && expected.starts_with(screen) {
        // A program may read ahead, so a step counts only once the screen before it is printed.
        let prompts = steps.starts(expected);
        number =
            number.min(prompts.partition_point(|&end| line_start(expected, end) <= screen.len()));
    }
    detail.step = Some(numbered(steps, &case.invocation.input, number));
    detail.before = last_screen(screen, &steps.starts(screen), number);
}
