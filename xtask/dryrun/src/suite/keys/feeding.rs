//! How what a test expects bears on the way in which it is fed.

use crate::model::{
    Case, CaseKind, Comparison, Entry, Expectation, ExpectedEnding, Feed, Ignore, Rules, signal,
};
use unicode_width::UnicodeWidthStr;

const TAB_STOPS: usize = 8;

pub fn fit_to_expectation(case: &mut Case, states_exit: bool) {
    let (Some(stated), CaseKind::Program(feed)) = (&mut case.stated, &mut case.invocation.kind)
    else {
        return;
    };
    if let Entry::Shell { .. } = case.invocation.entry {
        stated.ending = stated.ending.map(as_a_shell_tells_it);
    }
    match feed {
        Feed::Interactor => case.answer = stated.stdout().into(),
        Feed::Terminal { keys: false } if stated.ending == Some(ExpectedEnding::Waiting) => {
            *feed = Feed::Unended
        }
        Feed::Screen { last_only, .. } => {
            (*last_only, case.rules.ignore.trailing_space) = (true, true);
            if let Some(screen) = &mut stated.stdout {
                *screen = as_shown(screen.trim_ascii_end());
                screen.extend((!screen.is_empty()).then_some(b'\n'));
            }
            // A full-screen program is as likely to be left running as to be quit.
            stated.ending = stated.ending.filter(|_| states_exit);
        }
        _ => {}
    }
}

/// Where a shell runs the program, `134` and `SIGABRT` are two ways to write one thing.
fn as_a_shell_tells_it(ending: ExpectedEnding) -> ExpectedEnding {
    match ending {
        ExpectedEnding::Signal(number) => ExpectedEnding::SignalOrItsStatus(number),
        ExpectedEnding::Status(status) if signal::name(status - signal::IN_A_SHELL).is_some() => {
            ExpectedEnding::SignalOrItsStatus(status - signal::IN_A_SHELL)
        }
        other => other,
    }
}

/// The case's input is a pasted screen, which is also what it expects.
pub fn make_a_paste(case: &mut Case, stated: &Rules) {
    case.invocation.input = as_shown(&case.invocation.input);
    case.stated = Some(Expectation::screen(case.invocation.input.clone()));
    let has_wildcards = stated.comparison == Comparison::Wildcards;
    let comparison = if has_wildcards { Comparison::Wildcards } else { Comparison::Bytes };
    let ignore = Ignore { trailing_space: true, ..stated.ignore };
    case.rules = Rules { ignore, masks: stated.masks.clone(), comparison, ..Rules::default() };
    case.invocation.kind = CaseKind::Program(Feed::Paste {
        keys: *case.invocation.feed() == Feed::Terminal { keys: true },
        prompt: case.steps.as_ref().and_then(|steps| steps.prompt.clone()),
        is_loose: has_wildcards || !stated.masks.0.is_empty(),
    });
    case.steps.iter_mut().for_each(|steps| steps.inputs = None);
}

/// A terminal shows a tab as spaces.
fn as_shown(text: &[u8]) -> Vec<u8> {
    let mut shown = String::new();
    for character in String::from_utf8_lossy(text).chars() {
        if character == '\t' {
            let column = shown.rsplit('\n').next().unwrap_or_default().width();
            shown += &" ".repeat(TAB_STOPS - column % TAB_STOPS);
        } else {
            shown.push(character);
        }
    }
    shown.into()
}
