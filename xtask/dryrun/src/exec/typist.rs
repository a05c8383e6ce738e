//! Decides what to type each time that a program waits at its terminal.

use crate::invocation::Delivery;
use crate::text;

/// Terminals drop what goes past their line buffer, which is 1,024 bytes on some systems.
const LONGEST_PIECE: usize = 1000;

#[derive(Debug, PartialEq)]
pub enum Action<'a> {
    Type(Vec<u8>),
    EndInput,
    /// The test is over. `shown` is input that a paste ends with, which is never entered.
    Stop {
        shown: &'a [u8],
    },
}

pub struct Typist<'a> {
    input: &'a [u8],
    delivery: &'a Delivery,
    typed: usize,
    /// The screen's length when we last typed, and what it would be with only the echo added.
    last_typed_at: Option<(usize, usize)>,
}

impl<'a> Typist<'a> {
    pub fn new(input: &'a str, delivery: &'a Delivery) -> Self {
        Self { input: input.as_bytes(), delivery, typed: 0, last_typed_at: None }
    }

    pub fn typed(&self) -> usize {
        self.typed
    }

    pub fn next(&mut self, screen: &[u8], by_line: bool) -> Action<'a> {
        let rest = &self.input[self.typed.min(self.input.len())..];
        let line = match self.delivery {
            Delivery::Screen { prompt, .. } => {
                match self.next_in_paste(screen, prompt.as_deref()) {
                    Action::Type(line) => line,
                    stop => return stop,
                }
            }
            _ if rest.is_empty() => return Action::EndInput,
            _ => text::lines(rest).next().unwrap_or(rest).to_vec(),
        };
        let one_key = line
            .utf8_chunks()
            .next()
            .and_then(|chunk| chunk.valid().chars().next())
            .map_or(1, char::len_utf8);
        let mut length = if by_line { line.len().min(LONGEST_PIECE) } else { one_key };
        if let Delivery::Paced { cuts } = self.delivery
            && let Some(cut) = cuts.get(cuts.partition_point(|&cut| cut <= self.typed))
        {
            length = length.min(cut - self.typed);
        }
        self.typed += length;
        self.last_typed_at = Some((screen.len(), screen.len() + length));
        Action::Type(line[..length].to_vec())
    }

    /// The rest of the paste's line from where the cursor stands.
    ///
    /// Typing shows on the screen, so typing what the program should have printed would hide its
    /// mistake. Where that is likely we stop, and the screen then falls short of the paste.
    fn next_in_paste(&self, screen: &[u8], prompt: Option<&str>) -> Action<'a> {
        const MISMATCH: Action<'_> = Action::Stop { shown: b"" };
        let mut paste =
            self.input.trim_ascii_end().split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
        let mut shown = screen.split(|&byte| byte == b'\n');
        let cursor_line = shown.next_back().unwrap_or_default();
        if !shown.all(|line| paste.next() == Some(line.trim_ascii_end())) {
            return MISMATCH;
        }
        let Some(line) = paste.next() else { return MISMATCH };
        let rest = match line.strip_prefix(cursor_line) {
            Some(rest) => rest,
            None if line == cursor_line.trim_ascii_end() => b"",
            None => return MISMATCH,
        };
        let is_last = paste.next().is_none();
        let printed =
            self.last_typed_at.map_or(!screen.is_empty(), |(_, echoed)| screen.len() != echoed);
        let holds = |text: &[u8], prompt: &str| String::from_utf8_lossy(text).contains(prompt);
        let lacks_prompt =
            prompt.is_some_and(|prompt| holds(line, prompt) && !holds(cursor_line, prompt));
        let lacks_space = printed && !cursor_line.is_empty() && rest.starts_with(b" ");
        let lacks_last_line = is_last && !printed && cursor_line.is_empty();
        let lacks_echo = self.last_typed_at.is_some_and(|(before, _)| screen.len() == before);
        if lacks_prompt || lacks_space || lacks_last_line || lacks_echo {
            MISMATCH
        } else if is_last {
            Action::Stop { shown: rest }
        } else {
            Action::Type([rest, b"\n"].concat())
        }
    }
}
