//! A compiler's warnings, picked out of all that a build said.

use super::own_lines::own_line;
use crate::model::SourceLine;
use crate::submission::Sources;
use crate::text;
use bstr::ByteSlice;

/// Each with the source that it quotes.
#[derive(Clone, Default)]
pub struct Warnings(Vec<Vec<u8>>);

impl Warnings {
    /// Each warning about one of the student's own files, once.
    pub(super) fn own(messages: &[u8], sources: &Sources) -> Self {
        let is_own = |line: &[u8]| {
            let line = String::from_utf8_lossy(line);
            let Some((place, _)) = line.split_once(": warning: ") else { return false };
            let file = place.split(':').next().unwrap_or_default().trim_start_matches("./");
            // A Makefile may compile from a folder of its own.
            let mut named =
                sources.files.keys().filter(|name| std::path::Path::new(name).ends_with(file));
            named.next().is_some_and(|name| !sources.staff.contains(name))
        };
        let lines: Vec<&[u8]> = messages.lines_with_terminator().collect();
        let mut seen = std::collections::HashSet::new();
        let blocks = lines
            .chunk_by(|_, next| next.starts_with(b" "))
            .filter(|block| is_own(block[0]) && seen.insert(block[0]))
            .map(<[&[u8]]>::concat);
        Self(blocks.collect())
    }

    pub fn lines(&self) -> Vec<Vec<String>> {
        self.0.iter().map(|warning| text::visible_lines(warning, 6)).collect()
    }

    /// The variables that the compiler thinks are read before they are set, and where.
    pub fn unset_variables(&self, sources: &Sources) -> Vec<(String, SourceLine)> {
        let read = |warning: &Vec<u8>| {
            let first = String::from_utf8_lossy(warning.lines_with_terminator().next()?);
            let (place, words) = first.split_once(": warning: ")?;
            let name =
                words.split(['\'', '‘', '’']).nth(1).filter(|_| words.contains("uninitialized"))?;
            Some((name.into(), own_line(place.rsplit_once(':')?.0, sources)?))
        };
        self.0.iter().filter_map(read).collect()
    }
}
