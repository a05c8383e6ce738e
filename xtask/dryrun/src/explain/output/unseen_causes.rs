//! Two causes of a difference that its lines do not show: a read that goes too far, and a test's file that
//! an editor changed.

use super::miss::quoted;
use crate::explain::evidence::Evidence;
use crate::model::{Difference, Invocation};
use crate::results::Failure;
use crate::text::{self, line_start};
use bstr::ByteSlice;

/// The sign is a wait where a line should have come, and that very line once more was typed.
pub fn blame_reading_ahead(evidence: &Evidence<'_>, failure: &mut Failure, found: &Difference) {
    // These are the places on the screen at which something was typed.
    let Some(waits @ [_, ..]) = evidence.run.map(|run| &run.waits[..]) else { return };
    let (expected, actual) = (evidence.expected.stdout(), &evidence.actual.stdout);
    let line_at = |output: &[u8], start: usize| {
        output[start..].lines_with_terminator().next().unwrap_or_default().trim_ascii_end().to_vec()
    };
    let starts =
        [line_start(expected, found.expected.start), line_start(actual, found.actual.start)];
    let earlier = |output: &[u8], start: usize| line_start(output, start.saturating_sub(1));
    // From a pasted screen, the awaited line is itself what gets typed, and so seems right.
    let candidates = [starts, [earlier(expected, starts[0]), earlier(actual, starts[1])]];
    for [ours, theirs] in candidates {
        let awaited = line_at(expected, ours);
        let mut after_typing =
            actual[theirs..].lines_with_terminator().skip(1).map(<[u8]>::trim_ascii_end);
        if waits.contains(&theirs) && after_typing.find(|line| !line.is_empty()) == Some(&awaited) {
            failure.summary = format!(
                "the program waited for more input before it answered with {}; look for a read that goes too far, such as a space or \\n at the end of a scanf format",
                quoted(&awaited)
            );
            failure.mistake = Some("the program waited for more input before it answered".into());
            failure.detail.rows.clear();
            return;
        }
    }
}

/// A test's own file counts byte for byte, and so also what the editor that saved it put in.
/// For a program whose output differs.
pub fn signs_of_an_editor(
    invocation: &Invocation,
    expected: &[u8],
    printed: &[u8],
) -> Option<String> {
    let sign = |bytes: &[u8]| match bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some("is in UTF-16"),
        _ if bytes.starts_with(text::BYTE_ORDER_MARK) => Some("starts with a byte-order mark"),
        _ if bytes.ends_with(b"\r\n") => Some("has Windows line ends"),
        _ => None,
    };
    let mut scripts = invocation.executables.iter().filter_map(|name| invocation.files.get(name));
    let signs = [
        ("expected output", sign(expected).filter(|&own| sign(printed) != Some(own))),
        ("input", sign(&invocation.input)),
        ("script", scripts.find_map(|text| sign(text.lines_with_terminator().next()?))),
    ];
    let (what, sign) = signs.into_iter().find_map(|(what, sign)| Some((what, sign?)))?;
    Some(format!(
        "The test's {what} {sign}. If its author did not mean that, its file needs saving as plain UTF-8"
    ))
}
