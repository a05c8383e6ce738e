//! Which test this is, and what it counts for.

use std::path::Path;
use std::sync::Arc;

#[derive(Debug, Clone, borsh::BorshSerialize)]
pub struct Identity {
    /// Unless it `has_id`, this is only its number for the run.
    pub id: u32,
    pub name: String,
    /// The start of its input, if it has no name of its own and is not hidden.
    #[borsh(skip)]
    pub label: Option<Box<str>>,
    /// Staff's words for whoever fails it.
    pub hint: Option<Arc<str>>,
    /// Without one it goes by its name, as every test of a corpus does.
    pub has_id: bool,
    pub is_from_corpus: bool,
    /// Where the test is written.
    #[borsh(skip)]
    pub file: Arc<Path>,
    pub line: usize,
    pub topic: Arc<str>,
    pub tags: Vec<String>,
    pub weight: f64,
    pub hidden: bool,
}

/// What a golden and a baseline know a test by.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    Id(u32),
    Name(String),
    InCorpus(String),
}

impl Identity {
    /// A topic, and then those that hold it: `large/edge`, and `large`.
    pub fn topics_around(topic: &str) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(topic), |inner| Some(inner.rsplit_once('/')?.0))
    }

    /// `03-moves.toml` is about `moves`.
    pub fn topic_of(file: &Path) -> String {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let rest = stem.trim_start_matches(|character: char| character.is_ascii_digit());
        let topic = rest
            .strip_prefix(['-', '_', ' ', '.'])
            .filter(|topic| rest.len() < stem.len() && !topic.is_empty());
        topic.unwrap_or(&stem).into()
    }

    pub fn key(&self) -> Key {
        match (self.has_id, self.is_from_corpus) {
            (true, _) => Key::Id(self.id),
            (false, false) => Key::Name(self.name.clone()),
            (false, true) => Key::InCorpus(self.name.clone()),
        }
    }

    /// What selects this test on a command line, whatever tests are added.
    pub fn word(&self) -> String {
        let could_be_misread = self.name.starts_with('-') || self.name.parse::<i64>().is_ok();
        match self.has_id {
            true => self.id.to_string(),
            false if could_be_misread => format!("./{}", self.name),
            false => self.name.clone(),
        }
    }
}
