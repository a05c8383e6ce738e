//! What a sanitizer found, in a beginner's words.

use super::source::{at_line, locate};
use crate::model::{Misuse, MisuseKind};
use crate::results::Failure;
use crate::text;

pub fn misuse_deed(kind: MisuseKind) -> &'static str {
    deed_and_advice(kind).0
}

fn deed_and_advice(kind: MisuseKind) -> (&'static str, &'static str) {
    match kind {
        MisuseKind::OutsideArray => {
            ("went outside an array", "an array of n has the indexes 0 to n - 1")
        }
        MisuseKind::UnendedString => {
            ("read past the end of a string", "the string has no '\\0' to end it")
        }
        MisuseKind::OutsideAllocation => (
            "went outside the memory that it had allocated",
            "check the size asked for, and the index; a string needs one more byte than its length",
        ),
        MisuseKind::UsedAfterFree => (
            "used memory that it had already freed",
            "take what you need from it before freeing it",
        ),
        MisuseKind::UsedAfterScope => (
            "used a local variable that no longer exists",
            "a pointer to one ends with its block or function",
        ),
        MisuseKind::FreedTwice => {
            ("freed the same memory twice", "set a pointer to NULL once it is freed")
        }
        MisuseKind::BadFree => (
            "freed memory that was not allocated that way",
            "free only the very pointer that malloc gave",
        ),
        MisuseKind::NullPointer => {
            ("used a null pointer", "look for a pointer that is NULL, or in C++ an empty vector")
        }
        MisuseKind::BadPointer => (
            "used a pointer that leads nowhere",
            "look for one that was never set, a missing &, or a write to a string literal",
        ),
        MisuseKind::StackExhausted => {
            ("ran out of stack", "look for endless recursion, or a very large local array")
        }
        MisuseKind::Overflow => {
            ("made a number too large for its type", "use a wider type, such as long long")
        }
        MisuseKind::DivisionByZero => ("divided by zero", "check the divisor first"),
        MisuseKind::BadShift => (
            "shifted a number in a way that its type does not allow",
            "check the count, and use an unsigned type",
        ),
        MisuseKind::MissingReturn => {
            ("reached the end of a function without a return", "every path must return a value")
        }
        MisuseKind::Leak => {
            ("never freed the memory that it allocated", "every malloc needs its free")
        }
        MisuseKind::Abort => ("aborted", "an assert failed, or abort was called"),
        MisuseKind::Other => (
            "did something that the language leaves undefined",
            "the sanitizer's own words are below",
        ),
    }
}

/// A sentence without its subject.
pub fn misuse_words(misuse: &Misuse) -> String {
    let (deed, advice) = deed_and_advice(misuse.kind);
    let Some(line) = &misuse.place else { return format!("{deed}; {advice}") };
    let function = line.function.as_ref().map(|name| format!(", in {}", text::visible(name)));
    format!("{deed} at {}{}; {advice}", at_line(line), function.unwrap_or_default())
}

/// Names the mistake, and shows the line of source and what the sanitizer called it.
pub fn show_misuse(failure: &mut Failure, misuse: &Misuse) {
    failure.mistake = Some(format!("the program {}", misuse_deed(misuse.kind)));
    let source = misuse.place.as_ref().and_then(|line| locate(failure, line));
    let said = format!("The sanitizer says: {}", text::visible(&misuse.description));
    failure.detail.source = source.into_iter().chain([text::shorten(&said, 300)]).collect();
}
