//! What a person typed, as the input of a test.

use crate::model::NAMED_KEYS;
use bstr::ByteSlice;

const ESCAPE: char = '\x1b';

/// The lines that a terminal hands to its program, after their corrections and up to the end of input.
pub fn lines(pieces: &[Vec<u8>]) -> Vec<u8> {
    let (mut entered, mut line) = (String::new(), String::new());
    for character in pieces.concat().chars() {
        match character {
            '\r' | '\n' => entered += &(std::mem::take(&mut line) + "\n"),
            '\x7f' => _ = line.pop(),
            // These are Ctrl-U, Ctrl-W and Ctrl-D.
            '\x15' => line.clear(),
            '\x17' => line.truncate(
                line.trim_end().trim_end_matches(|letter: char| !letter.is_whitespace()).len(),
            ),
            '\x04' => return (entered + &line).into(),
            _ => line.push(character),
        }
    }
    entered.into()
}

/// As a test's `keys`: the name of each key that has one, and the text between them.
pub fn keys(pieces: &[Vec<u8>]) -> Vec<String> {
    let (mut keys, mut text) = (Vec::new(), String::new());
    for piece in pieces {
        let piece = piece.to_str_lossy();
        let mut rest = &*piece;
        while !rest.is_empty() {
            let key;
            (key, rest) = rest.split_at(length_of_first_key(rest));
            match name_of(key) {
                Some(name) => keys.extend([std::mem::take(&mut text), format!("<{name}>")]),
                // Any other code is the terminal's own answer to the program, or a key that no test can name.
                None if key.starts_with(ESCAPE) => {}
                None => text += key,
            }
        }
    }
    keys.into_iter().chain([text]).filter(|key| !key.is_empty()).collect()
}

fn length_of_first_key(typed: &str) -> usize {
    match typed.as_bytes() {
        [0x1b, b'[' | b'O', code @ ..] => {
            code.iter().position(|byte| (b'@'..=b'~').contains(byte)).map_or(1, |end| end + 3)
        }
        _ => typed.chars().next().map_or(1, char::len_utf8),
    }
}

fn name_of(key: &str) -> Option<String> {
    // Terminals differ in what they send for these.
    let key = match key {
        "\x1b[H" | "\x1bOH" => "\x1b[1~".into(),
        "\x1b[F" | "\x1bOF" => "\x1b[4~".into(),
        "\x1bOA" | "\x1bOB" | "\x1bOC" | "\x1bOD" => key.replace('O', "["),
        _ => key.to_owned(),
    };
    match (NAMED_KEYS.iter().find(|(_, sent)| *sent == key), key.as_bytes()) {
        (_, b" ") => None,
        (Some((name, _)), _) => Some((*name).into()),
        (None, &[control @ ..0x20]) => Some(format!("Ctrl-{}", char::from(control + b'@'))),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_as_the_program_got_them() {
        for (typed, entered) in [
            ("hé\x7fi\rnever entered", "hi\n"),
            ("wrong\x15one two \x17three\r", "one three\n"),
            ("a\rb\x04\x04later\r", "a\nb"),
        ] {
            assert_eq!(lines(&[typed.into()]).as_bstr(), entered);
        }
    }

    #[test]
    fn keys_get_their_names_and_a_terminals_answers_are_dropped() {
        let pieces = ["a b<", "\x1bOB\x1b[12;1R", "\x1b", "[A\x13\r"].map(Vec::from);
        assert_eq!(keys(&pieces), ["a b", "<lt>", "<Down>", "<Esc>", "[A", "<Ctrl-S>", "<Enter>"]);
    }
}
