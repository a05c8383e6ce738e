//! How long a program has slept, from looking at it now and then.
//!
//! Sleep counts towards the time limit and queueing for a processor does not. On a busy machine the
//! looks come late, so some time cannot be told to be either; that is kept apart.

use std::time::Duration;

#[derive(Default)]
pub struct SleepClock {
    was_asleep: bool,
    pub asleep: Duration,
    /// Time that may have been sleep.
    pub unseen: Duration,
}

impl SleepClock {
    /// `gap` is the time since the last look, which should have been `interval`.
    pub fn look(&mut self, is_asleep: bool, gap: Duration, interval: Duration) {
        let seen = gap.min(2 * interval);
        match (self.was_asleep, is_asleep) {
            (true, true) => self.asleep += gap,
            (false, true) => {
                (self.asleep, self.unseen) = (self.asleep + seen, self.unseen + gap - seen)
            }
            (true, false) => self.unseen += gap - seen,
            (false, false) => {}
        }
        self.was_asleep = is_asleep;
    }

    /// The program ended at some point in the `gap` since the last look.
    pub fn stop(&mut self, gap: Duration, interval: Duration, limit: Duration) {
        if self.was_asleep {
            self.asleep += gap.min(interval);
            self.unseen += gap.saturating_sub(interval);
        } else if gap > limit.max(2 * interval) {
            self.unseen += gap;
        }
    }

    /// The program was waiting for us to type, which is not its own delay.
    pub fn wake(&mut self) {
        self.was_asleep = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn late_looks_lose_no_sleep_and_invent_none() {
        let ms = Duration::from_millis;
        // The looks, the gap after the last, and then the milliseconds asleep and unseen.
        let cases: [(&[_], _, _); 6] = [
            (&[(true, 10), (true, 10)], 4, [24, 0]),
            (&[(true, 10), (true, 500)], 0, [510, 0]),
            (&[(false, 500), (false, 500)], 90, [0, 0]),
            (&[(true, 70)], 60, [30, 100]),
            (&[(true, 10), (false, 200)], 5, [10, 180]),
            (&[], 130, [0, 130]),
        ];
        for (looks, last_gap, expected) in cases {
            let mut clock = SleepClock::default();
            looks.iter().for_each(|&(is_asleep, gap)| clock.look(is_asleep, ms(gap), ms(10)));
            clock.stop(ms(last_gap), ms(10), ms(100));
            assert_eq!([clock.asleep, clock.unseen], expected.map(ms), "{looks:?}");
        }
    }
}
