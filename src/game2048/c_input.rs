//! Reading numbers and keys the way C's library does.

use std::io::{self, BufRead};

/// Takes the next byte if `wanted` accepts it.
fn take_if(input: &mut impl BufRead, wanted: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
    let byte = input.fill_buf()?.first().copied().filter(|&byte| wanted(byte));
    input.consume(usize::from(byte.is_some()));
    Ok(byte)
}

fn skip_space(input: &mut impl BufRead) -> io::Result<()> {
    // Unlike `is_ascii_whitespace`, C counts the vertical tab.
    while take_if(input, |byte| matches!(byte, b' ' | b'\t'..=b'\r'))?.is_some() {}
    Ok(())
}

/// `strtol`: a number that is too large sticks at the nearest 64-bit one.
fn scan_long(input: &mut impl BufRead) -> io::Result<Option<i64>> {
    skip_space(input)?;
    let negative = take_if(input, |byte| matches!(byte, b'+' | b'-'))? == Some(b'-');
    let mut number: Option<i64> = None;
    while let Some(byte) = take_if(input, |byte| byte.is_ascii_digit())? {
        let digit = i64::from(byte - b'0');
        let tens = number.unwrap_or(0).saturating_mul(10);
        number = Some(tens.saturating_add(if negative { -digit } else { digit }));
    }
    Ok(number)
}

/// `scanf("%d")`, except that a number outside 32 bits, undefined in C, is a failure.
pub(super) fn scan_int(input: &mut impl BufRead) -> io::Result<Option<i32>> {
    Ok(scan_long(input)?.and_then(|number| number.try_into().ok()))
}

/// `scanf(" %c")`.
pub(super) fn scan_key(input: &mut impl BufRead) -> io::Result<Option<u8>> {
    skip_space(input)?;
    take_if(input, |_| true)
}

/// `(unsigned) atoi(text)` on 64-bit Linux.
pub(super) fn atoi(mut text: &[u8]) -> u32 {
    scan_long(&mut text).ok().flatten().unwrap_or(0) as u32
}
