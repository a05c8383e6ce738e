//! Which file holds which golden.

use crate::model::Key;
use crate::text;

/// Holds the goldens of corpora.
pub const CORPUS: &str = "corpus/";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    /// The truth, from a reference program.
    Transcript,
    /// Our own output, once accepted.
    Snapshot,
    /// Our own output, waiting for review.
    Pending,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Transcript, Self::Snapshot, Self::Pending];

    fn ending(self) -> &'static str {
        match self {
            Self::Transcript => ".transcript",
            Self::Snapshot => ".snap",
            Self::Pending => ".snap.new",
        }
    }
}

pub fn file_name(key: &Key, kind: Kind) -> String {
    match key {
        Key::Id(id) => format!("{id:03}{}", kind.ending()),
        // A name of digits must not pass for an id.
        Key::Name(name) if is_digits(name) => format!("%3{name}{}", kind.ending()),
        Key::Name(name) => escape(name).replace('/', "%2F") + kind.ending(),
        Key::InCorpus(name) => format!("{CORPUS}{}{}", escape(name), kind.ending()),
    }
}

pub fn parse(file: &str) -> Option<(Key, Kind)> {
    let (stem, kind) =
        Kind::ALL.into_iter().find_map(|kind| Some((file.strip_suffix(kind.ending())?, kind)))?;
    let key = match stem.strip_prefix(CORPUS) {
        Some(name) => Key::InCorpus(unescape(name)?),
        None if is_digits(stem) => Key::Id(stem.parse().ok()?),
        None => Key::Name(unescape(stem)?),
    };
    (file_name(&key, kind) == file).then_some((key, kind))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `%XX` stands for what some file system refuses, and for what would lead out of the folder.
fn escape(name: &str) -> String {
    let mut escaped = String::new();
    for character in name.chars() {
        let starts_a_part = escaped.is_empty() || escaped.ends_with('/');
        if text::is_invisible(character)
            || "%:*?\"<>|\\".contains(character)
            || (starts_a_part && "./".contains(character))
        {
            escaped.extend(character.to_string().bytes().map(|byte| format!("%{byte:02X}")));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

fn unescape(escaped: &str) -> Option<String> {
    let mut parts = escaped.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        bytes.push(u8::from_str_radix(part.get(..2)?, 16).ok()?);
        bytes.extend(part[2..].bytes());
    }
    String::from_utf8(bytes).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_stays_inside_the_folder_and_comes_back() {
        for (name, file) in [
            ("a/1", "a/1"),
            ("spec:17", "spec%3A17"),
            ("../é 5%", "%2E./é 5%25"),
            ("/a//b", "%2Fa/%2Fb"),
        ] {
            let key = Key::InCorpus(name.into());
            assert_eq!(file_name(&key, Kind::Pending), format!("corpus/{file}.snap.new"));
            assert_eq!(parse(&file_name(&key, Kind::Pending)), Some((key, Kind::Pending)));
        }
    }

    #[test]
    fn a_named_test_has_a_golden_beside_those_of_ids() {
        for (name, file) in
            [("add milk", "add milk"), ("007", "%3007"), ("corpus/a", "corpus%2Fa"), (".x", "%2Ex")]
        {
            let key = Key::Name(name.into());
            assert_eq!(file_name(&key, Kind::Snapshot), format!("{file}.snap"));
            assert_eq!(parse(&format!("{file}.snap")), Some((key, Kind::Snapshot)));
        }
    }
}
