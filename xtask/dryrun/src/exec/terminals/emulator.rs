//! What a terminal shows. vt100 does the work, and this adds the few codes of `TERM=screen` that it lacks.

use super::pty::Pty;
use super::styles;
use crate::model::TerminalSize;
use std::collections::VecDeque;
use std::io;
use std::num::NonZeroU16;
use std::ops::Range;
use unicode_width::UnicodeWidthChar;

pub const TERM: &str = "screen";
pub const ESCAPE: u8 = 0x1b;
const LONGEST_CODE: usize = 64;
const MOST_REPEATS: usize = 500;
/// While lines are drawn, each of the first stands for that of the second.
const LINE_DRAWING: [&str; 2] =
    ["+,-.0`abcdefghijklmnopqrstuvwxyz{|}~", "→←↑↓█◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·"];
/// vt100 drops U+FFFD, so this holds the place of a byte that is no UTF-8. No text may use it.
const BAD_BYTE: char = '\u{fdd0}';

pub struct Emulator {
    parser: vt100::Parser,
    size: TerminalSize,
    /// A tall one takes nothing more once it is full, so that its start stays.
    is_tall: bool,
    /// Whether a newline comes with no carriage return, and stands for both.
    has_bare_newlines: bool,
    /// How much of the output it has had.
    taken: usize,
    /// An escape code that is not yet whole.
    code: Vec<u8>,
    /// Likewise, a character.
    character: Vec<u8>,
    draws_lines: bool,
    inserts: bool,
    wraps: bool,
    has_replied: bool,
    /// Texts that it has yet to show, in their order.
    pub awaited: VecDeque<String>,
    /// Whether a character was drawn since those were last looked for.
    has_drawn: bool,
}

impl Emulator {
    pub fn screen(size: TerminalSize) -> Self {
        Self { is_tall: false, ..Self::tall(size, size.rows.into()) }
    }

    pub fn for_bare_newlines(size: TerminalSize) -> Self {
        Self { has_bare_newlines: true, ..Self::screen(size) }
    }

    pub fn tall(size: TerminalSize, rows: usize) -> Self {
        let positive = |count: u16| NonZeroU16::new(count).unwrap_or(NonZeroU16::MIN);
        let rows = positive(rows.min(20_000) as u16);
        Self {
            parser: vt100::Parser::new(rows, positive(size.columns), 0),
            size,
            is_tall: true,
            has_bare_newlines: false,
            taken: 0,
            code: Vec::new(),
            character: Vec::new(),
            draws_lines: false,
            inserts: false,
            wraps: true,
            has_replied: false,
            awaited: VecDeque::new(),
            has_drawn: false,
        }
    }

    pub fn taken(&self) -> usize {
        self.taken
    }

    /// Takes what is new in all the `output` so far, and replies to any question in it.
    pub fn catch_up(&mut self, output: &[u8], pty: &mut Pty) -> io::Result<()> {
        let start = std::mem::replace(&mut self.taken, output.len());
        for &byte in &output[start..] {
            let screen = self.parser.screen();
            if self.is_tall && screen.cursor_position().0 + 1 == screen.size().0.get() {
                break;
            }
            if let Some(reply) = self.take(byte) {
                self.has_replied = true;
                // A program that asks without reading fills the terminal, and then gets no more.
                match pty.type_in(reply.as_bytes()) {
                    Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Since this was last asked. A program that was seen waiting may have waited for that reply.
    pub fn has_just_replied(&mut self) -> bool {
        std::mem::take(&mut self.has_replied)
    }

    /// With no white space at the end of a row, and no empty rows at the bottom.
    pub fn rows(&self, with_styles: bool) -> String {
        let (screen, mut all) = (self.parser.screen(), String::new());
        for (row, text) in (0..).zip(screen.rows(0, self.size.columns)) {
            all.extend([text.trim_end(), "\n"]);
            all.extend(with_styles.then(|| styles::lines_below(screen, row)));
        }
        with_marks(all.trim_end()).lines().flat_map(|row| [row, "\n"]).collect()
    }

    /// Strikes off the awaited texts that the screen now shows.
    pub fn look_for_awaited(&mut self) {
        self.look_in_rows(0..self.size.rows);
    }

    fn look_in_rows(&mut self, rows: Range<u16>) {
        let (screen, columns) = (self.parser.screen(), self.size.columns);
        let text_of = |row: u16| {
            let cells = (0..columns).filter_map(|column| screen.cell(row, column));
            let cells = cells.filter(|cell| !cell.is_wide_continuation());
            let texts = cells.map(|cell| if cell.has_contents() { cell.contents() } else { " " });
            String::from_iter(texts)
        };
        let is_shown = |text: &String| rows.clone().any(|row| text_of(row).contains(text));
        while self.awaited.front().is_some_and(is_shown) {
            self.awaited.pop_front();
        }
    }

    /// With wrapped rows joined, as when they are copied, and as far as the cursor at least.
    pub fn text(&self) -> Vec<u8> {
        let screen = self.parser.screen();
        let ((row, column), all) = (screen.cursor_position(), screen.contents());
        let is_blank = |cell: &vt100::Cell| !cell.has_contents() && !cell.is_wide_continuation();
        let skipped =
            (0..column).rev().take_while(|&at| screen.cell(row, at).is_some_and(is_blank));
        let to_cursor = screen.contents_between(0, 0, row, column) + &" ".repeat(skipped.count());
        with_marks(if all.trim_end().len() > to_cursor.len() { &all } else { &to_cursor }).into()
    }

    /// Changes with anything that can be seen, colours too.
    pub fn looks(&self) -> String {
        self.parser.screen().contents_formatted()
    }

    /// Arrows send other codes while the program asks for that.
    pub fn as_sent(&self, key: &str) -> String {
        let is_arrow =
            key.len() == 3 && key.starts_with("\x1b[") && key.ends_with(['A', 'B', 'C', 'D']);
        if is_arrow && self.parser.screen().application_cursor() {
            key.replace('[', "O")
        } else {
            key.into()
        }
    }

    fn take(&mut self, byte: u8) -> Option<String> {
        if byte.is_ascii() && !self.character.is_empty() {
            self.mark_bad_bytes();
        }
        // What a code is about to erase was shown all the same, however the output came in pieces.
        if byte.is_ascii_control()
            && !self.awaited.is_empty()
            && std::mem::take(&mut self.has_drawn)
        {
            let row = self.parser.screen().cursor_position().0;
            self.look_in_rows(row..row + 1);
        }
        if byte == ESCAPE {
            self.parser.process(&std::mem::take(&mut self.code));
        } else if self.code.is_empty() {
            self.print(byte);
            return None;
        }
        self.code.push(byte);
        let is_whole = match self.code[1..] {
            [] | [b'['] => false,
            [b'[', .., last] => last >= b'@',
            [.., last] => last >= b'0',
        };
        if !is_whole && self.code.len() < LONGEST_CODE {
            return None;
        }
        let code = std::mem::take(&mut self.code);
        self.obey(&code)
    }

    fn print(&mut self, byte: u8) {
        match byte {
            0x0e | 0x0f => self.draws_lines = byte == 0x0e,
            b'\n' if self.has_bare_newlines => self.parser.process(b"\r\n"),
            _ if byte.is_ascii_control() => self.parser.process(&[byte]),
            _ if byte.is_ascii() => {
                let at = self.draws_lines.then(|| LINE_DRAWING[0].find(char::from(byte))).flatten();
                self.draw(at.and_then(|at| LINE_DRAWING[1].chars().nth(at)).unwrap_or(byte.into()))
            }
            _ => self.add_to_character(byte),
        }
    }

    fn add_to_character(&mut self, byte: u8) {
        let continues_one = byte < 0xc0;
        if !continues_one {
            self.mark_bad_bytes();
        }
        self.character.push(byte);
        match str::from_utf8(&self.character).map(|text| text.chars().next()) {
            Ok(character) => {
                self.character.clear();
                let character = character.filter(|one| *one != char::REPLACEMENT_CHARACTER);
                self.draw(character.unwrap_or(BAD_BYTE))
            }
            Err(error) if error.error_len().is_some() => self.mark_bad_bytes(),
            Err(_) => {}
        }
    }

    fn mark_bad_bytes(&mut self) {
        std::mem::take(&mut self.character).iter().for_each(|_| self.draw(BAD_BYTE));
    }

    fn draw(&mut self, character: char) {
        let width = character.width().unwrap_or(0) as u16;
        let last_place = self.size.columns.saturating_sub(width);
        if !self.wraps && self.parser.screen().cursor_position().1 > last_place {
            self.move_to_column(last_place);
        }
        if self.inserts && width > 0 {
            self.parser.process(format!("\x1b[{width}@").as_bytes());
        }
        self.parser.process(character.encode_utf8(&mut [0; 4]).as_bytes());
        self.has_drawn = true;
    }

    fn move_to_column(&mut self, column: u16) {
        self.parser.process(format!("\x1b[{}G", column + 1).as_bytes());
    }

    /// Gives the terminal's reply, if the code is a question.
    fn obey(&mut self, code: &[u8]) -> Option<String> {
        let (row, column) = self.parser.screen().cursor_position();
        match &code[1..] {
            b"[6n" => {
                let (row, column) =
                    (row.min(self.size.rows - 1), column.min(self.size.columns - 1));
                return Some(format!("\x1b[{};{}R", row + 1, column + 1));
            }
            b"[5n" => return Some("\x1b[0n".into()),
            b"[c" | b"[0c" => return Some("\x1b[?1;2c".into()),
            b"(0" | b"(B" => self.draws_lines = code.ends_with(b"0"),
            b"[4h" | b"[4l" => self.inserts = code.ends_with(b"h"),
            [b'[', b'?', modes @ .., last @ (b'h' | b'l')] => {
                if modes.split(|&byte| byte == b';').any(|mode| mode == b"7") {
                    self.wraps = *last == b'h';
                }
                self.parser.process(code)
            }
            b"[s" => self.parser.process(b"\x1b7"),
            b"[u" => self.parser.process(b"\x1b8"),
            b"D" => self.parser.process(b"\n"),
            b"E" => self.parser.process(b"\r\n"),
            b"[Z" => self.move_to_column(column.saturating_sub(1) / 8 * 8),
            // A few bytes must not keep the supervisor busy.
            [b'[', count @ .., last @ (b'@' | b'L' | b'M' | b'P' | b'S' | b'T' | b'b')]
                if count.len() > 2 =>
            {
                let count = String::from_utf8_lossy(count).parse().unwrap_or(MOST_REPEATS);
                let code = format!("\x1b[{}{}", MOST_REPEATS.min(count), char::from(*last));
                self.parser.process(code.as_bytes())
            }
            _ => self.parser.process(code),
        }
        None
    }
}

fn with_marks(text: &str) -> String {
    text.replace(BAD_BYTE, "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(output: &[u8], awaited: &[&str]) -> Emulator {
        let mut emulator = Emulator::screen(TerminalSize { columns: 20, rows: 3 });
        emulator.awaited.extend(awaited.iter().map(|text| text.to_string()));
        output.iter().for_each(|&byte| _ = emulator.take(byte));
        emulator
    }

    #[test]
    fn the_codes_that_vt100_lacks_draw_what_a_terminal_would() {
        for (output, rows) in [
            (&b"\x0elq\x1b[1mk\x0fq \x1b(0x0+,-.\x1b(Bx0"[..], "┌─┐q │█→←↑↓x0\n"),
            (b"a\x1b[sbc\x1b[uX\x1bEd\x1bDe", "aXc\nd\n e\n"),
            (b"ac\x08\x1b[4h\xc3\xa9\x1b[4l", "aéc\n"),
            (b"\t\tb\x1b[Z\x1b[Za\r\n\r\n", "        a       b\n"),
            (b"a\x1b[?25;7l\x1b[3;19Hbcde", "a\n\n                  be\n"),
            (b"\x1b[?7l\x1b[?7h\x1b[1;20Hab", "                   a\nb\n"),
            (b"a\xfe\xfeb\xe2\x82c\xe2\xc3\xa9\xef\xbf\xbd", "a��b��c�é�\n"),
        ] {
            assert_eq!(after(output, &[]).rows(false), rows);
        }
    }

    #[test]
    fn styles_are_marked_below_their_row_and_only_where_they_can_be_seen() {
        let output =
            b"\x1b[7mon \x1b[m \x1b[1;31ma b\x1b[m\r\nplain\x1b[32m  \r\n\x1b[48;5;208m \x1b[m";
        insta::assert_snapshot!(after(output, &[]).rows(true), @r"
        on  a b
        ~~~ [reverse]
            ~ ~ [bold, red]
        plain

        ~ [on colour 208]
        ");
    }

    #[test]
    fn a_text_counts_as_shown_even_if_it_is_erased_at_once() {
        assert_eq!(after(b"one\r\x1b[Ktwo?\r", &["one", "two? ", "one"]).awaited, ["one"]);
    }
}
