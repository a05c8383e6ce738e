//! How many planted mistakes a suite catches.

use serde::Serialize;

#[derive(Serialize)]
pub struct Strength {
    pub suite: String,
    pub seed: u64,
    /// All that could be planted, and how many of them there was time for.
    pub planned: usize,
    pub tried: usize,
    pub not_compiled: usize,
    pub caught: usize,
    /// In the order of the source.
    pub survivors: Vec<Survivor>,
    /// How many generated cases each survivor was put to. `None` if there could be none.
    pub cases: Option<usize>,
    /// They were varied from the tests, for want of a generator.
    #[serde(skip)]
    pub is_varied: bool,
    /// Tests that could all go, with no mistake the less caught.
    pub redundant: Vec<u32>,
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Survivor {
    pub file: String,
    pub line: usize,
    /// A few words.
    pub change: String,
    /// The line, before and after.
    pub source: String,
    pub mutated: String,
    /// An input that shows it to be wrong, if one was found.
    pub input: Option<Vec<String>>,
}

impl Strength {
    pub fn mutants(&self) -> usize {
        self.caught + self.survivors.len()
    }

    pub fn holes(&self) -> impl Iterator<Item = &Survivor> {
        self.survivors.iter().filter(|survivor| survivor.input.is_some())
    }
}
