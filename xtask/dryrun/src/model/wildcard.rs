//! The two wildcards of an expected text.

use bstr::ByteSlice;

/// Any text within a line.
pub const ANY_TEXT: &[u8] = b"[..]";
/// As a line of its own, any lines.
pub const ANY_LINES: &[u8] = b"...";

pub fn is_in(expected: &[u8]) -> bool {
    expected.contains_str(ANY_TEXT)
        || expected.split(|&byte| byte == b'\n').any(|line| line.trim_ascii_end() == ANY_LINES)
}
