//! What the supervisor saw of a run, apart from anything that the program printed.

use borsh::{BorshDeserialize, BorshSerialize};
use std::collections::BTreeSet;

/// The sandbox fills this in from the system calls that it holds. Only a watched run has all of it.
#[derive(Clone, Default, BorshSerialize, BorshDeserialize)]
pub struct Seen {
    /// The first thing that the sandbox refused.
    pub denial: Option<Denial>,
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
#[derive(Debug, Clone, Copy, PartialEq, BorshSerialize, BorshDeserialize)]
pub enum Spoilt {
    Overload,
    KilledFromOutside,
    PathNeedsRedirecting,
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
    /// A use of this path in /tmp that only a namespace could have given.
    SharedFolder(String),
    /// This system does not let us see what it was.
    Unnamed,
}
