//! A shell transcript: commands, each with the output that it should give.

use borsh::BorshSerialize;
use fancy_regex::Regex;
use std::path::PathBuf;

#[derive(Debug, Clone, Copy, PartialEq, BorshSerialize)]
pub enum Dialect {
    Cram,
    Markdown,
}

#[derive(Debug, Clone)]
pub struct Script {
    pub dialect: Dialect,
    pub path: PathBuf,
    /// What messages call the file.
    pub label: String,
    /// The file, byte for byte.
    pub source: Vec<u8>,
    /// The name by which commands call the program under test.
    pub program: String,
    /// Files with these endings stay closed, though they lie beside a cram file.
    pub closed_endings: Vec<String>,
    pub commands: Vec<ScriptCommand>,
    /// As in trycmd, an output's last newline has to be written as a blank line.
    pub spells_last_newline: bool,
    pub damage: Option<Damage>,
}

/// What is wrong with the text of a golden or a transcript, and on which line.
#[derive(Debug, Clone, PartialEq)]
pub struct Damage {
    pub line: usize,
    pub problem: String,
}

impl Damage {
    pub fn new(line: usize, problem: impl Into<String>) -> Self {
        Self { line, problem: problem.into() }
    }
}

/// Lines count from 1.
#[derive(Debug, Clone, Default)]
pub struct ScriptCommand {
    pub line: usize,
    /// As it is written, a line each.
    pub text: Vec<Vec<u8>>,
    pub reading: Reading,
    /// In Markdown. In a cram file the status is a last line of output.
    pub status: ExpectedStatus,
    pub status_line: Option<usize>,
    pub output: Vec<ExpectedLine>,
}

/// What is made of a command's text.
#[derive(Debug, Clone, Default, BorshSerialize)]
pub enum Reading {
    /// It is marked as skipped, or stands where no command is read.
    #[default]
    NotRun,
    /// In a cram file: it is a part of one shell script.
    Verbatim,
    /// In Markdown: a program and its arguments, after any `NAME=value`. It is ambiguous if a shell
    /// might have made other words of it.
    Words { env: Vec<String>, words: Vec<String>, is_ambiguous: bool },
    /// In Markdown: a line for the shell, with the commands that it is sure to start.
    Shell { text: String, first_names: Vec<String> },
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum ExpectedStatus {
    #[default]
    Success,
    Code(i32),
    Failed,
    Interrupted,
}

#[derive(Debug, Clone)]
pub struct ExpectedLine {
    pub line: usize,
    pub text: Vec<u8>,
    /// What `(re)`, `(glob)` or `(esc)` makes of it.
    pub pattern: Option<Regex>,
}

impl Script {
    /// With this status a cram file asks to be skipped.
    pub const SKIP: i32 = 80;

    pub fn spells_last_newline_of(&self, command: &ScriptCommand) -> bool {
        self.spells_last_newline || command.output.last().is_some_and(|last| last.text.is_empty())
    }

    /// As under cram, a file starts in a folder of its own name, below the working directory.
    pub fn own_folder(&self) -> Option<String> {
        let name = self.path.file_name().filter(|_| self.dialect == Dialect::Cram)?;
        Some(name.to_string_lossy().into())
    }

    /// Those that are run.
    pub fn live(&self) -> impl Iterator<Item = &ScriptCommand> {
        self.commands.iter().filter(|command| !matches!(command.reading, Reading::NotRun))
    }

    pub fn passed_over(&self) -> impl Iterator<Item = &ScriptCommand> {
        self.commands.iter().filter(|command| matches!(command.reading, Reading::NotRun))
    }
}

impl ScriptCommand {
    /// It has one line of text so far, and is not run until it is given a `reading`.
    pub fn new(line: usize, text: impl Into<Vec<u8>>) -> Self {
        Self { line, text: vec![text.into()], ..Self::default() }
    }
}

impl ExpectedStatus {
    /// A shell gives 128 and more for a signal.
    pub fn allows(self, status: i32) -> bool {
        match self {
            Self::Success => status == 0,
            Self::Code(code) => status == code,
            Self::Failed => status != 0 && !(129..160).contains(&status),
            Self::Interrupted => (129..160).contains(&status),
        }
    }
}

/// All else follows from these, or from where the suite lies.
impl BorshSerialize for Script {
    fn serialize<W: std::io::Write>(&self, writer: &mut W) -> std::io::Result<()> {
        let readings = Vec::from_iter(self.commands.iter().map(|command| &command.reading));
        (self.dialect, &self.source, readings).serialize(writer)
    }
}
