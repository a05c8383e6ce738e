//! Keys as a suite writes them: any character, or a name such as `<Up>`. Among them, `<wait "text">` stands
//! for a `wait`, with its text as a string of JSON.

/// Each with what a terminal of the type `screen` sends for it.
pub const NAMED_KEYS: [(&str, &str); 29] = [
    ("Enter", "\r"),
    ("Esc", "\x1b"),
    ("Tab", "\t"),
    ("Shift-Tab", "\x1b[Z"),
    ("Backspace", "\x7f"),
    ("Space", " "),
    ("lt", "<"),
    ("Up", "\x1b[A"),
    ("Down", "\x1b[B"),
    ("Right", "\x1b[C"),
    ("Left", "\x1b[D"),
    ("Home", "\x1b[1~"),
    ("Insert", "\x1b[2~"),
    ("Delete", "\x1b[3~"),
    ("End", "\x1b[4~"),
    ("PageUp", "\x1b[5~"),
    ("PageDown", "\x1b[6~"),
    ("F1", "\x1bOP"),
    ("F2", "\x1bOQ"),
    ("F3", "\x1bOR"),
    ("F4", "\x1bOS"),
    ("F5", "\x1b[15~"),
    ("F6", "\x1b[17~"),
    ("F7", "\x1b[18~"),
    ("F8", "\x1b[19~"),
    ("F9", "\x1b[20~"),
    ("F10", "\x1b[21~"),
    ("F11", "\x1b[23~"),
    ("F12", "\x1b[24~"),
];

const WAIT: &str = "<wait ";

pub struct Keystroke {
    /// As a golden and a failure call it.
    pub name: String,
    pub sent: String,
}

/// All that a screen test types, and what it waits to see on the way.
#[derive(Default)]
pub struct Keys {
    pub strokes: Vec<Keystroke>,
    /// Each text, with how many keys come before it.
    pub waits: Vec<(usize, String)>,
}

impl Keys {
    /// A `<` that starts no name is itself.
    pub fn read(written: &[u8]) -> Self {
        let (written, mut keys) = (String::from_utf8_lossy(written), Self::default());
        let mut rest = &*written;
        while let Some(first) = rest.chars().next() {
            if let Some((text, after)) = leading_wait(rest) {
                keys.waits.push((keys.strokes.len(), text));
                rest = after;
                continue;
            }
            let end = rest.bytes().take(12).position(|byte| byte == b'>').filter(|_| first == '<');
            let named = end.and_then(|end| Some((Keystroke::named(&rest[1..end])?, end + 1)));
            let (key, length) = named.unwrap_or_else(|| (Keystroke::of(first), first.len_utf8()));
            keys.strokes.push(key);
            rest = &rest[length..];
        }
        keys
    }

    pub fn written_wait(text: &str) -> String {
        format!("{WAIT}{}>", serde_json::Value::from(text))
    }
}

/// Its text, and what follows it.
fn leading_wait(written: &str) -> Option<(String, &str)> {
    let rest = written.strip_prefix(WAIT)?;
    let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
    let text = strings.next()?.ok()?;
    Some((text, rest[strings.byte_offset()..].strip_prefix('>')?))
}

impl Keystroke {
    /// Without its brackets, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        if let Some(&[letter @ b'A'..=b'_']) =
            name.to_uppercase().strip_prefix("CTRL-").map(str::as_bytes)
        {
            let name = format!("<Ctrl-{}>", char::from(letter));
            return Some(Self { name, sent: char::from(letter - b'@').into() });
        }
        let (name, sent) = NAMED_KEYS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(Self { name: format!("<{name}>"), sent: (*sent).into() })
    }

    fn of(character: char) -> Self {
        let sent = String::from(if character == '\n' { '\r' } else { character });
        let known = NAMED_KEYS.iter().find(|(_, known)| *known == sent && character != '<');
        let plain = || {
            if character.is_control() { character.escape_default().collect() } else { sent.clone() }
        };
        Self { name: known.map_or_else(plain, |(name, _)| format!("<{name}>")), sent }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_key_and_any_other_bracket_is_text() {
        let wait = Keys::written_wait("a \"b\">");
        let Keys { strokes: keys, waits } =
            Keys::read(format!("é<up>{wait}<b><ctrl-c>\n<lt>").as_bytes());
        assert_eq!(waits, [(2, "a \"b\">".into())]);
        let names = Vec::from_iter(keys.iter().map(|key| &*key.name));
        assert_eq!(names, ["é", "<Up>", "<", "b", ">", "<Ctrl-C>", "<Enter>", "<lt>"]);
        assert_eq!(String::from_iter(keys.into_iter().map(|key| key.sent)), "é\x1b[A<b>\x03\r<");
    }
}
