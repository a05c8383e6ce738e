//! Guesses as people type them.

use crate::digits::{DigitWord, IntoDigit, WordType};
use std::io::{self, BufRead, Read};

const MAX_LINE_BYTES: usize = 4096;

pub(super) enum Entry {
    Guess(DigitWord),
    Mistake(String),
    Blank,
    Quit,
}

pub(super) fn read(input: &mut impl BufRead, secret: &DigitWord) -> io::Result<Entry> {
    let mut line = Vec::new();
    if input.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
        return Ok(Entry::Quit);
    }
    if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        return Ok(Entry::Mistake(format!("the line is longer than {MAX_LINE_BYTES} bytes")));
    }
    let line = String::from_utf8_lossy(&line);
    let text = line.trim_start_matches('\u{feff}').trim_ascii();
    if text.is_empty() {
        return Ok(Entry::Blank);
    }
    if text.eq_ignore_ascii_case("q") {
        return Ok(Entry::Quit);
    }
    Ok(match parse_word(text, secret.word_type()) {
        Ok(guess) if guess.len() == secret.len() => Entry::Guess(guess),
        Ok(guess) => Entry::Mistake(format!(
            "a guess has {}, not {}",
            super::plural::count(secret.len(), "digit"),
            guess.len()
        )),
        Err(mistake) => Entry::Mistake(mistake),
    })
}

pub(super) fn parse_word(text: &str, word_type: WordType) -> Result<DigitWord, String> {
    let characters =
        text.chars().filter(|&character| character != ',' && !character.is_ascii_whitespace());
    let digits = characters.map(|character| {
        character
            .into_digit(word_type)
            .map_err(|_| format!("{} is not a digit from {}", name(character), range(word_type)))
    });
    DigitWord::new(word_type, digits.collect::<Result<Vec<_>, _>>()?)
        .map_err(|error| error.to_string())
}

pub(super) fn range(word_type: WordType) -> &'static str {
    match word_type {
        WordType::Decimal => "0 to 9",
        WordType::Hex => "0 to f",
    }
}

/// Control characters must not reach the terminal, and look-alikes are clearer by number.
fn name(character: char) -> String {
    if character.is_ascii_graphic() {
        format!("'{character}'")
    } else {
        format!("U+{:04X}", u32::from(character))
    }
}
