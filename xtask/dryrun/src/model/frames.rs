//! The screens of one run as plain text: a heading for each, and its rows indented below that.

use borsh::{BorshDeserialize, BorshSerialize};

const HEADING: &str = "== ";
const INDENT: &str = "  ";

#[derive(Debug, Clone, Copy, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct TerminalSize {
    pub columns: u16,
    pub rows: u16,
}

impl Default for TerminalSize {
    fn default() -> Self {
        Self { columns: 80, rows: 24 }
    }
}

#[derive(Default)]
pub struct Frames(Vec<Frame>);

struct Frame {
    /// How many keys had been typed.
    keys: usize,
    heading: String,
    screen: String,
}

impl Frames {
    /// `last_key` is the name of the last of those `keys`. A screen that has not changed is left out.
    pub fn push(&mut self, keys: usize, last_key: Option<&str>, screen: String) {
        let heading =
            last_key.map_or("at the start".into(), |name| format!("after key {keys}: {name}"));
        self.add(Frame { keys, heading, screen });
    }

    /// Screens that a mask has made equal become one.
    pub fn read(text: &[u8]) -> Self {
        let mut frames = Self::default();
        let text = String::from_utf8_lossy(text);
        let lines = Vec::from_iter(text.lines());
        for lines in lines.chunk_by(|_, next| !next.starts_with(HEADING)) {
            let heading = lines[0].trim_start_matches(HEADING);
            let keys = heading.split([' ', ':']).nth(2).and_then(|keys| keys.parse().ok());
            let rows = lines[1..].iter().map(|row| row.strip_prefix(INDENT).unwrap_or(row));
            let screen = rows.flat_map(|row| [row, "\n"]).collect();
            frames.add(Frame { keys: keys.unwrap_or(0), heading: heading.into(), screen });
        }
        frames
    }

    /// `change` gets each screen by itself, so that it cannot touch a heading.
    pub fn changed(self, change: impl Fn(&mut Vec<u8>)) -> Self {
        let mut frames = Self::default();
        for frame in self.0 {
            let mut screen = frame.screen.into_bytes();
            change(&mut screen);
            frames.add(Frame { screen: String::from_utf8_lossy(&screen).into(), ..frame });
        }
        frames
    }

    pub fn text(&self) -> Vec<u8> {
        let mut text = String::new();
        for Frame { heading, screen, .. } in &self.0 {
            text.extend([HEADING, heading, "\n"]);
            for row in screen.lines() {
                text.extend([if row.is_empty() { "" } else { INDENT }, row, "\n"]);
            }
        }
        text.into()
    }

    /// The numbers of keys after which the screen changed.
    pub fn changes(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|frame| frame.keys)
    }

    pub fn after(&self, keys: usize) -> &str {
        let count = self.0.partition_point(|frame| frame.keys <= keys);
        self.0[..count].last().map_or("", |frame| &frame.screen)
    }

    /// A line that goes below a row, and points to the `cells` that have this style.
    pub fn style_line(cells: &[bool], style: &str) -> String {
        let marks = String::from_iter(cells.iter().map(|&has_it| if has_it { '~' } else { ' ' }));
        format!("{} [{style}]\n", marks.trim_end())
    }

    pub fn is_style_line(line: &str) -> bool {
        line.trim_start().starts_with('~') && line.contains("~ [") && line.ends_with(']')
    }

    /// The last screen, with each full row joined to the next.
    pub fn last_unwrapped(&self, size: TerminalSize) -> String {
        let rows = self.after(usize::MAX).lines().filter(|line| !Self::is_style_line(line));
        let is_full = |row: &str| row.chars().count() == usize::from(size.columns);
        rows.flat_map(|row| [row, if is_full(row) { "" } else { "\n" }]).collect()
    }

    fn add(&mut self, frame: Frame) {
        if self.0.last().is_none_or(|last| last.screen != frame.screen) {
            self.0.push(frame);
        }
    }
}
