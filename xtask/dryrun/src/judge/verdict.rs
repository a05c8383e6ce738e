//! The verdict: a pure function of an expectation and a transcript.

use super::view::View;
use crate::model::{Difference, Expectation, Fault, Ignore, Rules, Stream, Transcript};
use crate::text;
use std::collections::HashMap;
use std::ops::Range;

type Files<'a> = HashMap<&'a str, &'a [u8]>;

/// The first thing that is wrong, or `None` for a pass.
pub fn fault(expected: &Expectation, actual: &Transcript, rules: &Rules) -> Option<Fault> {
    let in_stream = |stream: Stream, expected: Option<&[u8]>, actual: &[u8]| {
        between(stream, expected?, actual, rules).map(Fault::Differs)
    };
    let in_files = || {
        let wanted = expected.files.as_ref()?;
        let written = by_name(&actual.files);
        let wrong = wanted.iter().find_map(|(name, contents)| match written.get(name.as_str()) {
            Some(found) => in_stream(Stream::File(name.clone()), Some(contents), found),
            None => Some(Fault::FileMissing(name.clone())),
        });
        wrong.or_else(|| {
            let wanted = by_name(wanted);
            let (name, _) =
                actual.files.iter().find(|(name, _)| !wanted.contains_key(name.as_str()))?;
            Some(Fault::FileUnwanted(name.clone()))
        })
    };
    Fault::of_abnormal(&actual.ending)
        .or_else(|| in_stream(Stream::Stdout, expected.stdout.as_deref(), &actual.stdout))
        .or_else(|| in_stream(Stream::Stderr, expected.stderr.as_deref(), &actual.stderr))
        .or_else(in_files)
        .or_else(|| {
            (!expected.ending?.allows(&actual.ending))
                .then(|| Fault::WrongEnding(actual.ending.clone()))
        })
}

/// Where one stream goes wrong, however the program ended.
pub fn difference(
    stream: Stream,
    expected: &Expectation,
    actual: &Transcript,
    rules: &Rules,
) -> Option<Difference> {
    let [expected, actual] = streams(&stream, expected, actual);
    between(stream, expected, actual, rules)
}

fn between(stream: Stream, expected: &[u8], actual: &[u8], rules: &Rules) -> Option<Difference> {
    let (expected, actual) = first_difference(expected, actual, rules.ignore)?;
    Some(Difference { stream, expected, actual })
}

fn by_name(files: &[(String, Vec<u8>)]) -> Files<'_> {
    files.iter().map(|(name, contents)| (name.as_str(), contents.as_slice())).collect()
}

/// The two sides that a [`Difference`] in this stream points into.
pub fn streams<'a>(
    stream: &Stream,
    expected: &'a Expectation,
    actual: &'a Transcript,
) -> [&'a [u8]; 2] {
    match stream {
        Stream::Stdout => [expected.stdout(), &actual.stdout],
        Stream::Stderr => [expected.stderr.as_deref().unwrap_or_default(), &actual.stderr],
        Stream::File(name) => [expected.files.as_deref().unwrap_or_default(), &actual.files]
            .map(|files| by_name(files).get(name.as_str()).copied().unwrap_or_default()),
    }
}

/// Whether mending the white space alone would make a pass.
pub fn differs_only_in_white_space(
    expected: &Expectation,
    actual: &Transcript,
    rules: &Rules,
) -> bool {
    let strip = |bytes: &Vec<u8>| -> Vec<u8> {
        bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect()
    };
    let strip_all = |files: &Vec<(String, Vec<u8>)>| {
        files.iter().map(|(name, contents)| (name.clone(), strip(contents))).collect()
    };
    let expected = Expectation {
        stdout: expected.stdout.as_ref().map(strip),
        stderr: expected.stderr.as_ref().map(strip),
        files: expected.files.as_ref().map(strip_all),
        ending: expected.ending,
    };
    let actual = Transcript {
        stdout: strip(&actual.stdout),
        stderr: strip(&actual.stderr),
        files: strip_all(&actual.files),
        ending: actual.ending.clone(),
    };
    fault(&expected, &actual, rules).is_none()
}

fn first_difference(
    expected: &[u8],
    actual: &[u8],
    ignore: Ignore,
) -> Option<(Range<usize>, Range<usize>)> {
    if expected == actual {
        return None;
    }
    let views = [expected, actual].map(|printed| View::new(printed, ignore));
    let [ours, theirs] = parting(&views[0].text, &views[1].text, ignore.case)?;
    let to_line_end = |printed: &[u8], start: usize| {
        start..memchr::memchr(b'\n', &printed[start..]).map_or(printed.len(), |end| start + end)
    };
    Some((
        to_line_end(expected, views[0].printed_offset(ours)),
        to_line_end(actual, views[1].printed_offset(theirs)),
    ))
}

/// The offset on each side of the first byte that differs. A letter's two cases may differ in
/// length, and so may the offsets.
fn parting(expected: &[u8], actual: &[u8], any_case: bool) -> Option<[usize; 2]> {
    let (mut lines, mut offsets) = ([expected, actual].map(text::lines), [0, 0]);
    loop {
        let [ours, theirs] = lines.each_mut().map(|lines| lines.next().unwrap_or_default());
        if ours != theirs && !(any_case && text::lower_case(ours) == text::lower_case(theirs)) {
            let agrees = |(a, b): &(&u8, &u8)| a == b || (any_case && a.eq_ignore_ascii_case(b));
            let shared = ours.iter().zip(theirs).take_while(agrees).count();
            return Some(offsets.map(|offset| offset + shared));
        }
        if ours.is_empty() {
            return None;
        }
        offsets = [offsets[0] + ours.len(), offsets[1] + theirs.len()];
    }
}

#[cfg(test)]
mod tests;
