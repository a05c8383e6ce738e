//! A line of the student's source, as a failure shows it.

use crate::model::SourceLine;
use crate::results::{Failure, Location};
use crate::text;

pub fn at_line(line: &SourceLine) -> String {
    text::visible(format!("{}:{}", line.file, line.line))
}

/// Makes it the failure's location, and gives its text. A line of staff's has neither.
pub fn locate(failure: &mut Failure, line: &SourceLine) -> Option<String> {
    if line.text.is_empty() {
        return None;
    }
    failure.location =
        Some(Location { file: text::visible(&line.file), line: line.line, path: None });
    Some(text::shorten(&format!("{} | {}", line.line, text::visible(line.text.trim_ascii())), 300))
}
