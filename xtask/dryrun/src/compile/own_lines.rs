//! From the way that a tool or a runtime names a line to that line of the student's source.

use crate::files;
use crate::model::SourceLine;
use crate::submission::Sources;
use bstr::ByteSlice;
use std::path::Path;

/// `place` is `FILE:LINE`. `None` for the system's files and the suite's.
pub fn own_line(place: &str, sources: &Sources) -> Option<SourceLine> {
    let (path, line) = place.rsplit_once(':')?;
    let (path, line) = (files::tidy(path.as_ref()), line.parse::<usize>().ok()?);
    let is_it = |name: &&String| match path.is_absolute() {
        true => ["work", "program"].iter().any(|top| path.ends_with(Path::new(top).join(name))),
        // Java gives no folder, and a Makefile may compile from one of its own.
        false => Path::new(name).ends_with(&path),
    };
    let [file] = Vec::from_iter(sources.files.keys().filter(is_it))[..] else { return None };
    let text = sources.files[file].lines_with_terminator().nth(line.checked_sub(1)?)?.into();
    let own = SourceLine { file: file.clone(), line, function: None, text };
    (!sources.staff.contains(file)).then_some(own)
}

/// binutils may follow `FILE:LINE` with a number that tells apart the blocks of one line.
pub fn without_discriminator(place: &str) -> &str {
    place.split(" (discriminator").next().unwrap_or(place)
}
