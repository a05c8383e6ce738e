//! Failures of a shell transcript that say nothing of the program, and so may cost no mark.

use super::script::{self, Exchange};
use crate::model::{Damage, Fault, Ignore, Script, Transcript};
use crate::text;

pub fn behind(
    fault: &Fault,
    script: &Script,
    actual: &Transcript,
    ignore: Ignore,
) -> Option<Damage> {
    let Fault::Command { index, .. } = fault else { return None };
    let exchange = script::exchanges(script, actual, ignore).nth(*index)?;
    missing_tool(&exchange).or_else(|| costly_pattern(&exchange))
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
    Some(Damage { line: command.line, problem })
}

fn costly_pattern(exchange: &Exchange<'_>) -> Option<Damage> {
    let expected = exchange.command.output.iter().filter(|line| exchange.counts(&line.text));
    let mut pairs = expected.zip(exchange.lines.iter().filter(|line| exchange.counts(line)));
    let (expected, line) = pairs.find(|(expected, line)| !exchange.fits(expected, line))?;
    if expected.pattern.as_ref()?.is_match(&line[..]).is_ok() {
        return None;
    }
    let problem = "this pattern backtracks too much to tell whether it matches; make it simpler";
    Some(Damage { line: expected.line, problem: problem.into() })
}
