//! cram's syntax.

use super::python_regex;
use crate::model::{Damage, ExpectedLine, Reading, ScriptCommand};
use crate::text;
use fancy_regex::{BytesMode, Regex, RegexBuilder};

/// Only a pattern with look-around or the like backtracks at all.
const MOST_BACKTRACKING: usize = 10_000_000;
const START: &str = "a command starts with exactly two spaces and `$ `";

pub fn parse(lines: &[&[u8]]) -> Result<Vec<ScriptCommand>, Damage> {
    let mut commands: Vec<ScriptCommand> = Vec::new();
    // Prose that looks like a command. It stands as one that is not run, so that a note names it.
    let mut misplaced = Vec::new();
    for (line, whole) in (1..).zip(lines) {
        let Some(rest) = whole.strip_prefix(b"  ") else {
            if let Some(text) = String::from_utf8_lossy(whole).trim_start().strip_prefix("$ ") {
                misplaced.push(ScriptCommand::new(line, text));
            }
            continue;
        };
        if rest.contains(&0) {
            let problem = "this line holds a NUL; write it as \\x00, and end the line in ` (esc)`";
            return Err(Damage::new(line, problem));
        }
        if let Some(text) = rest.strip_prefix(b"$ ") {
            let reading = Reading::Verbatim;
            commands.push(ScriptCommand { reading, ..ScriptCommand::new(line, text) });
            continue;
        }
        let Some(command) = commands.last_mut() else {
            return Err(Damage::new(
                line,
                format!("this output comes before any command; {START}"),
            ));
        };
        if let Some(text) = rest.strip_prefix(b"> ") {
            command.text.push(text.into());
            continue;
        }
        let pattern = pattern(rest).transpose().map_err(|why| {
            Damage::new(
                line,
                format!("this is no regular expression: {why}; mend it, or use (glob)"),
            )
        })?;
        command.output.push(ExpectedLine { line, text: rest.into(), pattern });
    }
    if let ([], [first, ..]) = (&commands[..], &misplaced[..]) {
        return Err(Damage::new(first.line, format!("this file has no command; {START}")));
    }
    commands.append(&mut misplaced);
    Ok(commands)
}

fn pattern(line: &[u8]) -> Option<Result<Regex, String>> {
    let literal = |bytes: &[u8]| {
        let mut escaped = String::new();
        text::push_escaped(&mut escaped, bytes);
        escaped
    };
    let compile = |pattern: &str| {
        RegexBuilder::new(&format!(r"\A(?:{pattern})"))
            .bytes_mode(BytesMode::Ascii)
            .backtrack_limit(MOST_BACKTRACKING)
            .build()
            .map_err(|error| error.to_string())
    };
    if let Some(escaped) = line.strip_suffix(b" (esc)") {
        return Some(compile(&(literal(&unescape(escaped)) + r"\z")));
    }
    if let Some(mut glob) = line.strip_suffix(b" (glob)") {
        let mut pattern = String::new();
        loop {
            let (part, rest) = match glob {
                [] => return Some(compile(&(pattern + r"\z"))),
                [b'\\', sign @ (b'*' | b'?' | b'\\'), rest @ ..] => (literal(&[*sign]), rest),
                [b'*', rest @ ..] => (".*".into(), rest),
                [b'?', rest @ ..] => (".".into(), rest),
                [byte, rest @ ..] => (literal(&[*byte]), rest),
            };
            (pattern, glob) = (pattern + &part, rest);
        }
    }
    // As in cram, the end is tied only to the last of several alternatives.
    let pattern = [line.strip_suffix(b" (re)")?, br"\Z"].concat();
    Some(python_regex::translate(&pattern).map_err(String::from).and_then(|ours| compile(&ours)))
}

/// The escapes of a Python string.
fn unescape(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let [first, rest @ ..] = text {
        // Each escape gives a value, and how many bytes follow its backslash.
        let number = |from: usize, digits: usize, radix: u32| {
            let written = str::from_utf8(rest.get(from..from + digits)?).ok()?;
            Some((u32::from_str_radix(written, radix).ok()?, from + digits))
        };
        let escape = match rest.first().filter(|_| *first == b'\\') {
            Some(b'x') => number(1, 2, 16),
            Some(b'u') => number(1, 4, 16),
            Some(b'U') => number(1, 8, 16),
            Some(b'0'..=b'7') => (1..=3).rev().find_map(|digits| number(0, digits, 8)),
            Some(&sign @ (b'\\' | b'\'' | b'"')) => Some((sign.into(), 1)),
            Some(&letter) => python_regex::control_code(letter).map(|byte| (byte.into(), 1)),
            None => None,
        };
        let (value, length) = escape.unwrap_or((u32::from(*first), 0));
        // Only `\u` and `\U` are that long. They stand for a character, and the others for a byte.
        match char::from_u32(value).filter(|_| length > 3) {
            Some(character) => bytes.extend(character.to_string().bytes()),
            None => bytes.push(value as u8),
        }
        text = &rest[length..];
    }
    bytes
}

#[cfg(test)]
mod tests {
    fn compiled(pattern: &str) -> Result<super::Regex, String> {
        super::pattern(format!("{pattern} (re)").as_bytes()).unwrap()
    }

    /// Each is as `re.match(pattern + rb"\Z", line)` has it in Python 3.11.
    #[test]
    fn patterns_mean_what_they_mean_in_python() {
        for (pattern, matching, other) in [
            (r#"{"a": \d{2}}"#, r#"{"a": 12}"#, r#"{"a": 1}"#),
            ("a{,3}", "aaa", "aaaa"),
            ("a{}b{1, 2}", "a{}b{1, 2}", "ab"),
            ("[[]x[]]", "[x]", "x"),
            ("[a&&b~~]+", "&~a", "c"),
            ("[[:digit:]]", "d]", "1"),
            (r"[^\W\d][\b-]", "a-", "1-"),
            (r"\<a\>\ \'\Z", "<a> '", "a '"),
            (r"\101\x42\0?", "AB", "ab"),
            ("(?=b)?a(?:)*", "a", "b"),
            ("a|b", "ax", "bx"),
            ("(?!no)..(?<=k)", "ok", "nk "),
            (r"(\w)(?P<b>\w)(?P=b)\1", "abba", "abab"),
            ("(<)?a(?(1)>|!)", "<a>", "<a!"),
            ("(?i)a(?-i:b)(?#note)", "Ab", "AB"),
            (r"(?x) a [ ] \  b", "a  b", "ab"),
            ("a*+b|a++a", "aab", "aa"),
            (r"é..\W\W", "ééé", "éé"),
        ] {
            let regex = compiled(pattern).unwrap();
            assert!(regex.is_match(matching.as_bytes()).unwrap(), "{pattern} on {matching}");
            assert!(!regex.is_match(other.as_bytes()).unwrap(), "{pattern} on {other}");
        }
    }

    #[test]
    fn what_python_refuses_is_refused() {
        for pattern in ["(", ")", "[a", "*", "a**", "[b-a]", r"\p{L}", r"\1", r"\x4", "(?<a>b)"] {
            assert!(compiled(pattern).is_err(), "{pattern}");
        }
    }
}
