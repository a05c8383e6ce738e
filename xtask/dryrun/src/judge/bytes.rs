//! Comparing byte for byte, but for what `ignore` forgives.

use super::view::View;
use crate::model::Ignore;
use crate::text;
use bstr::ByteSlice;
use std::ops::Range;

pub fn first_difference(
    expected: &[u8],
    actual: &[u8],
    ignore: Ignore,
) -> Option<(Range<usize>, Range<usize>)> {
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
    let (mut lines, mut offsets) = ([expected, actual].map(<[u8]>::lines_with_terminator), [0, 0]);
    loop {
        let [ours, theirs] = lines.each_mut().map(|lines| lines.next().unwrap_or_default());
        if ours != theirs && !(any_case && text::lower_case(ours) == text::lower_case(theirs)) {
            let shared = if any_case {
                text::shared_in_any_case(ours, theirs)
            } else {
                [ours.iter().zip(theirs).take_while(|(a, b)| a == b).count(); 2]
            };
            return Some([offsets[0] + shared[0], offsets[1] + shared[1]]);
        }
        if ours.is_empty() {
            return None;
        }
        offsets = [offsets[0] + ours.len(), offsets[1] + theirs.len()];
    }
}
