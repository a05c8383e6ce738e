//! What a suite says about turning a submission into a program.

use super::invocation::Pairs;
use std::path::PathBuf;

/// Its hash leaves out paths, which differ from machine to machine.
#[derive(Debug, Clone, Default, borsh::BorshSerialize)]
pub struct Recipe {
    /// The name of the program under test.
    pub program: String,
    /// The program whose output is right.
    #[borsh(skip)]
    pub reference: Option<PathBuf>,
    /// Whether the suite says in `[build]` how to build, and so marks only what it builds.
    pub is_declared: bool,
    /// The languages that `mark` takes, if the suite names them.
    pub languages: Vec<Language>,
    /// Globs for what a submission may bring. With none, it brings what its program needs.
    pub files: Vec<String>,
    #[borsh(skip)]
    pub provided: Vec<PathBuf>,
    pub command: Vec<String>,
    pub run: Vec<String>,
    /// Its name and first arguments.
    #[borsh(skip)]
    pub compiler: Vec<String>,
    pub flags: Vec<String>,
    #[borsh(skip)]
    pub sources: Vec<PathBuf>,
    pub sanitize: Sanitize,
    /// The `#define`s of a test that changes none.
    pub usual_define: Pairs,
    /// More paths that the program and its compiler may read.
    #[borsh(skip)]
    pub readable: Vec<PathBuf>,
    pub pass_env: Vec<String>,
    /// The program's files may go to students, so it brings only those that it surely uses.
    #[borsh(skip)]
    pub is_handed_out: bool,
    /// The program is a checker or an interactor.
    #[borsh(skip)]
    pub is_judge: bool,
    /// Globs for the files of a submission that go in each test's working folder, if the suite has said.
    pub data: Option<Vec<String>>,
    /// `[project] run`: the words that start its author's own program where it lies.
    #[borsh(skip)]
    pub in_project: Vec<String>,
    /// If its suite is run as a part of a lab: the programs of the lab's parts that are not this one.
    pub other_parts: Option<Vec<String>>,
}

/// Which build of a program. They differ only for C and C++, and for Rust under a debugger.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Variant {
    /// Local variables that were never set hold a pattern, so that reading one is no matter of luck.
    Judged,
    /// They hold zeros instead.
    Zeroed,
    Sanitized,
    /// Only an optimiser follows a variable far enough to see that it is never set.
    Warnings {
        optimised: bool,
    },
    Debugging,
    /// It tells a tracer of each block of code that it enters, and can be started only with one.
    Counting,
}

impl Recipe {
    /// Whether the suite's own words build or start a submission, in place of a language's.
    pub fn is_custom(&self) -> bool {
        !self.command.is_empty() || !self.run.is_empty()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, borsh::BorshSerialize)]
pub enum Language {
    C,
    Cpp,
    Python,
    Java,
    Rust,
    JavaScript,
}

impl Language {
    pub const ALL: [Self; 6] =
        [Self::C, Self::Cpp, Self::Python, Self::Java, Self::Rust, Self::JavaScript];

    pub fn name(self) -> &'static str {
        ["C", "C++", "Python", "Java", "Rust", "JavaScript"][self as usize]
    }

    pub fn endings(self) -> &'static [&'static str] {
        match self {
            Self::C => &["c"],
            Self::Cpp => &["cpp", "cc", "cxx"],
            Self::Python => &["py"],
            Self::Java => &["java"],
            Self::Rust => &["rs"],
            Self::JavaScript => &["js", "mjs", "cjs"],
        }
    }

    pub fn of(file: &str) -> Option<Self> {
        let (_, ending) = file.rsplit_once('.')?;
        Self::ALL.into_iter().find(|language| language.endings().contains(&ending))
    }

    /// By its name or an ending, in any letter case.
    pub fn named(word: &str) -> Option<Self> {
        let word = word.to_lowercase();
        let is_meant =
            |one: &Self| one.name().to_lowercase() == word || one.endings().contains(&&*word);
        Self::ALL.into_iter().find(is_meant)
    }

    pub fn is_c(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd, Eq, Ord, borsh::BorshSerialize)]
pub enum Sanitize {
    #[default]
    Off,
    /// Memory errors and undefined behaviour.
    Errors,
    ErrorsAndLeaks,
}
