//! Everything that a test gives a program, with its templates filled in.

use super::frames::TerminalSize;
use super::script::Script;
use crate::digest::Digest;
use borsh::{BorshDeserialize, BorshSerialize};
use bstr::ByteSlice;
use std::collections::BTreeMap;
use std::sync::Arc;

/// How a name in `files` or `outputs` starts if it lies in the test's `HOME`.
pub const IN_HOME: &str = "~/";

/// The variable that gives a shell line the folder of the program's source files.
pub const SOURCES: &str = "SOURCES";

pub type Pairs = BTreeMap<String, String>;
/// By name. A folder's ends in `/`.
pub type ProgramFiles = Arc<BTreeMap<String, Vec<u8>>>;

#[derive(Debug, Clone, Default, BorshSerialize)]
pub struct Invocation {
    pub argv0: String,
    pub args: Vec<String>,
    pub env: Pairs,
    /// Whether the program also gets the variables that any desktop sets.
    pub is_usual: bool,
    /// Variables that are handed through from the user's own environment.
    pub pass_env: Vec<String>,
    /// The `#define`s that a source file is built with.
    pub define: Pairs,
    pub input: Vec<u8>,
    pub kind: CaseKind,
    /// Put in the working directory beforehand.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The program's declared data, and any helper of dryrun's, put there too. They are no part of the
    /// test, or of its hash.
    #[borsh(skip)]
    pub program_files: ProgramFiles,
    /// The program's own source files, for a shell line that reads `$SOURCES`. They are no part of the test either.
    #[borsh(skip)]
    pub sources: ProgramFiles,
    /// Those of the files that may be started.
    pub executables: Vec<String>,
    /// Read from the working directory afterwards.
    pub outputs: Vec<String>,
    pub limits: Limits,
    pub entry: Entry,
    /// It gets a network of its own, with nothing else on it.
    pub has_loopback: bool,
    pub terminal_size: TerminalSize,
}

/// The commands that a case is made of.
#[derive(Debug, Clone, BorshSerialize)]
pub enum CaseKind {
    /// The program, started once.
    Program(Feed),
    /// A shell transcript's commands, with the program on their PATH.
    Script(Arc<Script>),
}

impl Default for CaseKind {
    fn default() -> Self {
        Self::Program(Feed::Pipe)
    }
}

/// How the input reaches the program.
#[derive(Debug, Clone, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub enum Feed {
    #[default]
    Pipe,
    /// Typed at a terminal whenever the program waits; `keys` is `stty -icanon`.
    Terminal { keys: bool },
    /// The input is a pasted screen, from which the typed parts are picked out.
    Paste {
        keys: bool,
        prompt: Option<String>,
        /// It has masks or wildcards, so the screen need not equal it.
        is_loose: bool,
    },
    /// Typed without echo, in pieces that end at these offsets.
    Paced { cuts: Vec<usize> },
    /// Typed a line at a time, with no Ctrl-D after the last.
    Unended,
    /// The input names keys, and the output is what a terminal shows: each screen, or only the last.
    Screen { last_only: bool, has_styles: bool },
    /// It talks with an interactor, whose input this is.
    Interactor,
    /// It is the interactor, and exits with this status if it accepts.
    Partner { accepts: i32 },
    /// The user types at it, through the terminal with this path.
    ByHand { device: String },
}

#[derive(Debug, Clone, Copy, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Limits {
    pub milliseconds: u64,
    pub memory: u64,
    pub output: u64,
    pub file_size: u64,
    pub processes: u64,
    pub stack: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            milliseconds: 5000,
            memory: 512 << 20,
            output: 8 << 20,
            file_size: 16 << 20,
            processes: 64,
            stack: 8 << 20,
        }
    }
}

impl Invocation {
    pub fn feed(&self) -> &Feed {
        match &self.kind {
            CaseKind::Program(feed) => feed,
            CaseKind::Script(_) => &Feed::Pipe,
        }
    }

    /// Whether it starts the program once, on pipes.
    pub fn is_piped(&self) -> bool {
        matches!(self.kind, CaseKind::Program(Feed::Pipe)) && !self.is_shell_line()
    }

    pub fn is_shell_line(&self) -> bool {
        matches!(self.entry, Entry::Shell { .. })
    }

    /// Whether its shell line, or a script among its files, uses `$SOURCES`.
    pub fn reads_sources(&self) -> bool {
        let Entry::Shell { text, .. } = &self.entry else { return false };
        !self.env.contains_key(SOURCES)
            && [text].into_iter().chain(self.files.values()).any(|text| names_sources(text))
    }

    /// Ties a golden to its input. What a test does not use adds nothing, so that settings added
    /// in later releases leave old goldens valid.
    pub fn hash(&self) -> String {
        let mut digest = Digest::default();
        digest.add(&self.argv0).add(&self.input);
        for (label, list) in [("arg", &self.args), ("output", &self.outputs)] {
            for item in list {
                digest.add(label).add(item);
            }
        }
        for (label, pairs) in [("env", &self.env), ("define", &self.define)] {
            for (name, value) in pairs {
                digest.add(label).add(name).add(value);
            }
        }
        for (name, contents) in &self.files {
            digest.add("file").add(name).add(contents);
        }
        match &self.kind {
            CaseKind::Program(Feed::Terminal { keys } | Feed::Paste { keys, .. }) => {
                digest.add(if *keys { "keys" } else { "terminal" });
            }
            CaseKind::Program(Feed::Screen { has_styles, .. }) => {
                digest.add(if *has_styles { "screen with styles" } else { "screen" });
            }
            CaseKind::Program(Feed::Unended) => _ = digest.add("unended"),
            CaseKind::Program(_) => {}
            CaseKind::Script(script) => {
                digest.add("script").add(&script.source);
            }
        }
        match &self.entry {
            Entry::Main => {}
            Entry::Shell { text, .. } => _ = digest.add("shell").add(text),
            Entry::Call { text, as_json } => {
                digest.add(if *as_json { "call as JSON" } else { "call" }).add(text);
            }
        }
        if self.terminal_size != TerminalSize::default() {
            digest.add("size").add_fields(&self.terminal_size);
        }
        if self.has_loopback {
            digest.add("loopback");
        }
        if self.is_usual {
            digest.add("usual");
        }
        digest.finish()
    }
}

/// As a shell or a script would write the variable, and not as a mere word.
pub fn names_sources(text: &[u8]) -> bool {
    ["$SOURCES", "${SOURCES", "\"SOURCES\"", "'SOURCES'"].iter().any(|form| text.contains_str(form))
}

/// The ways into a program.
#[derive(Debug, Clone, Default, PartialEq, BorshSerialize)]
pub enum Entry {
    /// It is started, with the test's arguments.
    #[default]
    Main,
    /// `sh` runs the text, in which the program goes by this name.
    Shell { text: Vec<u8>, program: String },
    /// It is imported, and the value of this expression is printed.
    Call { text: Vec<u8>, as_json: bool },
}

/// Why a call gave no value.
#[derive(Debug, Clone, PartialEq, BorshSerialize, BorshDeserialize)]
pub enum Uncalled {
    /// The program has no function of this name, but has those.
    Missing { name: String, defined: Vec<String> },
    /// The program ended or raised an exception while it was imported.
    NotImported,
    /// Its function does not take the call's arguments, in the runtime's words.
    OtherArguments(String),
    /// It returned a value that cannot be printed, in the runtime's words.
    Unprintable(String),
    /// The call cannot be parsed, in the runtime's words.
    Invalid(String),
}
