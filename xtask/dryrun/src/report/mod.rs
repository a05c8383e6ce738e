//! Results in each format that people and services read. Text in results is already free of
//! control characters; each format escapes what is special to itself.

pub mod console;
pub mod github;
pub mod gradebook;
pub mod gradescope;
pub mod html;
pub mod json;
pub mod junit;
mod layout;
pub mod markdown;
pub mod merge;

use crate::error::Result;
use crate::results::{Row, SuiteResult};

/// Fetches one submission's result, so that a class never has to be in memory at once.
pub type ResultOf<'a> = &'a dyn Fn(&Row) -> Result<SuiteResult>;

/// For XML and HTML, in text and in attributes.
fn escape_markup(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\'' => escaped += "&#39;",
            // Results read from a file have not been through the runner's own escaping.
            _ if character != '\n' && crate::text::is_invisible(character) => {
                escaped.extend(character.escape_unicode())
            }
            _ => escaped.push(character),
        }
    }
    escaped
}
