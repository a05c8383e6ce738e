//! Screen tests: the key after which a screen went wrong.

use super::evidence::Evidence;
use super::output::difference;
use super::output::excerpt::{self, Window};
use crate::model::{Case, Ending, Expectation, Feed, Frames, Keys, Stream, Transcript};
use crate::results::{Detail, Failure, Step};
use crate::{judge, text};
use bstr::ByteSlice;

/// The first pair of screens that differ, if this is a screen test and any does.
pub fn wrong_screen(evidence: &Evidence<'_>) -> Option<Failure> {
    let Evidence { case, expected, actual, run, .. } = *evidence;
    let Feed::Screen { last_only, .. } = *case.invocation.feed() else { return None };
    let (wanted, typed) = (expected.stdout.as_deref()?, run.map_or(0, |run| run.typed));
    if last_only {
        return between_screens(evidence, wanted, &actual.stdout, typed);
    }
    let (wanted, shown) = (Frames::read(wanted), Frames::read(&actual.stdout));
    let mut changes = Vec::from_iter(wanted.changes().chain(shown.changes()));
    changes.sort_unstable();
    let (keys, mut failure) = changes.into_iter().find_map(|keys| {
        let (wanted, shown) = (wanted.after(keys).as_bytes(), shown.after(keys).as_bytes());
        Some((keys, between_screens(evidence, wanted, shown, keys)?))
    })?;
    let ended_wrongly =
        keys == typed && expected.ending.is_some_and(|one| !one.allows(&actual.ending));
    failure.detail.lead = match actual.ending {
        _ if keys > typed => Some(format!("the program had ended {}", key(case, typed).label)),
        Ending::Waiting if ended_wrongly => {
            Some("the program went on waiting, but should have ended".into())
        }
        Ending::Exit(status @ 1..) if ended_wrongly => {
            Some(format!("the program exited with status {status}"))
        }
        _ => None,
    };
    if failure.detail.lead.is_none() && keys > 0 {
        failure.detail.before =
            text::visible_lines(wanted.after(keys - 1).as_bytes(), most_rows(case));
    }
    Some(failure)
}

/// For a crash, a limit or a wrong ending.
pub fn last_screen(&Evidence { case, actual, run, .. }: &Evidence<'_>) -> Option<Detail> {
    let Feed::Screen { last_only, .. } = *case.invocation.feed() else { return None };
    let frames = Frames::read(&actual.stdout);
    let screen = if last_only { &actual.stdout } else { frames.after(usize::MAX).as_bytes() };
    let step = Some(key(case, run.map_or(0, |run| run.typed)));
    Some(Detail { step, before: text::visible_lines(screen, most_rows(case)), ..Detail::default() })
}

fn between_screens(
    evidence: &Evidence<'_>,
    wanted: &[u8],
    shown: &[u8],
    keys: usize,
) -> Option<Failure> {
    let (case, ending) = (evidence.case, evidence.actual.ending.clone());
    let expected = &Expectation::screen(wanted.into());
    let actual = &Transcript { stdout: shown.into(), ..Transcript::empty(ending) };
    let found = judge::difference(Stream::Stdout, expected, actual, &case.rules)?;
    let mut failure =
        difference::explain(&Evidence { expected, actual, ..*evidence }, &found, None);
    if case.rules.is_by_bytes() {
        let all = Window { start: 0, expected_end: wanted.len(), actual_end: shown.len() };
        failure.detail.rows =
            excerpt::rows(wanted, shown, &all, most_rows(case), case.rules.ignore.case);
    }
    // Words about newlines and the end of the output do not fit a screen, which is drawn in any order.
    let is_a_style = |line: &[u8]| {
        case.rules.styles == Some(true) && Frames::is_style_line(&line.to_str_lossy())
    };
    let (above, rest) = shown.split_at(text::line_start(shown, found.actual.start));
    let rows_above = above.lines().filter(|line| !is_a_style(line)).count();
    let wanted_rest = &wanted[text::line_start(wanted, found.expected.start)..];
    let mut differing = [wanted_rest, rest].into_iter().filter_map(|rest| rest.lines().next());
    failure.summary = if differing.any(is_a_style) {
        format!("the screen's styles differ, from row {rows_above}")
    } else {
        format!("the screen differs, from row {}", rows_above + 1)
    };
    failure.detail.step = Some(key(case, keys));
    Some(Failure { mistake: None, ..failure })
}

/// A screen's height, twice, as its two sides may share no row, and as much again for styles.
fn most_rows(case: &Case) -> usize {
    let with_styles = if case.rules.styles == Some(true) { 2 } else { 1 };
    2 * with_styles * usize::from(case.invocation.terminal_size.rows)
}

fn key(case: &Case, number: usize) -> Step {
    let keys = Keys::read(&case.invocation.input).strokes;
    let input =
        number.checked_sub(1).and_then(|at| keys.get(at)).map(|key| text::visible(&key.name));
    let label = match &input {
        Some(key) => format!("after key {number} (`{key}`)"),
        None => "before the first key".into(),
    };
    Step { number, input, label }
}
