//! A program that waits for a key may still have a timer to run out: one that redraws its screen, or one
//! that tells a lone Escape from the start of an arrow's code.

use super::processes::Waiting;
use std::time::{Duration, Instant};

const LONGEST_FRAME: Duration = Duration::from_millis(250);
const LONGEST_ESCAPE_WAIT: Duration = Duration::from_millis(1500);
/// A short timer may hide a longer one. Node's for an Escape is 500 ms, and a frame must follow it.
const USUAL_ESCAPE_WAIT: Duration = Duration::from_millis(750);
/// A timer may fire this late.
const SLACK: Duration = Duration::from_millis(10);

/// For one key.
#[derive(Default)]
pub struct Timers {
    timer_ends: Option<Instant>,
    /// When another of its threads was first found asleep, and how often that had slept.
    naps: Option<(Instant, u64)>,
}

impl Timers {
    /// Whether the timers that it had at its first wait have run out. It was `looked` at no earlier.
    pub fn is_over(&mut self, waiting: Waiting, looked: Instant, follows_escape: bool) -> bool {
        let longest = if follows_escape { LONGEST_ESCAPE_WAIT } else { LONGEST_FRAME };
        let timer = waiting.timeout.filter(|timeout| *timeout <= longest);
        let timer =
            timer.map(|timer| if follows_escape { timer.max(USUAL_ESCAPE_WAIT) } else { timer });
        let end = timer.map(|timer| *self.timer_ends.get_or_insert(Instant::now() + timer + SLACK));
        // Two more sleeps have a whole turn of its loop between them.
        let has_turned = waiting.naps.is_none_or(|naps| {
            let (since, first) = *self.naps.get_or_insert((looked, naps));
            naps >= first + 2 || looked > since + LONGEST_FRAME
        });
        has_turned && end.is_none_or(|end| end <= looked)
    }
}
