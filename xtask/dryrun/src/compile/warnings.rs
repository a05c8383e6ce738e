//! A compiler's warnings, picked out of all that a build said.

use crate::submission::sources::Sources;
use crate::text;

/// Each warning about one of the student's own files, once, with the source that it quotes.
pub fn own(messages: &[u8], sources: &Sources) -> Vec<Vec<u8>> {
    let is_own = |line: &[u8]| {
        let line = String::from_utf8_lossy(line);
        let Some((place, _)) = line.split_once(": warning: ") else { return false };
        let file = place.split(':').next().unwrap_or_default().trim_start_matches("./");
        // A Makefile may compile from a folder of its own.
        let mut named =
            sources.files.keys().filter(|name| std::path::Path::new(name).ends_with(file));
        named.next().is_some_and(|name| !sources.staff.contains(name))
    };
    let lines: Vec<&[u8]> = text::lines(messages).collect();
    let mut seen = std::collections::HashSet::new();
    lines
        .chunk_by(|_, next| next.starts_with(b" "))
        .filter(|block| is_own(block[0]) && seen.insert(block[0]))
        .map(<[&[u8]]>::concat)
        .collect()
}
