//! A talk with an interactor.

use super::excerpt::most_lines;
use crate::model::{Conversation, Speaker};
use crate::text;
use bstr::ByteSlice;

pub const DEADLOCK: &str = "the program and the interactor both waited for input; output may need flushing or a final newline, or the program may be reading when it should print or exit";

/// A line for each of the last lines that were said, with who said it.
pub fn last_exchanges(talk: &Conversation, in_full: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for (speaker, said) in &talk.last_turns {
        let who = if *speaker == Speaker::Program { "program" } else { "interactor" };
        let line = |line: &[u8]| match line.strip_suffix(b"\n") {
            Some(line) => text::shorten(&text::visible(line), 200),
            None => text::shorten(&text::visible(line), 200) + " (no newline)",
        };
        lines.extend(said.lines_with_terminator().map(|said| format!("{who:>10}: {}", line(said))));
    }
    lines.drain(..lines.len().saturating_sub(most_lines(12, in_full)));
    if lines.is_empty() { vec!["(nothing was said)".into()] } else { lines }
}
