//! Time-outs in a row, in a run that may give up. They count within each topic too, since the tests
//! of one function that hangs may take turns with those of others.

use std::collections::HashMap;

#[derive(Default)]
pub struct Streaks {
    overall: usize,
    by_topic: HashMap<String, usize>,
}

impl Streaks {
    const LONGEST: usize = 3;

    /// Says whether that is enough.
    pub fn add(&mut self, topic: &str, timed_out: bool) -> bool {
        if !timed_out {
            self.overall = 0;
            self.by_topic.remove(topic);
            return false;
        }
        let own = self.by_topic.entry(topic.into()).or_default();
        (*own, self.overall) = (*own + 1, self.overall + 1);
        self.overall.max(*own) >= Self::LONGEST
    }
}
