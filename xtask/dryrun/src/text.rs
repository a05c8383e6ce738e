//! Bytes into text that is safe to show, and small pieces of English.

use bstr::ByteSlice;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::borrow::Cow;
use std::fmt::Write;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use unicode_width::UnicodeWidthChar;

/// Undoes what editors add: a byte-order mark, UTF-16, CRLF or CR, and a final Ctrl-Z. Other bytes
/// stay, since a C source may hold any.
pub fn as_typed(saved: &[u8]) -> io::Result<Vec<u8>> {
    without_mark(saved).map(with_unix_line_ends)
}

/// As [`as_typed`], but line ends stay.
pub fn without_mark(saved: &[u8]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(saved.len() + 1);
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.utf8_passthru(true).strip_bom(true).build(saved).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// For what people save in their system's own code page, such as Excel's plain "CSV".
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow).decode_without_bom_handling(bytes).0
}

fn with_unix_line_ends(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.pop_if(|last| *last == 0x1a);
    if memchr::memchr(b'\r', &bytes).is_none() {
        return bytes;
    }
    let ending = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
    let lines = bytes.split(|&byte| byte == ending);
    let trimmed = lines.map(|line| {
        &line[..line.iter().rposition(|&byte| byte != b'\r').map_or(0, |last| last + 1)]
    });
    trimmed.collect::<Vec<_>>().join(&b'\n')
}

/// Whether a character would be unseen, mistaken for a space, obeyed, or refused by XML.
pub fn is_invisible(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_control();
    }
    character.is_control()
        || character.is_whitespace()
        || matches!(character, '\u{fffe}' | '\u{ffff}')
        || (character.width() == Some(0)
            && !unicode_normalization::char::is_combining_mark(character))
}

pub fn push_escaped(text: &mut String, bytes: &[u8]) {
    for byte in bytes {
        let _ = write!(text, "\\x{byte:02x}");
    }
}

/// One line of plain text, whatever the bytes: everything invisible becomes an escape.
pub fn visible(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\n' => text += "\\n",
                '\r' => text += "\\r",
                '\t' => text += "\\t",
                _ if !is_invisible(character) => text.push(character),
                _ if character.is_ascii() => push_escaped(&mut text, &[character as u8]),
                _ => text.extend(character.escape_unicode()),
            }
        }
        push_escaped(&mut text, chunk.invalid());
    }
    text
}

/// As [`visible`], but cut after `most` characters.
pub fn visible_start(bytes: impl AsRef<[u8]>, most: usize) -> String {
    shorten(&visible(bytes), most)
}

/// The first lines of some output, each made [`visible`], saying how many are left out.
pub fn visible_lines(bytes: &[u8], most: usize) -> Vec<String> {
    visible_within(bytes, most, 300)
}

/// As [`visible_lines`], with lines of up to `widest` characters.
pub fn visible_within(bytes: &[u8], most: usize, widest: usize) -> Vec<String> {
    let mut all =
        bytes.lines_with_terminator().map(|line| line.strip_suffix(b"\n").unwrap_or(line));
    let show = |line: &[u8]| shorten(&visible(&line[..line.len().min(4 * widest + 1)]), widest);
    let mut shown: Vec<String> = all.by_ref().take(most).map(show).collect();
    match all.count() {
        0 => {}
        rest => shown.push(format!("… {} not shown", count(rest, "line"))),
    }
    shown
}

/// The line that holds the byte at `offset`, from 1.
pub fn line_number(bytes: &[u8], offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &bytes[..offset]).count()
}

pub fn line_start(bytes: &[u8], offset: usize) -> usize {
    memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |newline| newline + 1)
}

pub fn without_space(bytes: &[u8]) -> impl Iterator<Item = u8> {
    bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace())
}

pub fn squeezed(bytes: &[u8]) -> Vec<u8> {
    without_space(bytes).collect()
}

/// Unlike bstr's, it knows that a Greek word ends in another sigma.
pub fn lower_case(bytes: &[u8]) -> Vec<u8> {
    let chunks = bytes.utf8_chunks();
    chunks
        .flat_map(|chunk| [chunk.valid().to_lowercase().as_bytes(), chunk.invalid()].concat())
        .collect()
}

pub fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn size(bytes: u64) -> String {
    let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    let unit = units.into_iter().find(|&(scale, _)| bytes.is_multiple_of(scale));
    unit.map_or(format!("{bytes} bytes"), |(scale, name)| format!("{} {name}", bytes / scale))
}

/// Sorted ids as `1-3 7`, which is also how the command line takes them.
pub fn ranges(ids: &[u32]) -> String {
    let runs = ids.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(" ")
}

/// One word of [`ranges`].
pub fn id_range(word: &str) -> Option<RangeInclusive<u64>> {
    let (first, last) = word.split_once('-').unwrap_or((word, word));
    Some(first.parse().ok()?..=last.parse().ok()?)
}

/// Whether this is a whole number in its usual spelling, unlike `01` or `+4`.
pub fn is_plain_number(text: &str) -> bool {
    text.parse::<i64>().is_ok_and(|number| number.to_string() == text)
}

/// A word that a shell reads back as it is.
pub fn quote(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| visible(word), String::from)
}

/// One word for `sh`, whatever its bytes.
pub fn single_quoted(word: &[u8]) -> Vec<u8> {
    [b"'", &word.replace("'", "'\\''")[..], b"'"].concat()
}

/// "did you mean…", or else the choices.
pub fn suggest(word: &str, known: &[&str]) -> String {
    let distance =
        |candidate: &str| strsim::damerau_levenshtein(&shorten(word, 64).to_lowercase(), candidate);
    match known.iter().min_by_key(|candidate| distance(candidate)) {
        Some(nearest) if distance(nearest) <= 2.max(nearest.len() / 3) => {
            format!("did you mean `{nearest}`?")
        }
        Some(nearest) => format!("the nearest is `{nearest}`, of: {}", known.join(", ")),
        None => "nothing uses it, so remove it".into(),
    }
}

/// A mark to two decimal places, without trailing zeros.
pub fn mark(value: f64) -> String {
    ((value * 100.0).round() / 100.0 + 0.0).to_string()
}

/// How many bytes of each side agree from the start when case is ignored. A letter's two cases may
/// differ in length, and so may the counts.
pub fn shared_in_any_case(ours: &[u8], theirs: &[u8]) -> [usize; 2] {
    let valid = [ours, theirs].map(|side| side.utf8_chunks().next().map_or("", |run| run.valid()));
    let pairs = valid[0].chars().zip(valid[1].chars());
    let agreeing = pairs.take_while(|(a, b)| a.to_lowercase().eq(b.to_lowercase()));
    let by_letter =
        agreeing.fold([0, 0], |[left, right], (a, b)| [left + a.len_utf8(), right + b.len_utf8()]);
    // This goes on past bytes that are not text.
    let by_byte = ours.iter().zip(theirs).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    by_letter.max([by_byte; 2])
}

pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Whether shell text has this as a word of its own.
pub fn has_word(commands: &[u8], word: &str) -> bool {
    let is_between_words = |byte: &u8| byte.is_ascii_whitespace() || b";|&()`'\"=@".contains(byte);
    commands.split(is_between_words).any(|one| one == word.as_bytes())
}
