//! Holds each command of a shell transcript against the lines that follow it.

use super::wildcards::LinePattern;
use super::{gaps, view};
use crate::model::{
    Damage, Dialect, Ending, ExpectedLine, Fault, GoldenProblem, Ignore, Script, ScriptCommand,
    Transcript, Verdict,
};
use crate::text;
use bstr::ByteSlice;

/// Whether the file has nothing to run, or asked to be skipped.
pub fn is_skipped(script: &Script, actual: &Transcript) -> bool {
    script.live().next().is_none()
        || (script.dialect == Dialect::Cram && actual.ending == Ending::Exit(Script::SKIP))
}

/// The verdict on the first command that is wrong, if one is.
pub fn objection(script: &Script, actual: &Transcript, ignore: Ignore) -> Option<Verdict> {
    if let Some(fault) = Fault::of_abnormal(&actual.ending) {
        return Some(Verdict::Failed(fault));
    }
    for (index, exchange) in exchanges(script, actual, ignore).enumerate() {
        let never_ran = script.dialect == Dialect::Markdown && index >= actual.replies.len();
        let has_run = !never_ran && exchange.shell_complaint.is_none();
        let only_status = has_run && exchange.only_status_is_wrong();
        if has_run && !only_status && exchange.output_fits() {
            continue;
        }
        // Such a failure says nothing of the program, and so may cost no mark.
        if let Some(damage) = missing_tool(&exchange).or_else(|| costly_pattern(&exchange)) {
            let file = script.label.clone();
            return Some(Verdict::Unjudged(GoldenProblem::Damaged { file, damage }));
        }
        return Some(Verdict::Failed(Fault::Command { index, only_status }));
    }
    None
}

/// One command, and what it did.
pub struct Exchange<'a> {
    pub script: &'a Script,
    pub command: &'a ScriptCommand,
    /// Its output as the file would have it, a line each, but with nothing escaped.
    pub lines: Vec<Vec<u8>>,
    pub status: i32,
    /// Why the shell could not run the command as it is written. No expectation excuses that.
    pub shell_complaint: Option<&'a str>,
    ignore: Ignore,
}

/// As in cram, the commands after one that ends the shell count as having printed nothing.
pub fn exchanges<'a>(
    script: &'a Script,
    actual: &'a Transcript,
    ignore: Ignore,
) -> impl Iterator<Item = Exchange<'a>> {
    script.live().enumerate().map(move |(index, command)| {
        let reply = actual.replies.get(index);
        let output = reply.map_or(&[][..], |reply| &reply.output);
        let status = match (reply.map(|reply| reply.status), &actual.ending) {
            (Some(Some(status)), _) => status,
            // This is the command that ended the shell.
            (Some(None), Ending::Exit(status)) => *status,
            _ => 0,
        };
        let lines = match script.dialect {
            Dialect::Cram => cram_lines(output)
                .chain((status != 0).then(|| format!("[{status}]").into()))
                .collect(),
            Dialect::Markdown => markdown_lines(output, script, command),
        };
        let shell_complaint = reply.and_then(|reply| reply.shell_complaint.as_deref());
        Exchange { script, command, lines, status, shell_complaint, ignore }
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
    let output = output.replace(b"\r\n", b"\n");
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
        self.matcher(expected)(line)
    }

    /// The expected line is prepared once, since it may be held against many.
    fn matcher(&self, expected: &ExpectedLine) -> impl Fn(&[u8]) -> bool {
        let plain = view::plain(&expected.text, self.ignore);
        let wildcards = (self.script.dialect == Dialect::Markdown).then(|| {
            let filled = expected.text.replace(b"[EXE]", b"");
            LinePattern::new(&view::plain(&filled.replace(b"[ROOT]", b"[CWD]"), self.ignore))
        });
        let matches = |line: &[u8]| {
            expected.pattern.as_ref().is_some_and(|one| one.is_match(line).unwrap_or(false))
        };
        move |line| {
            let plain_line = view::plain(line, self.ignore);
            if plain == plain_line {
                return true;
            }
            if let Some(wildcards) = &wildcards {
                return wildcards.fits(&plain_line);
            }
            let written = escaped(line);
            matches(line) || written == expected.text || (written != line && matches(&written))
        }
    }

    /// Whether the suite's rules let this line count.
    pub fn counts(&self, line: &[u8]) -> bool {
        view::counts(line, self.ignore)
    }

    pub fn output_fits(&self) -> bool {
        self.all_fit(&self.command.output, &self.lines)
    }

    fn only_status_is_wrong(&self) -> bool {
        match self.script.dialect {
            Dialect::Markdown => !self.command.status.allows(self.status) && self.output_fits(),
            Dialect::Cram => {
                let expected = &self.command.output;
                let printed = &self.lines[..self.lines.len() - usize::from(self.status != 0)];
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

    fn all_fit(&self, expected: &[ExpectedLine], lines: &[Vec<u8>]) -> bool {
        let expected = expected.iter().filter(|line| self.counts(&line.text));
        let wanted =
            Vec::from_iter(expected.map(|line| (self.is_any_lines(line), self.matcher(line))));
        let lines = Vec::from_iter(lines.iter().filter(|line| self.counts(line)));
        gaps::first_misfit(&wanted, &lines, |(is_gap, _)| *is_gap, |(_, fits), line| fits(line))
            .is_none()
    }
}

/// A line as cram writes it. One that would be read as a command is escaped too.
pub fn escaped(line: &[u8]) -> Vec<u8> {
    let is_command = line.starts_with(b"$ ") || line.starts_with(b"> ");
    let is_annotated =
        [" (re)", " (glob)", " (esc)"].iter().any(|ending| line.ends_with(ending.as_bytes()));
    let is_visible = str::from_utf8(line).is_ok_and(|line| !line.contains(text::is_invisible));
    if !is_command && !is_annotated && is_visible {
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

/// The name may have come from the program's output, so only one that the command has is believed. A
/// path may be one that the program should have made.
fn missing_tool(exchange: &Exchange<'_>) -> Option<Damage> {
    let (complaint, command) = (exchange.shell_complaint?, exchange.command);
    let name =
        complaint.strip_suffix(": not found").or(complaint.strip_suffix(": command not found"))?;
    let is_in_command = command.text.iter().any(|line| text::has_word(line, name));
    if name == exchange.script.program || name.contains('/') || !is_in_command {
        return None;
    }
    let problem = format!(
        "the command `{name}` is not found; mend its name, install it, or put `? skipped` on the line after it"
    );
    Some(Damage::new(command.line, problem))
}

fn costly_pattern(exchange: &Exchange<'_>) -> Option<Damage> {
    let expected = exchange.command.output.iter().filter(|line| exchange.counts(&line.text));
    let mut pairs = expected.zip(exchange.lines.iter().filter(|line| exchange.counts(line)));
    let (expected, line) = pairs.find(|(expected, line)| !exchange.fits(expected, line))?;
    if expected.pattern.as_ref()?.is_match(&line[..]).is_ok() {
        return None;
    }
    let problem = "this pattern backtracks too much to tell whether it matches; make it simpler";
    Some(Damage::new(expected.line, problem))
}
