//! cram's syntax.

use crate::model::{Damage, ExpectedLine, ScriptCommand};
use crate::text;
use regex::bytes::{Regex, RegexBuilder};

pub fn parse(lines: &[&[u8]]) -> Result<Vec<ScriptCommand>, Damage> {
    let mut commands: Vec<ScriptCommand> = Vec::new();
    for (line, whole) in (1..).zip(lines) {
        let damage = |problem: &str| Damage { line, problem: problem.into() };
        let Some(rest) = whole.strip_prefix(b"  ") else { continue };
        match (rest, commands.last_mut()) {
            _ if rest.contains(&0) => {
                return Err(damage(
                    "this line holds a NUL; write it as \\x00, and end the line in ` (esc)`",
                ));
            }
            ([b'$', b' ', text @ ..], _) => commands.push(ScriptCommand {
                line,
                text: vec![text.into()],
                ..ScriptCommand::default()
            }),
            ([b'>', b' ', text @ ..], Some(command)) => command.text.push(text.into()),
            (_, Some(command)) => {
                let pattern = pattern(rest).transpose().map_err(|error| {
                    let said = error.to_string();
                    let problem =
                        said.lines().last().unwrap_or_default().trim_start_matches("error: ");
                    damage(&format!(
                        "this is no regular expression: {problem}; mend it, or use (glob)"
                    ))
                })?;
                command.output.push(ExpectedLine { line, text: rest.into(), pattern });
            }
            (_, None) => {
                return Err(damage(
                    "this output comes before any command; a command starts with exactly two spaces and `$ `",
                ));
            }
        }
    }
    Ok(commands)
}

fn pattern(line: &[u8]) -> Option<Result<Regex, regex::Error>> {
    let literal = |bytes: &[u8]| {
        let mut escaped = String::new();
        text::push_escaped(&mut escaped, bytes);
        escaped
    };
    let compile = |pattern: &str| {
        // As in cram, the end is tied only to the last of several alternatives.
        let with = |unicode: bool| {
            RegexBuilder::new(&format!(r"^(?:{pattern}\z)")).unicode(unicode).build()
        };
        with(false).or_else(|_| with(true))
    };
    if let Some(escaped) = line.strip_suffix(b" (esc)") {
        return Some(compile(&literal(&unescape(escaped))));
    }
    if let Some(mut glob) = line.strip_suffix(b" (glob)") {
        let mut pattern = String::new();
        loop {
            let (part, rest) = match glob {
                [] => return Some(compile(&pattern)),
                [b'\\', sign @ (b'*' | b'?' | b'\\'), rest @ ..] => (literal(&[*sign]), rest),
                [b'*', rest @ ..] => (".*".into(), rest),
                [b'?', rest @ ..] => (".".into(), rest),
                [byte, rest @ ..] => (literal(&[*byte]), rest),
            };
            (pattern, glob) = (pattern + &part, rest);
        }
    }
    // Python takes these as text, where the regex crate gives them a meaning or refuses them.
    let pattern = String::from_utf8_lossy(line.strip_suffix(b" (re)")?)
        .replace(r"\<", "<")
        .replace(r"\>", ">");
    Some(
        compile(&pattern).or_else(|error| {
            compile(&pattern.replace(r"\{", "{").replace('{', r"\{")).or(Err(error))
        }),
    )
}

/// The escapes of a Python string.
fn unescape(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let [first, rest @ ..] = text {
        let number = |from: usize, digits: usize, radix: u32| {
            let value = u32::from_str_radix(
                std::str::from_utf8(rest.get(from..from + digits)?).ok()?,
                radix,
            )
            .ok()?;
            Some((value, from + digits))
        };
        let simple = |sign: &u8| {
            Some((
                u32::from(
                    b"\\'\"\x07\x08\x0c\n\r\t\x0b"
                        [b"\\'\"abfnrtv".iter().position(|known| known == sign)?],
                ),
                1,
            ))
        };
        let escape = match rest.first().filter(|_| *first == b'\\') {
            Some(b'x') => number(1, 2, 16),
            Some(b'u') => number(1, 4, 16),
            Some(b'U') => number(1, 8, 16),
            Some(b'0'..=b'7') => (1..=3).rev().find_map(|digits| number(0, digits, 8)),
            sign => sign.and_then(simple),
        };
        let (value, length) = escape.unwrap_or((u32::from(*first), 0));
        match char::from_u32(value).filter(|_| length > 3) {
            Some(character) => bytes.extend(character.to_string().bytes()),
            None => bytes.push(value as u8),
        }
        text = &rest[length..];
    }
    bytes
}
