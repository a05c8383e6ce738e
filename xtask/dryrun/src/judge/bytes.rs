//! Comparing byte for byte, but for what `ignore` forgives.

use super::view::{Spans, View, in_one_case};
use crate::model::Ignore;
use crate::text;
use bstr::ByteSlice;

pub fn first_difference(expected: &[u8], actual: &[u8], ignore: Ignore) -> Option<Spans> {
    let (wanted, got) = (View::new(expected, ignore), View::new(actual, ignore));
    let [ours, theirs] = parting(&wanted.text, &got.text, ignore)?;
    let to_line_end = |printed: &[u8], start: usize| {
        start..memchr::memchr(b'\n', &printed[start..]).map_or(printed.len(), |end| start + end)
    };
    let (ours, theirs) = (wanted.printed_offset(ours), got.printed_offset(theirs));
    Some([to_line_end(expected, ours), to_line_end(actual, theirs)])
}

/// The offset on each side of the first byte that differs. A letter's two cases may differ in
/// length, and so may the offsets.
fn parting(expected: &[u8], actual: &[u8], ignore: Ignore) -> Option<[usize; 2]> {
    let (mut lines, mut offsets) = ([expected, actual].map(<[u8]>::lines_with_terminator), [0, 0]);
    loop {
        let [ours, theirs] = lines.each_mut().map(|lines| lines.next().unwrap_or_default());
        if ours != theirs && in_one_case(ours, ignore) != in_one_case(theirs, ignore) {
            let shared = if ignore.case {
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
