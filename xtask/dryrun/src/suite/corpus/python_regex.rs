//! A pattern of Python's `re`, for bytes, written out again for fancy-regex. The two agree on what
//! the constructs mean but not on how they are spelled, so nothing is passed through unread.

use std::collections::{BTreeSet, HashMap};

type Bytes = BTreeSet<u8>;
type Translated<T = String> = Result<T, &'static str>;

#[derive(Clone, Copy, Default)]
struct Flags {
    ignores_case: bool,
    is_verbose: bool,
}

#[derive(Default)]
struct Reader<'a> {
    rest: &'a [u8],
    flags: Flags,
    groups: usize,
    names: HashMap<&'a [u8], usize>,
    depth: usize,
}

const MOST_DEPTH: usize = 30;
const NO_BYTE: &str = r"[^\x00-\xff]";

/// The result is for text without a newline. An error says what Python would refuse too.
pub fn translate(pattern: &[u8]) -> Translated {
    let mut reader = Reader { rest: pattern, ..Reader::default() };
    let translated = reader.alternatives()?;
    if reader.rest.is_empty() { Ok(translated) } else { Err("unopened group") }
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn take(&mut self, start: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(start.as_bytes()) else { return false };
        self.rest = rest;
        true
    }

    fn take_while(&mut self, most: usize, is_wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let length = self.rest.iter().take(most).take_while(|byte| is_wanted(byte)).count();
        self.rest.split_off(..length).unwrap_or_default()
    }

    fn until(&mut self, end: u8) -> Translated<&'a [u8]> {
        let taken = self.take_while(usize::MAX, |&byte| byte != end);
        self.next().map(|_| taken).ok_or("unclosed group")
    }

    /// Up to a closing bracket, or the end.
    fn alternatives(&mut self) -> Translated {
        let mut items: Vec<String> = Vec::new();
        let mut may_repeat = false;
        while !self.rest.is_empty() && !self.rest.starts_with(b")") {
            if let Some(times) = self.repetition() {
                let (true, Some(last)) = (may_repeat, items.last_mut()) else {
                    return Err("nothing to repeat");
                };
                // fancy-regex repeats no bare look-around or empty group, but it does a choice.
                if last.starts_with("(?") {
                    *last = format!("(?:{last}|{NO_BYTE})");
                }
                *last = if self.take("+") {
                    format!("(?>{last}{times})")
                } else {
                    format!("{last}{times}{}", if self.take("?") { "?" } else { "" })
                };
                may_repeat = false;
            } else if let Some(item) = self.item()? {
                may_repeat = !["|", r"\A", r"\z", r"\b", r"\B"].contains(&&*item);
                items.push(item);
            }
        }
        Ok(items.concat())
    }

    /// A brace that starts no count is text.
    fn repetition(&mut self) -> Option<String> {
        if let Some(sign) = ["*", "+", "?"].into_iter().find(|sign| self.take(sign)) {
            return Some(sign.into());
        }
        let mut count = Reader { rest: self.rest.strip_prefix(b"{")?, ..Reader::default() };
        let least = count.take_while(usize::MAX, u8::is_ascii_digit);
        let has_comma = count.take(",");
        let most = if has_comma { count.take_while(usize::MAX, u8::is_ascii_digit) } else { least };
        if (least.is_empty() && !has_comma) || !count.take("}") {
            return None;
        }
        self.rest = count.rest;
        Some(format!("{{0{},{}}}", least.escape_ascii(), most.escape_ascii()))
    }

    /// `None` for what matches nothing, such as a comment.
    fn item(&mut self) -> Translated<Option<String>> {
        let Some(byte) = self.next() else { return Ok(None) };
        Ok(Some(match byte {
            b'#' if self.flags.is_verbose => {
                self.rest = &[];
                return Ok(None);
            }
            _ if self.flags.is_verbose && is_space(&byte) => return Ok(None),
            b'(' => return self.group(),
            b'|' => "|".into(),
            b'.' => ".".into(),
            b'^' => r"\A".into(),
            b'$' => r"\z".into(),
            b'[' => self.class()?,
            b'\\' => self.escape()?,
            _ => one_of(self.in_either_case([byte].into())),
        }))
    }

    fn group(&mut self) -> Translated<Option<String>> {
        let outer = self.flags;
        let plain = ["?:", "?=", "?!", "?<=", "?<!", "?>"];
        let opening = if let Some(opening) = plain.into_iter().find(|opening| self.take(opening)) {
            opening.into()
        } else if self.take("?#") {
            return self.until(b')').map(|_| None);
        } else if self.take("?P=") {
            let group = self.named_group()?;
            return Ok(Some(self.back_reference(group)));
        } else if self.take("?(") {
            format!("?({})", self.named_group()?)
        } else if self.take("?P<") {
            self.groups += 1;
            let name = self.until(b'>')?;
            self.names.insert(name, self.groups);
            String::new()
        } else if self.take("?") {
            self.set_flags(true);
            if self.take(")") {
                return Ok(None);
            }
            if self.take("-") {
                self.set_flags(false);
            }
            if !self.take(":") {
                return Err("unknown kind of group");
            }
            "?:".into()
        } else {
            self.groups += 1;
            String::new()
        };
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            return Err("groups are nested too deeply");
        }
        let inner = self.alternatives()?;
        (self.flags, self.depth) = (outer, self.depth - 1);
        if self.take(")") { Ok(Some(format!("({opening}{inner})"))) } else { Err("unclosed group") }
    }

    /// The flags but `i` and `x` change nothing within one line of bytes.
    fn set_flags(&mut self, is_on: bool) {
        let letters = self.take_while(usize::MAX, |letter| b"aiLmsx".contains(letter));
        if letters.contains(&b'i') {
            self.flags.ignores_case = is_on;
        }
        if letters.contains(&b'x') {
            self.flags.is_verbose = is_on;
        }
    }

    fn named_group(&mut self) -> Translated<usize> {
        let name = self.until(b')')?;
        self.names.get(name).copied().or(number(name, 10)).ok_or("unknown group")
    }

    fn back_reference(&self, group: usize) -> String {
        format!(r"(?{}:\{group})", if self.flags.ignores_case { "i" } else { "" })
    }

    fn escape(&mut self) -> Translated {
        let anchors = [("A", r"\A"), ("Z", r"\z"), ("z", r"\z"), ("b", r"\b"), ("B", r"\B")];
        if let Some((_, anchor)) = anchors.into_iter().find(|(letter, _)| self.take(letter)) {
            return Ok(anchor.into());
        }
        let is_octal = self.rest.get(..3).is_some_and(|digits| digits.iter().all(is_octal_digit));
        if !is_octal && matches!(self.rest, [b'1'..=b'9', ..]) {
            return match number(self.take_while(2, u8::is_ascii_digit), 10) {
                Some(group) if group <= self.groups => Ok(self.back_reference(group)),
                _ => Err("unknown group"),
            };
        }
        let bytes = self.escaped_bytes()?;
        Ok(one_of(self.in_either_case(bytes)))
    }

    /// What follows a backslash, where it stands for one byte or for any of several.
    fn escaped_bytes(&mut self) -> Translated<Bytes> {
        let coded = |digits: &[u8], radix: u32| {
            let byte = number(digits, radix).and_then(|code| u8::try_from(code).ok());
            byte.map(|byte| [byte].into()).ok_or("bad escape")
        };
        if self.rest.first().is_some_and(is_octal_digit) {
            return coded(self.take_while(3, is_octal_digit), 8);
        }
        let sign = self.next().ok_or("bad escape")?;
        let is_in: fn(&u8) -> bool = match sign {
            b'd' | b'D' => u8::is_ascii_digit,
            b's' | b'S' => is_space,
            b'w' | b'W' => |&byte| byte.is_ascii_alphanumeric() || byte == b'_',
            b'x' => {
                let digits = self.take_while(2, u8::is_ascii_hexdigit);
                return if digits.len() == 2 { coded(digits, 16) } else { Err("bad escape") };
            }
            _ if !sign.is_ascii_alphanumeric() => return Ok([sign].into()),
            _ => return control_code(sign).map(|byte| [byte].into()).ok_or("bad escape"),
        };
        Ok((0..=255).filter(|byte| is_in(byte) == sign.is_ascii_lowercase()).collect())
    }

    /// Python has no classes within classes, and takes a first `]` as a member.
    fn class(&mut self) -> Translated {
        let (is_negated, mut members) = (self.take("^"), Bytes::new());
        while members.is_empty() || !self.take("]") {
            let from = self.member()?;
            if self.rest.starts_with(b"-]") || !self.take("-") {
                members.extend(from);
                continue;
            }
            match (&Vec::from_iter(from)[..], &Vec::from_iter(self.member()?)[..]) {
                (&[from], &[to]) if from <= to => members.extend(from..=to),
                _ => return Err("bad range of characters"),
            }
        }
        let members = self.in_either_case(members);
        Ok(one_of((0..=255).filter(|byte| members.contains(byte) != is_negated).collect()))
    }

    fn member(&mut self) -> Translated<Bytes> {
        match self.next().ok_or("unclosed character class")? {
            b'\\' => self.escaped_bytes(),
            byte => Ok([byte].into()),
        }
    }

    fn in_either_case(&self, bytes: Bytes) -> Bytes {
        if !self.flags.ignores_case {
            return bytes;
        }
        let both = |byte: u8| [byte.to_ascii_lowercase(), byte.to_ascii_uppercase()];
        bytes.into_iter().flat_map(both).collect()
    }
}

/// The byte that a backslash and this letter stand for.
pub fn control_code(letter: u8) -> Option<u8> {
    // They are in the order of their codes, from the bell on.
    b"abtnvfr".iter().zip(0x07..).find_map(|(known, code)| (*known == letter).then_some(code))
}

fn one_of(bytes: Bytes) -> String {
    let bytes = Vec::from_iter(bytes);
    let range = |run: &[u8]| format!(r"\x{:02x}-\x{:02x}", run[0], run[run.len() - 1]);
    match bytes[..] {
        [] => NO_BYTE.into(),
        [byte] => format!(r"\x{byte:02x}"),
        _ => format!("[{}]", String::from_iter(bytes.chunk_by(|a, b| b - a == 1).map(range))),
    }
}

fn number(digits: &[u8], radix: u32) -> Option<usize> {
    usize::from_str_radix(std::str::from_utf8(digits).ok()?, radix).ok()
}

fn is_octal_digit(byte: &u8) -> bool {
    matches!(byte, b'0'..=b'7')
}

fn is_space(byte: &u8) -> bool {
    b" \t\n\x0b\x0c\r".contains(byte)
}
