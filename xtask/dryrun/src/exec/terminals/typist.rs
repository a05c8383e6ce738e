//! Decides what to type each time that a program waits at its terminal.

use crate::model::Feed;
use bstr::ByteSlice;

/// Terminals drop what goes past their line buffer, which is 1,024 bytes on some systems.
const LONGEST_PIECE: usize = 1000;

#[derive(Debug, PartialEq)]
pub enum Typing<'a> {
    Keys(Vec<u8>),
    EndInput,
    /// The test is over. `shown` is input that a paste ends with, which is never entered.
    Stop {
        shown: &'a [u8],
    },
}

pub struct Typist<'a> {
    input: &'a [u8],
    feed: &'a Feed,
    /// How many bytes have been typed.
    pub typed: usize,
    /// The screen's length when we last typed, and what it would be with only the echo added.
    last_typed_at: Option<(usize, usize)>,
    /// The screen's length at each typing.
    pub waits: Vec<usize>,
}

impl<'a> Typist<'a> {
    pub fn new(input: &'a [u8], feed: &'a Feed) -> Self {
        Self { input, feed, typed: 0, last_typed_at: None, waits: Vec::new() }
    }

    pub fn next(&mut self, screen: &[u8], by_line: bool) -> Typing<'a> {
        let rest = &self.input[self.typed.min(self.input.len())..];
        let line = match self.feed {
            Feed::Paste { prompt, is_loose, .. } => {
                match self.next_in_paste(screen, prompt.as_deref(), *is_loose) {
                    Typing::Keys(line) => line,
                    stop => return stop,
                }
            }
            Feed::Unended if rest.is_empty() => return Typing::Stop { shown: b"" },
            _ if rest.is_empty() => return Typing::EndInput,
            _ => rest.lines_with_terminator().next().unwrap_or(rest).to_vec(),
        };
        let first = line.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
        let one_key = first.map_or(1, char::len_utf8);
        let mut length = if by_line { line.len().min(LONGEST_PIECE) } else { one_key };
        if let Feed::Paced { cuts } = self.feed
            && let Some(cut) = cuts.get(cuts.partition_point(|&cut| cut <= self.typed))
        {
            length = length.min(cut - self.typed);
        }
        self.typed += length;
        self.waits.push(screen.len());
        self.last_typed_at = Some((screen.len(), screen.len() + length));
        Typing::Keys(line[..length].to_vec())
    }

    /// The rest of the paste's line from where the cursor stands.
    ///
    /// Typing shows on the screen, so typing what the program should have printed would hide its
    /// mistake. Where that is likely we stop, and the screen then falls short of the paste.
    fn next_in_paste(&self, screen: &[u8], prompt: Option<&str>, is_loose: bool) -> Typing<'a> {
        const MISMATCH: Typing<'_> = Typing::Stop { shown: b"" };
        let paste = self.input.trim_ascii_end().split(|&byte| byte == b'\n');
        let paste = Vec::from_iter(paste.map(<[u8]>::trim_ascii_end));
        let mut shown = Vec::from_iter(screen.split(|&byte| byte == b'\n'));
        let cursor_line = shown.pop().unwrap_or_default();
        let Some(at) = line_of_cursor(&paste, &shown, cursor_line, is_loose) else {
            return MISMATCH;
        };
        let (line, is_last) = (paste[at], at + 1 == paste.len());
        let Some(rest) = rest_of_line(line, cursor_line, is_loose) else { return MISMATCH };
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
            Typing::Stop { shown: rest }
        } else {
            Typing::Keys([rest, b"\n"].concat())
        }
    }
}

/// In a loose paste, this stands for any lines. Following a paste only chooses what to type: the whole
/// screen is judged afterwards.
const GAP: &[u8] = b"...";

/// The paste's line for the cursor's, below the `shown` ones.
fn line_of_cursor(
    paste: &[&[u8]],
    shown: &[&[u8]],
    cursor_line: &[u8],
    is_loose: bool,
) -> Option<usize> {
    let has_its_pieces = |pasted: &[u8], line: &[u8]| {
        let [pasted, line] = [pasted, line.trim_ascii_end()].map(String::from_utf8_lossy);
        pasted == line
            || pasted.contains("[..]") && pasted.split("[..]").all(|piece| line.contains(piece))
    };
    let mut at = 0;
    for line in shown {
        let pasted = *paste.get(at)?;
        at += match paste.get(at + 1) {
            Some(next) if is_loose && pasted == GAP => 2 * usize::from(has_its_pieces(next, line)),
            _ if is_loose || pasted == line.trim_ascii_end() => 1,
            _ => return None,
        };
    }
    // With no prompt, nothing says that the gap is over.
    let is_in_a_gap = is_loose && paste.get(at) == Some(&GAP);
    Some(at + usize::from(is_in_a_gap))
        .filter(|&at| at < paste.len() && !(is_in_a_gap && cursor_line.is_empty()))
}

/// What the paste's `line` has after the cursor.
fn rest_of_line<'a>(line: &'a [u8], cursor_line: &[u8], is_loose: bool) -> Option<&'a [u8]> {
    if line == cursor_line.trim_ascii_end() {
        return Some(b"");
    }
    // The longest end of the prompt that the paste has too.
    let after_its_end = || {
        let starts = cursor_line.len().saturating_sub(200)..cursor_line.trim_ascii_end().len();
        starts.map(|start| &cursor_line[start..]).find_map(|end| {
            match memchr::memmem::rfind(line, end) {
                Some(at) => Some(&line[at + end.len()..]),
                None => line.ends_with(end.trim_ascii_end()).then_some(&b""[..]),
            }
        })
    };
    line.strip_prefix(cursor_line).or_else(|| is_loose.then(after_its_end)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all_typed(input: &str, feed: &Feed, by_line: bool) -> Vec<String> {
        let mut typist = Typist::new(input.as_bytes(), feed);
        let pieces = std::iter::from_fn(|| match typist.next(b"", by_line) {
            Typing::Keys(keys) => Some(String::from_utf8(keys).unwrap()),
            _ => None,
        });
        pieces.collect()
    }

    #[test]
    fn input_is_typed_by_line_by_key_or_by_step() {
        let terminal = Feed::Terminal { keys: false };
        let long = "x".repeat(LONGEST_PIECE);
        let cases: [(&str, &Feed, bool, &[&str]); 5] = [
            ("", &terminal, true, &[]),
            ("a b\n\nc", &terminal, true, &["a b\n", "\n", "c"]),
            ("aé\n", &terminal, false, &["a", "é", "\n"]),
            (&format!("{long}y\n"), &terminal, true, &[&long, "y\n"]),
            ("2 2\nhj\n", &Feed::Paced { cuts: vec![4, 5, 6] }, true, &["2 2\n", "h", "j", "\n"]),
        ];
        for (input, feed, by_line, pieces) in cases {
            assert_eq!(all_typed(input, feed, by_line), pieces);
        }
    }

    #[test]
    fn a_paste_is_typed_from_the_cursor_unless_that_would_hide_a_mistake() {
        const STOP: Typing<'_> = Typing::Stop { shown: b"" };
        let cases = [
            ("Name: Ann\nHi\n", None, "Name: ", Typing::Keys(b"Ann\n".into())),
            ("Name:  \nHi\n", None, "Name: ", Typing::Keys(b"\n".into())),
            ("Hi\n> q\n", None, "Hi \n> ", Typing::Stop { shown: b"q" }),
            ("Name: Ann\nHi\n", None, "Name:", STOP),
            ("Name: Ann\nHi\n", None, "name: ", STOP),
            ("> h\nHi\n", Some("> "), "", STOP),
            ("Hi\n> h\nBye\n", None, "Ho\n> ", STOP),
            ("Bye\n", None, "", STOP),
        ];
        for (paste, prompt, screen, action) in cases {
            let feed =
                Feed::Paste { keys: false, prompt: prompt.map(String::from), is_loose: false };
            let next = Typist::new(paste.as_bytes(), &feed).next(screen.as_bytes(), true);
            assert_eq!(next, action, "{paste:?} at {screen:?}");
        }
    }

    #[test]
    fn typing_never_completes_a_paste_for_a_wrong_program() {
        const PASTE: &str = "Name: Ann\nHello Ann\nName:";
        // What the program prints before each read, and the screen at which typing stops.
        let cases = [
            (["Name: ", "Hello Ann\nName: ", ""], "Name: Ann\nHello Ann\nName: "),
            (["Name:", "Hello Ann\nName:", ""], "Name:"),
            (["Name: ", "hello Ann\nName: ", ""], "Name: Ann\nhello Ann\nName: "),
            (["Name: ", "Hello Ann\n\nName: ", ""], "Name: Ann\nHello Ann\n\nName: "),
            (["Name: ", "", ""], "Name: Ann\nHello Ann\n"),
            (["", "", ""], "Name: Ann\nHello Ann\n"),
        ];
        let feed = Feed::Paste { keys: false, prompt: None, is_loose: false };
        for (prints, last_screen) in cases {
            let (mut typist, mut screen) = (Typist::new(PASTE.as_bytes(), &feed), Vec::new());
            let stop = prints.iter().find_map(|printed| {
                screen.extend(printed.bytes());
                let typing = typist.next(&screen, true);
                let Typing::Keys(echoed) = typing else { return Some(typing) };
                screen.extend(echoed);
                None
            });
            assert_eq!(stop, Some(Typing::Stop { shown: b"" }), "{prints:?}");
            assert_eq!(screen.as_bstr(), last_screen);
        }
    }

    #[test]
    fn every_byte_is_typed_once_and_in_order() {
        use rand_chacha::rand_core::{Rng, SeedableRng};
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for round in 0..500 {
            let input: String =
                (0..round % 20).map(|_| ['a', ' ', '\n'][random.next_u32() as usize % 3]).collect();
            let cuts = (0..input.len()).filter(|_| random.next_u32() % 3 == 0).collect();
            assert_eq!(all_typed(&input, &Feed::Paced { cuts }, round % 2 == 0).concat(), input);
        }
    }
}
