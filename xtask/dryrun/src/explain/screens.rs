//! Programs that talk back: the key after which a screen went wrong, and the last words with an interactor.

use super::failure::Evidence;
use super::output::difference;
use super::output::excerpt::{self, Window};
use super::reason::Reason;
use crate::model::{Ending, Expectation, Feed, Frames, Keys, Stream, Transcript};
use crate::results::{Detail, Failure, Step};
use crate::{judge, text};
use bstr::ByteSlice;

impl Evidence<'_> {
    /// The first pair of screens that differ, if this is a screen test and any does.
    pub(super) fn wrong_screen(&self) -> Option<Failure> {
        let Self { case, expected, actual, .. } = *self;
        let Feed::Screen { last_only, .. } = *case.invocation.feed() else { return None };
        let whole = [expected.stdout.as_deref()?, &actual.stdout];
        if last_only {
            return self.between_screens(whole, self.typed());
        }
        let frames = whole.map(Frames::read);
        let mut changes = Vec::from_iter(frames.iter().flat_map(Frames::changes));
        changes.sort_unstable();
        let (keys, mut failure) = changes.into_iter().find_map(|keys| {
            Some((
                keys,
                self.between_screens(
                    frames.each_ref().map(|all| all.after(keys).as_bytes()),
                    keys,
                )?,
            ))
        })?;
        if keys > self.typed() {
            failure.detail.lead =
                Some(format!("the program had ended {}", self.key(self.typed()).label));
            failure.mistake = None;
        } else if keys == self.typed()
            && actual.ending == Ending::Waiting
            && expected.ending.is_some_and(|wanted| !wanted.allows(&actual.ending))
        {
            failure.detail.lead = Some("the program went on waiting, but should have ended".into());
        } else if let Ending::Exit(status @ 1..) = actual.ending
            && keys == self.typed()
            && expected.ending.is_some_and(|wanted| !wanted.allows(&actual.ending))
        {
            failure.detail.lead = Some(format!("the program exited with status {status}"));
        } else if let Some(earlier) = keys.checked_sub(1) {
            failure.detail.before =
                text::visible_lines(frames[0].after(earlier).as_bytes(), self.most_rows());
        }
        Some(failure)
    }

    /// For a crash, a limit or a wrong ending.
    pub(super) fn last_screen(&self) -> Option<Detail> {
        let Feed::Screen { last_only, .. } = *self.case.invocation.feed() else { return None };
        let frames = Frames::read(&self.actual.stdout);
        let screen =
            if last_only { &self.actual.stdout } else { frames.after(usize::MAX).as_bytes() };
        let (step, before) =
            (Some(self.key(self.typed())), text::visible_lines(screen, self.most_rows()));
        Some(Detail { step, before, ..Detail::default() })
    }

    fn between_screens(&self, [wanted, shown]: [&[u8]; 2], keys: usize) -> Option<Failure> {
        let expected = Expectation::screen(wanted.into());
        let actual =
            Transcript { stdout: shown.into(), ..Transcript::empty(self.actual.ending.clone()) };
        let found = judge::difference(Stream::Stdout, &expected, &actual, &self.case.rules)?;
        let mut failure = difference::explain(
            Reason::Output,
            &found,
            self.case,
            &expected,
            &actual,
            None,
            self.in_full,
        );
        if self.case.rules.is_by_bytes() {
            let all = Window { start: 0, expected_end: wanted.len(), actual_end: shown.len() };
            failure.detail.rows =
                excerpt::rows(wanted, shown, &all, self.most_rows(), self.case.rules.ignore.case);
        }
        // Words about newlines and the end of the output do not fit a screen, which is drawn in any order.
        let is_a_style = |line: &[u8]| {
            self.case.rules.styles == Some(true) && Frames::is_style_line(&line.to_str_lossy())
        };
        let start = text::line_start(shown, found.actual.start);
        let rows_above = shown[..start].lines().filter(|line| !is_a_style(line)).count();
        let wanted_line = &wanted[text::line_start(wanted, found.expected.start)..];
        failure.summary = match [wanted_line, &shown[start..]]
            .iter()
            .any(|rest| rest.lines().next().is_some_and(is_a_style))
        {
            true => format!("the screen's styles differ, from row {rows_above}"),
            false => format!("the screen differs, from row {}", rows_above + 1),
        };
        (failure.detail.step, failure.mistake) = (Some(self.key(keys)), None);
        Some(failure)
    }

    /// A screen's height, twice, as its two sides may share no row, and as much again for styles.
    fn most_rows(&self) -> usize {
        let with_styles = if self.case.rules.styles == Some(true) { 2 } else { 1 };
        2 * with_styles * usize::from(self.case.invocation.terminal_size.rows)
    }

    fn typed(&self) -> usize {
        self.run.map_or(0, |run| run.typed)
    }

    fn key(&self, number: usize) -> Step {
        let keys = Keys::read(&self.case.invocation.input).strokes;
        let input =
            number.checked_sub(1).and_then(|at| keys.get(at)).map(|key| text::visible(&key.name));
        let label = input
            .as_ref()
            .map_or("before the first key".into(), |key| format!("after key {number} (`{key}`)"));
        Step { number, input, label }
    }
}
