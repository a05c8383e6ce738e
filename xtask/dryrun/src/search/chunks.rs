//! The stretches of a list that are worth trying to drop.

use std::ops::Range;

/// All of `0..length`, then its halves, its quarters and so on; the last of each first.
pub fn chunks(length: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors(Some(length), |&size| (size > 1).then(|| size.div_ceil(2)))
        .filter(|&size| size > 0);
    // Only the coarse cuts of a long input, as each candidate is a copy of it.
    let ranges = sizes.flat_map(move |size| {
        (0..length).step_by(size).rev().map(move |start| start..length.min(start + size))
    });
    ranges.take(512)
}
