//! What is known of a failure beyond its verdict. None of it can change that.

use super::transcript::{Finished, Misuse, SourceLine};

#[derive(Default)]
pub struct Diagnosis {
    /// From a sanitizer that the program or the suite's `flags` brought along.
    pub own_report: Option<Misuse>,
    pub exception: Option<Exception>,
    /// From another run, under our sanitizers.
    pub misuse: Option<Misuse>,
    /// Another run that ended in the same way, typed a step at a time so that no output was lost.
    pub paced: Option<Finished>,
    pub unset: Option<Unset>,
    pub trace: Trace,
}

/// One that the program did not catch.
pub struct Exception {
    pub is_panic: bool,
    /// Its type and its message, as the runtime gave them.
    pub words: String,
    /// With the program's files named as the student knows them.
    pub stderr: Vec<u8>,
    pub place: Option<SourceLine>,
}

/// What the program does depends on the value of a variable that it never set.
pub struct Unset {
    pub passes_with_zeros: bool,
    /// The variables that the compiler suspects, each with where it is read.
    pub suspects: Vec<(String, SourceLine)>,
}

/// From another run, in which the calls that print and read were traced to the student's lines.
#[derive(Default)]
pub struct Trace {
    pub wrong_byte: Option<SourceLine>,
    pub byte_before: Option<SourceLine>,
    /// The byte is part of a call's value, and the line is where that was returned.
    pub is_returned: bool,
    /// What it had done with its input by then, if that is out of the ordinary.
    pub reading: Option<(InputUse, Option<SourceLine>)>,
    /// The program's own lines in the functions that ran: in the whole run, or in the step that went wrong.
    pub path: Vec<Visited>,
}

pub struct Visited {
    pub line: SourceLine,
    pub times: u64,
    /// Its function's place in the order in which they were entered.
    pub function: usize,
    /// What it assigned or read, in words.
    pub values: String,
    pub is_a_read: bool,
}

/// Each place is a number of bytes of the input.
#[derive(Debug, PartialEq)]
pub enum InputUse {
    Stopped {
        at: usize,
    },
    /// More often than it takes to find the end.
    WentOnAtTheEnd,
    Failed {
        at: usize,
        format: Vec<u8>,
    },
}

impl Exception {
    /// In Python's words or Node's.
    pub fn is_of_a_missing_module(&self) -> bool {
        self.words.starts_with("ModuleNotFoundError") || self.words.contains(": Cannot find ")
    }
}
