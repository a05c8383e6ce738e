//! Bounds what a program that keeps hanging costs, without touching one that is merely slow.
//!
//! After a few time-outs, tests get a short limit. That stands only for a program that is quick
//! whenever it finishes, and that still hangs on a sample given the full limit. Times are the
//! program's own, so neither the load nor the number of jobs has a say.

use crate::error::Result;

const TIME_OUTS_IN_FULL: usize = 3;
const SAMPLES: usize = 3;

/// How one test went: in how many milliseconds it finished, or `None` if it ran out of time.
pub type Timed<T> = (T, Option<u64>);

pub struct Bounded<T> {
    pub results: Vec<T>,
    /// How many tests only ever had the short limit, and ran out of it.
    pub cut_short: usize,
}

fn short_limit(full: u64) -> u64 {
    (full / 20).max(50)
}

/// `run` takes a test's position, and the short limit if it is to use one.
pub fn run_all<T>(
    limits: &[u64],
    mut run: impl FnMut(usize, Option<u64>) -> Result<Timed<T>>,
) -> Result<Bounded<T>> {
    let (mut results, mut cut) = (Vec::new(), Vec::new());
    let (mut time_outs, mut is_slow) = (0, false);
    for (position, &full) in limits.iter().enumerate() {
        let short = Some(short_limit(full))
            .filter(|&short| time_outs >= TIME_OUTS_IN_FULL && !is_slow && short < full);
        let (result, took) = run(position, short)?;
        results.push(result);
        match took {
            Some(took) => is_slow |= 4 * took > short_limit(full),
            None if short.is_some() => cut.push(position),
            None => time_outs += 1,
        }
    }
    // The last test, and others at even steps back from it.
    let stride = cut.len().div_ceil(SAMPLES).max(1);
    let (samples, others): (Vec<_>, Vec<_>) =
        cut.iter().rev().enumerate().partition(|(at, _)| at % stride == 0);
    for (_, &position) in samples {
        let (result, took) = run(position, None)?;
        results[position] = result;
        is_slow |= took.is_some();
    }
    if !is_slow {
        return Ok(Bounded { results, cut_short: others.len() });
    }
    for (_, &position) in others {
        results[position] = run(position, None)?.0;
    }
    Ok(Bounded { results, cut_short: 0 })
}

pub fn note(cut_short: usize) -> Option<String> {
    (cut_short > 0).then(|| {
        format!("after {TIME_OUTS_IN_FULL} time-outs the time limit was shortened, and {cut_short} more tests ran out of it")
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    #[test]
    fn only_a_program_that_is_quick_or_hangs_is_cut_short() {
        // Each letter is a test that hangs, is quick, or is slow. Then passes, cuts and seconds.
        let cases = [
            ("qqqhhhssss", (7, 0, 10)),
            ("hhhssssqqq", (7, 0, 10)),
            ("hhhhhhshhhhhhs", (2, 0, 27)),
            ("shhhhhhhshhhhh", (2, 0, 26)),
            (&"hq".repeat(100), (100, 94, 21)),
        ];
        for (tests, expected) in cases {
            let spent = Cell::new(0);
            let bounded = run_all(&vec![2000; tests.len()], |position, short| {
                let needs = [(b'h', u64::MAX), (b'q', 1), (b's', 1000)];
                let (_, needs) = needs
                    .into_iter()
                    .find(|(kind, _)| *kind == tests.as_bytes()[position])
                    .unwrap();
                let limit = short.unwrap_or(2000);
                spent.set(spent.get() + needs.min(limit));
                Ok((needs <= limit, (needs <= limit).then_some(needs)))
            })
            .unwrap();
            let passes = bounded.results.iter().filter(|&&passed| passed).count();
            assert_eq!((passes, bounded.cut_short, spent.get() / 1000), expected, "{tests}");
        }
    }
}
