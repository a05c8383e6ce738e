//! A part of a run, or of a class.

use serde::{Deserialize, Serialize};

/// One of several equal parts of a run, numbered from 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u16,
    pub count: u16,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// Items are dealt out in turn, since neighbours tend to cost alike.
    pub fn holds(self, position: usize) -> bool {
        position % usize::from(self.count) + 1 == usize::from(self.index)
    }
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        match (index.parse(), count.parse()) {
            (Ok(index), Ok(count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("a shard is written like 2/8, and the first is 1/8"),
        }
    }
}
