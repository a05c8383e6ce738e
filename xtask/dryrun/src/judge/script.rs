//! Holds each command of a shell transcript against the lines that follow it.

use super::wildcards;
use crate::model::{
    Dialect, Ending, ExpectedLine, Fault, Ignore, Reply, Script, ScriptCommand, Transcript,
};
use crate::text;

pub fn is_skipped(script: &Script, actual: &Transcript) -> bool {
    match script.dialect {
        Dialect::Cram => actual.ending == Ending::Exit(Script::SKIP),
        Dialect::Markdown => script.live().next().is_none(),
    }
}

pub fn fault(script: &Script, actual: &Transcript, ignore: Ignore) -> Option<Fault> {
    Fault::of_abnormal(&actual.ending).or_else(|| {
        exchanges(script, actual, ignore).enumerate().find_map(|(index, exchange)| {
            let only_status = exchange.only_status_is_wrong();
            (only_status || !exchange.output_fits())
                .then_some(Fault::Command { index, only_status })
        })
    })
}

/// One command, and what it did.
pub struct Exchange<'a> {
    pub script: &'a Script,
    pub command: &'a ScriptCommand,
    /// Its output as the file would have it, a line each, but with nothing escaped.
    pub lines: Vec<Vec<u8>>,
    pub status: i32,
    ignore: Ignore,
}

/// As in cram, the commands after one that ends the shell count as having printed nothing.
pub fn exchanges<'a>(
    script: &'a Script,
    actual: &'a Transcript,
    ignore: Ignore,
) -> impl Iterator<Item = Exchange<'a>> {
    script.live().enumerate().map(move |(index, command)| {
        let (output, status) = match (actual.replies.get(index), &actual.ending) {
            (Some(Reply { output, status: None }), Ending::Exit(status)) => (&output[..], *status),
            (Some(Reply { output, status }), _) => (&output[..], status.unwrap_or(0)),
            (None, _) => (&[][..], 0),
        };
        let lines = match script.dialect {
            Dialect::Cram => cram_lines(output)
                .chain((status != 0).then(|| format!("[{status}]").into()))
                .collect(),
            Dialect::Markdown => markdown_lines(output, script, command),
        };
        Exchange { script, command, lines, status, ignore }
    })
}

/// A lone carriage return ends a line too.
fn cram_lines(output: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let lines = output.chunk_by(|&byte, &next| byte != b'\n' && (byte != b'\r' || next == b'\n'));
    lines.map(|line| {
        line.strip_suffix(b"\n").map_or_else(|| [line, b" (no-eol)"].concat(), Vec::from)
    })
}

fn markdown_lines(output: &[u8], script: &Script, command: &ScriptCommand) -> Vec<Vec<u8>> {
    let output = text::replaced(output, b"\r\n", b"\n");
    let mut lines = Vec::from_iter(output.split(|&byte| byte == b'\n').map(Vec::from));
    let is_spelled = script.spells_last_newline_of(command);
    if (!is_spelled || (output.is_empty() && command.output.is_empty()))
        && lines.last().is_some_and(Vec::is_empty)
    {
        lines.pop();
    }
    lines
}

impl Exchange<'_> {
    pub fn is_any_lines(&self, expected: &ExpectedLine) -> bool {
        self.script.dialect == Dialect::Markdown && expected.text == b"..."
    }

    pub fn fits(&self, expected: &ExpectedLine, line: &[u8]) -> bool {
        let plain = |line: &[u8]| {
            let line = if self.ignore.trailing_space { line.trim_ascii_end() } else { line };
            if self.ignore.case { text::lower_case(line) } else { line.into() }
        };
        if expected.text == line || plain(&expected.text) == plain(line) {
            return true;
        }
        if self.script.dialect == Dialect::Cram {
            let matches = |line: &[u8]| {
                expected.pattern.as_ref().is_some_and(|pattern| pattern.is_match(line))
            };
            return matches(line)
                || Some(escaped(line)).is_some_and(|line| line == expected.text || matches(&line));
        }
        let pattern =
            text::replaced(&text::replaced(&expected.text, b"[EXE]", b""), b"[ROOT]", b"[CWD]");
        // trycmd writes every backslash that a program prints as a slash.
        [line, &text::replaced(line, b"\\", b"/")]
            .iter()
            .any(|line| wildcards::line_fits(&plain(&pattern), &plain(line)))
    }

    pub fn output_fits(&self) -> bool {
        self.all_fit(&self.command.output, &self.lines)
    }

    pub fn only_status_is_wrong(&self) -> bool {
        match self.script.dialect {
            Dialect::Markdown => !self.command.status.allows(self.status) && self.output_fits(),
            Dialect::Cram => {
                let (expected, printed) = (
                    &self.command.output,
                    &self.lines[..self.lines.len() - usize::from(self.status != 0)],
                );
                let stated = usize::from(self.stated_status().is_some());
                !self.output_fits() && self.all_fit(&expected[..expected.len() - stated], printed)
            }
        }
    }

    /// In a cram file, the status in a last line such as `[1]`.
    pub fn stated_status(&self) -> Option<u8> {
        let last = self.command.output.last()?.text.strip_prefix(b"[")?.strip_suffix(b"]")?;
        std::str::from_utf8(last).ok()?.parse().ok()
    }

    /// `...` takes as few lines as it can, and more only if what follows does not fit.
    fn all_fit(&self, expected: &[ExpectedLine], lines: &[Vec<u8>]) -> bool {
        let counts = |line: &[u8]| !(self.ignore.blank_lines && line.trim_ascii().is_empty());
        let expected = Vec::from_iter(expected.iter().filter(|line| counts(&line.text)));
        let lines = Vec::from_iter(lines.iter().filter(|line| counts(line)));
        let (mut wanted, mut at, mut last_gap) = (0, 0, None);
        while at < lines.len() {
            match (expected.get(wanted), last_gap) {
                (Some(line), _) if self.is_any_lines(line) => {
                    (wanted, last_gap) = (wanted + 1, Some((wanted + 1, at)))
                }
                (Some(line), _) if self.fits(line, lines[at]) => {
                    (wanted, at) = (wanted + 1, at + 1)
                }
                (_, Some((after, from))) => {
                    (wanted, at, last_gap) = (after, from + 1, Some((after, from + 1)))
                }
                (_, None) => return false,
            }
        }
        expected[wanted..].iter().all(|line| self.is_any_lines(line))
    }
}

/// A line as cram writes it. One that would be read as a command is escaped too.
pub fn escaped(line: &[u8]) -> Vec<u8> {
    let is_command = line.starts_with(b"$ ") || line.starts_with(b"> ");
    let is_annotated =
        [" (re)", " (glob)", " (esc)"].iter().any(|ending| line.ends_with(ending.as_bytes()));
    if !is_command
        && !is_annotated
        && std::str::from_utf8(line).is_ok_and(|line| !line.contains(text::is_invisible))
    {
        return line.into();
    }
    let mut written = String::new();
    text::push_escaped(&mut written, &line[..usize::from(is_command)]);
    for chunk in line[usize::from(is_command)..].utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\\' | '\t' | '\r' => written.extend(character.escape_default()),
                _ if text::is_invisible(character) => {
                    text::push_escaped(&mut written, character.to_string().as_bytes())
                }
                _ => written.push(character),
            }
        }
        text::push_escaped(&mut written, chunk.invalid());
    }
    (written + " (esc)").into()
}
