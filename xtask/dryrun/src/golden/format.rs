//! Transcript format 1: the lossless text in which a golden keeps what a program did.

use crate::model::{Damage, Ending, Transcript};
use crate::text;
use bstr::ByteSlice;

const HEADER: &str = "dryrun transcript ";
const VERSION: &str = "1";
const NO_NEWLINE: &str = "\\ no newline";

pub fn encode(transcript: &Transcript, input_hash: &str) -> String {
    format!("{HEADER}{VERSION}\ninput {input_hash}\n{}", body(transcript))
}

/// The part of the text that describes the program's behaviour.
pub fn body(transcript: &Transcript) -> String {
    let mut body = String::new();
    push_stream(&mut body, "out|", &transcript.stdout);
    push_stream(&mut body, "err|", &transcript.stderr);
    for (name, contents) in &transcript.files {
        body += "file ";
        push_line(&mut body, name.as_bytes());
        push_stream(&mut body, "   |", contents);
    }
    body + &match &transcript.ending {
        Ending::Misuse(_) => "stopped by a sanitizer\n".into(),
        Ending::Exit(status) => format!("exit {status}\n"),
        Ending::Waiting => "exit waiting\n".into(),
        Ending::Signal(signal) => format!("killed by signal {signal}\n"),
        Ending::Stopped(limit) => format!("stopped at the limit: {limit:?}\n"),
    }
}

/// Returns the input hash too. Blank lines and white space at a line's end mean nothing.
pub fn decode(encoded: &str) -> Result<(String, Transcript), Damage> {
    let ends = memchr::memchr_iter(b'\n', encoded.as_bytes()).chain([encoded.len()]);
    let trimmed = ends.scan(0, |start, end| {
        Some(encoded[std::mem::replace(start, end + 1)..end].trim_ascii_end())
    });
    let mut lines = (1..).zip(trimmed).filter(|(_, line)| !line.is_empty()).peekable();
    let cut_short = || {
        Damage::new(encoded.lines().count().max(1), "it is cut short, with no final `exit` line")
    };
    let (number, header) = lines.next().ok_or_else(cut_short)?;
    match header.strip_prefix(HEADER) {
        Some(VERSION) => {}
        Some(_) => return Err(Damage::new(number, "its format is newer than this dryrun reads")),
        None => return Err(Damage::new(number, "it does not start like a transcript")),
    }
    let (number, line) = lines.next().ok_or_else(cut_short)?;
    let hash =
        line.strip_prefix("input ").ok_or_else(|| Damage::new(number, "it has no `input` line"))?;
    let stdout = Vec::with_capacity(encoded.len());
    let mut transcript = Transcript { stdout, ..Transcript::default() };
    while let Some((number, line)) = lines.next() {
        let stream = match (line.get(..4), transcript.files.last_mut()) {
            (Some("out|"), _) => &mut transcript.stdout,
            (Some("err|"), _) => &mut transcript.stderr,
            (Some("   |"), Some((_, contents))) => contents,
            (Some("file"), _) => {
                let mut name = Vec::new();
                push_unescaped(&mut name, &line[4..]);
                transcript.files.push((String::from_utf8_lossy(&name).into(), Vec::new()));
                continue;
            }
            _ if lines.peek().is_some() => {
                return Err(Damage::new(number, "this line does not belong in a transcript"));
            }
            _ => {
                transcript.ending = match line.strip_prefix("exit ").ok_or_else(cut_short)? {
                    "waiting" => Ending::Waiting,
                    status => Ending::Exit(status.parse().map_err(|_| cut_short())?),
                };
                return Ok((hash.into(), transcript));
            }
        };
        push_unescaped(stream, &line[4..]);
        if lines.next_if(|&(_, line)| line == NO_NEWLINE).is_none() {
            stream.push(b'\n');
        }
    }
    Err(cut_short())
}

fn push_stream(encoded: &mut String, tag: &str, bytes: &[u8]) {
    for line in bytes.lines_with_terminator() {
        let content = line.strip_suffix(b"\n").unwrap_or(line);
        *encoded += tag;
        encoded.extend((!content.is_empty()).then_some(' '));
        push_line(encoded, content);
        if content.len() == line.len() {
            encoded.extend([NO_NEWLINE, "\n"]);
        }
    }
}

/// `\xNN` is the only escape, so a backslash needs one only before an `x`.
fn push_line(encoded: &mut String, line: &[u8]) {
    let (line, last_space) = line.split_at(line.len() - usize::from(line.ends_with(b" ")));
    for chunk in line.utf8_chunks() {
        for (at, character) in chunk.valid().char_indices() {
            let rest = &chunk.valid().as_bytes()[at..];
            if text::is_invisible(character) || rest.starts_with(b"\\x") {
                text::push_escaped(encoded, &rest[..character.len_utf8()]);
            } else {
                encoded.push(character);
            }
        }
        text::push_escaped(encoded, chunk.invalid());
    }
    text::push_escaped(encoded, last_space);
    encoded.push('\n');
}

fn push_unescaped(bytes: &mut Vec<u8>, after_tag: &str) {
    let mut rest = after_tag.strip_prefix(' ').unwrap_or(after_tag);
    while let Some(at) = memchr::memchr(b'\\', rest.as_bytes()) {
        let (plain, escape) = (&rest[..at], &rest[at + 1..]);
        bytes.extend_from_slice(plain.as_bytes());
        let digits = escape.strip_prefix('x').and_then(|digits| digits.get(..2));
        let byte = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.unwrap_or(b'\\'));
        rest = &escape[if byte.is_some() { 3 } else { 0 }..];
    }
    bytes.extend_from_slice(rest.as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand_chacha::ChaCha8Rng;
    use rand_chacha::rand_core::{Rng, SeedableRng};

    fn awkward_bytes(random: &mut ChaCha8Rng) -> Vec<u8> {
        let pieces = [
            "\n", "\r\n", " ", "\t", "\\", "x41", "\\x", "exit 0", "---", "out|", NO_NEWLINE, "é",
            "\u{feff}", "\u{a0}",
        ];
        let piece = |number: usize| match pieces.get(number % 18) {
            Some(piece) => piece.as_bytes().to_vec(),
            None => vec![(number >> 8) as u8],
        };
        (0..random.next_u32() % 12).flat_map(|_| piece(random.next_u32() as usize)).collect()
    }

    #[test]
    fn any_bytes_survive_the_round_trip_and_an_editor() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for status in 0..5000 {
            let transcript = Transcript {
                replies: Vec::new(),
                stdout: awkward_bytes(&mut random),
                stderr: awkward_bytes(&mut random),
                files: (0..status % 3)
                    .map(|n| (format!("a {n}"), awkward_bytes(&mut random)))
                    .collect(),
                ending: if status % 7 == 0 { Ending::Waiting } else { Ending::Exit(status % 256) },
            };
            let encoded = encode(&transcript, "abc");
            let trimmed = encoded.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
            for saved in [encoded.replace('\n', " \r\n\n"), trimmed, encoded] {
                assert_eq!(decode(&saved), Ok(("abc".into(), transcript.clone())), "{saved}");
            }
        }
    }

    #[test]
    fn no_truncation_is_accepted() {
        let transcript =
            Transcript { stdout: b"exit 0\nb".into(), ..Transcript::empty(Ending::Exit(0)) };
        let encoded = encode(&transcript, "abc");
        for end in 0..encoded.len() - 1 {
            assert!(decode(&encoded[..end]).is_err(), "{end}");
        }
    }

    #[test]
    fn it_reads_like_the_screen() {
        let stdout = b"| 2 a\\b |\n\n\x1b[0m\r\n> ".into();
        let transcript = Transcript { stdout, ..Transcript::empty(Ending::Exit(3)) };
        insta::assert_snapshot!(encode(&transcript, "abc"), @r"
        dryrun transcript 1
        input abc
        out| | 2 a\b |
        out|
        out| \x1b[0m\x0d
        out| >\x20
        \ no newline
        exit 3
        ");
    }
}
