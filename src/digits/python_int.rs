//! Python's `int(text)`, which decides what the original takes for a digit.

/// The zero of each script's run of ten decimal digits, in Unicode 14 (Python 3.11).
const ZEROS: &[u32] = &[
    0x30, 0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66,
    0xde6, 0xe50, 0xed0, 0xf20, 0x1040, 0x1090, 0x17e0, 0x1810, 0x1946, 0x19d0, 0x1a80, 0x1a90,
    0x1b50, 0x1bb0, 0x1c40, 0x1c50, 0xa620, 0xa8d0, 0xa900, 0xa9d0, 0xa9f0, 0xaa50, 0xabf0, 0xff10,
    0x104a0, 0x10d30, 0x11066, 0x110f0, 0x11136, 0x111d0, 0x112f0, 0x11450, 0x114d0, 0x11650,
    0x116c0, 0x11730, 0x118e0, 0x11950, 0x11c50, 0x11d50, 0x11da0, 0x16a60, 0x16ac0, 0x16b50,
    0x1d7ce, 0x1d7d8, 0x1d7e2, 0x1d7ec, 0x1d7f6, 0x1e140, 0x1e2f0, 0x1e950, 0x1fbf0,
];

fn decimal_value(character: char) -> Option<i64> {
    let mut offsets = ZEROS.iter().filter_map(|&zero| u32::from(character).checked_sub(zero));
    offsets.find(|&offset| offset < 10).map(i64::from)
}

/// Takes white space around, a sign, leading zeros, single underscores and any script's digits.
pub(super) fn parse(text: &str) -> Option<i64> {
    let text = text.trim();
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if digits.split('_').any(str::is_empty) {
        return None;
    }
    let mut magnitude: i64 = 0;
    for character in digits.chars().filter(|&character| character != '_') {
        magnitude = magnitude.checked_mul(10)?.checked_add(decimal_value(character)?)?;
    }
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}
