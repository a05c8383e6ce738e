//! What a program did.

use super::invocation::Uncalled;
use super::rules::Masks;
use crate::digest::Digest;
use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, BorshSerialize, BorshDeserialize)]
pub enum Limit {
    Time,
    Memory,
    Output,
    FileSize,
    Processes,
}

#[derive(Debug, Clone, PartialEq, Eq, BorshSerialize, BorshDeserialize, Default)]
pub enum Ending {
    Exit(i32),
    /// Stopped in a terminal, waiting for input when there was no more to type.
    #[default]
    Waiting,
    Signal(i32),
    Stopped(Limit),
    /// Stopped by a sanitizer.
    Misuse(Box<Misuse>),
}

impl Ending {
    /// Whether it was still going when its time or its output ran out.
    pub fn is_endless(&self) -> bool {
        matches!(self, Self::Stopped(Limit::Time | Limit::Output))
    }

    /// A crash or a limit, which no golden may hold.
    pub fn is_abnormal(&self) -> bool {
        !matches!(self, Self::Exit(_) | Self::Waiting)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, BorshSerialize, BorshDeserialize, Default)]
pub struct Transcript {
    /// In a terminal: the screen, with the echo of what was typed.
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// What the program wrote of the test's `outputs`. A folder's name ends in `/`.
    pub files: Vec<(String, Vec<u8>)>,
    pub ending: Ending,
    /// For a shell transcript, in place of stdout: one for each command that was started.
    pub replies: Vec<Reply>,
}

#[derive(Debug, Clone, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Reply {
    pub output: Vec<u8>,
    /// `None` if the shell never got to the command's end.
    pub status: Option<i32>,
    /// In Markdown: why the shell could not run the command as it is written.
    pub shell_complaint: Option<String>,
}

impl Transcript {
    pub fn empty(ending: Ending) -> Self {
        Self { ending, ..Self::default() }
    }

    pub fn mask(&mut self, masks: &Masks) {
        self.outputs_mut().for_each(|output| masks.apply(output));
    }

    /// All that it printed or wrote.
    pub fn outputs_mut(&mut self) -> impl Iterator<Item = &mut Vec<u8>> {
        let files = self.files.iter_mut().map(|(_, contents)| contents);
        let replies = self.replies.iter_mut().map(|reply| &mut reply.output);
        [&mut self.stdout, &mut self.stderr].into_iter().chain(files).chain(replies)
    }

    /// It is kept in place of the transcript where the output of a whole suite would be too much to hold.
    pub fn digest(&self) -> String {
        Digest::default().add_fields(self).finish()
    }

    /// How a program looks that could not do its work, as opposed to one that did it wrongly.
    pub fn complains(&self) -> bool {
        !self.stderr.is_empty() && matches!(self.ending, Ending::Exit(1..))
    }
}

/// A transcript, with what was seen of the run that no golden keeps.
#[derive(Clone, Default, BorshSerialize, BorshDeserialize)]
pub struct Finished {
    pub transcript: Transcript,
    /// What counts towards the time limit, which the load on the machine does not change.
    pub milliseconds: u64,
    /// By the clock.
    pub seconds: f64,
    /// In bytes.
    pub peak_memory: u64,
    /// The machine was so busy that the program may have passed its time limit unseen.
    pub may_have_overrun: bool,
    /// In a terminal: how many bytes of the input had been typed.
    pub typed: usize,
    /// Whether the program asked for more after the last of them.
    pub exhausted: bool,
    /// How long the screen was each time that something was typed.
    pub waits: Vec<usize>,
    pub seen: Seen,
    /// Why each earlier run of the same test did not count.
    pub repeats: Vec<Spoilt>,
    /// What our sanitizers wrote to their own file.
    pub sanitizer_log: Vec<u8>,
    /// What the shell of a test's `shell` said under its own name, a message each.
    pub shell_complaints: Vec<String>,
    pub conversation: Option<Box<Conversation>>,
    pub uncalled: Option<Uncalled>,
    pub unsettled: Option<Unsettled>,
    /// The text of a `wait` that the screen never showed.
    pub never_shown: Option<String>,
    /// Of an exception that ended a call. It quotes the source, and so is no part of the transcript.
    pub traceback: Vec<u8>,
}

/// Why a transcript leaves out something that matters, and so cannot be a new golden as the suite stands.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub enum Unsettled {
    /// A call's value has this part, which cannot be printed whole.
    HiddenPart(String),
    /// A call's value is past this limit.
    LargeValue(String),
    /// The key with this name changed only the screen's styles.
    OnlyStyles(String),
}

/// How a program's talk with an interactor went.
#[derive(Clone, Default, BorshSerialize, BorshDeserialize)]
pub struct Conversation {
    pub last_turns: Vec<(Speaker, Vec<u8>)>,
    pub end: ConversationEnd,
    /// The interactor's own run.
    pub reply: Finished,
}

#[derive(Clone, Copy, PartialEq, BorshSerialize, BorshDeserialize)]
pub enum Speaker {
    Program,
    Interactor,
}

#[derive(Clone, Copy, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub enum ConversationEnd {
    #[default]
    ProgramFirst,
    /// It ended without having met the end of the program's output.
    InteractorFirst,
    /// Each waited for the other.
    Deadlock,
    /// The interactor passed the limit on output.
    Flood,
}

/// A memory error or undefined behaviour, as a sanitizer found it.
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
    UnendedString,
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

/// What the supervisor saw of a run, apart from anything that the program printed.
/// The sandbox fills this in from the system calls that it holds. Only a watched run has all of it.
#[derive(Clone, Default, BorshSerialize, BorshDeserialize)]
pub struct Seen {
    /// The first thing that the sandbox refused.
    pub denial: Option<Denial>,
    /// The first of the suite's own files, or other secret, that the program tried to read.
    pub closed: Option<String>,
    /// The first path, such as one in /tmp, that had to be led to a file of the test's own.
    pub redirected: Option<String>,
    /// A signal cut short a call that the sandbox was holding, which the kernel alone would have made.
    pub was_interrupted: bool,
    /// Whether any of the test's own processes sent SIGKILL, if the sandbox could tell.
    pub sent_kill: Option<bool>,
    /// The names that were looked for in the working folder, and were not there.
    pub absent_files: BTreeSet<String>,
    /// The names that were looked for among the system's commands, and were not there.
    pub absent_commands: BTreeSet<String>,
}

/// How the machine spoilt a run. These are the only reasons for which a test is run again.
#[derive(
    Debug, Clone, Copy, PartialEq, BorshSerialize, BorshDeserialize, Serialize, Deserialize,
)]
pub enum Spoilt {
    #[serde(rename = "overload")]
    Overload,
    #[serde(rename = "killed")]
    KilledFromOutside,
    #[serde(rename = "redirect")]
    PathNeedsRedirecting,
    #[serde(rename = "interrupted")]
    CallInterrupted,
}

/// What the sandbox refused a program, and a desktop would have allowed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, BorshSerialize, BorshDeserialize)]
pub enum Denial {
    Network,
    /// System V IPC, a message queue, `memfd` or a datagram socket.
    Sharing,
    /// A socket of the machine's.
    Service(String),
    Read(String),
    /// Writing this file in the folder of what was built.
    BesideProgram(String),
    /// Writing this file, by a program that may read everything.
    Write(String),
    /// A use of this path in /tmp that only a namespace could have given.
    SharedFolder(String),
    /// This system does not let us see what it was.
    Unnamed,
}
