//! What came of looking for a program in a submission, and of building it.

use super::recipe::Language;
use super::transcript::Denial;

/// Why a submission gives no program to run, on a machine that could have made one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, borsh::BorshSerialize)]
pub enum BuildFault {
    Missing {
        wanted: String,
        found: Vec<String>,
    },
    SeveralCandidates(Vec<String>),
    /// It does not link alone, nor with all of these, which may not all belong to it.
    UnclearParts {
        files: Vec<String>,
        messages: Vec<u8>,
    },
    SubmissionIsLink,
    BadArchive {
        file: String,
        problem: ArchiveProblem,
    },
    LinkLeadsOutside {
        file: String,
    },
    TooManyFiles {
        most: usize,
    },
    TooLarge {
        most: u64,
    },
    /// The build went well, but did not make what is to be started.
    NotMade {
        wanted: String,
        made: Vec<String>,
    },
    /// It is too large, or no regular file.
    Unreadable {
        file: String,
        why: String,
    },
    UnknownLanguage {
        file: String,
    },
    /// It claims to be executable, but the system does not know its format.
    NotAProgram {
        file: String,
    },
    /// It includes a header that lies among the reference's files.
    KeptBack {
        file: String,
    },
    NoDefine {
        file: String,
        name: String,
    },
    NotCompiled {
        file: String,
        messages: Vec<u8>,
    },
    /// The build failed after the sandbox refused it something.
    Denied {
        denial: Denial,
        messages: Vec<u8>,
    },
    CompilerOverran {
        file: String,
        messages: Vec<u8>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, borsh::BorshSerialize)]
pub enum ArchiveProblem {
    Damaged { why: String },
    Unsupported { format: String },
    TooLarge { most: u64 },
    TooManyFiles { most: usize },
    TooDeep { most: usize },
}

/// A choice among a submission's files, of which its marker should know.
#[derive(Debug, Clone, PartialEq)]
pub enum Remark {
    SoleSource {
        file: String,
        wanted: String,
    },
    Latest {
        file: String,
        attempts: usize,
    },
    NotOpened {
        file: String,
        may_hold_the_work: bool,
    },
    /// Why something that the program may need is not with it.
    LeftOut(BuildFault),
    /// The program has not the suite's name, and this file is no part of it.
    Rival {
        file: String,
    },
    /// The suite builds in its own way.
    UnusedBuildFile {
        file: String,
    },
    LaterUnused {
        file: String,
    },
}

impl Remark {
    /// The middle of the words for a sole source, by which a report can tell that most rows have them.
    pub const SOLE_SOURCE: &str = " is the only source file that could be the program";
}

impl BuildFault {
    /// Whether the work was not read, and so may be right. A person must look before it gets a mark.
    pub fn is_unread(&self) -> bool {
        match self {
            Self::SeveralCandidates(_)
            | Self::UnclearParts { .. }
            | Self::SubmissionIsLink
            | Self::BadArchive { .. }
            | Self::LinkLeadsOutside { .. }
            | Self::TooManyFiles { .. }
            | Self::TooLarge { .. }
            | Self::Unreadable { .. }
            | Self::UnknownLanguage { .. }
            | Self::KeptBack { .. }
            | Self::NotAProgram { .. } => true,
            Self::Missing { found, .. } => found.iter().any(|name| {
                Language::of(name.trim_end_matches(".txt")).is_some() || name.ends_with(".ipynb")
            }),
            Self::Denied { .. }
            | Self::NotMade { .. }
            | Self::NoDefine { .. }
            | Self::NotCompiled { .. }
            | Self::CompilerOverran { .. } => false,
        }
    }

    /// What the compiler said.
    pub fn messages(&self) -> &[u8] {
        match self {
            Self::NotCompiled { messages, .. }
            | Self::CompilerOverran { messages, .. }
            | Self::UnclearParts { messages, .. }
            | Self::Denied { messages, .. } => messages,
            _ => &[],
        }
    }

    pub fn without_messages(&self) -> Self {
        let mut bare = self.clone();
        if let Self::NotCompiled { messages, .. }
        | Self::CompilerOverran { messages, .. }
        | Self::UnclearParts { messages, .. }
        | Self::Denied { messages, .. } = &mut bare
        {
            messages.clear();
        }
        bare
    }
}
