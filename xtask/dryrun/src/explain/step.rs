//! Which step went wrong, and which part of the output belongs to it.

use super::Detail;
use super::near_miss::line_start;
use crate::exec::Finished;
use crate::invocation::Delivery;
use crate::suite::{Case, Steps};
use crate::text;
use crate::transcript::Transcript;
use serde::{Deserialize, Serialize};

const MOST_SCREEN_LINES: usize = 24;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Step {
    /// From 1; 0 is everything before the first step.
    pub number: usize,
    /// What was typed, if that is known.
    pub input: Option<String>,
    /// Such as "at move 40 (`h`)".
    pub label: String,
}

impl Step {
    pub(super) fn new(steps: &Steps, case: &Case, number: usize) -> Self {
        let typed = number.checked_sub(1).and_then(|index| case.steps.as_ref()?.get(index));
        let input = typed.map(|range| &case.invocation.input.as_bytes()[range.clone()]);
        let is_past_the_end = case.steps.as_ref().is_some_and(|steps| number > steps.len());
        Self::named(&text::visible(&steps.name), number, input, is_past_the_end)
    }

    fn named(name: &str, number: usize, input: Option<&[u8]>, is_past_the_end: bool) -> Self {
        let input = input.map(|input| text::shorten(&text::visible(input.trim_ascii()), 40));
        let label = match &input {
            _ if is_past_the_end => "at the end of the input".into(),
            _ if number == 0 => format!("before the first {name}"),
            Some(key) if key.chars().count() == 1 => format!("at {name} {number} (key {key})"),
            Some(input) => format!("at {name} {number} (`{input}`)"),
            None => format!("at {name} {number}"),
        };
        Self { number, input, label }
    }
}

/// The parts of the two outputs that are worth showing. They agree up to `start`.
pub struct Window {
    pub start: usize,
    pub expected_end: usize,
    pub actual_end: usize,
}

impl Window {
    pub(super) fn around(expected: &[u8], actual: &[u8], at: usize, in_full: bool) -> Self {
        let line = line_start(expected, at);
        let start =
            line - text::lines(&expected[..line]).rev().take(3).map(<[u8]>::len).sum::<usize>();
        let following = super::most_lines(8, in_full);
        Self {
            start,
            expected_end: after_lines(expected, at, following),
            actual_end: after_lines(actual, at, following),
        }
    }

    pub(super) fn screen_before(
        &self,
        expected: &[u8],
        starts: &[usize],
        number: usize,
    ) -> Vec<String> {
        let Some(&prompt_end) = number.checked_sub(1).and_then(|index| starts.get(index)) else {
            return Vec::new();
        };
        let mut screen = last_screen(&expected[..prompt_end], starts, number);
        // The first screen follows the greeting, and is likely to be as tall as the second.
        let height =
            text::lines(expected[self.start..self.expected_end].trim_ascii_start()).count();
        if number == 1 && height > 3 && self.start == prompt_end {
            screen.drain(..screen.len().saturating_sub(height));
        }
        screen
    }

    /// From the prompt before the difference to the prompt after it.
    pub(super) fn of_step(
        expected: &[u8],
        actual: &[u8],
        at: usize,
        starts: &[usize],
        steps: &Steps,
        prompt_length: usize,
    ) -> Self {
        let number = starts.partition_point(|&start| start <= at);
        let start = number.checked_sub(1).map_or(0, |index| starts[index]);
        let expected_end = starts.get(number).copied().unwrap_or(expected.len());
        if number < starts.len()
            && at + prompt_length >= expected_end
            && actual.get(at - 1.min(at)) != Some(&b'\n')
        {
            // The prompt itself is wrong, which shows only beside what follows it.
            let nearby = Self::around(expected, actual, at, false).start.max(start);
            return Self {
                start: nearby,
                expected_end: after_lines(expected, at, 1),
                actual_end: after_lines(actual, at, 1),
            };
        }
        let furthest =
            after_lines(actual, at, text::lines(&expected[at..expected_end]).count() + 3);
        let next_prompt = steps
            .starts(&actual[start..furthest])
            .into_iter()
            .map(|offset| start + offset)
            .find(|&end| end > at);
        Self { start, expected_end, actual_end: next_prompt.unwrap_or(furthest) }
    }
}

fn after_lines(output: &[u8], at: usize, count: usize) -> usize {
    at + text::lines(&output[at..]).take(count).map(<[u8]>::len).sum::<usize>()
}

/// What was on the screen when step `number` was read, to the end of `output`.
pub(super) fn last_screen(output: &[u8], starts: &[usize], number: usize) -> Vec<String> {
    let start = number.checked_sub(2).and_then(|index| starts.get(index)).copied().unwrap_or(0);
    let screen = output.get(start..).unwrap_or_default();
    let kept: usize = text::lines(screen).rev().take(MOST_SCREEN_LINES).map(<[u8]>::len).sum();
    let mut lines = text::visible_lines(&screen[screen.len() - kept..], MOST_SCREEN_LINES);
    lines.drain(..lines.iter().take_while(|line| line.is_empty()).count());
    lines
}

/// How to type a case's input so that the program never holds more than one step of it.
pub fn pacing(case: &Case) -> Delivery {
    let steps = case.steps.as_deref().unwrap_or_default();
    Delivery::Paced {
        cuts: steps
            .first()
            .map(|first| first.start)
            .into_iter()
            .chain(steps.iter().map(|step| step.end))
            .collect(),
    }
}

/// Places a crash or a hang from a run with [`pacing`], in which no output was lost in a buffer.
pub fn place(
    case: &Case,
    steps: Option<&Steps>,
    expected: &Transcript,
    paced: &Finished,
    detail: &mut Detail,
) {
    let screen = &paced.transcript.stdout;
    let Some((steps, ranges)) = steps.zip(case.steps.as_ref()) else {
        let typed = &case.invocation.input.as_bytes()[..paced.typed];
        detail.step = Some(Step::named(
            "input line",
            text::lines(typed).count(),
            text::lines(typed).next_back(),
            paced.exhausted,
        ));
        detail.before = last_screen(screen, &[], 0);
        return;
    };
    let mut number =
        ranges.partition_point(|step| step.start < paced.typed) + usize::from(paced.exhausted);
    let expected = &expected.stdout;
    if steps.prompt.is_some() && expected.starts_with(screen) {
        // A program may read ahead, so a step counts only once the screen before it is printed.
        let prompts = steps.starts(expected);
        number =
            number.min(prompts.partition_point(|&end| line_start(expected, end) <= screen.len()));
    }
    detail.step = Some(Step::new(steps, case, number));
    detail.before = last_screen(screen, &steps.starts(screen), number);
}
