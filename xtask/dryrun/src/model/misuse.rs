//! A memory error or undefined behaviour, as a sanitizer found it.

use borsh::{BorshDeserialize, BorshSerialize};

#[derive(Debug, Clone, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Misuse {
    pub kind: MisuseKind,
    /// The sanitizer's own words for it.
    pub description: String,
    /// The innermost line that the student wrote, or failing that one that staff provided.
    pub place: Option<SourceLine>,
}

#[derive(Debug, Clone, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct SourceLine {
    pub file: String,
    pub line: usize,
    pub function: Option<String>,
    pub text: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum MisuseKind {
    OutsideArray,
    OutsideAllocation,
    UsedAfterFree,
    UsedAfterScope,
    FreedTwice,
    BadFree,
    NullPointer,
    BadPointer,
    StackExhausted,
    Overflow,
    DivisionByZero,
    BadShift,
    MissingReturn,
    Leak,
    /// An `assert` or a call of `abort`, which is a crash with or without a sanitizer.
    Abort,
    Other,
}
